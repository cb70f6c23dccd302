//! Faults and printed lines. A device gives the host some primitives, and the host puts them into words.

#![allow(missing_docs, reason = "one method for each form of the macro's tree")]

use super::{Builder, CheckId, Expr, Stmt, Sym, ValueId};
use crate::arguments::from_scalars;
use crate::intrinsic::{BAD_CLAMP, Op};
use crate::{Cause, Index, Kind, Line, Site, Value};

type Render<R> = Box<dyn Fn(&[u64]) -> R + Send + Sync>;

/// How to make an `R` of what a thread held.
pub struct Report<R> {
    /// The primitives that the thread must send.
    pub values: Vec<ValueId>,
    /// Takes their bits.
    pub render: Render<R>,
}

impl Builder {
    fn report<T: Value, R: 'static>(&mut self, values: Sym<T>, render: fn(T) -> R) -> Report<R> {
        Report { values: self.primitives(values.0), render: Box::new(move |bits| render(from_scalars(bits))) }
    }

    fn new_check(&mut self, site: &Site, report: Report<Cause>) -> CheckId {
        self.program.checks.push((*site, report));
        CheckId(self.program.checks.len() - 1)
    }

    fn plain_check(&mut self, site: &Site, cause: Cause) -> CheckId {
        self.new_check(site, Report { values: Vec::new(), render: Box::new(move |_| cause.clone()) })
    }

    fn check(&mut self, holds: ValueId, site: &Site, cause: Cause) {
        let id = self.plain_check(site, cause);
        self.push(Stmt::Check { id, holds });
    }

    /// Checks a subscript, and gives it as a `usize`.
    pub(super) fn checked<I: Index>(&mut self, index: Sym<I>, len: ValueId, site: &Site) -> ValueId {
        let position = self.converted(index.0, Kind::U64);
        let holds = self.test(Op::lt, position, len);
        let render =
            Box::new(|bits: &[u64]| Cause::out_of_range(I::from_raw_bits(bits[0]), bits[1] as usize));
        let id = self.new_check(site, Report { values: vec![index.0, len], render });
        self.push(Stmt::Check { id, holds });
        position
    }

    /// The checks that Rust makes before an intrinsic.
    pub(super) fn check_operands(&mut self, op: Op, kind: Kind, operands: &[ValueId], site: &Site) {
        match *operands {
            [_, least, greatest] if op == Op::clamp => {
                let holds = self.test(Op::le, least, greatest);
                self.check(holds, site, Cause::Panic(BAD_CLAMP.into()));
            }
            [dividend, divisor] if op.divides() && kind.is_integer() => {
                let nonzero = self.differs(divisor, kind, 0);
                self.check(nonzero, site, Cause::DivisionByZero);
                if kind.is_signed() {
                    let all_ones = u64::MAX >> (64 - 8 * kind.size());
                    let not_least = self.differs(dividend, kind, all_ones / 2 + 1);
                    let not_minus_one = self.differs(divisor, kind, all_ones);
                    let holds = self.test(Op::bitor, not_least, not_minus_one);
                    self.check(holds, site, Cause::DivisionOverflow);
                }
            }
            _ => {}
        }
    }

    fn differs(&mut self, value: ValueId, kind: Kind, bits: u64) -> ValueId {
        let constant = self.scalar(kind, Expr::Constant(bits));
        self.test(Op::ne, value, constant)
    }

    #[inline(never)]
    pub fn require<T: Value>(
        &mut self,
        holds: Sym<bool>,
        values: Sym<T>,
        cause: fn(T) -> Cause,
        site: &Site,
    ) {
        let report = self.report(values, cause);
        let id = self.new_check(site, report);
        self.push(Stmt::Check { id, holds: holds.0 });
    }

    #[inline(never)]
    pub fn print<T: Value>(&mut self, values: Sym<T>, line: fn(T) -> Line) {
        let report = self.report(values, line);
        self.program.prints.push(report);
        self.push(Stmt::Print(self.program.prints.len() - 1));
    }

    /// A vote on `condition`, if it does enclose a barrier.
    pub fn vote(&mut self, condition: Sym<bool>, encloses_barrier: bool, site: &Site) -> Sym<bool> {
        if encloses_barrier {
            let id = self.plain_check(site, Cause::DivergentBarrier);
            self.push(Stmt::Vote { id, condition: condition.0 });
        }
        condition
    }
}
