//! From syntax to the tree. What syntax shows that a kernel cannot do is refused here; rustc checks the rest
//! on the scalar body.

mod acc;
mod assertion;
mod call;
mod closures;
mod control;
mod expr;
mod loops;
mod methods;
mod options;
mod pattern;
mod place;
pub mod signature;

pub use acc::acc_shorthand;
pub use assertion::{Assertion, macro_arguments};
pub use call::{Called, called};
pub use expr::{bare, intrinsic_of_operator};
pub use methods::{is_built_in, unborrowed};
pub use options::held;

use crate::tree::{self, Function, Label, Mem, Memory, Operand, Rvalue, Var};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use signature::{Parameter, ParameterKind};
use std::collections::HashMap;
use syn::spanned::Spanned;
use syn::{Block, Error, Expr, Item, ItemFn, Local, Pat, Result, Stmt};

#[derive(Clone, Copy)]
enum Binding {
    Acc,
    Memory(Mem),
    /// An entry of `Parser::closures`.
    Closure(usize),
    Value {
        var: Var,
        mutable: bool,
    },
    /// A parameter that is a reference to a value.
    Reference {
        var: Var,
        mutable: bool,
    },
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
    function: Function,
    /// The statements of the innermost open body.
    out: Vec<tree::Stmt>,
    /// Questions to `acc` never fault or change, so each is asked once, before the body.
    queries: Vec<tree::Stmt>,
    answers: HashMap<String, Var>,
    scope: Scope,
    closures: Vec<closures::Closure>,
    /// The function itself comes first.
    targets: Vec<Target>,
    /// By declaration, since the body of a loop over elements is read twice.
    shared: HashMap<*const Local, Mem>,
    /// The fields of each tuple that was built here, so that taking it apart gives them back.
    tuples: HashMap<Var, Vec<Var>>,
    /// What the function hands back for each parameter that is a reference.
    handed_back: Vec<Var>,
}

