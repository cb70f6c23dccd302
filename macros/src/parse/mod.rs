//! From syntax to the tree. What syntax shows that a kernel cannot do is refused here; rustc checks the rest
//! on the scalar body.

mod acc;
mod atomics;
mod call;
mod called;
mod closures;
mod control;
mod elements;
mod expr;
mod formats;
mod lent;
mod lets;
mod loops;
mod methods;
mod options;
mod pattern;
mod place;
pub mod signature;
mod slices;
mod tables;

pub use acc::{SIZED_AT_LAUNCH, acc_shorthand};
pub use atomics::scope;
pub use called::{Called, called};
pub use elements::is_over_elements;
pub use expr::{bare, intrinsic_of_operator};
pub use formats::names_in;
pub use methods::{MethodKind, can_fault, is_among, method_kind, unborrowed};
pub use slices::referent;

use crate::tree::{self, Function, Label, Mem, Memory, Note, Operand, Origin, Rvalue, Slice, Var, Window};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use signature::{Parameter, ParameterKind};
use std::collections::{HashMap, HashSet};
use syn::spanned::Spanned;
use syn::{Block, Error, Expr, Item, ItemFn, Pat, Result, Stmt};

#[derive(Clone, Copy)]
enum Binding {
    Acc,
    Slice(Slice),
    /// A struct of arguments.
    Fields(Mem),
    /// One of its fields, which may be a slice or a value.
    Field(Mem),
    /// An entry of `Parser::closures`.
    Closure(usize),
    Value {
        var: Var,
        mutable: bool,
    },
    /// A reference that a `let` has named, as an entry of `Parser::borrowed`.
    Borrowed(usize),
    /// A parameter that is a reference to a value.
    Reference {
        var: Var,
        mutable: bool,
    },
}

/// What a function is, which decides what it gives.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Kernel,
    /// Its result, and with it what each reference refers to.
    Helper,
    /// As a helper.
    Method,
    /// An operator or a numeric method: only its result.
    Operator,
    /// An operator such as `+=`: what its first parameter refers to.
    Assigning,
}

type Scope = Vec<(Ident, Binding)>;

/// Somewhere that `break`, `continue` or `return` can go.
struct Target {
    name: Option<Ident>,
    end: Label,
    /// For a loop, the end of its body.
    next: Option<Label>,
    /// Holds the value that is broken out with, once there is one.
    result: Option<Var>,
}

struct Parser<'a> {
    signature: &'a syn::Signature,
    role: Role,
    function: Function,
    /// The statements of the innermost open body.
    out: Vec<tree::Stmt>,
    /// Questions to `acc` never fault or change, so each is asked once, before the body.
    queries: Vec<tree::Stmt>,
    answers: HashMap<String, Var>,
    scope: Scope,
    closures: Vec<closures::Closure>,
    borrowed: Vec<lets::Borrowed>,
    lent: lent::Lent,
    /// The function itself comes first.
    targets: Vec<Target>,
    /// By declaration, since the body of a loop over elements is read more than once.
    shared: HashMap<*const Expr, Mem>,
    /// The parts of each tuple and array that was built here, so that taking it apart gives them back, in their own shapes.
    built: HashMap<Var, Vec<Var>>,
    /// What the function hands back for each parameter that is a reference.
    handed_back: Vec<Var>,
    /// The values that a `match` has named, which in Rust may be references.
    matched: HashSet<Var>,
}

