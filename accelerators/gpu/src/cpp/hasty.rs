//! A check that leaves a loop keeps the next iteration's loads from starting. So a counted loop that only reads is first
//! run in haste: a failed check is noted, and skips the rest of that iteration's loads. If one has failed, the loop is run
//! again with its checks, to meet the fault where it is.

use super::Printer;
use guanaco_core::Kind;
use guanaco_core::intrinsic::Op;
use guanaco_core::ir::{CheckId, Expr, Label, Space, Stmt, ValueId, VariableId};
use std::collections::{BTreeMap, BTreeSet};

/// A longer loop might have relied on its fault to end.
const MOST_HASTY_DISTANCE: u32 = 1 << 20;

pub struct Hasty {
    ends: [ValueId; 2],
    counter: VariableId,
    /// The counter's value and its step, if it is unsigned and rises.
    rising: Option<[ValueId; 2]>,
    /// The checks that the counter is below some bound, which are made of the ends instead.
    bounds: BTreeMap<CheckId, ValueId>,
    variables: BTreeSet<VariableId>,
}

impl Printer<'_> {
    pub(super) fn hasty(&self, label: Label, body: &[Stmt]) -> Option<Hasty> {
        let program = self.program;
        // A counted loop reads its counter, does its work, leaves if that was the last, and moves the counter on.
        let [
            Stmt::Let(_),
            Stmt::Let(counter),
            work @ ..,
            Stmt::If { then, otherwise, .. },
            Stmt::Let(next),
            Stmt::Write { variable, .. },
        ] = body
        else {
            return None;
        };
        let &Expr::Counter { from, to, step, .. } = program.expr(*counter) else { return None };
        let is_rising = matches!(program.kind(*counter), Some(Kind::U32 | Kind::U64))
            && matches!(program.expr(*next), Expr::Apply(Op::add, _));
        let rising = is_rising.then_some([*counter, step]);
        (then.is_empty() && matches!(otherwise[..], [Stmt::Break(target)] if target == label))
            .then_some(())?;
        let (mut variables, mut has_checks, mut has_loads) = (BTreeSet::from([*variable]), false, false);
        let mut bounds = BTreeMap::new();
        for stmt in work {
            match *stmt {
                Stmt::Check { id, .. } if self.facts.needless[id.0] => {}
                Stmt::Check { id, holds } => {
                    has_checks = true;
                    bounds.extend(self.bound_on(*counter, holds).map(|bound| (id, bound)));
                }
                // What is proved of an integer may rest on an earlier iteration's checks.
                Stmt::Write { variable, element: None, value } if program.kind(value)?.is_float() => {
                    _ = variables.insert(variable)
                }
                Stmt::Let(value) => match *program.expr(value) {
                    Expr::Load(memory, _) => {
                        has_loads |=
                            matches!(program.memories[memory.0].space, Space::ReadOnly | Space::Writable)
                    }
                    Expr::Constant(_) | Expr::Zeroed | Expr::Word(_) | Expr::Read(_, None) => {}
                    Expr::Apply(..)
                    | Expr::Convert(_)
                    | Expr::Reinterpret(_)
                    | Expr::Aggregate(_)
                    | Expr::Half(..) => {}
                    _ => return None,
                },
                _ => return None,
            }
        }
        (has_checks && has_loads).then_some(Hasty {
            ends: [from, to],
            counter: *variable,
            rising,
            bounds,
            variables,
        })
    }

    /// If `holds` is `counter < bound` as `u64`s, of a bound from before the loop.
    fn bound_on(&self, counter: ValueId, holds: ValueId) -> Option<ValueId> {
        let Expr::Apply(Op::lt, operands) = self.program.expr(holds) else { return None };
        let (index, bound) = (operands[0], operands[1]);
        let is_counter =
            index == counter || matches!(*self.program.expr(index), Expr::Convert(of) if of == counter);
        (is_counter && bound < counter && self.program.kind(index) == Some(Kind::U64)).then_some(bound)
    }

    /// Goes before the loop itself, and skips that if no check fails.
    pub(super) fn run_in_haste(
        &mut self,
        Hasty { ends: [from, to], counter, rising, bounds, variables }: Hasty,
        label: Label,
        body: &[Stmt],
    ) {
        let (from, to) = (from.0, to.0);
        // That the counter fits an `int` may rest on a check too.
        let mut fits = if self.facts.small_variables[counter.0] {
            format!(" && (u64)v{to} <= {}", i32::MAX)
        } else {
            String::new()
        };
        // With an `int` that cannot wrap, the compiler sees that the next iterations' addresses are neighbours.
        let mut head = "for (;;) {".to_owned();
        if let Some([_, ValueId(step)]) = rising {
            let most = i32::MAX as u32 - MOST_HASTY_DISTANCE;
            fits += &format!(" && (u64)v{to} < {most} && (u64)v{step} <= {MOST_HASTY_DISTANCE}");
            head = format!(
                "for (int at = v{from}, end = v{to} + 1; at < end; at += (int)v{step}) {{ x{} = at;",
                counter.0
            );
        }
        fits.extend(
            bounds.values().map(|ValueId(bound)| {
                format!(" && (u64)v{from} < (u64)v{bound} && (u64)v{to} < (u64)v{bound}")
            }),
        );
        self.line(format!("if ((v{from} < v{to} ? (u64)v{to} - (u64)v{from} : (u64)v{from} - (u64)v{to}) <= {MOST_HASTY_DISTANCE}{fits}) {{"));
        self.depth += 1;
        let saved: String =
            variables.iter().map(|VariableId(at)| format!(" auto saved{at} = x{at};")).collect();
        self.line(format!("bool all_held = true;{saved}"));
        self.line(format!("{head} bool holds = true;"));
        self.depth += 1;
        for stmt in body {
            let line = match *stmt {
                Stmt::Check { id, .. } if self.facts.needless[id.0] || bounds.contains_key(&id) => continue,
                Stmt::Check { holds, .. } => format!("holds &= v{};", holds.0),
                Stmt::Let(value) if matches!(self.program.expr(value), Expr::Load(..)) => {
                    format!("v{0} = decltype(v{0})(); if (holds) {1}", value.0, self.definition(value))
                }
                Stmt::Let(value)
                    if rising
                        .is_some_and(|[counter, _]| matches!(*self.program.expr(value), Expr::Convert(of) if of == counter))
                        && self.program.kind(value) == Some(Kind::U64) =>
                {
                    format!("v{} = at;", value.0)
                }
                Stmt::If { .. } if rising.is_some() => {
                    self.line("all_held &= holds;");
                    break;
                }
                Stmt::If { condition, .. } => format!("all_held &= holds; if (!v{}) break;", condition.0),
                _ => {
                    self.stmt(stmt);
                    continue;
                }
            };
            self.line(line);
        }
        self.depth -= 1;
        let restored: String =
            variables.iter().map(|VariableId(at)| format!(" x{at} = saved{at};")).collect();
        self.line(format!("}} if (all_held) goto end{};{restored}", label.0));
        self.depth -= 1;
        self.line("}");
    }
}
