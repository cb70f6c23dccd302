//! `#[kernel]`: a function that binds the arguments, with the three products inside it.

use super::twins::{Source, inlined};
use super::{instance, quiet};
use crate::emit::{self, Rt};
use crate::parse::Role;
use crate::parse::signature::{self, Parameter, ParameterKind};
use crate::tree::Operand;
use crate::{ir, lanes, scalar};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::visit_mut::{self, VisitMut};
use syn::*;

/// Gives each `impl Trait` parameter a name, since an instantiation is a type.
fn with_named_types(written: &ItemFn) -> ItemFn {
    struct Namer(Vec<GenericParam>);
    impl VisitMut for Namer {
        fn visit_type_mut(&mut self, ty: &mut Type) {
            visit_mut::visit_type_mut(self, ty);
            if let Type::ImplTrait(TypeImplTrait { bounds, .. }) = ty {
                let name = format_ident!("__Type{}", self.0.len());
                self.0.push(parse_quote!(#name: #bounds));
                *ty = parse_quote!(#name);
            }
        }
    }
    let (mut named, mut namer) = (written.clone(), Namer(Vec::new()));
    named.sig.inputs.iter_mut().for_each(|input| namer.visit_fn_arg_mut(input));
    named.sig.generics.params.extend(namer.0);
    named
}

pub fn kernel(original: &ItemFn) -> Result<TokenStream> {
    let named = with_named_types(original);
    check_signature(&named, &signature::parameters(&named.sig)?)?;
    let Source { written, parameters, function } = Source::new(&named, Role::Kernel)?;
    let ParameterKind::Acc { ty: acc, index } = &parameters[0].kind else {
        unreachable!("it has been checked")
    };
    let device = quote!(<#acc as #Rt::Acc<#index>>::Device);

    let mut bound = Bound::default();
    for (at, (parameter, operand)) in parameters.iter().zip(&function.parameters).skip(1).enumerate() {
        bound.add(at, parameter, *operand, &device);
    }
    let Bound { inputs, held, bound, names, received, on_lanes, passed } = bound;

    let mut as_written = scalar::function(original)?;
    let attributes = std::mem::take(&mut as_written.attrs);
    as_written.vis = Visibility::Inherited;
    let (declaration, instance) = instance(&written.sig.generics);
    let describe = ir::body(&function, Some(index), &instance);
    let block = lanes::body(&function, Some(index), &instance);
    let instrumented = scalar::body(&written, &parameters, &function, &instance);
    let watched = written
        .sig
        .inputs
        .iter()
        .zip(&parameters)
        .map(|(input, parameter)| scalar::parameter(input, &parameter.pattern, &parameter.kind));
    let (visibility, name, quiet, inlined) = (&written.vis, &written.sig.ident, quiet(), inlined());
    let end = emit::site(written.block.brace_token.span.close());
    let (generics, _, clause) = written.sig.generics.split_for_impl();
    let text = ext::IdentExt::unraw(name).to_string();
    // SAFETY, of each block that takes an argument: the arguments and the parameters come from one list. rustc checks
    // on the written body that nothing is stored through a `&[T]`.
    Ok(quote! {
        #(#attributes)*
        #visibility fn #name #generics (#(#inputs),*) -> impl #Rt::Kernel<Acc = #acc, Device = #device> #clause {
            #[allow(dead_code)]
            #as_written

            #declaration

            #quiet
            mod __entry {
                #Rt::lanes::entry_points!();
            }

            #quiet
            impl #generics #Rt::kernel::Code for #instance #clause {
                const NAME: &'static str = #text;
                const IS_DEBUG_BUILD: bool = ::core::cfg!(debug_assertions);

                fn describe(__builder: &mut #Rt::ir::Builder) {
                    let (__acc, __from) = (::core::marker::PhantomData::<#acc>, &mut *__builder);
                    #(let #names = #received;)*
                    #describe
                }

                unsafe fn run_threads() -> ! {
                    let __from = &mut unsafe { #Rt::instrumented::Threads::new(#end) };
                    #(let #names = #received;)*
                    loop {
                        let __has_returned = Self::#name(__from.acc(), #(#passed),*);
                        __from.advance(__has_returned);
                    }
                }

                unsafe fn run(__job: &#Rt::kernel::Job<'_>, __blocks: ::core::ops::Range<usize>) -> #Rt::Result<()> {
                    // SAFETY: the caller's promise.
                    unsafe { __entry::run::<Self>(__job, __blocks) }
                }
            }

            #quiet
            impl #generics #instance #clause {
                #[inline(never)]
                fn #name(#(#watched),*) -> bool { #instrumented }
            }

            #quiet
            impl #generics #Rt::lanes::Body for #instance #clause {
                const DIMS: usize = #Rt::dims::<<#acc as #Rt::Acc<#index>>::Dim>();

                #inlined
                unsafe fn block<__Isa: #Rt::lanes::Isa>(__block: &#Rt::lanes::Block<'_, __Isa>) -> ::core::option::Option<()> {
                    let (__acc, __crowd) = (::core::marker::PhantomData::<#acc>, #Rt::lanes::Crowd::EVERYONE);
                    let __from = &mut __block.arguments();
                    #(let #names = #received;)*
                    #(#on_lanes)*
                    #block
                }
            }

            let __held = (#(#held,)*);
            unsafe {
                #Rt::kernel::Call::<#acc, #instance, #device, _>::new(__held, |__held, __device, __list| {
                    #(#bound;)*
                    #Rt::Result::Ok(())
                })
            }
        }
    })
}

fn check_signature(written: &ItemFn, parameters: &[Parameter]) -> Result<()> {
    if !matches!(parameters.first(), Some(Parameter { kind: ParameterKind::Acc { .. }, .. })) {
        return Err(Error::new_spanned(
            &written.sig,
            "a kernel's first parameter is `acc: &A`, with `A: Acc`",
        ));
    }
    if let ReturnType::Type(_, ty) = &written.sig.output {
        return Err(Error::new_spanned(ty, "a kernel returns nothing; write its results to a `&mut [T]`"));
    }
    if let Some(lifetime) = written.sig.generics.lifetimes().next() {
        return Err(Error::new_spanned(lifetime, "a kernel needs no lifetime parameters"));
    }
    for (input, parameter) in written.sig.inputs.iter().zip(parameters).skip(1) {
        let FnArg::Typed(typed) = input else { continue };
        let message = match &parameter.kind {
            ParameterKind::Acc { .. } => "a kernel has one accelerator",
            ParameterKind::Fields { borrow, .. } if !borrow.is_empty() => {
                "a kernel takes a struct of arguments by value"
            }
            ParameterKind::Reference { .. } => {
                "a kernel takes a buffer as `&[T]` or `&mut [T]`, and anything else by value"
            }
            _ => continue,
        };
        return Err(Error::new_spanned(&typed.ty, message));
    }
    Ok(())
}

/// Each parameter after `acc`, at each step of its way.
#[derive(Default)]
struct Bound {
    /// As the host passes it.
    inputs: Vec<TokenStream>,
    held: Vec<TokenStream>,
    /// Adds it to `__list`.
    bound: Vec<TokenStream>,
    /// What a product calls it, and how that takes it `__from` a receiver.
    names: Vec<TokenStream>,
    received: Vec<TokenStream>,
    on_lanes: Vec<TokenStream>,
    /// As each thread of the scalar body is given it.
    passed: Vec<TokenStream>,
}

impl Bound {
    fn add(&mut self, at: usize, parameter: &Parameter, operand: Operand, device: &TokenStream) {
        let given: Ident = match &parameter.pattern {
            Pat::Ident(name) => name.ident.clone(),
            _ => format_ident!("argument{at}"),
        };
        let (field, receiver) = (Index::from(at), quote!(#Rt::arguments::Receiver));
        let name = operand.memory().map_or_else(|| operand.tokens("v"), |memory| quote!(#memory));
        let (mut held, mut bound) =
            (quote!(#given), quote!(#Rt::arguments::Bind::bind(&__held.#field, __device, __list)?));
        let (input, received, passed) = match &parameter.kind {
            ParameterKind::Slice { element, writable } => {
                let (borrow, take) =
                    if *writable { (quote!(&mut), quote!(slice_mut)) } else { (quote!(&), quote!(slice)) };
                (
                    quote!(#borrow #Rt::Buffer<#element, #device>),
                    quote!(unsafe { #receiver::#take::<#element>(__from) }),
                    quote!(#name),
                )
            }
            ParameterKind::Fields { ty, .. } => {
                let arguments = quote!(<#ty as #Rt::arguments::Arguments>);
                held = quote!(::core::convert::identity::<#arguments::Host<'_, #device>>(#given));
                // SAFETY, of the copy: one thread has ended before the next is given these references.
                let (received, passed) = (
                    quote!(&unsafe { #Rt::arguments::Fields::<#ty, _>::receive(__from) }),
                    quote!(unsafe { ::core::ptr::read(#name) }),
                );
                (super::derive::host_form(ty, device), received, passed)
            }
            ParameterKind::Value(ty) => {
                let stored = operand.tokens("stored");
                self.on_lanes.push(quote!(let #stored = #name.stored();));
                bound = quote!(#Rt::arguments::bind_value(&__held.#field, __list));
                (quote!(#ty), quote!(unsafe { #receiver::value::<#ty>(__from) }), quote!(#name))
            }
            ParameterKind::Acc { .. } | ParameterKind::Reference { .. } => {
                unreachable!("these have been refused")
            }
        };
        self.inputs.push(quote!(#given: #input));
        self.held.push(held);
        self.bound.push(bound);
        self.names.push(name);
        self.received.push(received);
        self.passed.push(passed);
    }
}