/// `item` has been desugared.
pub fn function(item: &ItemFn, parameters: &[Parameter], role: Role) -> Result<Function> {
    let is_kernel = role == Role::Kernel;
    let mut parser = Parser {
        signature: &item.sig,
        role,
        matched: HashSet::new(),
        function: Function::default(),
        out: Vec::new(),
        queries: Vec::new(),
        answers: HashMap::new(),
        scope: Vec::new(),
        closures: Vec::new(),
        borrowed: Vec::new(),
        lent: lent::Lent::default(),
        targets: Vec::new(),
        shared: HashMap::new(),
        built: HashMap::new(),
        handed_back: Vec::new(),
    };
    parameters.iter().try_for_each(|parameter| parser.parameter(parameter))?;
    let signature = item.sig.to_token_stream().to_string();
    parser.function.has_fixed_dims =
        (1..=guanaco_core::MAX_DIMS).any(|dims| signature.contains(&format!("Dim = U{dims}")));
    let (items, stmts): (Vec<_>, Vec<_>) =
        item.block.stmts.iter().partition(|stmt| matches!(stmt, Stmt::Item(_)));
    for stmt in items {
        match stmt {
            Stmt::Item(item @ (Item::Const(_) | Item::Use(_))) => parser.function.items.push(item.clone()),
            _ => {
                return refuse(
                    stmt,
                    "only `const` and `use` items can be inside a kernel; move this outside",
                );
            }
        }
    }
    let (end, result) =
        parser.breakable(None, item.block.span(), |parser| parser.statements(&stmts, !is_kernel))?;
    if is_kernel {
        parser.function.exit = Some(end);
    } else {
        let span = item.sig.output.span();
        let mut results = vec![parser.or_unit(result, span)];
        results
            .extend(parser.handed_back.clone().into_iter().map(|var| parser.define(span, Rvalue::Copy(var))));
        parser.function.result = Some(match (role, &results[..]) {
            (Role::Operator, [result, ..]) | (Role::Assigning, [_, result, ..]) | (_, [result]) => *result,
            _ => parser.tuple(span, results),
        });
    }
    parser.function.body = parser.queries.into_iter().chain(parser.out).collect();
    parser.lent.check(&parser.function.body)?;
    tables::check(&parser.function)?;
    closures::drop_unused(&parser.closures, &mut parser.function.body);
    Ok(parser.function)
}

/// Which macro expansion a name comes from. Stable Rust shows that only in a span's debug form, `#7 bytes(..)`.
fn hygiene(name: &Ident) -> Option<String> {
    format!("{:?}", name.span().unwrap()).split_once(' ').map(|(context, _)| context.to_string())
}

fn refuse<T>(at: impl ToTokens, message: &str) -> Result<T> {
    Err(Error::new_spanned(at, message))
}

