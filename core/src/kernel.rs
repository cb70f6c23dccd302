//! What `#[kernel]` implements.

use crate::arguments::List;
use crate::ir::Builder;
use crate::{Device, Dim, Extents, Result, dims};
use std::any::TypeId;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::atomic::AtomicBool;

/// A kernel with its arguments bound, ready for [`Queue::launch`](crate::Queue::launch). Calling a
/// `#[kernel]` function makes one.
///
/// # Safety
/// The products are those of one kernel, instantiated for `Acc`, and the arguments match its parameters.
#[must_use = "calling a kernel only binds its arguments; give the result to `Queue::launch`"]
pub unsafe trait Kernel {
    /// The kernel's `A`.
    type Acc;
    /// The accelerator that holds its buffers.
    type Device: Device;

    /// Its code.
    #[doc(hidden)]
    fn products(&self) -> &'static Products;

    /// Appends its arguments, unless one is on another device.
    #[doc(hidden)]
    fn bind<'a>(&'a self, device: &Self::Device, list: &mut List<'a>) -> Result<()>;
}

/// One instantiation of a kernel, in the forms that accelerators run.
pub trait Code: 'static {
    /// The function's name.
    const NAME: &'static str;

    /// Whether its crate is a debug build, in which the scalar body is faster than lane code.
    const IS_DEBUG_BUILD: bool;

    /// Whether it has no lane code.
    const IS_FOR_GPUS: bool;

    /// The threads of every block, if it names them. Its grid then has one dimension.
    const THREADS: Option<usize> = None;

    /// Builds the typed IR.
    fn describe(builder: &mut Builder);

    /// Runs the instrumented scalar body, for one thread after another as the scheduler deals them out.
    ///
    /// # Safety
    /// That launch's arguments match the parameters.
    unsafe fn run_threads() -> !;

    /// Runs some blocks as lane code, and stops at the first fault.
    ///
    /// # Safety
    /// The arguments match the parameters and stay valid, and the extents are checked ones.
    unsafe fn run(job: &Job<'_>, blocks: Range<usize>) -> Result<()>;
}

/// [`Code::THREADS`], for a grid of `N` dimensions.
pub const fn fixed_threads<N: Dim>(threads: usize) -> Option<usize> {
    assert!(dims::<N>() == 1, "a kernel with `threads = N` has a grid of one dimension");
    assert!(threads > 0, "a block has at least one thread");
    Some(threads)
}

/// Which forms of a kernel a device may run. A build compiles no other.
#[derive(Clone, Copy)]
pub struct Needs {
    /// The typed IR.
    pub ir: bool,
    /// Lane code, from an optimised crate.
    pub lanes: bool,
    /// Lane code, from a debug build.
    pub debug_lanes: bool,
    /// The scalar body, from an optimised crate.
    pub scalar: bool,
    /// The scalar body, from a debug build.
    pub debug_scalar: bool,
}

impl Needs {
    /// None of them.
    pub const NOTHING: Self =
        Self { ir: false, lanes: false, debug_lanes: false, scalar: false, debug_scalar: false };

    /// What either device needs.
    #[must_use]
    pub const fn or(self, other: Self) -> Self {
        Self {
            ir: self.ir | other.ir,
            lanes: self.lanes | other.lanes,
            debug_lanes: self.debug_lanes | other.debug_lanes,
            scalar: self.scalar | other.scalar,
            debug_scalar: self.debug_scalar | other.debug_scalar,
        }
    }
}

/// [`Code::run`].
pub type LaneCode = unsafe fn(&Job<'_>, Range<usize>) -> Result<()>;

/// A [`Code`] without its type, so that what launches it is compiled once, and not for each kernel. It has the forms
/// that its device [`Needs`].
#[allow(missing_docs, reason = "`Code` explains each")]
pub struct Products {
    pub id: TypeId,
    pub name: &'static str,
    pub is_debug_build: bool,
    pub threads: Option<usize>,
    pub describe: Option<fn(&mut Builder)>,
    pub run_threads: Option<unsafe fn() -> !>,
    pub run: Option<LaneCode>,
}

impl Products {
    const fn of<C: Code>(needs: Needs) -> Self {
        let (lanes, scalar) = if C::IS_DEBUG_BUILD {
            (needs.debug_lanes, needs.debug_scalar)
        } else {
            (needs.lanes, needs.scalar)
        };
        let (lanes, scalar) = if C::IS_FOR_GPUS { (false, lanes | scalar) } else { (lanes, scalar) };
        Self {
            id: TypeId::of::<C>(),
            name: C::NAME,
            is_debug_build: C::IS_DEBUG_BUILD,
            threads: C::THREADS,
            describe: if needs.ir { Some(C::describe) } else { None },
            run_threads: if scalar { Some(C::run_threads) } else { None },
            run: if lanes { Some(C::run) } else { None },
        }
    }
}

/// A launch on the host.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    /// The work division.
    pub extents: &'a Extents,
    /// For each parameter, a slice's elements or the one value.
    pub arguments: &'a [*mut [u8]],
    /// The widest vectors that may be used, in bits.
    pub vector_bits: u32,
    /// Whether any of its blocks has failed.
    pub has_failed: &'a AtomicBool,
}

// SAFETY: the pointers are to `Sync` values, or to buffers that lane code accesses in ways that may race.
unsafe impl Sync for Job<'_> {}

type Binder<Held, D> = for<'a> fn(&'a Held, &D, &mut List<'a>) -> Result<()>;

/// The [`Kernel`] that a `#[kernel]` function returns.
pub struct Call<A, C, D: Device, Held> {
    held: Held,
    bind: Binder<Held, D>,
    code: PhantomData<(A, C)>,
}

impl<A, C, D: Device, Held> Call<A, C, D, Held> {
    /// # Safety
    /// `C` is the kernel instantiated for `A`, and `bind` gives arguments that match its parameters.
    pub unsafe fn new(held: Held, bind: Binder<Held, D>) -> Self {
        Self { held, bind, code: PhantomData }
    }
}

// SAFETY: `new`'s caller vouched for both.
unsafe impl<A, C: Code, D: Device, Held> Kernel for Call<A, C, D, Held> {
    type Acc = A;
    type Device = D;

    #[inline(always)]
    fn products(&self) -> &'static Products {
        const { &Products::of::<C>(D::NEEDS) }
    }

    #[inline(always)]
    fn bind<'a>(&'a self, device: &D, list: &mut List<'a>) -> Result<()> {
        (self.bind)(&self.held, device, list)
    }
}
