//! Puts a vote on each decision that a barrier depends on: a branch around one, or a jump over one. A kernel's
//! `return` needs none, since the thread then sits out later barriers. Each product drops the votes that it
//! can prove unanimous.

use crate::tree::{self, Barriers, Function, Label, Names, Rvalue, Stmt};
use proc_macro2::Span;
use quote::quote;
use std::collections::{BTreeMap, VecDeque};
use std::slice::from_ref;

/// For each enclosing label, the barriers that a jump to it from here would miss.
type Missed = BTreeMap<Label, Barriers>;

pub fn insert(function: &mut Function) {
    if Barriers::within(&function.body).are_possible() {
        Voter { names: &mut function.names, exit: function.exit }
            .sequence(&mut function.body, &Missed::new());
    }
}

struct Voter<'a> {
    names: &'a mut Names,
    exit: Option<Label>,
}

fn also_missing(missed: &Missed, barriers: &Barriers) -> Missed {
    missed.iter().map(|(label, later)| (*label, later.clone().and(barriers))).collect()
}

/// Where `arm` jumps to, if it always ends in that jump and has no other way out.
fn only_jump(arm: &[Stmt]) -> Option<Label> {
    let (Stmt::Break(label), before) = arm.split_last()? else { return None };
    tree::escapes(before).is_empty().then_some(*label)
}

impl Voter<'_> {
    fn sequence(&mut self, stmts: &mut Vec<Stmt>, outer: &Missed) {
        let mut rest = VecDeque::from(std::mem::take(stmts));
        while let Some(mut stmt) = rest.pop_front() {
            self.lift_arm_beside_return(&mut stmt)
                .into_iter()
                .rev()
                .for_each(|lifted| rest.push_front(lifted));
            let missed = also_missing(outer, &Barriers::within(rest.make_contiguous()));
            let mut at_stake = Barriers::within(from_ref(&stmt));
            let mut jumps = tree::escapes(from_ref(&stmt));
            jumps.retain(|label| missed.get(label).is_some_and(Barriers::are_possible));
            match (&stmt, Self::deciding_jump(&stmt)) {
                (_, Some(label)) if jumps.contains(&label) => at_stake = at_stake.and(&missed[&label]),
                (Stmt::Break(_), _) => {}
                _ if jumps.is_empty() || at_stake.certain => {}
                _ => {
                    self.decide_afterwards(stmt, jumps)
                        .into_iter()
                        .rev()
                        .for_each(|step| rest.push_front(step));
                    continue;
                }
            }
            let mut inner =
                if matches!(stmt, Stmt::Loop(..)) { also_missing(&missed, &at_stake) } else { missed };
            match &mut stmt {
                Stmt::Loop(label, _) => inner.extend([(*label, at_stake)]),
                Stmt::Block(label, _) if Some(*label) != self.exit => {
                    inner.extend([(*label, Barriers::default())])
                }
                Stmt::If { condition, span, .. } if at_stake.are_possible() => {
                    *condition = self.names.define(stmts, *span, Rvalue::Vote(*condition, at_stake));
                }
                _ => {}
            }
            stmt.bodies_mut().into_iter().for_each(|body| self.sequence(body, &inner));
            stmts.push(stmt);
        }
    }

    /// `if c { return } else { barrier }` is `if c { return }; barrier`, where `c` may differ.
    fn lift_arm_beside_return(&self, stmt: &mut Stmt) -> Vec<Stmt> {
        let Stmt::If { then, otherwise, .. } = stmt else { return Vec::new() };
        let returns =
            |arm: &[Stmt]| matches!(arm.last(), Some(Stmt::Break(label)) if Some(*label) == self.exit);
        let waits = |arm: &[Stmt]| Barriers::within(arm).are_possible();
        if returns(then) && !waits(then) && waits(otherwise) {
            std::mem::take(otherwise)
        } else if returns(otherwise) && !waits(otherwise) && waits(then) {
            std::mem::take(then)
        } else {
            Vec::new()
        }
    }

    /// The label that `stmt` jumps to, if its condition alone decides whether it does.
    fn deciding_jump(stmt: &Stmt) -> Option<Label> {
        let Stmt::If { then, otherwise, .. } = stmt else { return None };
        let only = |arm, other: &[Stmt]| only_jump(arm).filter(|_| tree::escapes(other).is_empty());
        only(then, otherwise).or_else(|| only(otherwise, then))
    }

    /// Threads may part ways inside `stmt`, so long as they agree on how they leave it. Each jump becomes a flag,
    /// and the jump is made afterwards, where it can be voted on.
    fn decide_afterwards(&mut self, stmt: Stmt, jumps: impl IntoIterator<Item = Label>) -> Vec<Stmt> {
        let span = tree::all(from_ref(&stmt)).into_iter().find_map(|stmt| match stmt {
            Stmt::If { span, .. } => Some(*span),
            _ => None,
        });
        let (span, after) = (span.unwrap_or_else(Span::call_site), self.names.label());
        let (mut steps, mut body, mut decisions) = (Vec::new(), vec![stmt], Vec::new());
        let (no, yes) = (
            self.names.constant(&mut steps, span, quote!(false)),
            self.names.constant(&mut steps, span, quote!(true)),
        );
        for label in jumps {
            let flag = self.names.define(&mut steps, span, Rvalue::Copy(no));
            redirect(&mut body, label, &[Stmt::Assign { var: flag, value: yes }, Stmt::Break(after)]);
            let condition = self.names.define(&mut decisions, span, Rvalue::Copy(flag));
            decisions.push(Stmt::If {
                condition,
                then: vec![Stmt::Break(label)],
                otherwise: Vec::new(),
                span,
            });
        }
        steps.into_iter().chain([Stmt::Block(after, body)]).chain(decisions).collect()
    }
}

fn redirect(stmts: &mut Vec<Stmt>, from: Label, to: &[Stmt]) {
    for mut stmt in std::mem::take(stmts) {
        if matches!(stmt, Stmt::Break(label) if label == from) {
            stmts.extend_from_slice(to);
        } else {
            stmt.bodies_mut().into_iter().for_each(|body| redirect(body, from, to));
            stmts.push(stmt);
        }
    }
}
