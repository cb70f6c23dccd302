//! Range-checked loads and stores. A run of consecutive elements is one check and one vector move; anything
//! else is in `scattered`.

use super::mask::ALL;
use super::operation::step;
use super::{Group, Isa, Mask, Shape, Val, binary, constant, racy, vector};
use guanaco_core::intrinsic::table;
use guanaco_core::lanes::WIDTH;
use guanaco_core::lanes::shape::{self, Form, Join};
use guanaco_core::{Index, Kind, Number, Readable, Site, same};
use std::marker::PhantomData;

/// Who else can reach a memory.
pub trait Access: Copy {
    const RACY: bool;
    const IS_OUTPUT: bool = false;
}

/// No other worker writes it, or reads what this one writes: a shared array, or a `&[T]` argument.
#[derive(Clone, Copy)]
pub struct Private;

/// A writable buffer, or a view. Other workers may be using it, so it is reached only in ways for which a race is defined.
#[derive(Clone, Copy)]
pub struct Racy;

/// As `Racy`, of a kernel that never reads it. If no cache could keep it, its lines need not be fetched to be overwritten.
#[derive(Clone, Copy)]
pub struct Output;

impl Access for Output {
    const RACY: bool = true;
    const IS_OUTPUT: bool = true;
}

impl Access for Private {
    const RACY: bool = false;
}

impl Access for Racy {
    const RACY: bool = true;
}

/// About what the largest cache that a core can use holds.
const SMALLEST_STREAMED: usize = 32 << 20;

pub(super) const fn is_number(kind: Option<Kind>) -> bool {
    matches!(kind, Some(kind) if !kind.is(Kind::Bool))
}

/// A slice in lane code.
#[derive(Clone, Copy)]
pub struct Memory<T, A> {
    start: *mut T,
    len: usize,
    access: PhantomData<A>,
}

impl<T: Readable> Memory<T, Private> {
    /// # Safety
    /// The result is not written, and does not outlive the elements.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub unsafe fn table(elements: &[T]) -> Self {
        // SAFETY: the caller's promise.
        unsafe { Self::new(std::ptr::from_ref(elements).cast_mut()) }
    }
}

impl<T: Readable, A: Access> Memory<T, A> {
    /// # Safety
    /// The elements are initialised, stay valid while this is used, and are reached only as `A` allows.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn new(elements: *mut [T]) -> Self {
        Self { start: elements.cast(), len: elements.len(), access: PhantomData }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn length(self) -> Val<usize, shape::Block> {
        constant(self.len)
    }

    /// For a view. A run may reach past the end of a row, into elements that other work is writing.
    #[inline(always)]
    pub fn with_gaps(self) -> Memory<T, Racy> {
        Memory { start: self.start, len: self.len, access: PhantomData }
    }

    #[inline(always)]
    pub fn only_written(self) -> Memory<T, Output> {
        Memory { start: self.start, len: self.len, access: PhantomData }
    }

    /// Whether whole lines are written past the caches.
    #[inline(always)]
    pub(super) fn streams(self) -> bool {
        A::IS_OUTPUT && self.len * size_of::<T>() >= SMALLEST_STREAMED
    }

    #[inline(always)]
    pub(super) fn start(self) -> *mut T {
        self.start
    }

    /// The same bytes, as numbers that `T`'s alignment suits.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn cast<N: Number>(self) -> Memory<N, A> {
        let len = if size_of::<T>() == size_of::<N>() {
            self.len
        } else {
            self.len * size_of::<T>() / size_of::<N>()
        };
        Memory { start: self.start.cast(), len, access: PhantomData }
    }

    /// # Safety
    /// Where `PROVEN`, a uniform or consecutive index is in range in every lane, on or off.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub unsafe fn load<const PROVEN: bool, I: Index, S: Shape>(
        self,
        group: Group<impl Isa>,
        mask: Mask,
        index: Val<I, S>,
        site: &Site,
    ) -> Option<Val<T, Join<S, shape::Group>>> {
        // SAFETY: the caller's promise. A number is its own `AsNumber`, and a cursor varies as its index does.
        unsafe {
            if const { is_number(T::AS_PRIMITIVE) } {
                Some(same(self.cast::<T::AsNumber>().load_number::<PROVEN, I, S>(group, mask, index, site)?))
            } else {
                Some(same(self.at(group, mask, index, site)?.load(group, mask, site)))
            }
        }
    }

    /// # Safety
    /// As for [`load`](Self::load), and the memory is writable.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub unsafe fn store<const PROVEN: bool, I: Index, S: Shape, V: Shape>(
        self,
        group: Group<impl Isa>,
        mask: Mask,
        index: Val<I, S>,
        value: Val<T, V>,
        site: &Site,
    ) -> Option<()> {
        // SAFETY: the caller's promise. A number is its own `AsNumber`.
        unsafe {
            if const { is_number(T::AS_PRIMITIVE) } {
                self.cast::<T::AsNumber>().store_number::<PROVEN, I, S>(
                    group,
                    mask,
                    index,
                    same::<_, Val<_, V>>(value),
                    site,
                )
            } else {
                self.at(group, mask, index, site)?.store(group, mask, value, site);
                Some(())
            }
        }
    }
}