pub fn function(item: &ItemFn, parameters: &[Parameter], is_kernel: bool) -> Result<Function> {
    let mut parser = Parser {
        signature: &item.sig,
        function: Function::default(),
        out: Vec::new(),
        queries: Vec::new(),
        answers: HashMap::new(),
        scope: Vec::new(),
        closures: Vec::new(),
        targets: Vec::new(),
        shared: HashMap::new(),
        tuples: HashMap::new(),
        handed_back: Vec::new(),
    };
    parameters.iter().try_for_each(|parameter| parser.parameter(parameter))?;
    let signature = item.sig.to_token_stream().to_string();
    parser.function.has_fixed_dims = (1..=4).any(|dims| signature.contains(&format!("Dim = U{dims}")));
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
        parser.function.result =
            Some(if let [alone] = results[..] { alone } else { parser.tuple(span, results) });
    }
    parser.function.body = parser.queries.into_iter().chain(parser.out).collect();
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
                let memory = self.memory(Memory { writable: *writable, shared: None });
                (Operand::Memory(memory), Binding::Memory(memory))
            }
        };
        self.function.parameters.push(operand);
        self.name_binding(pattern, binding)
    }

    fn memory(&mut self, memory: Memory) -> Mem {
        self.function.memories.push(memory);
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

    /// The accelerator or the memory that an expression names or borrows.
    fn borrowed(&self, expr: &Expr) -> Option<Binding> {
        match bare(expr) {
            Expr::Reference(reference) => self.borrowed(&reference.expr),
            Expr::Unary(unary) if matches!(unary.op, syn::UnOp::Deref(_)) => self.borrowed(&unary.expr),
            Expr::Index(index) if matches!(&*index.index, Expr::Range(all) if all.start.is_none() && all.end.is_none()) => {
                self.borrowed(&index.expr)
            }
            _ => self.lookup(expr).filter(|binding| matches!(binding, Binding::Acc | Binding::Memory(_))),
        }
    }

    fn define(&mut self, span: Span, value: Rvalue) -> Var {
        match value {
            Rvalue::Field(tuple, key)
                if let Some(&field) = self.tuples.get(&tuple).and_then(|fields| fields.get(key as usize)) =>
            {
                field
            }
            _ => self.function.names.define(&mut self.out, span, value),
        }
    }

    fn tuple(&mut self, span: Span, fields: Vec<Var>) -> Var {
        let unit = self.constant(span, quote!(()));
        let tuple = fields.iter().rfold(unit, |rest, field| self.define(span, Rvalue::Pair(*field, rest)));
        self.tuples.insert(tuple, fields);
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
        self.out.push(tree::Stmt::Let { var, ty: Some(held(&ty)), value: Rvalue::Copy(value) });
        var
    }

    fn or_unit(&mut self, value: Option<Var>, span: Span) -> Var {
        value.unwrap_or_else(|| self.constant(span, quote!(())))
    }

    fn query(&mut self, span: Span, method: &str, origin: TokenStream, unit: TokenStream) -> Var {
        let question = format!("{method} {origin} {unit}");
        let value = Rvalue::Query { method: Ident::new(method, span), origin, unit };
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
        let (names, mut value) = (self.scope.len(), None);
        for (at, stmt) in stmts.iter().enumerate() {
            value = match stmt {
                Stmt::Local(local) => self.local(local).map(|()| None)?,
                Stmt::Expr(expr, semicolon) => {
                    self.expr(expr, wanted && semicolon.is_none() && at + 1 == stmts.len())?
                }
                Stmt::Macro(stmt) => self.macro_call(&stmt.mac).map(|()| None)?,
                Stmt::Item(item) => {
                    return refuse(item, "move this item to the outermost block of the function");
                }
            };
        }
        self.scope.truncate(names);
        Ok(value.filter(|_| wanted))
    }

    fn local(&mut self, local: &Local) -> Result<()> {
        let Some(init) = &local.init else { return self.declare(&local.pat) };
        if let Some((_, diverge)) = &init.diverge {
            let value = self.value(&init.expr)?;
            let names = self.scope.len();
            let Some(matches) = self.test(&local.pat, value)? else { return Ok(()) };
            let bound = self.scope.split_off(names);
            self.either(
                local.pat.span(),
                matches,
                |_| Ok(None),
                |parser| parser.expr(diverge, false).map(|_| None),
            )?;
            self.scope.extend(bound);
            return Ok(());
        }
        if let Expr::Closure(closure) = bare(&init.expr) {
            let closure = self.closure(closure);
            return self.name_binding(&local.pat, closure);
        }
        if let Some(shared) = self.shared_declaration(&init.expr)? {
            let known = self.shared.get(&std::ptr::from_ref(local)).copied();
            let memory =
                known.unwrap_or_else(|| self.memory(Memory { writable: true, shared: Some(shared) }));
            self.shared.insert(local, memory);
            return self.name_binding(&local.pat, Binding::Memory(memory));
        }
        match self.borrowed(&init.expr) {
            Some(Binding::Memory(memory)) if self.is_array_by_value(memory, &init.expr) => {
                refuse(&init.expr, "a shared array cannot be copied; borrow it, or copy its elements")
            }
            Some(binding) => self.name_binding(&local.pat, binding),
            None if matches!(self.lookup(&init.expr), Some(Binding::Reference { .. })) => {
                refuse(&init.expr, "a reference cannot be given another name; copy its value with `*`")
            }
            None => {
                let value = self.value(&init.expr)?;
                self.bind(&local.pat, value).map(drop)
            }
        }
    }

    /// Whether `expr`, which names a memory, would copy it in plain Rust.
    fn is_array_by_value(&self, memory: Mem, expr: &Expr) -> bool {
        match bare(expr) {
            Expr::Path(_) => self.function.memories[memory.0].shared.is_some(),
            other => !matches!(other, Expr::Reference(_)),
        }
    }
}
