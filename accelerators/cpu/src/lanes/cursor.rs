//! Parts of an element that is an array or a struct. Each primitive in it is reached as an element of a flat memory
//! of numbers, so the last subscript of `tile[y][x]` is a run like any other.

use super::atomics::{Rivals, update_lanes};
#[cfg(target_arch = "x86_64")]
use super::avx512::elements;
#[cfg(target_arch = "x86_64")]
use super::operation::step;
use super::window::below;
use super::{Access, Group, Isa, Mask, Memory, Shape, Val, binary, constant};
use guanaco_core::atomic::Update;
use guanaco_core::field::{Field, blank};
use guanaco_core::intrinsic::table::{add, mul, ne};
use guanaco_core::lanes::shape::{self, Form, Join};
use guanaco_core::lanes::{Leaves, Offsets};
use guanaco_core::{Index, Indexed, Kind, MemoryScope, Number, Primitive, Reach, Readable, Site, Value};
use std::marker::PhantomData;

/// Where a `T` is, for each lane. Those that are on are within the memory.
#[derive(Clone, Copy)]
pub struct Cursor<T, A, S: Shape> {
    memory: Memory<u8, A>,
    /// In multiples of `T`'s alignment. Going further in only multiplies it, which keeps a step between lanes exact.
    offset: Val<usize, S>,
    of: PhantomData<T>,
}

type Times<S> = <S as Shape>::Times<shape::Block>;
type Moved<S> = <Times<S> as Shape>::Plus<shape::Block>;
type Subscript<I, S> = Times<<I as Index>::AsUsize<S>>;

/// The offset of element `index` of some `T`s.
#[cfg_attr(not(debug_assertions), inline(always))]
fn checked<T, I: Index, S: Shape>(
    group: Group<impl Isa>,
    mask: Mask,
    index: Val<I, S>,
    len: usize,
    site: &Site,
) -> Option<Val<usize, Subscript<I, S>>> {
    let position = below(group, mask, index, constant(len), site)?;
    Some(binary::<mul, _, _, _>(group, position, constant(size_of::<T>() / align_of::<T>())))
}

impl<T: Readable, A: Access> Memory<T, A> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn at<I: Index, S: Shape>(
        self,
        group: Group<impl Isa>,
        mask: Mask,
        index: Val<I, S>,
        site: &Site,
    ) -> Option<Cursor<T, A, Subscript<I, S>>> {
        let offset = checked::<T, I, S>(group, mask, index, self.length().lane(0), site)?;
        Some(Cursor { memory: self.cast(), offset, of: PhantomData })
    }
}

impl<T: Value, A: Access, S: Shape> Cursor<T, A, S> {
    /// The offset of a `Part` that starts this many bytes in.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn offset_of<Part>(self, group: Group<impl Isa>, bytes: usize) -> Val<usize, Moved<S>> {
        let rescaled =
            binary::<mul, _, _, _>(group, self.offset, constant(align_of::<T>() / align_of::<Part>()));
        binary::<add, _, _, _>(group, rescaled, constant(bytes / align_of::<Part>()))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn field<const KEY: u64>(self, group: Group<impl Isa>) -> Cursor<T::Type, A, Moved<S>>
    where
        T: Field<KEY>,
    {
        Cursor { memory: self.memory, offset: self.offset_of::<T::Type>(group, T::OFFSET), of: PhantomData }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    #[allow(clippy::type_complexity, reason = "it is the shape of a sum")]
    pub fn element<I: Index, P: Shape>(
        self,
        group: Group<impl Isa>,
        mask: Mask,
        index: Val<I, P>,
        site: &Site,
    ) -> Option<Cursor<T::Item, A, S::Plus<Subscript<I, P>>>>
    where
        T: Indexed,
    {
        let within = checked::<T::Item, I, P>(group, mask, index, T::LEN, site)?;
        Some(Cursor {
            memory: self.memory,
            offset: binary::<add, _, _, _>(group, self.offset, within),
            of: PhantomData,
        })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn load<X: Isa>(self, group: Group<X>, mask: Mask, site: &Site) -> Val<T, Join<S, shape::Group>> {
        #[cfg(target_arch = "x86_64")]
        if const { Self::may_be_a_run::<X>() }
            && let Some(from) = self.run()
        {
            // SAFETY: the token proves the features, and the lanes that are on are within the memory.
            return Val::varying(unsafe { elements::read::<T, A>(group.isa, from, mask.bits()) });
        }
        let mut value = constant(blank::<T>()).reshape(group.isa);
        T::leaves(
            Offsets::default(),
            &mut Mover::<_, _, _, _, _, false> {
                cursor: self,
                group,
                mask,
                site,
                value: &mut value,
                unless: None,
            },
        );
        value
    }

    /// # Safety
    /// The memory is writable.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub unsafe fn store<X: Isa>(self, group: Group<X>, mask: Mask, value: Val<T, impl Shape>, site: &Site) {
        let value = &mut value.reshape::<_, shape::Varying>(group.isa);
        #[cfg(target_arch = "x86_64")]
        if const { Self::may_be_a_run::<X>() }
            && let Some(to) = self.run()
        {
            // SAFETY: the caller's promise, the token proves the features, and the lanes that are on are within the memory.
            return unsafe { elements::write::<T>(to, mask.bits(), &value.0, self.memory.streams()) };
        }
        T::leaves(
            Offsets::default(),
            &mut Mover::<_, _, _, _, _, true> { cursor: self, group, mask, site, value, unless: None },
        );
    }

    /// Stores each primitive of `new` whose bits are not those in `old`.
    ///
    /// # Safety
    /// The memory is writable.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub unsafe fn update<X: Isa>(
        self,
        group: Group<X>,
        mask: Mask,
        (old, new): (Val<T, impl Shape>, Val<T, impl Shape>),
        site: &Site,
    ) {
        let (value, old) = (&mut new.reshape::<_, shape::Varying>(group.isa), old.reshape(group.isa));
        T::leaves(
            Offsets::default(),
            &mut Mover::<_, _, _, _, _, true> { cursor: self, group, mask, site, value, unless: Some(&old) },
        );
    }
}

