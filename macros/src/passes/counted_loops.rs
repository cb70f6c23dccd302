//! Turns each `For` into a `Loop` whose counter never leaves the range, so that it cannot wrap:
//!
//! ```text
//! if start < end { let mut i = start; loop { body; if i < stop { i += step } else { break } } }
//! ```

use crate::tree::{Direction, For, Names, Rvalue, Stmt, Var};
use proc_macro2::Span;
use quote::quote;

pub fn lower(stmts: &mut Vec<Stmt>, names: &mut Names) {
    for mut stmt in std::mem::take(stmts) {
        stmt.bodies_mut().into_iter().for_each(|body| lower(body, names));
        match stmt {
            Stmt::For(counted) => expand(counted, stmts, names),
            other => stmts.push(other),
        }
    }
}

fn expand(counted: For, out: &mut Vec<Stmt>, names: &mut Names) {
    let For { label, counter, start, end, inclusive, step, direction, body } = counted;
    let span = names.span(counter);
    let entered = names.apply(out, span, if inclusive { "le" } else { "lt" }, &[start, end]);

    let mut before = Code { stmts: Vec::new(), names, span };
    let one = before.names.constant(&mut before.stmts, span, quote!(1u64));
    let wide_step = step.map_or(one, |step| before.wide(step));
    let unit = before.define(Rvalue::ConvertLike(one, end));
    let mut last = if inclusive { end } else { before.apply("sub", &[end, unit]) };
    if direction == Direction::DownToStart {
        let distance = before.distance(start, last);
        let spare = before.apply("rem", &[distance, wide_step]);
        last = before.moved("sub", last, spare);
    }
    let (from, to, forwards, backwards, order) = match direction {
        Direction::Up => (start, last, "add", "sub", "lt"),
        _ => (last, start, "sub", "add", "gt"),
    };
    // Another step fits while the counter is more than `step - 1` from `to`. The type's end caps that margin.
    let stop = step.map_or(to, |_| {
        let edge = before
            .apply(if direction == Direction::Up { "least_of_type" } else { "greatest_of_type" }, &[to]);
        let room =
            if direction == Direction::Up { before.distance(edge, to) } else { before.distance(to, edge) };
        let margin = before.apply("sub", &[wide_step, one]);
        let margin = before.apply("min", &[margin, room]);
        before.moved(backwards, to, margin)
    });
    let step = before.define(Rvalue::ConvertLike(wide_step, end));
    let position = before.define(Rvalue::Copy(from));
    let mut then = before.stmts;

    let mut each = Code { stmts: Vec::new(), names, span };
    let value = each.define(Rvalue::Copy(position));
    each.stmts.push(Stmt::Let {
        var: counter,
        ty: None,
        value: Rvalue::Counter { value, from, to, step: wide_step },
    });
    each.stmts.extend(body);
    let value = each.define(Rvalue::Copy(position));
    let condition = each.apply(order, &[value, stop]);
    each.stmts.push(Stmt::If { condition, then: Vec::new(), otherwise: vec![Stmt::Break(label)], span });
    let value = each.apply(forwards, &[value, step]);
    each.stmts.push(Stmt::Assign { var: position, value });

    then.push(Stmt::Loop(label, each.stmts));
    out.push(Stmt::If { condition: entered, then, otherwise: Vec::new(), span });
}

struct Code<'a> {
    stmts: Vec<Stmt>,
    names: &'a mut Names,
    span: Span,
}

impl Code<'_> {
    fn define(&mut self, value: Rvalue) -> Var {
        self.names.define(&mut self.stmts, self.span, value)
    }

    fn apply(&mut self, intrinsic: &str, operands: &[Var]) -> Var {
        self.names.apply(&mut self.stmts, self.span, intrinsic, operands)
    }

    fn wide(&mut self, value: Var) -> Var {
        self.define(Rvalue::Convert(value, quote!(::core::primitive::u64)))
    }

    /// `high - low`, which always fits a `u64`.
    fn distance(&mut self, low: Var, high: Var) -> Var {
        let operands = [self.wide(high), self.wide(low)];
        self.apply("sub", &operands)
    }

    fn moved(&mut self, intrinsic: &str, value: Var, distance: Var) -> Var {
        let distance = self.define(Rvalue::ConvertLike(distance, value));
        self.apply(intrinsic, &[value, distance])
    }
}
