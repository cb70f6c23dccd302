//! Fetches what will soon be read. Any address will do, so nothing here is checked.

use super::operation::step;
use super::pattern::LONGEST_STEP;
use super::{Access, Block, Isa, Memory, Shape, Val};
use guanaco_core::lanes::WIDTH;
use guanaco_core::lanes::shape::{self, Form};
use guanaco_core::{Index, Integer, Number, Readable, Value};

pub(super) const CACHE_LINE: usize = 64;

/// What a worker must have asked for at any time, to keep memory busy.
const BYTES_AHEAD: usize = 4096;
/// A leap is often a power of two, and then all that is fetched competes for one set of the cache.
const MOST_ITERATIONS_AHEAD: usize = 8;
/// About what a core's own caches hold.
const LARGEST_CACHED: usize = 2 << 20;
/// Past this many, the processor's own fetching takes over.
const MOST_LINES: usize = 8;

/// How far the counter of a grid-stride loop last moved.
#[derive(Clone, Copy)]
pub struct Leap(usize);

impl Leap {
    pub const NONE: Self = Self(0);

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn between<T: Value>(old: &Val<T, impl Shape>, new: &Val<T, impl Shape>) -> Self {
        if const { !matches!(T::AS_PRIMITIVE, Some(kind) if kind.is_integer()) } {
            return Self::NONE;
        }
        let (mut before, mut after) = (0u64, 0u64);
        // SAFETY: an integer has at most 8 bytes.
        unsafe {
            (&raw mut before).cast::<T>().write(old.lane(0));
            (&raw mut after).cast::<T>().write(new.lane(0));
        }
        Self(after.wrapping_sub(before) as usize)
    }
}

impl<T: Readable, A: Access> Memory<T, A> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn fetch_for_later_threads(self, block: &Block<'_, impl Isa>, index: Val<impl Index, impl Shape>) {
        // Each row of a block is a stream of its own.
        self.fetch(index, if block.is_row { BYTES_AHEAD } else { BYTES_AHEAD / 16 });
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn fetch_for_later_iterations(
        self,
        block: &Block<'_, impl Isa>,
        index: Val<impl Index, impl Shape>,
        leap: Leap,
    ) {
        // A shift, since this is not always lifted out of the loop.
        let iterations = BYTES_AHEAD.div_ceil(WIDTH * size_of::<T>().max(1)) >> block.group_count().ilog2();
        self.fetch(index, leap.0.wrapping_mul(iterations.clamp(1, MOST_ITERATIONS_AHEAD) * size_of::<T>()));
    }

    /// A memory that the cache holds would only be slowed.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn fetch_along_row(self, index: Val<impl Index, impl Shape>) {
        if self.is_beyond_the_cache() {
            self.fetch(index, BYTES_AHEAD);
        }
    }

    /// What the kernel itself has asked for.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn fetch_asked<I: Index, S: Shape>(self, index: Val<I, S>) {
        if const { S::FORM.is_uniform() } {
            prefetch(self.start().wrapping_add(usize::of(index.lane(0))));
        } else if const { S::FORM.is_linear() } && step(index) as usize <= LONGEST_STEP {
            self.fetch(index, 0);
        } else {
            (0..WIDTH).for_each(|lane| prefetch(self.start().wrapping_add(usize::of(index.lane(lane)))));
        }
    }

    /// Once for a sparse row that starts here.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn fetch_later_rows(self, start: Val<impl Integer, shape::Group>) {
        let first = self.start().wrapping_add(usize::of(start.lane(0))).wrapping_byte_add(BYTES_AHEAD / 2);
        prefetch(first);
        prefetch(first.wrapping_byte_add(CACHE_LINE));
    }

    /// A locked update waits for its own line alone, so those of all lanes are first taken from other cores.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn fetch_to_update<S: Shape>(self, index: Val<usize, S>) {
        if const { S::FORM.is(Form::Varying) } {
            (0..WIDTH).for_each(|lane| prefetch_to_write(self.start().wrapping_add(index.lane(lane))));
        }
    }

    #[inline(always)]
    fn is_beyond_the_cache(self) -> bool {
        self.length().lane(0) * size_of::<T>() > LARGEST_CACHED
    }

    /// What is this many bytes beyond the lanes' elements.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn fetch<I: Index, S: Shape>(self, index: Val<I, S>, bytes: usize) {
        let step = if const { S::FORM.is_linear() } { step(index) as usize } else { 1 };
        if step <= LONGEST_STEP {
            let first = self.start().wrapping_add(usize::of(index.lane(0))).wrapping_byte_add(bytes);
            for line in 0..(WIDTH * step * size_of::<T>()).div_ceil(CACHE_LINE).min(MOST_LINES) {
                prefetch(first.wrapping_byte_add(line * CACHE_LINE));
            }
        }
    }
}

// The macro cannot tell which fields of a struct of arguments are slices, so the others answer to the same names.
impl<T: Value> Val<T, shape::Block> {
    #[inline(always)]
    pub fn fetch_along_row(&self, _: Val<impl Index, impl Shape>) {}

    #[inline(always)]
    pub fn fetch_for_later_threads(&self, _: &Block<'_, impl Isa>, _: Val<impl Index, impl Shape>) {}

    #[inline(always)]
    pub fn fetch_for_later_iterations(
        &self,
        _: &Block<'_, impl Isa>,
        _: Val<impl Index, impl Shape>,
        _: Leap,
    ) {
    }
}

#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has it, and it never faults.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
}

#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
fn prefetch_to_write<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: it never faults or changes memory, and an x86-64 processor that lacks it skips it.
    unsafe {
        std::arch::asm!("prefetchw [{}]", in(reg) address, options(nostack, preserves_flags, readonly));
    }
}
