//! What can be read and assigned: variables, their fields and elements, and elements of memory.

use super::{Binding, Parser, bare, refuse};
use crate::desugar::last_axis;
use crate::emit::field_key;
use crate::tree::{Mem, Note, Part, Rvalue, Stmt, Var, Window};
use proc_macro2::Span;
use syn::spanned::Spanned;
use syn::{Error, Expr, ExprLit, ExprUnary, Lit, Result, UnOp};

/// Its subscripts have been evaluated; reading and writing evaluate nothing again.
#[derive(Clone)]
pub enum Place {
    Variable { var: Var, mutable: bool, span: Span },
    Memory(Mem, Var),
    Element { array: Box<Place>, index: Var, axis: Option<usize> },
    Field { whole: Box<Place>, key: u64, span: Span },
}

impl Place {
    /// The memory, the element and the steps into it, if it is in a memory.
    pub fn in_memory(&self) -> Option<(Mem, Var, Vec<Part>)> {
        let (whole, part) = match self {
            Self::Variable { .. } => return None,
            Self::Memory(memory, index) => return Some((*memory, *index, Vec::new())),
            Self::Element { array, index, .. } => (array, Part::Element(*index)),
            Self::Field { whole, key, .. } => (whole, Part::Field(*key)),
        };
        whole.in_memory().map(|(memory, index, parts)| (memory, index, [parts, vec![part]].concat()))
    }

    /// The variable that it is part of, if that can be assigned.
    pub fn mutable_variable(&self) -> Option<Var> {
        match self {
            Self::Variable { var, mutable, .. } => mutable.then_some(*var),
            Self::Memory(..) => None,
            Self::Element { array: whole, .. } | Self::Field { whole, .. } => whole.mutable_variable(),
        }
    }
}

const NO_VALUE: &str = "a slice can only be indexed, named with `let`, or passed to a helper";

/// How many axes a position can have.
const AXES: usize = 4;

