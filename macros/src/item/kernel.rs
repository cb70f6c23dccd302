//! `#[kernel]`: a function that binds the arguments, with the three products inside it.

use super::binding::Bound;
use super::twins::Source;
use super::{instance, quiet, shared};
use crate::desugar::cells;
use crate::emit::inlined;
use crate::emit::{self, Rt};
use crate::options::Options;
use crate::parse::Role;
use crate::parse::signature::{self, Parameter, ParameterKind};
use crate::{ir, lanes, scalar};
use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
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

pub fn kernel(original: &ItemFn, options: &Options) -> Result<TokenStream> {
    let mut named = with_named_types(original);
    shared::declare(&mut named);
    let given = signature::parameters(&named.sig)?;
    check_signature(&named, &given)?;
    cells::mark(&mut named.sig, &given);
    let Source { written, parameters, function, .. } = Source::new(&named, Role::Kernel)?;
    let ParameterKind::Acc { ty: acc, index } = &parameters[0].kind else {
        unreachable!("it has been checked")
    };
    let device = quote!(<#acc as #Rt::Acc<#index>>::Device);

    let Bound { inputs, held, bound, names, received, passed, .. } =
        Bound::of(&named.sig, &parameters, &function, &device);

    let mut as_written = scalar::function(&shared::as_slices(original))?;
    let attributes = std::mem::take(&mut as_written.attrs);
    as_written.vis = Visibility::Inherited;
    let (declaration, instance) = instance(&written.sig.generics);
    let describe = ir::body(&function, Some(index), &instance);
    let instrumented = scalar::body(&written, &parameters, &function, &instance);
    let watched = written
        .sig
        .inputs
        .iter()
        .zip(&parameters)
        .map(|(input, parameter)| scalar::parameter(input, &parameter.pattern, &parameter.kind));
    let (visibility, name, quiet) = (&written.vis, &written.sig.ident, quiet());
    let Options { for_gpus, threads, .. } = options;
    let has_lanes = match (for_gpus, cfg!(feature = "debug-lanes")) {
        (true, _) => quote!(any()),
        (false, true) => quote!(all()),
        (false, false) => quote!(not(debug_assertions)),
    };
    let threads = threads.iter().map(|threads| {
        quote_spanned!(threads.span()=> #Rt::kernel::fixed_threads::<<#acc as #Rt::Acc<#index>>::Dim>(#threads))
    });
    let end = emit::site(written.block.brace_token.span.close());
    let (generics, _, clause) = written.sig.generics.split_for_impl();
    // rustc divides its work by module, but not by one that is inside a function.
    let entry = format_ident!("__entry_{}", name);
    let conditions = attributes.iter().filter(|attribute| attribute.path().is_ident("cfg"));
    let text = ext::IdentExt::unraw(name).to_string();
    // SAFETY, of each block that takes an argument: the arguments and the parameters come from one list. rustc checks
    // on the written body that nothing is stored through a `&[T]`.
    Ok(quote! {
        #(#conditions)*
        #[cfg(#has_lanes)]
        #quiet
        mod #entry {
            #Rt::lanes::entry_points!();
        }

        #(#attributes)*
        #visibility fn #name #generics (#(#inputs),*) -> impl #Rt::Kernel<Acc = #acc, Device = #device> #clause {
            // In a block of its own, it hides no parameter of the same name.
            {
                #[allow(dead_code)]
                #as_written
            }

            #declaration

            #[cfg(#has_lanes)]
            #Rt::lane_code! { #named }

            #quiet
            impl #generics #Rt::kernel::Code for #instance #clause {
                const NAME: &'static str = #text;
                const IS_DEBUG_BUILD: bool = ::core::cfg!(debug_assertions);
                const IS_FOR_GPUS: bool = #for_gpus;
                #(const THREADS: ::core::option::Option<usize> = #threads;)*

                #[cold]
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
                    #[cfg(#has_lanes)]
                    return unsafe { #entry::run::<Self>(__job, __blocks) };
                    ::core::unreachable!("without lane code the scalar body runs")
                }
            }

            #quiet
            impl #generics #instance #clause {
                #[inline(never)]
                fn #name(#(#watched),*) -> bool { #instrumented }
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

/// A kernel's lane code, for inside its function. It is a macro of its own so that a debug build never expands it.
pub fn lane_code(named: &ItemFn) -> Result<TokenStream> {
    let Source { written, parameters, function, .. } = Source::new(named, Role::Kernel)?;
    let ParameterKind::Acc { ty: acc, index } = &parameters[0].kind else {
        unreachable!("it has been checked")
    };
    let Bound { names, received, on_lanes, .. } = Bound::of(&named.sig, &parameters, &function, &quote!(_));
    let ((_, instance), (generics, _, clause)) =
        (instance(&written.sig.generics), written.sig.generics.split_for_impl());
    let (block, quiet, inlined) = (lanes::body(&function, Some(index), &instance), quiet(), inlined());
    let (scaled_axes, has_forms) = (lanes::scaled_axes(&function), !function.forks.is_empty());
    let (blocks, outputs) = (lanes::blocks(&function), Vec::from_iter(lanes::only_written(&function)));
    Ok(quote! {
        #quiet
        impl #generics #Rt::lanes::Body for #instance #clause {
            const DIMS: usize = #Rt::dims::<<#acc as #Rt::Acc<#index>>::Dim>();
            const BLOCKS: #Rt::lanes::Blocks = match <Self as #Rt::kernel::Code>::THREADS {
                ::core::option::Option::Some(_) => #Rt::lanes::Blocks::Matter,
                _ => #blocks.with_scaled_axes(#scaled_axes, <Self as #Rt::lanes::Body>::DIMS),
            };

            const HAS_FORMS: bool = #has_forms;

            #inlined
            unsafe fn block<__Isa: #Rt::lanes::Isa, const __IS_WHOLE: bool>(__block: &#Rt::lanes::Block<'_, __Isa>) -> ::core::option::Option<()> {
                let (__acc, __crowd) = (::core::marker::PhantomData::<#acc>, #Rt::lanes::Crowd::EVERYONE);
                let __from = &mut __block.arguments();
                #(let #names = #received;)*
                #(#on_lanes)*
                #(let #outputs = #outputs.only_written();)*
                #block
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
            ParameterKind::Reference { .. } if signature::view(&typed.ty).is_some() => {
                "a kernel takes a view by value"
            }
            _ => continue,
        };
        return Err(Error::new_spanned(&typed.ty, message));
    }
    Ok(())
}
