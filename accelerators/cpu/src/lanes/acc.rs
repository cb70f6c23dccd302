//! What `acc` answers in lane code.

use super::{Block, Group, Isa, Val};
use crate::host::WARP_SIZE;
use guanaco_core::lanes::{WIDTH, shape};
use guanaco_core::{Acc, Index, Level, Origin, UnitOf, Vector, dims};
use std::marker::PhantomData;

impl<S: Isa> Block<'_, S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_cooperative<A, I>(&self, _: PhantomData<A>, _: Group<S>) -> Val<bool, shape::Block> {
        Val::uniform(self.extents.is_cooperative)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn extent_on(&self, levels: &[Level], axis: usize) -> usize {
        let mut extent = 1usize;
        for &level in levels {
            extent = extent.wrapping_mul(self.extents.of(level)[axis]);
        }
        extent
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn index_on<A: Acc<I>, I: Index>(&self, group: Group<S>, levels: &[Level], axis: usize) -> usize {
        let mut index = 0usize;
        for &level in levels {
            let position = match level {
                Level::Blocks => self.part.position[axis],
                Level::Threads if self.is_row => {
                    self.part.first[axis]
                        + if axis + 1 == dims::<A::Dim>() { group.number * WIDTH } else { 0 }
                }
                // SAFETY: a `Group` comes from this block.
                Level::Threads => unsafe { self.places().get_unchecked(group.number) }.first[axis].into(),
                Level::Elems => 0,
            };
            index = index.wrapping_mul(self.extents.of(level)[axis]).wrapping_add(position);
        }
        index
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn idx<A: Acc<I>, I: Index, O: Origin, U: UnitOf<O>>(
        &self,
        _: PhantomData<A>,
        group: Group<S>,
    ) -> Val<Vector<I, A::Dim>, U::Shape> {
        let last = dims::<A::Dim>() - 1;
        let step = |axis| I::of(if axis == last { self.extents.elems[last] } else { 0 });
        Val::linear(
            Vector::from_fn(|axis| I::of(self.index_on::<A, I>(group, U::LEVELS, axis))),
            Vector::from_fn(step),
        )
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn extent<A: Acc<I>, I: Index, O: Origin, U: UnitOf<O>>(
        &self,
        _: PhantomData<A>,
        _: Group<S>,
    ) -> Val<Vector<I, A::Dim>, shape::Block> {
        Val::uniform(Vector::from_fn(|axis| I::of(self.extent_on(U::LEVELS, axis))))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn linear_idx<A: Acc<I>, I: Index, O: Origin, U: UnitOf<O>>(
        &self,
        _: PhantomData<A>,
        group: Group<S>,
    ) -> Val<I, U::Shape> {
        let mut index = 0usize;
        for axis in 0..dims::<A::Dim>() {
            index = index.wrapping_mul(self.extent_on(U::LEVELS, axis));
            index = index.wrapping_add(self.index_on::<A, I>(group, U::LEVELS, axis));
        }
        Val::linear(I::of(index), I::of(self.extents.elems[dims::<A::Dim>() - 1]))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn warp_size<A: Acc<I>, I: Index>(&self, _: PhantomData<A>, _: Group<S>) -> Val<I, shape::Block> {
        Val::uniform(I::of(WARP_SIZE))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn register_bytes<A: Acc<I>, I: Index>(
        &self,
        _: PhantomData<A>,
        _: Group<S>,
    ) -> Val<I, shape::Block> {
        let registers = if S::BITS == 512 || cfg!(target_arch = "aarch64") { 32 } else { 16 };
        Val::uniform(I::of(registers * S::BITS as usize / 8 / WIDTH))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn linear_extent<A: Acc<I>, I: Index, O: Origin, U: UnitOf<O>>(
        &self,
        _: PhantomData<A>,
        _: Group<S>,
    ) -> Val<I, shape::Block> {
        let mut extent = 1usize;
        for axis in 0..dims::<A::Dim>() {
            extent = extent.wrapping_mul(self.extent_on(U::LEVELS, axis));
        }
        Val::uniform(I::of(extent))
    }
}
