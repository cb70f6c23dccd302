//! Holds the entries of a Matrix Market file in memory that follows what was read, not what was declared.

use std::collections::HashMap;
use std::mem;

use anyhow::{Result, bail, ensure};
use bytemuck::allocation::try_zeroed_vec;
use num_complex::Complex64;

use super::super::message::out_of_memory;
use super::super::values::Values;
use super::banner::{Banner, Field, Symmetry};

/// The map gives way to the dense matrix when one place in this many is filled. It is then at most a
/// tenth of the dense matrix's size.
const PLACES_PER_SPARSE_ENTRY: usize = 64;

pub struct Entries {
    shape: Shape,
    sparse: HashMap<(u32, u32), Complex64>,
    dense: Option<Dense>,
}

#[derive(Clone, Copy)]
struct Shape {
    rows: usize,
    columns: usize,
    symmetry: Symmetry,
    is_complex: bool,
}

impl Entries {
    pub fn new(rows: usize, columns: usize, Banner { field, symmetry, .. }: Banner) -> Self {
        Self {
            shape: Shape { rows, columns, symmetry, is_complex: field == Field::Complex },
            sparse: HashMap::new(),
            dense: None,
        }
    }

    pub fn rows(&self) -> usize {
        self.shape.rows
    }

    /// Stores an entry and, by symmetry, its mirror image. Indices start at 0 and are in range.
    pub fn insert(&mut self, row: usize, column: usize, value: Complex64) -> Result<()> {
        let Shape { rows, columns, symmetry, .. } = self.shape;
        ensure!(
            symmetry != Symmetry::Skew || row != column || value == Complex64::ZERO,
            "the diagonal of a skew-symmetric matrix must be zero"
        );
        ensure!(
            symmetry != Symmetry::Hermitian || row != column || value.im == 0.0,
            "the diagonal of a hermitian matrix must be real"
        );
        let (stored_row, stored_column, value) = match symmetry.mirrored(value) {
            Some(mirrored) if row < column => (column, row, mirrored),
            _ => (row, column, value),
        };
        if self.dense.is_none() && self.sparse.len() >= rows.saturating_mul(columns) / PLACES_PER_SPARSE_ENTRY
        {
            self.dense = Some(Dense::from_sparse(self.shape, mem::take(&mut self.sparse))?);
        }
        let is_new = match &mut self.dense {
            Some(dense) => dense.insert(self.shape, stored_row, stored_column, value),
            None => {
                self.sparse
                    .try_reserve(1)
                    .map_err(|_| out_of_memory(rows, columns, self.shape.is_complex))?;
                self.sparse.insert((stored_row as u32, stored_column as u32), value).is_none()
            }
        };
        // Some programs add repeated entries and others keep the last, so neither is safe to assume.
        ensure!(
            is_new,
            "row {}, column {} is given twice; {}",
            row + 1,
            column + 1,
            if symmetry == Symmetry::General {
                "merge the two entries"
            } else {
                "list one triangle, each entry once"
            }
        );
        Ok(())
    }

    /// Keeps a few bytes that declare a huge matrix from costing the solver all of that memory.
    pub fn refuse_empty_sparse_row(&self) -> Result<()> {
        if self.dense.is_some() {
            return Ok(());
        }
        let mut is_filled = vec![false; self.shape.rows];
        for &(row, column) in self.sparse.keys() {
            is_filled[row as usize] = true;
            if self.shape.symmetry != Symmetry::General {
                is_filled[column as usize] = true;
            }
        }
        match is_filled.iter().position(|&is_filled| !is_filled) {
            Some(row) => bail!("row {} has no entries, so the matrix is singular", row + 1),
            None => Ok(()),
        }
    }

    pub fn into_row_major(self) -> Result<Values> {
        match self.dense {
            Some(dense) => Ok(dense.values),
            None => Ok(Dense::from_sparse(self.shape, self.sparse)?.values),
        }
    }
}

struct Dense {
    values: Values,
    /// One bit a place, column-major like most files.
    is_given: Vec<u64>,
}

impl Dense {
    fn from_sparse(shape: Shape, sparse: HashMap<(u32, u32), Complex64>) -> Result<Self> {
        let places = shape.rows.saturating_mul(shape.columns);
        // Zeroed allocations leave their pages untouched until an entry lands on them.
        let values = if shape.is_complex {
            try_zeroed_vec(places).map(Values::Complex)
        } else {
            try_zeroed_vec(places).map(Values::Real)
        };
        let (Ok(values), Ok(is_given)) = (values, try_zeroed_vec(places.div_ceil(64))) else {
            return Err(out_of_memory(shape.rows, shape.columns, shape.is_complex));
        };
        let mut dense = Self { values, is_given };
        for ((row, column), value) in sparse {
            dense.insert(shape, row as usize, column as usize, value);
        }
        Ok(dense)
    }

    /// Returns whether the place was still free.
    fn insert(&mut self, shape: Shape, row: usize, column: usize, value: Complex64) -> bool {
        if let Some(mirrored) = shape.symmetry.mirrored(value) {
            self.values.set(column * shape.columns + row, mirrored);
        }
        self.values.set(row * shape.columns + column, value);
        let place = column * shape.rows + row;
        let (word, bit) = (&mut self.is_given[place / 64], 1 << (place % 64));
        let was_free = *word & bit == 0;
        *word |= bit;
        was_free
    }
}
