//! A `for` over a slice or an array becomes one over its indices.

use crate::parse::bare;
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprForLoop, Ident, parse_quote, parse_quote_spanned};

/// A sequence, by its length and by its item at `__at`.
struct Sequence {
    len: TokenStream,
    item: TokenStream,
}

struct Reader<'a> {
    names: &'a [(Ident, Option<bool>)],
    /// Evaluate each slice or array once.
    lets: Vec<TokenStream>,
    span: Span,
}

/// None for any other loop. `names` says which names are references.
pub fn counted(repeat: &ExprForLoop, names: &[(Ident, Option<bool>)]) -> Option<Expr> {
    let ExprForLoop { label, pat, expr, body, .. } = repeat;
    let mut reader = Reader { names, lets: Vec::new(), span: expr.span().resolved_at(Span::call_site()) };
    let (Sequence { len, item }, lets) = (reader.sequence(expr, quote!(__at))?, reader.lets);
    Some(
        parse_quote_spanned!(reader.span=> { #(#lets)* #label for __at in 0..#len { let #pat = #item; #body } }),
    )
}

impl Reader<'_> {
    fn sequence(&mut self, expr: &Expr, at: TokenStream) -> Option<Sequence> {
        let call = match bare(expr) {
            Expr::Reference(reference) => {
                return Some(self.elements(&reference.expr, Some(reference.mutability.is_some()), at));
            }
            Expr::Path(_) | Expr::Array(_) | Expr::Field(_) | Expr::Index(_) | Expr::Call(_) => {
                return Some(self.elements(expr, self.reference(expr), at));
            }
            Expr::MethodCall(call) => call,
            _ => return None,
        };
        let span = self.span;
        match (&*call.method.to_string(), call.args.first()) {
            ("iter", None) => Some(self.elements(&call.receiver, Some(false), at)),
            ("iter_mut", None) => Some(self.elements(&call.receiver, Some(true), at)),
            ("into_iter", None) => self.sequence(&call.receiver, at),
            ("copied", None) => {
                let Sequence { len, item } = self.sequence(&call.receiver, at)?;
                Some(Sequence {
                    len,
                    item: item.into_iter().skip_while(|token| token.to_string() == "&").collect(),
                })
            }
            ("enumerate", None) => {
                let Sequence { len, item } = self.sequence(&call.receiver, at.clone())?;
                Some(Sequence { len, item: quote!((#at, #item)) })
            }
            ("zip", Some(other)) => {
                let (first, second) = (self.sequence(&call.receiver, at.clone())?, self.sequence(other, at)?);
                let (lens, items) = ([first.len, second.len], [first.item, second.item]);
                Some(Sequence {
                    len: quote_spanned!(span=> usize::min(#(#lens),*)),
                    item: quote!((#(#items),*)),
                })
            }
            ("rev", None) => {
                let count = format_ident!("__count{}", self.lets.len());
                self.lets.push(quote!());
                let Sequence { len, item } =
                    self.sequence(&call.receiver, quote_spanned!(span=> (#count - 1 - #at)))?;
                self.lets.push(quote!(let #count = #len;));
                Some(Sequence { len: quote!(#count), item })
            }
            _ => None,
        }
    }

    /// For a name that is a reference, whether it is mutable.
    fn reference(&self, expr: &Expr) -> Option<bool> {
        let Expr::Path(path) = bare(expr) else { return None };
        self.names.iter().rev().find(|(name, _)| path.path.is_ident(name))?.1
    }

    /// Those of a slice or an array: by value, or by a reference that is or is not mutable.
    fn elements(&mut self, whole: &Expr, is_mutable: Option<bool>, at: TokenStream) -> Sequence {
        let borrow = is_mutable.map(|is_mutable| if is_mutable { quote!(&mut) } else { quote!(&) });
        let whole: Expr = if self.reference(whole).is_some() { parse_quote!(*#whole) } else { whole.clone() };
        let name = format_ident!("__items{}", self.lets.len());
        self.lets.push(quote!(let #name = #borrow #whole;));
        Sequence {
            len: quote_spanned!(self.span=> #name.len()),
            item: quote_spanned!(self.span=> #borrow #name[#at]),
        }
    }
}