impl<T: Number, A: Access> Memory<T, A> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn address<const PROVEN: bool, I: Index>(
        self,
        group: Group<impl Isa>,
        lane: u32,
        index: I,
        site: &Site,
    ) -> Option<*mut T> {
        if !PROVEN && usize::of(index) >= self.len {
            group.out_of_range(lane, index, self.len, site);
            return None;
        }
        Some(self.start.wrapping_add(usize::of(index)))
    }

    /// The first element, if the indices are consecutive and all in range, even those of lanes that are off.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn run<const PROVEN: bool, I: Index, S: Shape>(
        self,
        group: Group<impl Isa>,
        index: Val<I, S>,
    ) -> Option<*mut T> {
        let first = index.lane(0);
        if const { PROVEN && S::FORM.is(Form::Consecutive) } {
            return Some(self.start.wrapping_add(usize::of(first)));
        }
        let consecutive = if const { S::FORM.is_linear() } {
            step(index) == 1
        } else {
            binary::<table::eq, I, _, _>(group, index, Val::<I, shape::Consecutive>::uniform(first)).bits()
                == ALL
        };
        if consecutive { self.room_for(WIDTH, first) } else { None }
    }

    /// The address of element `first`, if this many from there are in range. The count is not zero.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn room_for<I: Index>(self, count: usize, first: I) -> Option<*mut T> {
        // A narrow index wraps at the end of its type.
        let reach = if size_of::<I>() < 8 { self.len.min(usize::of(I::max_value()) + 1) } else { self.len };
        (usize::of(first) < reach.saturating_sub(count - 1))
            .then_some(self.start.wrapping_add(usize::of(first)))
    }

    /// # Safety
    /// The run is in range. Reading for lanes that are off is harmless, since no race on this memory is undefined.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn read_run(isa: impl Isa, from: *mut T) -> T::Lanes {
        // SAFETY: the caller's promise, and a number's lanes are an array.
        unsafe { if A::RACY { same(racy::read_run(isa, from)) } else { vector::read::<_, T>(isa, from) } }
    }

    /// # Safety
    /// The run is in range, and writable.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn write_run(self, isa: impl Isa, mask: Mask, to: *mut T, values: T::Lanes) {
        // SAFETY: the caller's promise, and a number's lanes are an array. No other worker sees private memory,
        // so lanes that are off can write back what is there.
        unsafe {
            match (A::RACY, mask.is_whole()) {
                (true, true) if self.streams() && racy::stream_run::<_, T>(isa, to, same(values)) => {}
                (true, true) => racy::write_run(isa, to, same(values)),
                (true, false) => racy::write_some(isa, to, mask.bits(), same(values)),
                (false, true) => vector::write::<_, T>(isa, to, values),
                (false, false) => vector::write::<_, T>(
                    isa,
                    to,
                    vector::select::<_, T>(isa, mask.0, values, vector::read::<_, T>(isa, to)),
                ),
            }
        }
    }

    /// # Safety
    /// As for [`load`](Self::load).
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn load_number<const PROVEN: bool, I: Index, S: Shape>(
        self,
        group: Group<impl Isa>,
        mask: Mask,
        index: Val<I, S>,
        site: &Site,
    ) -> Option<Val<T, Join<S, shape::Group>>> {
        if const { S::FORM.is_uniform() } {
            let from = self.address::<PROVEN, I>(group, mask.first_lane(), index.lane(0), site)?;
            // SAFETY: it is in range.
            return Some(Val::uniform(unsafe { Self::read(from) }));
        }
        Some(Val::varying(match self.run::<PROVEN, I, S>(group, index) {
            // SAFETY: it is in range.
            Some(from) => unsafe { Self::read_run(group.isa, from) },
            None => self.load_scattered::<false, _, _, _>(group, mask, index, site)?,
        }))
    }

    /// # Safety
    /// As for [`load`](Self::load), and the memory is writable.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn store_number<const PROVEN: bool, I: Index, S: Shape>(
        self,
        group: Group<impl Isa>,
        mask: Mask,
        index: Val<I, S>,
        value: Val<T, impl Shape>,
        site: &Site,
    ) -> Option<()> {
        if const { S::FORM.is_uniform() } {
            let lane = mask.first_lane();
            let to = self.address::<PROVEN, I>(group, lane, index.lane(0), site)?;
            // SAFETY: it is in range. Where several threads store, any one may win.
            unsafe { Self::write(to, value.lane(lane as usize)) };
            return Some(());
        }
        let values = value.lanes(group.isa);
        // SAFETY: the caller's promise, and the run is in range.
        unsafe {
            match self.run::<PROVEN, I, S>(group, index) {
                Some(to) => self.write_run(group.isa, mask, to, values),
                None => self.store_scattered::<false, _, _, _>(group, mask, index, values, site)?,
            }
        }
        Some(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn read(from: *mut T) -> T {
        // SAFETY: the caller has checked the range.
        unsafe { if A::RACY { racy::read(from) } else { from.read() } }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn write(to: *mut T, value: T) {
        // SAFETY: the caller has checked the range.
        unsafe { if A::RACY { racy::write(to, value) } else { to.write(value) } }
    }
}
