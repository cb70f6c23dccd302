//! Indices and extents.

use super::{Builder, Expr, ValueId};
use crate::intrinsic::Op;
use crate::{Kind, Level};

impl Builder {
    /// An index or an extent on one axis, through these levels.
    pub(super) fn geometry(&mut self, levels: &[Level], axis: usize, is_index: bool) -> ValueId {
        let mut total = None;
        for &level in levels {
            let extent = self.scalar(Kind::U64, Expr::Extent(level, axis));
            let scaled = total.map(|total| self.scalar(Kind::U64, Expr::Apply(Op::mul, vec![total, extent])));
            total = match (is_index, scaled) {
                (false, _) => scaled.or(Some(extent)),
                (true, _) if level == Level::Elems => scaled,
                (true, None) => Some(self.scalar(Kind::U64, Expr::Position(level, axis))),
                (true, Some(scaled)) => {
                    let position = self.scalar(Kind::U64, Expr::Position(level, axis));
                    Some(self.scalar(Kind::U64, Expr::Apply(Op::add, vec![scaled, position])))
                }
            };
        }
        total.unwrap_or_else(|| self.size(0))
    }

    /// The same over all axes, as one number.
    pub(super) fn linear_geometry(&mut self, levels: &[Level], is_index: bool) -> ValueId {
        let mut total = self.geometry(levels, 0, is_index);
        for axis in 1..self.program.dims {
            let extent = self.geometry(levels, axis, false);
            total = self.scalar(Kind::U64, Expr::Apply(Op::mul, vec![total, extent]));
            if is_index {
                let index = self.geometry(levels, axis, true);
                total = self.scalar(Kind::U64, Expr::Apply(Op::add, vec![total, index]));
            }
        }
        total
    }
}
