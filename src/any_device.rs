//! The one place that lists the accelerators.

use crate::{Checked, Cuda, Device, Error, Properties, Result, Serial, Threaded};
use guanaco_core::backend::Backend;
use guanaco_core::kernel::Needs;
use std::fmt;
use std::str::FromStr;

macro_rules! accelerators {
    ($($device:ident $name:literal),*) => {
        /// A device that is chosen at run time: `"cuda:0".parse()`, or [`default_device`](crate::default_device).
        ///
        /// The names are `serial`, `threaded`, `checked` and `cuda`, each with an optional `:ordinal`.
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub enum AnyDevice {
            $(#[doc = concat!("`", $name, "`")] $device($device)),*
        }

        $(impl From<$device> for AnyDevice {
            fn from(device: $device) -> Self {
                Self::$device(device)
            }
        })*

        impl AnyDevice {
            fn named(accelerator: &str, ordinal: usize) -> Option<Result<Self>> {
                match accelerator {
                    $($name => Some($device::open(ordinal).map(Self::from)),)*
                    _ => None,
                }
            }
        }

        impl Device for AnyDevice {
            const NEEDS: Needs = Needs::NOTHING$(.or($device::NEEDS))*;

            fn backend(&self) -> &dyn Backend {
                match self { $(Self::$device(device) => device.backend()),* }
            }

            /// Opens the device at this place in [`all`](Self::all).
            fn open(ordinal: usize) -> Result<Self> {
                let all = Self::all();
                let reason = format!("this machine has {} devices, numbered from 0", all.len());
                all.into_iter().nth(ordinal).ok_or(Error::NoDevice { name: ordinal.to_string(), reason })
            }

            /// Every device of every accelerator, CPUs first.
            fn all() -> Vec<Self> {
                [$($device::all().into_iter().map(Self::from).collect::<Vec<_>>()),*].concat()
            }

            fn properties(&self) -> &Properties {
                match self { $(Self::$device(device) => device.properties()),* }
            }
        }

        impl fmt::Display for AnyDevice {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match self { $(Self::$device(device) => device.fmt(f)),* }
            }
        }
    };
}

accelerators!(Serial "serial", Threaded "threaded", Checked "checked", Cuda "cuda");

impl AnyDevice {
    /// The first GPU, without opening any other.
    pub(crate) fn first_gpu() -> Option<Self> {
        Cuda::open(0).ok().map(Self::from)
    }
}

impl FromStr for AnyDevice {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let tidy = name.trim().to_ascii_lowercase();
        let (accelerator, ordinal) = tidy.split_once(':').unwrap_or((&tidy, "0"));
        let device = ordinal.parse().ok().and_then(|ordinal| Self::named(accelerator, ordinal));
        device.unwrap_or_else(|| {
            Err(Error::UnknownDevice {
                name: name.into(),
                known: "serial, threaded, checked, cuda or cuda:N",
            })
        })
    }
}
