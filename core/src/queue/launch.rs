use crate::arguments::{Argument, List, Scalars};
use crate::backend::Address;
use crate::kernel::Products;
use crate::order::{Engine, Job, Pace, Timeline, Work};
use crate::{Device, Dim, Extents, Index, Kernel, Kind, On, Queue, Result, WorkDiv};
use smallvec::SmallVec;
use std::sync::Arc;

impl<D: Device> Queue<D> {
    /// Runs a kernel: `queue.launch(division, scale(&mut buffer, 2.0))`.
    pub fn launch<N: Dim, I: Index>(
        &self,
        division: WorkDiv<N>,
        kernel: impl Kernel<Acc = On<D, N, I>, Device = D>,
    ) -> Result<()> {
        let mut list = List::new();
        kernel.bind(&self.device, &mut list)?;
        // SAFETY: these are the kernel's own arguments, dimensions and index type.
        unsafe { self.submit(kernel.products(), &list, &division, I::KIND, false) }
    }

    /// Runs a kernel whose blocks wait for each other, with [`sync_grid`](crate::BlockOps::sync_grid). All must fit on the
    /// device at once.
    pub fn launch_cooperative<N: Dim, I: Index>(
        &self,
        division: WorkDiv<N>,
        kernel: impl Kernel<Acc = On<D, N, I>, Device = D>,
    ) -> Result<()> {
        let mut list = List::new();
        kernel.bind(&self.device, &mut list)?;
        // SAFETY: these are the kernel's own arguments, dimensions and index type.
        unsafe { self.submit(kernel.products(), &list, &division, I::KIND, true) }
    }

    /// Apart, so that it is compiled once, and not for each kernel.
    ///
    /// # Safety
    /// The kernel takes these arguments, on this device, and has `N` dimensions and this index type.
    #[inline(never)]
    unsafe fn submit<N: Dim>(
        &self,
        kernel: &'static Products,
        list: &List<'_>,
        division: &WorkDiv<N>,
        index: Kind,
        is_cooperative: bool,
    ) -> Result<()> {
        let Some(extents) = division.checked(self.device.properties(), index)? else { return Ok(()) };
        Launch { kernel, extents: &Extents { is_cooperative, ..extents }, arguments: &list.arguments }
            .submit(&self.timeline, list)
    }
}

/// A kernel with arguments that match it, and checked extents.
struct Launch<'a> {
    kernel: &'static Products,
    extents: &'a Extents,
    arguments: &'a [Argument<'a>],
}

impl Launch<'_> {
    fn submit(self, timeline: &Arc<Timeline>, list: &List<'_>) -> Result<()> {
        timeline.submit(&list.accesses, Pace::Streamed, self)
    }
}

impl Work for Launch<'_> {
    fn run(self, engine: &Engine) -> Result<()> {
        // SAFETY: the arguments and the extents suit the kernel, and the access to each slice is declared.
        unsafe { engine.stream.launch(self.kernel, self.extents, self.arguments) }
    }

    fn into_job(self) -> Result<Job> {
        let (kernel, extents) = (self.kernel, *self.extents);
        let kept: Vec<Kept> = self.arguments.iter().map(Kept::of).collect();
        Ok(Box::new(move |engine| {
            let arguments: SmallVec<[_; 12]> = kept.iter().map(Kept::lend).collect();
            Launch { kernel, extents: &extents, arguments: &arguments }.run(engine)
        }))
    }
}

/// An argument that outlives its call.
enum Kept {
    Slice { address: Address, len: usize },
    Value(Box<dyn Scalars>),
}

impl Kept {
    fn of(argument: &Argument<'_>) -> Self {
        match *argument {
            Argument::Slice { address, len } => Self::Slice { address, len },
            Argument::Value(value) => Self::Value(value.boxed()),
        }
    }

    fn lend(&self) -> Argument<'_> {
        match self {
            &Self::Slice { address, len } => Argument::Slice { address, len },
            Self::Value(value) => Argument::Value(&**value),
        }
    }
}
