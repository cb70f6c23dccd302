//! `#[kernel]`: a function that binds the arguments, with the three products inside it.

use super::{instance, quiet};
use crate::emit::{self, Rt};
use crate::parse::signature::{self, Parameter, ParameterKind, bare};
use crate::tree::Operand;
use crate::{ir, lanes, parse, scalar};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Error, FnArg, Ident, ItemFn, Pat, Result, ReturnType, Type, Visibility, parse_quote};

pub fn kernel(written: &ItemFn) -> Result<TokenStream> {
    let parameters = signature::parameters(&written.sig)?;
    let Some(Parameter { kind: ParameterKind::Acc { ty: acc, index }, .. }) = parameters.first() else {
        return Err(Error::new_spanned(
            &written.sig,
            "a kernel's first parameter is `acc: &A`, with `A: Acc`",
        ));
    };
    check_signature(written, &parameters)?;
    let mut generics = written.sig.generics.clone();
    let mut acc = acc.clone();
    if let Type::ImplTrait(opaque) = &acc {
        let bounds = &opaque.bounds;
        generics.params.push(parse_quote!(__Acc: #bounds));
        acc = parse_quote!(__Acc);
    }
    let function = parse::function(written, &parameters, true)?;
    let device = quote!(<#acc as #Rt::Acc<#index>>::Device);

    let mut bound = Bound::default();
    for (at, (parameter, operand)) in parameters.iter().zip(&function.parameters).skip(1).enumerate() {
        bound.add(at, parameter, *operand, &device);
    }
    let Bound { inputs, held, described, on_lanes, checked } = bound;
    let (count, fields) = (held.len(), (0..held.len()).map(syn::Index::from));
    let bound = fields.map(|field| quote!(#Rt::kernel::Bind::bind(&__held.#field, __device)?));

    let mut scalar = scalar::function(written)?;
    let attributes = std::mem::take(&mut scalar.attrs);
    scalar.vis = Visibility::Inherited;
    let (declaration, instance) = instance(&generics);
    let describe = ir::body(&function, Some(index), &instance);
    let block = lanes::body(&function, Some(index), &instance);
    let (visibility, name, quiet) = (&written.vis, &written.sig.ident, quiet());
    let (mut watched, instrumented) = scalar::instrumented(written, &parameters, true, &instance);
    let acc_name = &parameters[0].pattern;
    watched[0] = quote!(#acc_name: &#Rt::checked::CheckedAcc<#acc, #index>);
    let end = emit::site(written.block.brace_token.span.close());
    let (parameters, _, clause) = generics.split_for_impl();
    let text = syn::ext::IdentExt::unraw(name).to_string();
    Ok(quote! {
        #(#attributes)*
        #visibility fn #name #parameters (#(#inputs),*) -> impl #Rt::Kernel<Acc = #acc, Device = #device> #clause {
            #[allow(dead_code)]
            #scalar

            #declaration

            #quiet
            mod __entry {
                #Rt::lanes::entry_points!();
            }

            #quiet
            impl #parameters #Rt::kernel::Code for #instance #clause {
                const NAME: &'static str = #text;

                fn describe(__builder: &mut #Rt::ir::Builder) {
                    let __acc = ::core::marker::PhantomData::<#acc>;
                    #(#described)*
                    #describe
                }

                unsafe fn run_thread() -> #Rt::Site {
                    let __acc = #Rt::checked::CheckedAcc::<#acc, #index>::NEW;
                    // SAFETY: argument `at` has the type of parameter `at`.
                    unsafe { Self::#name(&__acc, #(#checked),*) };
                    *#end
                }

                unsafe fn run(__job: &#Rt::kernel::Job<'_>, __blocks: ::core::ops::Range<usize>) -> #Rt::Result<()> {
                    // SAFETY: the caller's promise.
                    unsafe { __entry::run::<Self>(__job, __blocks) }
                }
            }

            #quiet
            impl #parameters #instance #clause {
                #[inline(never)]
                fn #name(#(#watched),*) #instrumented
            }

            #quiet
            impl #parameters #Rt::lanes::Body for #instance #clause {
                const DIMS: usize = #Rt::dims::<<#acc as #Rt::Acc<#index>>::Dim>();

                #[cfg_attr(not(debug_assertions), inline(always))]
                unsafe fn block<__Isa: #Rt::lanes::Isa>(__block: &#Rt::lanes::Block<'_, __Isa>) -> ::core::option::Option<()> {
                    let (__acc, __crowd) = (::core::marker::PhantomData::<#acc>, #Rt::lanes::Crowd::EVERYONE);
                    #(#on_lanes)*
                    #block
                }
            }

            // SAFETY: the arguments and each product's parameters come from one list.
            unsafe {
                #Rt::kernel::Call::<#acc, #instance, #device, _, #count>::new((#(#held,)*), |__held, __device| {
                    #Rt::Result::Ok([#(#bound),*])
                })
            }
        }
    })
}

