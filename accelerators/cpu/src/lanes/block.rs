//! The block in hand: its arguments, its shared arrays, and where its threads are.

use super::group;
use super::rows::{Part, Parts};
use super::{Arguments, Body, Crowd, Group, Isa, Mask, Memory, Private, Source, Val};
use crate::host::WARP_SIZE;
use crate::scratch::{Place, Scratch};
use guanaco_core::atomic::Update;
use guanaco_core::kernel::Job;
use guanaco_core::lanes::{WIDTH, shape};
use guanaco_core::{Element, Extents, Level, MemoryScope, Reach, Shared};
use std::any::TypeId;
use std::cell::Cell;
use std::hint::assert_unchecked;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// After so many atomic loads a block lets go of its core, which the block that it waits for may need.
const POLLS_A_TURN: u32 = 1 << 10;

pub struct Block<'a, S> {
    isa: S,
    /// A copy, which the optimiser knows that no store changes.
    pub(super) extents: Extents,
    arguments: &'a [*mut [u8]],
    groups: &'a [Place],
    scratch: &'a Scratch,
    has_failed: &'a AtomicBool,
    pub(super) part: Part,
    /// Whether the groups lie end to end, so that `groups` need not be looked at.
    pub(super) is_row: bool,
    whole: bool,
    slots_taken: Cell<usize>,
    polls: Cell<u32>,
}

