//! The one place that lists the accelerators.

use crate::{Checked, Cuda, Device, Error, Properties, Result, Serial, Threaded};
use guanaco_core::arguments::{Argument, ListOn};
use guanaco_core::kernel::Code;
use guanaco_core::{Extents, Stream};
use std::fmt;
use std::str::FromStr;

type StreamOf<D> = <D as Device>::Stream;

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

        pub enum AnyStream { $($device(StreamOf<$device>)),* }
        pub enum AnyMemory { $($device(<StreamOf<$device> as Stream>::Memory)),* }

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
            type Stream = AnyStream;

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

        // Each method's contract is passed on unchanged, to the accelerator that the memory is of.
        #[allow(clippy::undocumented_unsafe_blocks, reason = "stated once, above")]
        impl Stream for AnyStream {
            type Device = AnyDevice;
            type Memory = AnyMemory;

            fn new(device: &AnyDevice) -> Result<Self> {
                match device { $(AnyDevice::$device(device) => Stream::new(device).map(Self::$device)),* }
            }

            unsafe fn allocate(&self, bytes: usize, zeroed: bool) -> Result<AnyMemory> {
                match self { $(Self::$device(stream) => unsafe { stream.allocate(bytes, zeroed) }.map(AnyMemory::$device)),* }
            }

            unsafe fn write(&self, to: &AnyMemory, from: *const u8, bytes: usize) -> Result<()> {
                match self { $(Self::$device(stream) => unsafe { stream.write(own!($device, to), from, bytes) }),* }
            }

            unsafe fn read(&self, to: *mut u8, from: &AnyMemory, bytes: usize) -> Result<()> {
                match self { $(Self::$device(stream) => unsafe { stream.read(to, own!($device, from), bytes) }),* }
            }

            unsafe fn copy(&self, to: &AnyMemory, from: &AnyMemory, bytes: usize) -> Result<()> {
                match self {
                    $(Self::$device(stream) => unsafe { stream.copy(own!($device, to), own!($device, from), bytes) }),*
                }
            }

            unsafe fn launch<C: Code>(&self, extents: &Extents, arguments: &[Argument<'_, AnyMemory>]) -> Result<()> {
                match self {
                    $(Self::$device(stream) => {
                        // Not generic, so that it is compiled once, and not for each kernel.
                        fn own<'a>(arguments: &[Argument<'a, AnyMemory>]) -> ListOn<'a, $device> {
                            arguments.iter().map(|argument| argument.map(|memory| own!($device, memory))).collect()
                        }
                        unsafe { stream.launch::<C>(extents, &own(arguments)) }
                    })*
                }
            }

            fn wait(&self) -> Result<()> {
                match self { $(Self::$device(stream) => stream.wait()),* }
            }
        }
    };
}

macro_rules! own {
    ($device:ident, $memory:expr) => {
        match $memory {
            AnyMemory::$device(memory) => memory,
            _ => unreachable!("a queue refuses another device's buffers"),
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
