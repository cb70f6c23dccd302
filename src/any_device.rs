//! The one place that lists the accelerators.

#[cfg(feature = "hip")]
use crate::Hip;
use crate::{Checked, Cuda, Device, Error, Properties, Result, Serial, Threaded};
use guanaco_core::backend::Backend;
use guanaco_core::kernel::Needs;
use std::fmt;
use std::str::FromStr;

macro_rules! accelerators {
    ($($device:ident $name:literal),*) => {
        /// A device that is chosen at run time: `"cuda:0".parse()`, or [`default_device`](crate::default_device).
        ///
        /// The names are `serial`, `threaded`, `checked`, `cuda` and `hip`, each with an optional `:ordinal`. A
        /// [part](Threaded::part) of the cores is `threaded:0/2`.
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
                    _ => (accelerator == "hip")
                        .then(|| Err(Error::NoDevice { name: format!("hip:{ordinal}"), reason: WITHOUT_HIP.into() })),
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

#[cfg(feature = "hip")]
accelerators!(Serial "serial", Threaded "threaded", Checked "checked", Cuda "cuda", Hip "hip");
#[cfg(not(feature = "hip"))]
accelerators!(Serial "serial", Threaded "threaded", Checked "checked", Cuda "cuda");

const WITHOUT_HIP: &str = "this program was built without guanaco's feature `hip`. Turn it on: `--features hip` within \
    guanaco, or `cargo add guanaco --features hip` in a crate that uses it";

impl AnyDevice {
    /// The first GPU, without opening any other.
    pub(crate) fn first_gpu() -> Option<Self> {
        ["cuda", "hip"].into_iter().find_map(|accelerator| Self::named(accelerator, 0)?.ok())
    }
}

impl From<&Self> for AnyDevice {
    fn from(device: &Self) -> Self {
        device.clone()
    }
}

impl FromStr for AnyDevice {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let tidy = name.trim().to_ascii_lowercase();
        let (accelerator, ordinal) = tidy.split_once(':').unwrap_or((&tidy, "0"));
        let device = match ordinal.split_once('/') {
            Some((number, parts)) if accelerator == "threaded" => {
                Option::zip(number.parse().ok(), parts.parse().ok())
                    .map(|(number, parts)| Threaded::open(0)?.part(number, parts).map(Self::from))
            }
            _ => ordinal.parse().ok().and_then(|ordinal| Self::named(accelerator, ordinal)),
        };
        device.unwrap_or_else(|| {
            Err(Error::UnknownDevice {
                name: name.into(),
                known: "serial, threaded, threaded:N/PARTS, checked, cuda, cuda:N, hip or hip:N",
            })
        })
    }
}
