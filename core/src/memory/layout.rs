use crate::{Dim, Error, MAX_DIMS, Result, Vector};
use std::ops::Range;

/// A number for each axis. With fewer dimensions, the leading ones are padding.
pub(crate) type Axes = [usize; MAX_DIMS];

const LAST: usize = MAX_DIMS - 1;

/// A box of elements in an allocation.
#[derive(Clone, Copy)]
pub(crate) struct Layout {
    pub frame: Frame,
    pub origin: Axes,
    pub extent: Axes,
}

/// The array that a box was cut from. Distinct positions in one frame are distinct elements.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Frame {
    /// In elements from the start of the allocation.
    first: usize,
    pub strides: Axes,
    pub element_bytes: usize,
}

impl Layout {
    /// An extent as a layout holds it.
    pub fn padded<N: Dim>(extent: Vector<usize, N>) -> Axes {
        let mut padded = [1; MAX_DIMS];
        padded[MAX_DIMS - N::USIZE..].copy_from_slice(&extent);
        padded
    }

    /// A whole array, whose rows start at multiples of `row_alignment` bytes, a power of two.
    pub fn new(extent: Axes, element_bytes: usize, row_alignment: usize) -> Result<Self> {
        let step = row_alignment >> element_bytes.trailing_zeros().min(row_alignment.trailing_zeros());
        let (mut strides, mut elements) =
            ([1; MAX_DIMS], (extent[LAST] as u128).next_multiple_of(step as u128));
        for axis in (0..LAST).rev() {
            // Only an empty array's strides can be too large, and nothing is found by them.
            strides[axis] = usize::try_from(elements).unwrap_or(0);
            elements = elements.saturating_mul(extent[axis] as u128);
        }
        let bytes = elements.saturating_mul(element_bytes.max(1) as u128);
        if bytes > isize::MAX as u128 {
            return Err(Error::OutOfMemory { bytes });
        }
        Ok(Self { frame: Frame { first: 0, strides, element_bytes }, origin: [0; MAX_DIMS], extent })
    }

    /// So many adjacent elements.
    pub fn row<T>(len: usize) -> Result<Self> {
        Self::new([1, 1, 1, len], size_of::<T>(), 1)
    }

    /// An array with these strides, if its rows are contiguous and each axis steps over all of the next.
    #[cfg(feature = "ndarray")]
    pub fn strided<N: Dim>(
        extent: Vector<usize, N>,
        strides: &[isize],
        element_bytes: usize,
    ) -> Result<Self> {
        let (mut layout, mut span) = (Self::new(Self::padded(extent), element_bytes, 1)?, 1);
        if layout.is_empty() {
            return Ok(layout);
        }
        for (axis, &given) in (0..MAX_DIMS).rev().zip(strides.iter().rev().chain(&[0; MAX_DIMS])) {
            let len = layout.extent[axis];
            let stride = if len == 1 { span } else { usize::try_from(given).unwrap_or(0) };
            if stride < span || axis == LAST && stride != 1 {
                return Err(Error::BadStrides { strides: strides.into() });
            }
            (layout.frame.strides[axis], span) = (stride, span + (len - 1) * stride);
        }
        Ok(layout)
    }

    /// The bytes of a contiguous layout as a row of other elements, if they start and end at whole ones.
    #[cfg(feature = "bytemuck")]
    pub fn cast<T>(&self) -> Option<Self> {
        let Range { start, end } = self.bytes();
        let whole = |bytes: usize| (bytes.checked_rem(size_of::<T>())? == 0).then(|| bytes / size_of::<T>());
        let mut layout = Self::row::<T>(whole(end - start)?).ok()?;
        layout.frame.first = whole(start)?;
        Some(layout)
    }

    /// A run of bytes.
    pub fn of_bytes(bytes: Range<usize>) -> Self {
        let (first, len) = (bytes.start, bytes.len());
        let frame = Frame { first, strides: [len, len, len, 1], element_bytes: 1 };
        Self { frame, origin: [0; MAX_DIMS], extent: [1, 1, 1, len] }
    }

    /// The same elements with another extent, if they are contiguous and as many.
    pub fn reshaped(&self, extent: Axes) -> Result<Self> {
        let len = extent.iter().fold(1, |count: usize, &len| count.saturating_mul(len));
        if !self.is_contiguous() {
            return Err(Error::NotContiguous);
        } else if len != self.len() {
            return Err(Error::BadShape { len: self.len(), needed: len });
        }
        let mut layout = Self::new(extent, self.frame.element_bytes, 1)?;
        layout.frame.first = self.span().start;
        Ok(layout)
    }

    /// Keeps only a range of one of `N` axes. `range` is given the axis's length, and must stay within it.
    pub fn narrow<N: Dim>(&mut self, axis: usize, range: impl FnOnce(usize) -> Range<usize>) -> Result<()> {
        let padded = MAX_DIMS - N::USIZE + axis;
        let len = self.extent[padded];
        let Range { start, end } = range(len);
        if start > end || end > len {
            return Err(Error::BadRange { axis, start, end, len });
        }
        (self.origin[padded], self.extent[padded]) = (self.origin[padded] + start, end - start);
        Ok(())
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        matches!(self.extent, [0, ..] | [_, 0, ..] | [.., 0, _] | [.., 0])
    }

    #[inline]
    pub fn len(&self) -> usize {
        if self.is_empty() { 0 } else { self.extent.iter().product() }
    }

    pub fn is_contiguous(&self) -> bool {
        self.span().len() == self.len()
    }

    /// From the first element to the last, counted from the start of the allocation.
    #[inline]
    pub fn span(&self) -> Range<usize> {
        if self.is_empty() {
            return 0..0;
        }
        let (Frame { first, strides: [a, b, c, _], .. }, [w, z, y, x]) = (self.frame, self.origin);
        let start = first + w * a + z * b + y * c + x;
        let [w, z, y, x] = self.extent;
        start..start + (w - 1) * a + (z - 1) * b + (y - 1) * c + x
    }

    #[inline]
    pub fn bytes(&self) -> Range<usize> {
        let Range { start, end } = self.span();
        start * self.frame.element_bytes..end * self.frame.element_bytes
    }

    fn along(&self, axis: usize) -> Range<usize> {
        self.origin[axis]..self.origin[axis] + self.extent[axis]
    }

    /// Whether the two may share an element. It is exact within one frame.
    pub fn meets(&self, other: &Self) -> bool {
        let meet = |a: Range<usize>, b: Range<usize>| a.start.max(b.start) < a.end.min(b.end);
        if self.frame == other.frame {
            (0..MAX_DIMS).all(|axis| meet(self.along(axis), other.along(axis)))
        } else {
            meet(self.bytes(), other.bytes())
        }
    }

    /// Whether this surely has all the other's elements.
    pub fn covers(&self, other: &Self) -> bool {
        let cover = |a: Range<usize>, b: Range<usize>| a.start <= b.start && b.end <= a.end;
        if self.frame == other.frame {
            (0..MAX_DIMS).all(|axis| cover(self.along(axis), other.along(axis)))
        } else {
            self.is_contiguous() && cover(self.bytes(), other.bytes())
        }
    }
}
