//! Range-checked loads and stores. A run of consecutive elements is one check and one vector move; anything
//! else goes lane by lane, out of line.

use super::mask::{ALL, lanes_of};
use super::operation::step;
use super::{Group, Isa, Mask, Shape, Val, binary, constant, racy, vector};
use guanaco_core::intrinsic::table;
use guanaco_core::lanes::WIDTH;
use guanaco_core::lanes::shape::{self, Form, Join};
use guanaco_core::{Index, Kind, Number, Readable, Site, same};
use std::hint::cold_path;
use std::marker::PhantomData;

/// Who else can reach a memory.
pub trait Access: Copy {
    const RACY: bool;
}

/// No other worker writes it, or reads what this one writes: a shared array, or a `&[T]` argument.
#[derive(Clone, Copy)]
pub struct Private;

/// A writable buffer, or a view. Other workers may be using it, so it is reached only in ways for which a race is defined.
#[derive(Clone, Copy)]
pub struct Racy;

impl Access for Private {
    const RACY: bool = false;
}

impl Access for Racy {
    const RACY: bool = true;
}

const fn is_number(kind: Option<Kind>) -> bool {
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
                self.at(group, mask, index, site).map(|cursor| cursor.store(group, mask, value, site))
            }
        }
    }
}

impl<T: Number, A: Access> Memory<T, A> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn address<const PROVEN: bool, I: Index>(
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
    fn run<const PROVEN: bool, I: Index, S: Shape>(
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
        // A narrow index wraps at the end of its type.
        let reach = if size_of::<I>() < 8 { self.len.min(usize::of(I::max_value()) + 1) } else { self.len };
        let fits = usize::of(first) < reach.saturating_sub(WIDTH - 1);
        if consecutive && fits { Some(self.start.wrapping_add(usize::of(first))) } else { None }
    }

    /// Reports a whole run that is out of range. Since this never rejoins, the fast path keeps its registers.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn refuse_whole_run<I: Index, S: Shape>(
        self,
        group: Group<impl Isa>,
        mask: Mask,
        index: Val<I, S>,
        site: &Site,
    ) -> Option<()> {
        if const { S::FORM.is(Form::Consecutive) } {
            cold_path();
            if mask.is_whole() && (size_of::<I>() == 8 || self.len <= usize::of(I::max_value())) {
                self.report_run(group, index.lane(0), site);
                return None;
            }
        }
        Some(())
    }

    #[cold]
    #[inline(never)]
    fn report_run<I: Index>(self, group: Group<impl Isa>, first: I, site: &Site) {
        let lane = self.len.saturating_sub(usize::of(first));
        group.out_of_range(lane as u32, first.wrapping_add(&I::of(lane)), self.len, site);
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
        // SAFETY: the run is in range, and a number's lanes are an array. Reading for lanes that are off is
        // harmless, since no race on this memory is undefined.
        Some(Val::varying(unsafe {
            match self.run::<PROVEN, I, S>(group, index) {
                Some(from) if A::RACY => same(racy::read_run(group.isa, from)),
                Some(from) => vector::read::<_, T>(group.isa, from),
                None => {
                    self.refuse_whole_run(group, mask, index, site)?;
                    let mut values = [T::default(); WIDTH];
                    self.gather(group, mask.bits(), index, &mut values, site)?;
                    vector::read::<_, T>(group.isa, values.as_ptr())
                }
            }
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
        let (isa, values) = (group.isa, value.lanes(group.isa));
        // SAFETY: the run is in range, and a number's lanes are an array. No other worker sees private memory,
        // so lanes that are off can write back what is there.
        unsafe {
            match self.run::<PROVEN, I, S>(group, index) {
                Some(to) if A::RACY && mask.is_whole() => racy::write_run(isa, to, same(values)),
                Some(to) if A::RACY => racy::write_some(isa, to, mask.bits(), same(values)),
                Some(to) if mask.is_whole() => vector::write::<_, T>(isa, to, values),
                Some(to) => vector::write::<_, T>(
                    isa,
                    to,
                    vector::select::<_, T>(isa, mask.0, values, vector::read::<_, T>(isa, to)),
                ),
                None => {
                    self.refuse_whole_run(group, mask, index, site)?;
                    let mut spilled = [T::default(); WIDTH];
                    vector::write::<_, T>(isa, spilled.as_mut_ptr(), values);
                    self.scatter(group, mask.bits(), index, &spilled, site)?;
                }
            }
        }
        Some(())
    }

    #[inline(never)]
    fn gather<I: Index>(
        self,
        group: Group<impl Isa>,
        lanes: u32,
        index: Val<I, impl Shape>,
        values: &mut [T; WIDTH],
        site: &Site,
    ) -> Option<()> {
        self.each(group, lanes, index, site, |lane, from| {
            // SAFETY: it is in range.
            values[lane] = unsafe { Self::read(from) };
        })
    }

    /// # Safety
    /// The memory is writable.
    #[inline(never)]
    unsafe fn scatter<I: Index>(
        self,
        group: Group<impl Isa>,
        lanes: u32,
        index: Val<I, impl Shape>,
        values: &[T; WIDTH],
        site: &Site,
    ) -> Option<()> {
        // SAFETY: it is in range.
        self.each(group, lanes, index, site, |lane, to| unsafe { Self::write(to, values[lane]) })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn each<I: Index>(
        self,
        group: Group<impl Isa>,
        lanes: u32,
        index: Val<I, impl Shape>,
        site: &Site,
        mut access: impl FnMut(usize, *mut T),
    ) -> Option<()> {
        let mut visit = |lane: usize| {
            self.address::<false, I>(group, lane as u32, index.lane(lane), site).map(|at| access(lane, at))
        };
        if lanes == ALL {
            (0..WIDTH).try_for_each(&mut visit)
        } else {
            lanes_of(lanes).try_for_each(&mut visit)
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn read(from: *mut T) -> T {
        // SAFETY: the caller has checked the range.
        unsafe { if A::RACY { racy::read(from) } else { from.read() } }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn write(to: *mut T, value: T) {
        // SAFETY: the caller has checked the range.
        unsafe { if A::RACY { racy::write(to, value) } else { to.write(value) } }
    }
}