impl Parser<'_> {
    pub(super) fn place(&mut self, expr: &Expr) -> Result<Place> {
        let span = expr.span();
        if let Some(field) = self.argument_field(expr) {
            return Ok(Place::Variable {
                var: self.define(span, Rvalue::Argument(field)),
                mutable: false,
                span,
            });
        }
        match (bare(expr), self.lookup(expr)) {
            (_, Some(binding @ (Binding::Value { var, mutable } | Binding::Reference { var, mutable }))) => {
                if matches!(binding, Binding::Reference { .. }) || self.matched.contains(&var) {
                    self.note(expr, Note::MayBeReference);
                }
                Ok(Place::Variable { var, mutable, span })
            }
            (_, Some(Binding::Borrowed(at))) => {
                self.note(expr, Note::MayBeReference);
                Ok(self.borrowed[at].place.clone())
            }
            (_, Some(Binding::Closure(_))) => refuse(expr, "a closure can only be called"),
            (_, Some(Binding::Acc)) => {
                refuse(expr, "the accelerator can only be asked, or passed to a helper")
            }
            (_, Some(Binding::Slice(_))) => refuse(expr, NO_VALUE),
            (_, Some(Binding::Fields(_))) => refuse(
                expr,
                "a struct of arguments can only be passed to a helper, or asked for a field by name",
            ),
            (Expr::Index(indexed), _) => {
                if matches!(bare(&indexed.index), Expr::Range(_)) {
                    self.slice(expr)?;
                    return refuse(expr, NO_VALUE);
                }
                let span = indexed.bracket_token.span.open();
                if let Some(slice) = self.indexed(&indexed.expr)? {
                    let index = self.subscript(&indexed.index, span)?;
                    return Ok(self.slice_element(slice, index, last_axis(indexed)));
                }
                let array = Box::new(self.place(&indexed.expr)?);
                let literal = match bare(&indexed.index) {
                    Expr::Lit(ExprLit { lit: Lit::Int(at), .. }) => at.base10_parse().ok(),
                    _ => None,
                };
                Ok(Place::Element {
                    array,
                    index: self.subscript(&indexed.index, span)?,
                    axis: literal.filter(|&at| at < AXES),
                })
            }
            (Expr::Field(field), _) => Ok(Place::Field {
                whole: Box::new(self.place(&field.base)?),
                key: field_key(&field.member),
                span,
            }),
            (Expr::Unary(ExprUnary { op: UnOp::Deref(_), expr, .. }), _) => self.place(expr),
            _ => Ok(Place::Variable { var: self.value(expr)?, mutable: false, span }),
        }
    }

    pub(super) fn subscript(&mut self, index: &Expr, span: Span) -> Result<Var> {
        let index = self.value(index)?;
        Ok(self.define(span, Rvalue::Subscript(index)))
    }

    /// Faults where borrowing a place does, although nothing may come to read it.
    pub(super) fn check_subscripts(&mut self, place: &Place) {
        match place {
            Place::Variable { .. } => {}
            Place::Field { whole, .. } => self.check_subscripts(whole),
            Place::Element { .. } => _ = self.read(place),
            Place::Memory(memory, index) => {
                let span = self.function.names.span(*index);
                let window = Window {
                    start: self.constant(span, 0usize),
                    len: self.define(span, Rvalue::SliceLen(*memory)),
                };
                self.out.push(Stmt::CheckWithin(window, *index, None));
            }
        }
    }

    pub(super) fn swap(&mut self, a: &Place, b: &Place) -> Result<()> {
        let (at_a, at_b) = (self.read(a), self.read(b));
        self.write(a, at_b)?;
        self.write(b, at_a)
    }

    /// Field `at` of a tuple, or element `at` of an array.
    pub(super) fn part(&mut self, whole: Var, at: usize, is_tuple: bool, span: Span) -> Var {
        let whole = Place::Variable { var: whole, mutable: false, span };
        let part = if is_tuple {
            Place::Field { whole: Box::new(whole), key: at as u64, span }
        } else {
            Place::Element {
                array: Box::new(whole),
                index: self.constant(span, at),
                axis: (at < AXES).then_some(at),
            }
        };
        self.read(&part)
    }

    pub(super) fn read(&mut self, place: &Place) -> Var {
        let (span, value) = match place {
            Place::Variable { var, mutable: false, .. } => return *var,
            Place::Variable { var, span, .. } => (*span, Rvalue::Copy(*var)),
            Place::Element { .. } | Place::Field { .. }
                if let Some((memory, index, parts)) = place.in_memory() =>
            {
                (self.function.names.span(index), Rvalue::LoadPart(memory, index, parts))
            }
            Place::Memory(memory, index) => (self.function.names.span(*index), Rvalue::Load(*memory, *index)),
            Place::Element { array, index, axis } => (
                self.function.names.span(*index),
                Rvalue::Element { array: self.whole(array), index: *index, axis: *axis },
            ),
            Place::Field { whole, key, span } => (*span, Rvalue::Field(self.read(whole), *key)),
        };
        self.define(span, value)
    }

    /// An array, without copying it where it is a variable of its own.
    pub(super) fn whole(&mut self, array: &Place) -> Var {
        if let Place::Variable { var, .. } = array { *var } else { self.read(array) }
    }

    pub(super) fn write(&mut self, place: &Place, value: Var) -> Result<()> {
        match place {
            Place::Variable { mutable: false, span, .. } => {
                return Err(Error::new(*span, "cannot assign to this: it is not a `let mut` variable"));
            }
            Place::Variable { var, .. } => self.out.push(Stmt::Assign { var: *var, value }),
            Place::Memory(memory, index) => {
                self.out.push(Stmt::Store { memory: *memory, index: *index, value })
            }
            // Only the part is stored, since another thread may be writing the rest.
            Place::Element { .. } | Place::Field { .. }
                if let Some((memory, index, parts)) = place.in_memory() =>
            {
                self.out.push(Stmt::StorePart { memory, index, parts, value, old: None })
            }
            Place::Element { array, index, .. } => {
                if let Place::Variable { var, mutable: true, .. } = **array {
                    self.out.push(Stmt::AssignElement { array: var, index: *index, value });
                    return Ok(());
                }
                let (old, span) = (self.read(array), self.function.names.span(*index));
                let changed = self.define(span, Rvalue::Copy(old));
                self.out.push(Stmt::AssignElement { array: changed, index: *index, value });
                let new = self.define(span, Rvalue::Copy(changed));
                return self.write(array, new);
            }
            Place::Field { whole, key, span } => {
                let old = self.read(whole);
                let new = self.define(*span, Rvalue::WithField(old, *key, value));
                return self.write(whole, new);
            }
        }
        Ok(())
    }

    /// `target = value`, where the target may be a tuple or an array of places.
    pub(super) fn assign(&mut self, target: &Expr, value: Var) -> Result<()> {
        let (parts, is_tuple) = match bare(target) {
            Expr::Infer(_) => return Ok(()),
            Expr::Tuple(tuple) => (&tuple.elems, true),
            Expr::Array(array) => (&array.elems, false),
            _ if self.reference(target).is_some() => {
                return refuse(
                    target,
                    "a reference cannot be pointed elsewhere; keep a value or an index instead",
                );
            }
            _ => {
                let place = self.place(target)?;
                return self.write(&place, value);
            }
        };
        parts.iter().enumerate().try_for_each(|(at, target)| {
            let part = self.part(value, at, is_tuple, target.span());
            self.assign(target, part)
        })
    }
}