impl<'a, S: Isa> Block<'a, S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn new<K: Body>(
        isa: S,
        job: &Job<'a>,
        extents: &Extents,
        scratch: &'a Scratch,
        part: Part,
        whole: bool,
    ) -> Self {
        let (extents, arguments, groups) = (*extents, job.arguments, &scratch.groups[..]);
        Self {
            isa,
            extents,
            arguments,
            groups,
            scratch,
            has_failed: job.has_failed,
            part,
            is_row: Parts::<K>::ARE_ROWS,
            whole,
            slots_taken: Cell::new(0),
            polls: Cell::new(0),
        }
    }

    /// For a kernel that names its threads. The optimiser then knows how many groups there are, and where.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn of_fixed_size<K: Body>(
        isa: S,
        job: &Job<'a>,
        extents: &Extents,
        scratch: &'a Scratch,
        part: Part,
    ) -> Self {
        let (len, mut extents) = (const { K::THREADS }.unwrap_or(0), *extents);
        extents.threads[0] = len;
        Self::new::<K>(
            isa,
            job,
            &extents,
            scratch,
            Part { first: [0; _], len, ..part },
            len.is_multiple_of(WIDTH),
        )
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn arguments(&self) -> Arguments {
        Arguments(self.arguments.as_ptr())
    }

    /// Runs a helper in a function of its own. That gets a copy, so that the optimiser still knows all about this block.
    ///
    /// # Safety
    /// The helper keeps no reference to the block, unless its value does.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub unsafe fn apart<'b, V: Source, W>(
        &'b self,
        helper: impl FnOnce(&'b Self) -> Option<(V, W)>,
    ) -> Option<(V, W)> {
        #[inline(never)]
        fn call<R>(isa: impl Isa, work: impl FnOnce() -> R) -> R {
            isa.vectorize(work)
        }
        const { assert!(!V::BORROWS_THE_BLOCK) };
        let copy = Self { slots_taken: self.slots_taken.clone(), polls: self.polls.clone(), ..*self };
        // SAFETY: no reference to the copy outlives the call.
        let lent = unsafe { &*std::ptr::from_ref(&copy) };
        let result = call(
            self.isa,
            #[cfg_attr(not(debug_assertions), inline(always))]
            move || helper(lent),
        );
        self.slots_taken.set(copy.slots_taken.get());
        self.polls.set(copy.polls.get());
        result
    }

    /// The array that the function `Owner` declares in place `nth`.
    ///
    /// # Safety
    /// That declaration always has this `T` and `N`, and the result does not outlive the block.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub unsafe fn shared<Owner: 'static, T: Element, const N: usize>(
        &self,
        nth: usize,
    ) -> Option<Memory<T, Private>> {
        // SAFETY: the caller's promise.
        unsafe { self.array((TypeId::of::<Owner>(), nth), N) }
    }

    /// # Safety
    /// As for [`shared`](Self::shared).
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub unsafe fn sized_at_launch<Owner: 'static, T: Element>(
        &self,
        nth: usize,
        size: Val<Shared<T>, shape::Block>,
    ) -> Option<Memory<T, Private>> {
        // SAFETY: the caller's promise, and a parameter is the same throughout a launch.
        unsafe {
            self.array(
                (TypeId::of::<Owner>(), nth),
                size.lane(0).len_with(self.extents.count(Level::Threads)),
            )
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn array<T: Element>(
        &self,
        declaration: (TypeId, usize),
        len: usize,
    ) -> Option<Memory<T, Private>> {
        let array = self.scratch.shared(declaration, size_of::<T>().saturating_mul(len), self.part.number);
        let start = array.map_err(group::record_shared_bytes).ok()?;
        // SAFETY: the scratch is this worker's, aligned, and was zeroed.
        Some(unsafe { Memory::new(std::ptr::slice_from_raw_parts_mut(start.cast(), len)) })
    }

    /// Comes before an atomic, which may be one of a loop that waits for a block that has failed.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn may_wait<Among: MemoryScope>(&self, update: Update) -> Option<()> {
        if Among::REACH == Reach::Block {
            return Some(());
        }
        if update == Update::atomic_load {
            self.polls.set(self.polls.get().wrapping_add(1));
            if self.polls.get().is_multiple_of(POLLS_A_TURN) {
                std::thread::yield_now();
            }
        }
        if self.has_failed.load(Relaxed) { group::abandon() } else { Some(()) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn group_count(&self) -> usize {
        let count = if self.is_row { self.part.len.div_ceil(WIDTH) } else { self.groups.len() };
        // SAFETY: a part has a thread. Knowing this, the optimiser lifts uniform work out of a piece.
        unsafe { assert_unchecked(count > 0) };
        count
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn places(&self) -> &'a [Place] {
        self.groups
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn has_whole_warps(&self) -> bool {
        let is_whole = self.whole || self.extents.threads[self.extents.dims - 1].is_multiple_of(WIDTH);
        is_whole && self.groups.len().is_multiple_of(WARP_SIZE / WIDTH)
    }

    /// The lanes of a group that are threads.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn threads_of(&self, group: usize) -> u16 {
        if self.whole {
            u16::MAX
        } else if self.is_row {
            u16::MAX >> WIDTH.saturating_sub(self.part.len - group * WIDTH)
        } else {
            // SAFETY: callers count groups up to `group_count`.
            unsafe { self.groups.get_unchecked(group) }.lanes
        }
    }

    /// Starts a piece for one group, unless none of its threads is in the crowd.
    ///
    /// # Safety
    /// `number` is below [`group_count`](Self::group_count).
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub unsafe fn enter(&self, number: usize, crowd: Crowd) -> Option<(Group<S>, Mask)> {
        let lanes = crowd.lanes(self, number)?;
        Some((self.group(number), Mask::from_bits(self.isa, lanes.into())))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn group(&self, number: usize) -> Group<S> {
        Group { isa: self.isa, number, only: group::EACH_LANE }
    }

    /// Room for a `T` in each group, until [`release`](Self::release) goes back past it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn slots<T>(&self) -> *mut T {
        let number = self.slots_taken.replace(self.slots_taken.get() + 1);
        self.scratch.slot(number, size_of::<T>() * self.group_count()).cast()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn mark(&self) -> usize {
        self.slots_taken.get()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn swap_slots(&self, a: usize, b: usize) {
        self.scratch.swap_slots(a, b);
    }

    /// # Safety
    /// Nothing that was made since `mark` is used again.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub unsafe fn release(&self, mark: usize) {
        self.slots_taken.set(mark);
    }
}
