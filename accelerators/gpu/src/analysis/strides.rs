//! Finds how addresses change from one thread to its neighbour.

use guanaco_core::Level;
use guanaco_core::intrinsic::Op;
use guanaco_core::ir::{Expr, MemoryId, Program, Space, Stmt, ValueId};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Step {
    Zero,
    One,
    Other,
}

/// Whether some access to a buffer is consecutive down a block's columns, and scattered along its rows.
pub fn walks_columns(program: &Program) -> bool {
    let Some(column_axis) = program.dims.checked_sub(2) else { return false };
    let (down, across) = (steps(program, column_axis), steps(program, column_axis + 1));
    let is_transposed = |memory: MemoryId, index: ValueId| {
        matches!(program.memories[memory.0].space, Space::ReadOnly | Space::Writable)
            && (down[index.0], across[index.0]) == (Step::One, Step::Other)
    };
    may_run(program, &program.body, &|stmt| match *stmt {
        Stmt::Store { memory, index, .. } => is_transposed(memory, index),
        Stmt::Let(value) => {
            matches!(*program.expr(value), Expr::Load(memory, index) if is_transposed(memory, index))
        }
        _ => false,
    })
}

/// Whether a statement passes the test, outside the arms that a constant rules out.
fn may_run(program: &Program, stmts: &[Stmt], test: &impl Fn(&Stmt) -> bool) -> bool {
    stmts.iter().any(|stmt| match stmt {
        Stmt::If { condition, then, otherwise } => {
            [(then, 0), (otherwise, 1)].iter().any(|(arm, skipped_by)| {
                !matches!(program.expr(*condition), Expr::Constant(bits) if bits == skipped_by)
                    && may_run(program, arm, test)
            })
        }
        Stmt::Loop(_, body) | Stmt::Block(_, body) => may_run(program, body, test),
        other => test(other),
    })
}

/// For each value, how far it is from that of the next thread along an axis. It is an estimate, on which no result rests.
fn steps(program: &Program, axis: usize) -> Vec<Step> {
    let (mut values, mut variables) =
        (vec![Step::Zero; program.values.len()], vec![Step::Zero; program.variables.len()]);
    loop {
        let before = variables.clone();
        let mut visit = |stmt: &Stmt| match *stmt {
            Stmt::Let(value) => values[value.0] = step(program.expr(value), axis, &values, &variables),
            Stmt::Write { variable, value, .. } => {
                variables[variable.0] = variables[variable.0].max(values[value.0])
            }
            _ => {}
        };
        program.body.iter().for_each(|stmt| stmt.walk(&mut visit));
        if variables == before {
            return values;
        }
    }
}

fn step(expr: &Expr, axis: usize, values: &[Step], variables: &[Step]) -> Step {
    let mut moving =
        expr.operands().into_iter().map(|operand| values[operand.0]).filter(|&step| step != Step::Zero);
    match (expr, moving.next(), moving.next()) {
        (&Expr::Position(Level::Threads, along), ..) if along == axis => Step::One,
        (Expr::Read(variable, None), ..) => variables[variable.0],
        (Expr::Counter { value, .. }, ..) => values[value.0],
        (_, None, _) => Step::Zero,
        (Expr::Apply(Op::add | Op::sub, _) | Expr::Convert(_), Some(step), None) => step,
        _ => Step::Other,
    }
}
