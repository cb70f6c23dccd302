//! The shape that a file must have for its part in the system.

use anyhow::{Result, bail};

use super::message::counted;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// The matrix with the right-hand side as its last column.
    Augmented,
    /// The matrix alone.
    Square,
    RightHandSide {
        n: usize,
    },
}

impl Role {
    /// The most rows that a table of this width can have, so that a longer one is refused early.
    pub fn most_rows(self, columns: usize) -> usize {
        match self {
            // A square table without `--rhs` is read to its end, for the message that names that mistake.
            Self::Augmented | Self::Square => columns,
            Self::RightHandSide { n } if columns == 1 => n,
            Self::RightHandSide { .. } => 1,
        }
    }

    pub fn requirement(self) -> String {
        match self {
            Self::Augmented => "n equations need n rows of n + 1 numbers, the right-hand side last".into(),
            Self::Square => "with --rhs the matrix must be square".into(),
            Self::RightHandSide { n } => {
                format!("the right-hand side must be one column or one row of {}", counted(n, "number"))
            }
        }
    }

    pub fn check_shape(self, rows: usize, columns: usize) -> Result<()> {
        let problem = match self {
            Self::Augmented if columns == rows + 1 => return Ok(()),
            Self::Square if columns == rows => return Ok(()),
            Self::RightHandSide { n } if (rows, columns) == (n, 1) || (rows, columns) == (1, n) => {
                return Ok(());
            }
            Self::Augmented if columns == rows => {
                "there is no right-hand side; add it as a last column, or pass it with --rhs FILE".into()
            }
            Self::Square if columns == rows + 1 => {
                "the right-hand side is given twice; drop the last column or --rhs".into()
            }
            _ => self.requirement(),
        };
        bail!("found {} of {}: {problem}", counted(rows, "row"), counted(columns, "number"))
    }
}