#[cfg(target_arch = "x86_64")]
impl<T: Value, A: Access, S: Shape> Cursor<T, A, S> {
    const fn may_be_a_run<X: Isa>() -> bool {
        X::BITS == 512 && S::FORM.is(Form::Strided) && elements::suits::<T>()
    }

    /// Where lane 0's element starts, if the others follow it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run(self) -> Option<*mut u8> {
        let start = self.memory.start().wrapping_add(self.offset.lane(0).wrapping_mul(align_of::<T>()));
        (step(self.offset) == (size_of::<T>() / align_of::<T>()) as u64).then_some(start)
    }
}

impl<T: Number, A: Access, S: Shape> Cursor<T, A, S> {
    /// Spare operands are ignored.
    ///
    /// # Safety
    /// The memory is writable, unless the update only loads.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub unsafe fn atomic<Among: MemoryScope>(
        self,
        group: Group<impl Isa>,
        mask: Mask,
        update: Update,
        operands: (Val<T, impl Shape>, Val<T, impl Shape>),
    ) -> Val<T, shape::Varying> {
        let rivals = match Among::REACH {
            // An update that changes nothing then stores nothing.
            _ if update == Update::atomic_load => Rivals::Updating,
            _ if !A::RACY => Rivals::None,
            Reach::Block => Rivals::Racing,
            Reach::Grid | Reach::System => Rivals::Updating,
        };
        if rivals == Rivals::Updating {
            self.memory.cast::<T>().fetch_to_update(self.offset);
        }
        // SAFETY: the caller's promise, and the lanes that are on are within the memory.
        unsafe {
            update_lanes(group, mask, (self.memory.start().cast(), self.offset), (rivals, update), operands)
        }
    }
}

const IN_RANGE: &str = "a cursor has been checked";

/// Moves each primitive between the memory and `value`, which is uniform or varying.
struct Mover<'a, X, T: Value, A, S: Shape, V: Shape, const STORES: bool> {
    cursor: Cursor<T, A, S>,
    group: Group<X>,
    mask: Mask,
    site: &'a Site,
    value: &'a mut Val<T, V>,
    /// A primitive that is the same here is not stored.
    unless: Option<&'a Val<T, V>>,
}

impl<X: Isa, T: Value, A: Access, S: Shape, V: Shape, const STORES: bool> Mover<'_, X, T, A, S, V, STORES> {
    /// Whether the lanes of an `N` have other primitives between them.
    const fn is_one_of_several<N>() -> bool {
        size_of::<N>() < size_of::<T>() && !S::FORM.is_uniform()
    }

    /// A primitive moves as the integer `N` of its size. Only a `bool`'s lanes are not that integer's.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn as_number<N: Number, P: Primitive>(&mut self, at: Offsets) {
        let Self { cursor, group, mask, site, .. } = *self;
        let (memory, index) = (cursor.memory.cast::<N>(), cursor.offset_of::<N>(group, at.value));
        let bytes = if const { V::FORM.is(Form::Varying) } { at.lanes } else { at.value };
        // SAFETY: `Value` promises the primitive at that offset. `store`'s caller promised that the memory is writable.
        unsafe {
            let leaf = (&raw mut *self.value).byte_add(bytes).cast::<Val<N, V>>();
            if STORES {
                let mut mask = mask;
                if let Some(old) = self.unless {
                    let old = *std::ptr::from_ref(old).byte_add(bytes).cast::<Val<N, V>>();
                    let Some(changed) = mask.when(group, binary::<ne, N, _, _>(group, old, *leaf), true)
                    else {
                        return;
                    };
                    mask = changed;
                }
                let stored = if const { Self::is_one_of_several::<N>() } {
                    let values = (*leaf).lanes(group.isa);
                    memory.store_scattered::<true, _, _, _>(group, mask, index, values, site)
                } else {
                    memory.store_number::<false, _, _>(group, mask, index, *leaf, site)
                };
                stored.expect(IN_RANGE);
            } else {
                let loaded = if const { Self::is_one_of_several::<N>() } {
                    Val::varying(
                        memory.load_scattered::<true, _, _, _>(group, mask, index, site).expect(IN_RANGE),
                    )
                } else {
                    memory.load_number::<false, _, _>(group, mask, index, site).expect(IN_RANGE)
                };
                if const { P::KIND.is(Kind::Bool) } {
                    *leaf.cast::<Val<bool, V>>() =
                        binary::<ne, N, _, _>(group, loaded, constant(N::zero())).reshape(group.isa);
                } else {
                    *leaf = loaded.reshape(group.isa);
                }
            }
        }
    }
}

impl<X: Isa, T: Value, A: Access, S: Shape, V: Shape, const STORES: bool> Leaves
    for Mover<'_, X, T, A, S, V, STORES>
{
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn leaf<P: Primitive>(&mut self, at: Offsets) {
        match const { size_of::<P>() } {
            1 => self.as_number::<u8, P>(at),
            2 => self.as_number::<u16, P>(at),
            4 => self.as_number::<u32, P>(at),
            _ => self.as_number::<u64, P>(at),
        }
    }
}
