//! A view becomes three parameters: a slice from its first element to its last, its extent and its strides.
//!
//! `u[[y, x]]` becomes `u.__plane(y, height, stride).__row(width)[x]`. Those two methods trust the extent and the
//! strides, which the host has checked, so no kernel may call them itself.

use super::scopes::{Scopes, follow_scopes};
use crate::emit::Rt;
use crate::parse::signature::{self, ViewType};
use crate::parse::{bare, referent};
use proc_macro2::Span;
use quote::{ToTokens, format_ident, quote};
use syn::punctuated::Punctuated;
use syn::visit_mut::VisitMut;
use syn::*;

pub const METHODS: &str = "__plane __row";

/// The axis that the next index of a part of a view is on.
pub fn next_axis(part: &Expr) -> usize {
    match part {
        Expr::MethodCall(call) => next_axis(&call.receiver) + usize::from(call.method == "__plane"),
        _ => 0,
    }
}

/// The axis of a subscript, if that is the last of a view of several.
pub fn last_axis(indexed: &ExprIndex) -> Option<usize> {
    Some(next_axis(&indexed.expr)).filter(|axis| *axis > 0)
}

struct View {
    name: Ident,
    dims: usize,
    /// Tells its extent and strides from those of other views.
    number: usize,
}

impl View {
    fn vectors(&self) -> [Ident; 2] {
        ["extent", "strides"].map(|what| format_ident!("__{what}{}", self.number))
    }

    /// The extent and the stride on one axis.
    fn axis(&self, axis: usize) -> [Ident; 2] {
        self.vectors().map(|vector| format_ident!("{vector}_{axis}"))
    }
}

pub fn flatten(function: &mut ItemFn) -> Result<()> {
    let (mut views, mut inputs) = (Vec::new(), Punctuated::<FnArg, Token![,]>::new());
    for input in std::mem::take(&mut function.sig.inputs) {
        let typed = if let FnArg::Typed(typed) = &input { Some(typed) } else { None };
        let Some((typed, ViewType { element, dim, writable })) =
            typed.and_then(|it| Some((it, signature::view(&it.ty)?)))
        else {
            inputs.push(input);
            continue;
        };
        let Some(dims) = (1..=guanaco_core::MAX_DIMS)
            .find(|dims| dim.to_token_stream().to_string().ends_with(&format!("U{dims}")))
        else {
            return Err(Error::new_spanned(
                dim,
                "write a view's dimensions out, as `U1`, `U2`, `U3` or `U4`",
            ));
        };
        let (number, mutability) = (views.len(), writable.then(|| quote!(mut)));
        let name = if let Pat::Ident(name) = &*typed.pat {
            name.ident.clone()
        } else {
            format_ident!("__view{number}")
        };
        let view = View { name, dims, number };
        let (name, [extent, strides]) = (&view.name, view.vectors());
        inputs.push(parse_quote!(#name: &#mutability [#element]));
        inputs.extend(
            [&extent, &strides]
                .map(|it| -> FnArg { parse_quote!(#it: #Rt::Vector<::core::primitive::usize, #dim>) }),
        );
        for axis in 0..dims {
            let ([len, stride], at) = (view.axis(axis), LitInt::new(&axis.to_string(), Span::call_site()));
            function
                .block
                .stmts
                .insert(0, parse_quote!(let (#len, #stride) = (#extent[#at], #strides[#at]);));
        }
        views.push(view);
    }
    function.sig.inputs = inputs;
    let mut flattener = Flattener { views, hidden: Vec::new(), error: None };
    flattener.visit_block_mut(&mut function.block);
    flattener.error.map_or(Ok(()), Err)
}

struct Flattener {
    views: Vec<View>,
    hidden: Vec<Ident>,
    error: Option<Error>,
}

impl Flattener {
    fn view(&self, expr: &Expr) -> Option<&View> {
        let Expr::Path(path) = referent(expr) else { return None };
        self.views.iter().find(|view| path.path.is_ident(&view.name) && !self.hidden.contains(&view.name))
    }

    fn refuse(&mut self, at: impl ToTokens, message: &str) {
        self.error.get_or_insert_with(|| Error::new_spanned(at, message));
    }

    fn arguments(&mut self, arguments: &mut Punctuated<Expr, Token![,]>) {
        for mut argument in std::mem::take(arguments) {
            if let Some(view) = self.view(&argument) {
                arguments.push(referent(&argument).clone());
                arguments.extend(view.vectors().map(|vector| -> Expr { parse_quote!(#vector) }));
            } else {
                self.visit_expr_mut(&mut argument);
                arguments.push(argument);
            }
        }
    }

    fn element(&mut self, indexed: &mut ExprIndex) {
        self.visit_expr_mut(&mut indexed.index);
        let (Some(view), span) = (self.view(&indexed.expr), indexed.bracket_token.span.open()) else {
            return;
        };
        let is_plain = |point: &Expr| match point {
            Expr::MethodCall(call) => call.method == "idx",
            other => matches!(other, Expr::Path(_) | Expr::Field(_)),
        };
        let mut indices: Vec<Expr> = match bare(&indexed.index) {
            Expr::Array(point) => point.elems.iter().cloned().collect(),
            point if is_plain(point) => {
                let axes = (0..view.dims).map(|axis| LitInt::new(&axis.to_string(), span));
                axes.map(|axis| parse_quote_spanned!(span=> #point[#axis])).collect()
            }
            _ => Vec::new(),
        };
        let Some(last) = indices.pop().filter(|_| indices.len() + 1 == view.dims) else {
            let message =
                format!("give this view an array of {} indices, or the name of one: `u[[y, x]]`", view.dims);
            return self.refuse(&indexed.index, &message);
        };
        let (slice, [width, _]) = (referent(&indexed.expr), view.axis(indices.len()));
        let (plane, row) = (Ident::new("__plane", span), Ident::new("__row", span));
        let planes = indices.iter().enumerate().map(|(axis, index)| {
            let [len, stride] = view.axis(axis);
            quote!(.#plane(#index, #len, #stride))
        });
        (*indexed.expr, *indexed.index) = (parse_quote!(#slice #(#planes)* .#row(#width)), last);
    }
}

impl VisitMut for Flattener {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Index(indexed) if self.view(&indexed.expr).is_some() => self.element(indexed),
            Expr::MethodCall(call)
                if let Some(view) = self.view(&call.receiver).filter(|_| call.method == "extent") =>
            {
                let lens = (0..view.dims).map(|axis| view.axis(axis)[0].clone());
                *expr = parse_quote!([#(#lens),*]);
            }
            Expr::MethodCall(ExprMethodCall { receiver: first, args, .. })
            | Expr::Call(ExprCall { func: first, args, .. }) => {
                self.visit_expr_mut(first);
                self.arguments(args);
            }
            Expr::Path(_) if self.view(expr).is_some() => {
                self.refuse(expr, "a view can only be indexed, asked its `extent()`, or passed to a helper")
            }
            _ => self.visit_parts(expr),
        }
    }

    follow_scopes!();
}

impl Scopes for Flattener {
    fn hidden(&mut self) -> &mut Vec<Ident> {
        &mut self.hidden
    }
}
