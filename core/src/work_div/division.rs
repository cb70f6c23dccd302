use super::{Request, WorkDiv};
use crate::{Dim, U1, U2, U3, U4, Vector};

/// What a launch takes. An extent, a [`Request`] and a [`WorkDiv`] each convert to one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Division<D: Dim> {
    /// One that is chosen for the device and the kernel.
    Chosen(Request<D>),
    /// Just this one.
    Given(WorkDiv<D>),
}

impl<D: Dim> From<WorkDiv<D>> for Division<D> {
    fn from(division: WorkDiv<D>) -> Self {
        Self::Given(division)
    }
}

impl<D: Dim> From<Request<D>> for Division<D> {
    fn from(request: Request<D>) -> Self {
        Self::Chosen(request)
    }
}

impl<D: Dim> From<Vector<usize, D>> for Division<D> {
    fn from(extent: Vector<usize, D>) -> Self {
        Request::new(extent).into()
    }
}

macro_rules! extents {
    ($($len:literal $dim:ty),*) => {$(
        impl From<[usize; $len]> for Division<$dim> {
            fn from(extent: [usize; $len]) -> Self {
                Request::new(extent).into()
            }
        }
    )*};
}

extents!(1 U1, 2 U2, 3 U3, 4 U4);
