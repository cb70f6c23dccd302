//! Slices as helpers take them: a memory, a start and a length, of which the last two may differ between lanes.

use super::{Access, Group, Isa, Mask, Memory, Shape, Stored, Val, binary, constant, convert, element, len};
use guanaco_core::intrinsic::table::{add, lt};
use guanaco_core::lanes::shape::{self, Join};
use guanaco_core::{Index, Indexed, Readable, Site, Start, Value, same};

impl<T: Readable, A: Access> Memory<T, A> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn lent(self) -> (Self, Val<(), shape::Block>, Val<usize, shape::Block>) {
        (self, constant(()), self.length())
    }

    /// For a helper that takes `acc`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn lent_stored(self) -> (Self, Stored<(), shape::Block>, Stored<usize, shape::Block>) {
        (self, constant(()).stored(), self.length().stored())
    }
}

// The macro cannot tell which fields of a struct of arguments are slices, so the others answer to the same names.
impl<T: Value> Val<T, shape::Block> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn lent(self) -> Self {
        self
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn lent_stored(self) -> Stored<T, shape::Block> {
        self.stored()
    }
}

impl<T: Indexed> Val<T, shape::Block> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn length(&self) -> Val<usize, shape::Block> {
        len(self)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub unsafe fn load<const PROVEN: bool, I: Index, S: Shape>(
        &self,
        group: Group<impl Isa>,
        mask: Mask,
        index: Val<I, S>,
        site: &Site,
    ) -> Option<Val<T::Item, Join<shape::Block, S>>> {
        element(group, mask, self, index, site)
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn as_usize<I: Index, S: Shape>(group: Group<impl Isa>, index: Val<I, S>) -> Val<usize, I::AsUsize<S>> {
    // SAFETY: an index of 64 bits has the bits of its `usize`, and any other takes the shape that `convert` gives.
    unsafe {
        if const { size_of::<I>() == 8 } { same(index) } else { same(convert::<usize, I, S>(group, index)) }
    }
}

/// An index that is below `len` in each lane that is on, as a `usize`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn below<I: Index, S: Shape>(
    group: Group<impl Isa>,
    mask: Mask,
    index: Val<I, S>,
    len: Val<usize, impl Shape>,
    site: &Site,
) -> Option<Val<usize, I::AsUsize<S>>> {
    let position = as_usize(group, index);
    if let Some(failed) = mask.when(group, binary::<lt, _, _, _>(group, position, len), false) {
        let lane = failed.first_lane();
        group.out_of_range(lane, index.lane(lane as usize), len.lane(lane as usize), site);
        return None;
    }
    Some(position)
}

/// An index into a whole memory is checked by the access itself.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn check_within<W: Start, I: Index>(
    group: Group<impl Isa>,
    mask: Mask,
    _: Val<W, impl Shape>,
    index: Val<I, impl Shape>,
    len: Val<usize, impl Shape>,
    site: &Site,
) -> Option<()> {
    if const { W::IS_PART } { below(group, mask, index, len, site).map(drop) } else { Some(()) }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn offset<W: Start, S: Shape, I: Index, P: Shape>(
    group: Group<impl Isa>,
    start: Val<W, S>,
    index: Val<I, P>,
) -> Val<W::Position<I>, W::Shape<S, I, P>> {
    // SAFETY: these are the types that the two implementations of `Start` name.
    unsafe {
        if const { W::IS_PART } {
            same(binary::<add, usize, S, _>(group, same(start), as_usize(group, index)))
        } else {
            same(index)
        }
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn later_start<W: Start, S: Shape, P: Shape>(
    group: Group<impl Isa>,
    start: Val<W, S>,
    skipped: Val<usize, P>,
) -> Val<usize, W::Shape<S, usize, P>> {
    // SAFETY: the position of a `usize` is a `usize`, from either start.
    unsafe { same(offset(group, start, skipped)) }
}
