//! Patterns: they name parts of a value, and in a `match` they test it.

use super::{Binding, Parser, refuse};
use crate::emit::field_key;
use crate::tree::{Dispatch, Rvalue, Var};
use proc_macro2::Span;
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::{Expr, Pat, PatStruct, RangeLimits, Result};

type Matcher<P> = fn(&mut P, &Pat, Var) -> Result<Option<Var>>;

impl Parser<'_> {
    /// Brings the pattern's names into scope, and gives whether it matches, unless it always does.
    pub(super) fn bind(&mut self, pattern: &Pat, value: Var) -> Result<Option<Var>> {
        let span = pattern.span();
        match pattern {
            Pat::Wild(_) => Ok(None),
            Pat::Paren(inner) => self.bind(&inner.pat, value),
            Pat::Type(typed) => {
                let value = self.ascribed(value, &typed.ty);
                self.bind(&typed.pat, value)
            }
            Pat::Ident(name) if name.by_ref.is_none() => {
                let mutable = name.mutability.is_some();
                let var = if mutable { self.define(span, Rvalue::Copy(value)) } else { value };
                self.scope.push((name.ident.clone(), Binding::Value { var, mutable }));
                name.subpat.as_ref().map_or(Ok(None), |(_, inner)| self.test(inner, value))
            }
            Pat::Tuple(tuple) => self.each_part(tuple.elems.iter(), value, true, Self::bind),
            Pat::Slice(array) => self.each_part(array.elems.iter(), value, false, Self::bind),
            Pat::TupleStruct(tuple) => self.each_part(tuple.elems.iter(), value, true, Self::bind),
            Pat::Struct(named) => self.each_field(named, value, Self::bind),
            _ => refuse(pattern, "kernels do not support this kind of pattern"),
        }
    }

    /// What `patterns` are tried on. Where that is a `&mut`, a name in them would be one too.
    pub(super) fn scrutinee<'p>(
        &mut self,
        expr: &Expr,
        patterns: impl IntoIterator<Item = &'p Pat>,
    ) -> Result<Var> {
        struct Binds(bool);
        impl Visit<'_> for Binds {
            fn visit_pat_ident(&mut self, name: &syn::PatIdent) {
                self.0 |= !name.ident.to_string().starts_with(char::is_uppercase);
            }
        }
        let mut binds = Binds(false);
        patterns.into_iter().for_each(|pattern| binds.visit_pat(pattern));
        if binds.0 { self.value(expr) } else { self.viewed(expr) }
    }

    /// As [`bind`](Self::bind), in a `match`. Only rustc knows whether a name is a constant's, so this goes by
    /// Rust's naming convention, and the scalar body denies any other naming.
    pub(super) fn test(&mut self, pattern: &Pat, value: Var) -> Result<Option<Var>> {
        let span = pattern.span();
        match pattern {
            Pat::Ident(name) if name.ident == "None" => {
                let (is_some, _) = self.opened(span, value);
                Ok(Some(self.apply(span, "not", &[is_some])))
            }
            Pat::TupleStruct(some)
                if let (true, Some(inner)) = (super::options::is_some(&some.path), some.elems.first()) =>
            {
                let (is_some, value) = self.opened(span, value);
                let inner = self.test(inner, value)?;
                Ok(self.combine(span, "bitand", [is_some].into_iter().chain(inner)))
            }
            // Only `get` gives a reference, and the tree holds the element itself.
            Pat::Reference(reference) => {
                let value = self.snapshot(value);
                self.test(&reference.pat, value)
            }
            Pat::Ident(name) if name.ident.to_string().starts_with(char::is_uppercase) => {
                Ok(Some(self.equals_constant(span, value, &name.ident)))
            }
            Pat::Path(_) => Ok(Some(self.equals_constant(span, value, pattern))),
            Pat::Lit(_) => Ok(Some(self.compare(span, "eq", value, pattern))),
            Pat::Range(range) => {
                let below = if matches!(range.limits, RangeLimits::Closed(_)) { "le" } else { "lt" };
                let tests = [("ge", &range.start), (below, &range.end)]
                    .map(|(order, limit)| Some(self.compare(span, order, value, limit.as_ref()?)));
                Ok(self.combine(span, "bitand", tests.into_iter().flatten()))
            }
            Pat::Or(cases) => {
                let names = self.scope.len();
                let tests =
                    cases.cases.iter().map(|case| self.test(case, value)).collect::<Result<Vec<_>>>()?;
                if self.scope.len() > names {
                    return refuse(pattern, "in a kernel, the sides of `|` cannot bind names");
                }
                Ok(tests
                    .into_iter()
                    .collect::<Option<Vec<_>>>()
                    .and_then(|tests| self.combine(span, "bitor", tests)))
            }
            Pat::Paren(inner) => self.test(&inner.pat, value),
            Pat::Tuple(tuple) => self.each_part(tuple.elems.iter(), value, true, Self::test),
            Pat::Slice(array) => self.each_part(array.elems.iter(), value, false, Self::test),
            Pat::TupleStruct(tuple) => self.each_part(tuple.elems.iter(), value, true, Self::test),
            Pat::Struct(named) => self.each_field(named, value, Self::test),
            _ => {
                self.matched.insert(value);
                self.bind(pattern, value)
            }
        }
    }

    /// `let pattern;`
    pub(super) fn declare(&mut self, pattern: &Pat) -> Result<()> {
        let (name, ty) = match pattern {
            Pat::Type(typed) => (&*typed.pat, Some(&typed.ty)),
            _ => (pattern, None),
        };
        let Pat::Ident(name) = name else { return refuse(name, "give this a plain name, or a value") };
        let mut var = self.define(name.span(), Rvalue::Zeroed);
        if let Some(ty) = ty {
            var = self.ascribed(var, ty);
        }
        self.scope.push((name.ident.clone(), Binding::Value { var, mutable: true }));
        Ok(())
    }

    fn each_part<'p>(
        &mut self,
        patterns: impl Iterator<Item = &'p Pat>,
        whole: Var,
        is_tuple: bool,
        each: Matcher<Self>,
    ) -> Result<Option<Var>> {
        let mut tests = Vec::new();
        for (at, pattern) in patterns.enumerate() {
            let part = self.part(whole, at, is_tuple, pattern.span());
            tests.extend(each(self, pattern, part)?);
        }
        Ok(self.combine(self.function.names.span(whole), "bitand", tests))
    }

    fn each_field(&mut self, pattern: &PatStruct, whole: Var, each: Matcher<Self>) -> Result<Option<Var>> {
        let mut tests = Vec::new();
        for field in &pattern.fields {
            let part = self.define(field.span(), Rvalue::Field(whole, field_key(&field.member)));
            tests.extend(each(self, &field.pat, part)?);
        }
        Ok(self.combine(pattern.span(), "bitand", tests))
    }

    /// rustc allows a constant as a pattern only if its `==` is derived.
    fn equals_constant(&mut self, span: Span, value: Var, constant: impl ToTokens) -> Var {
        let constant = self.constant(span, constant);
        self.operate(span, Dispatch::Operator, "eq", vec![value, constant])
    }

    fn compare(&mut self, span: Span, order: &str, value: Var, constant: impl ToTokens) -> Var {
        let constant = self.constant(span, constant);
        self.apply(span, order, &[value, constant])
    }

    fn combine(&mut self, span: Span, op: &str, tests: impl IntoIterator<Item = Var>) -> Option<Var> {
        tests.into_iter().reduce(|all, test| self.apply(span, op, &[all, test]))
    }
}
