//! `a[i as usize]`, of a 32-bit `i`. Whether that is a run shows in `i` itself, which is half as wide and may have a step.

use super::{Access, Group, Isa, Mask, Memory, Shape, Val};
use guanaco_core::lanes::shape::{self, Join};
use guanaco_core::{Kind, Readable, Site, Value, same};

/// An index, and what it was cast from.
type Cast<S, O, P> = (Val<usize, S>, Val<O, P>);

impl<T: Readable, A: Access> Memory<T, A> {
    const fn gains<O: Value, S: Shape>() -> bool {
        super::memory::is_number(T::AS_PRIMITIVE)
            && matches!(O::AS_PRIMITIVE, Some(Kind::I32 | Kind::U32))
            && !S::FORM.is_uniform()
    }

    /// # Safety
    /// It `gains`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn run_of<O: Value, P: Shape>(
        self,
        group: Group<impl Isa>,
        original: Val<O, P>,
    ) -> Option<*mut T::AsNumber> {
        let numbers = self.cast::<T::AsNumber>();
        // SAFETY: the caller's promise.
        unsafe {
            if const { matches!(O::AS_PRIMITIVE, Some(Kind::I32)) } {
                numbers.run::<false, i32, P>(group, same(original))
            } else {
                numbers.run::<false, u32, P>(group, same(original))
            }
        }
    }

    /// # Safety
    /// As for [`load`](Self::load).
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub unsafe fn load_cast<const PROVEN: bool, S: Shape, O: Value, P: Shape>(
        self,
        group: Group<impl Isa>,
        mask: Mask,
        (index, original): Cast<S, O, P>,
        site: &Site,
    ) -> Option<Val<T, Join<S, shape::Group>>> {
        // SAFETY: the caller's promise, the run is in range, and a number is its own `AsNumber`.
        unsafe {
            if const { !Self::gains::<O, S>() } {
                return self.load::<PROVEN, _, _>(group, mask, index, site);
            }
            Some(same(match self.run_of(group, original) {
                Some(from) => Memory::<T::AsNumber, A>::read_run(group.isa, from),
                None => {
                    self.cast::<T::AsNumber>().load_scattered::<false, _, _, _>(group, mask, index, site)?
                }
            }))
        }
    }

    /// # Safety
    /// As for [`store`](Self::store).
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub unsafe fn store_cast<const PROVEN: bool, S: Shape, O: Value, P: Shape>(
        self,
        group: Group<impl Isa>,
        mask: Mask,
        (index, original): Cast<S, O, P>,
        value: Val<T, impl Shape>,
        site: &Site,
    ) -> Option<()> {
        // SAFETY: as for a load.
        unsafe {
            if const { !Self::gains::<O, S>() } {
                return self.store::<PROVEN, _, _, _>(group, mask, index, value, site);
            }
            let (numbers, values) = (self.cast::<T::AsNumber>(), same(value.lanes(group.isa)));
            match self.run_of(group, original) {
                Some(to) => numbers.write_run(group.isa, mask, to, values),
                None => numbers.store_scattered::<false, _, _, _>(group, mask, index, values, site)?,
            }
        }
        Some(())
    }
}