impl Parser<'_> {
    fn parameter(&mut self, Parameter { pattern, kind }: &Parameter) -> Result<()> {
        let (operand, binding) = match kind {
            ParameterKind::Value(_) => {
                let var = self.function.names.var(pattern.span());
                self.function.parameters.push(Operand::Value(var));
                return self.bind(pattern, var).map(drop);
            }
            ParameterKind::Reference { writable, .. } => {
                let given = self.function.names.var(pattern.span());
                let mutable = *writable || matches!(pattern, Pat::Ident(name) if name.mutability.is_some());
                let var = if mutable { self.define(pattern.span(), Rvalue::Copy(given)) } else { given };
                self.handed_back.push(if *writable { var } else { given });
                let is_by_value = self.function.parameters.is_empty()
                    && self
                        .signature
                        .receiver()
                        .is_some_and(|it| matches!(it.kind, syn::ReceiverKind::Value));
                (
                    Operand::Value(given),
                    if is_by_value {
                        Binding::Value { var, mutable }
                    } else {
                        Binding::Reference { var, mutable }
                    },
                )
            }
            ParameterKind::Acc { .. } => (Operand::Acc, Binding::Acc),
            ParameterKind::Slice { writable, .. } => {
                let mut given = || self.function.names.var(pattern.span());
                let window = (self.role != Role::Kernel).then(|| Window { start: given(), len: given() });
                let slice = Slice { memory: self.memory(*writable, Origin::Parameter), window };
                (Operand::Slice(slice), Binding::Slice(slice))
            }
            ParameterKind::Fields { .. } => {
                let fields = self.memory(true, Origin::Parameter);
                (Operand::Fields(fields), Binding::Fields(fields))
            }
        };
        self.function.parameters.push(operand);
        self.name_binding(pattern, binding)
    }

    fn memory(&mut self, writable: bool, origin: Origin) -> Mem {
        self.function.memories.push(Memory { writable, origin });
        Mem(self.function.memories.len() - 1)
    }

    fn name_binding(&mut self, pattern: &Pat, binding: Binding) -> Result<()> {
        match pattern {
            Pat::Type(typed) => return self.name_binding(&typed.pat, binding),
            Pat::Ident(name) => self.scope.push((name.ident.clone(), binding)),
            Pat::Wild(_) => {}
            _ => return refuse(pattern, "give this a plain name"),
        }
        Ok(())
    }

    /// What a plain name refers to, if it is local.
    fn lookup(&self, expr: &Expr) -> Option<Binding> {
        let Expr::Path(path) = bare(expr) else { return None };
        let name = path.path.get_ident()?;
        let mut alike = self.scope.iter().rev().filter(|(known, _)| known == name);
        // A `macro_rules!` keeps its own names apart from its caller's.
        alike
            .clone()
            .find(|(known, _)| hygiene(known) == hygiene(name))
            .or_else(|| alike.next())
            .map(|(_, binding)| *binding)
    }

    /// Tells the scalar body of a plain name.
    fn note(&mut self, name: &Expr, note: Note) {
        if let Expr::Path(path) = bare(name)
            && let Some(name) = path.path.get_ident()
        {
            self.function.notes.add(name, note);
        }
    }

    fn define(&mut self, span: Span, value: Rvalue) -> Var {
        let copied = if let Rvalue::Copy(of) | Rvalue::Like(of, _) = value { Some(of) } else { None };
        let var = match value {
            Rvalue::Field(tuple, key) if let Some(field) = self.built_part(tuple, key as usize) => field,
            Rvalue::Element { array, axis: Some(at), .. } if let Some(item) = self.built_part(array, at) => {
                item
            }
            _ => self.function.names.define(&mut self.out, span, value),
        };
        copied.into_iter().for_each(|of| self.lent.pass_on(of, var));
        var
    }

    fn built_part(&self, whole: Var, at: usize) -> Option<Var> {
        self.built.get(&whole)?.get(at).copied()
    }

    fn array(&mut self, span: Span, elements: Vec<Var>) -> Var {
        let array = self.define(span, Rvalue::Array(elements.clone()));
        self.built.insert(array, elements);
        array
    }

    fn tuple(&mut self, span: Span, fields: Vec<Var>) -> Var {
        let unit = self.constant(span, quote!(()));
        let tuple = fields.iter().rfold(unit, |rest, field| self.define(span, Rvalue::Pair(*field, rest)));
        self.built.insert(tuple, fields);
        tuple
    }

    fn constant(&mut self, span: Span, rust: impl ToTokens) -> Var {
        self.function.names.constant(&mut self.out, span, rust.into_token_stream())
    }

    fn apply(&mut self, span: Span, intrinsic: &str, operands: &[Var]) -> Var {
        self.function.names.apply(&mut self.out, span, intrinsic, operands)
    }

    fn ascribed(&mut self, value: Var, ty: impl ToTokens) -> Var {
        let var = self.function.names.var(ty.span());
        self.out.push(tree::Stmt::Let { var, ty: Some(ty.to_token_stream()), value: Rvalue::Copy(value) });
        var
    }

    fn or_unit(&mut self, value: Option<Var>, span: Span) -> Var {
        value.unwrap_or_else(|| self.constant(span, quote!(())))
    }

    fn query(&mut self, span: Span, method: &str, generics: TokenStream) -> Var {
        let question = format!("{method} {generics}");
        let value = Rvalue::Query { method: Ident::new(method, span), generics };
        *self
            .answers
            .entry(question)
            .or_insert_with(|| self.function.names.define(&mut self.queries, span, value))
    }

    /// Parses into a body of its own, with a scope of its own.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<(Vec<tree::Stmt>, T)> {
        let (outer, names) = (std::mem::take(&mut self.out), self.scope.len());
        let parsed = parse(self)?;
        self.scope.truncate(names);
        Ok((std::mem::replace(&mut self.out, outer), parsed))
    }

    fn block(&mut self, block: &Block, wanted: bool) -> Result<Option<Var>> {
        self.statements(&block.stmts.iter().collect::<Vec<_>>(), wanted)
    }

    /// Gives the last expression's value, if it is `wanted` and there is one.
    fn statements(&mut self, stmts: &[&Stmt], wanted: bool) -> Result<Option<Var>> {
        let (names, borrowed, mut value) = (self.scope.len(), self.borrowed.len(), None);
        for (at, stmt) in stmts.iter().enumerate() {
            value = match stmt {
                Stmt::Local(local) => self.local(local).map(|()| None)?,
                Stmt::Expr(expr, semicolon) => {
                    let is_result = wanted && semicolon.is_none() && at + 1 == stmts.len();
                    self.expr(expr, is_result)?.filter(|_| is_result)
                }
                Stmt::Macro(_) => unreachable!("macros have been made expressions"),
                Stmt::Item(item) => {
                    return refuse(item, "move this item to the outermost block of the function");
                }
            };
        }
        self.scope.truncate(names);
        self.end_borrows(borrowed)?;
        Ok(value)
    }
}