fn check_signature(written: &ItemFn, parameters: &[Parameter]) -> Result<()> {
    if let ReturnType::Type(_, ty) = &written.sig.output {
        return Err(Error::new_spanned(ty, "a kernel returns nothing; write its results to a `&mut [T]`"));
    }
    if let Some(lifetime) = written.sig.generics.lifetimes().next() {
        return Err(Error::new_spanned(lifetime, "a kernel needs no lifetime parameters"));
    }
    for (input, parameter) in written.sig.inputs.iter().zip(parameters).skip(1) {
        let FnArg::Typed(typed) = input else { continue };
        let message = match (&parameter.kind, bare(&typed.ty)) {
            (ParameterKind::Acc { .. }, _) => "a kernel has one accelerator",
            (ParameterKind::Reference { .. }, _) => {
                "a kernel takes a buffer as `&[T]` or `&mut [T]`, and anything else by value"
            }
            (_, Type::ImplTrait(_)) => "give this type a name, as a generic parameter",
            _ => continue,
        };
        return Err(Error::new_spanned(&typed.ty, message));
    }
    Ok(())
}

/// Each parameter after `acc`, as each of these sees it.
#[derive(Default)]
struct Bound {
    inputs: Vec<TokenStream>,
    held: Vec<TokenStream>,
    described: Vec<TokenStream>,
    on_lanes: Vec<TokenStream>,
    checked: Vec<TokenStream>,
}

impl Bound {
    fn add(&mut self, at: usize, parameter: &Parameter, operand: Operand, device: &TokenStream) {
        let name: Ident = match &parameter.pattern {
            Pat::Ident(name) => name.ident.clone(),
            _ => format_ident!("argument{at}"),
        };
        // SAFETY, of the blocks below: argument `at` has this parameter's type, and rustc checks on the scalar
        // body that nothing is stored through a `&[T]`.
        match (&parameter.kind, operand) {
            (ParameterKind::Slice { element, writable }, Operand::Memory(memory)) => {
                let (borrow, take) =
                    if *writable { (quote!(&mut), quote!(slice_mut)) } else { (quote!(&), quote!(slice)) };
                self.inputs.push(quote!(#name: #borrow #Rt::Buffer<#element, #device>));
                self.held.push(quote!(#name));
                self.checked.push(quote!(#borrow __acc.slice::<#element>(#at, #writable)));
                self.described.push(quote!(let #memory = __builder.slice_parameter::<#element>(#writable);));
                self.on_lanes.push(quote!(let #memory = unsafe { __block.#take::<#element>(#at) };));
            }
            (ParameterKind::Value(ty), Operand::Value(var)) => {
                let stored = var.named("stored");
                self.inputs.push(quote!(#name: #ty));
                self.held.push(quote!(#Rt::kernel::ByValue(#name)));
                self.checked.push(quote!(__acc.parameter::<#ty>(#at)));
                self.described.push(quote!(let #var = __builder.parameter::<#ty>();));
                self.on_lanes.push(quote!(let #stored = unsafe { __block.parameter::<#ty>(#at) };));
            }
            _ => unreachable!("the parser made an operand of each parameter's kind"),
        }
    }
}
