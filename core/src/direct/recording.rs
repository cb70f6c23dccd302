//! A launch that is bound once, to placeholders, and run many times on real memory.

use super::windows::windows;
use crate::arguments::{Argument, List, Scalars};
use crate::backend::Address;
use crate::buffer::Handle;
use crate::ir::Builder;
use crate::kernel::Products;
use crate::memory::{Allocation, Layout, Place};
use crate::queue::Divider;
use crate::{
    BufferViewMut, Device, Dim, Division, Error, Extents, Index, Kernel, Kind, Level, On, Result, WorkDiv,
};
use smallvec::SmallVec;
use std::ops::Range;

/// A view with no memory, which a [`Recording`] knows by its number. A queue refuses it.
pub fn placeholder<'a, T, D: Device>(
    device: &D,
    number: usize,
    len: usize,
) -> Result<BufferViewMut<'a, T, D>> {
    let place = Place::new(Allocation::placeholder(number), Layout::row::<T>(len)?);
    Ok(BufferViewMut::new(Handle { place, device: device.clone() }))
}

/// An argument of a recorded launch that is a slice or a view.
#[derive(Clone, Copy)]
pub struct Slice {
    /// The number of its placeholder, unless it is real memory.
    pub placeholder: Option<usize>,
    /// Whether the kernel may write it.
    pub writes: bool,
    pub(super) layout: Layout,
}

impl Slice {
    /// The size of an element, which a cast may have changed.
    pub fn element_bytes(&self) -> usize {
        self.layout.frame.element_bytes
    }

    /// Whether one kernel cannot take both.
    pub fn conflicts_with(&self, other: &Self) -> bool {
        self.placeholder == other.placeholder
            && (self.writes || other.writes)
            && self.layout.meets(&other.layout)
    }
}

/// A kernel, its work division on one device, and its arguments.
pub struct Recording {
    pub(super) kernel: &'static Products,
    pub(super) dims: usize,
    /// None for an empty grid.
    extents: Option<Extents>,
    /// If the caller left the block open: the threads that were asked for, and the type of an index.
    open_block: Option<(usize, Kind)>,
    /// None stands for the next slice.
    values: Vec<Option<Box<dyn Scalars>>>,
    slices: Vec<Slice>,
}

impl Recording {
    /// It chooses the division, which may compile the kernel.
    pub fn new<D: Device, N: Dim, I: Index>(
        device: &D,
        division: Division<N>,
        kernel: &impl Kernel<Acc = On<D, N, I>, Device = D>,
        is_cooperative: bool,
    ) -> Result<Self> {
        let mut list = List::new();
        kernel.bind(device, &mut list)?;
        Self::of(device, division, kernel.products(), &list, I::KIND, is_cooperative)
    }

    #[inline(never)]
    fn of<N: Dim>(
        device: &impl Device,
        division: Division<N>,
        kernel: &'static Products,
        List { arguments, accesses }: &List<'_>,
        index: Kind,
        is_cooperative: bool,
    ) -> Result<Self> {
        let (backend, properties) = (device.backend(), device.properties());
        let (_, extents) =
            Divider { backend, properties, kernel, arguments, index, is_cooperative }.divide(&division)?;
        let open_block = match division {
            Division::Chosen(request) if request.is_free() => Some((request.extent[0], index)),
            _ => None,
        };
        let values = arguments
            .iter()
            .map(|argument| if let Argument::Value(value) = argument { Some(value.boxed()) } else { None });
        let slices = accesses.iter().map(|access| Slice {
            placeholder: access.place.stands_for(),
            writes: access.writes,
            layout: access.place.layout,
        });
        Ok(Self {
            kernel,
            dims: N::USIZE,
            extents,
            open_block,
            values: values.collect(),
            slices: slices.collect(),
        })
    }

    /// The kernel's name.
    pub fn name(&self) -> &'static str {
        self.kernel.name
    }

    /// In the order of the kernel's parameters.
    pub fn slices(&self) -> &[Slice] {
        &self.slices
    }

    /// The size of what it takes by value.
    pub fn scalar_bytes(&self) -> usize {
        self.values.iter().flatten().map(|value| size_of_val(&**value)).sum()
    }

    /// Sets the tag of its faults, which is below 2³¹.
    pub fn tag(&mut self, tag: u32) {
        self.extents.iter_mut().for_each(|extents| extents.tag = tag);
    }

    /// The threads in its grid and in a block, and whether [`reblock`](Self::reblock) can change those.
    pub fn threads(&self) -> (usize, usize, bool) {
        let [blocks, threads] = [Level::Blocks, Level::Threads]
            .map(|level| self.extents.map_or(0, |extents| extents.count(level)));
        (self.open_block.map_or(blocks * threads, |(asked, _)| asked), threads, self.open_block.is_some())
    }

    /// Gives a grid of one dimension, whose block was left open, smaller blocks.
    pub fn reblock(&mut self, device: &impl Device, threads: usize) -> Result<()> {
        let (Some((asked, index)), Some(Extents { dims: 1, tag, .. })) = (self.open_block, self.extents)
        else {
            return Err(Error::WorkDiv {
                division: format!("threads [{threads}]"),
                reason: "the block is fixed".into(),
            });
        };
        self.extents = WorkDiv::covering([asked], [threads]).checked(device.properties(), index)?;
        self.tag(tag);
        Ok(())
    }

    /// For each slice, whether it starts its placeholder, has no more elements than the grid has threads, and is proved to
    /// be reached by each thread only at its own index. A launch of some threads then needs only their window of it, and room
    /// for a lane group more.
    pub fn windows(&self) -> Vec<bool> {
        match (self.extents, self.kernel.describe) {
            (Some(extents @ Extents { dims: 1, is_cooperative: false, .. }), Some(describe)) => {
                let arguments = self.arguments(&|_| 0);
                let own =
                    windows(&Builder::build(self.name(), 1, describe), &extents, &arguments, &self.slices);
                let fits = |slice: &Slice| {
                    slice.layout.span().start == 0 && slice.layout.span().end <= self.threads().0
                };
                own.into_iter().zip(&self.slices).map(|(is_own, slice)| is_own && fits(slice)).collect()
            }
            _ => vec![false; self.slices.len()],
        }
    }

    /// Compiles what launching it, whole or in batches, needs.
    pub fn prepare(&self, device: &impl Device, is_batched: bool) -> Result<()> {
        let extents = self.extents_of(is_batched.then_some(0..1));
        extents.map_or(Ok(()), |extents| {
            device.backend().prepare(self.kernel, &extents, &self.arguments(&|_| 0))
        })
    }

    /// The threads begin with a block.
    pub(super) fn extents_of(&self, threads: Option<Range<usize>>) -> Option<Extents> {
        let block = self.extents?.count(Level::Threads);
        assert!(threads.as_ref().is_none_or(|threads| threads.start.is_multiple_of(block)));
        let batch = threads.map(|threads| (threads.start / block, threads.len().div_ceil(block)));
        Some(Extents { batch, ..self.extents? })
    }

    pub(super) fn arguments(&self, start: &dyn Fn(usize) -> Address) -> SmallVec<Argument<'_>, 16> {
        let mut slices = self.slices.iter().map(|Slice { placeholder, layout, .. }| Argument::Slice {
            address: start(placeholder.expect("only placeholders are launched"))
                .wrapping_add(layout.bytes().start),
            len: layout.span().len(),
        });
        self.values
            .iter()
            .filter_map(|value| value.as_deref().map(Argument::Value).or_else(|| slices.next()))
            .collect()
    }
}
