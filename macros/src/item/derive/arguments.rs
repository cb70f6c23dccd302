//! `#[derive(Arguments)]`: a struct of slices and values, in the form that the host fills and in each product's.

use crate::emit::Rt;
use crate::item::quiet;
use crate::parse::signature::bare;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::*;

fn host_name(name: &Ident) -> Ident {
    format_ident!("{name}Args")
}

/// The host form of a struct of arguments.
pub fn host_form(ty: &TypePath, device: &TokenStream) -> TokenStream {
    let mut path = ty.path.clone();
    if let Some(PathSegment { ident, arguments: PathArguments::AngleBracketed(given) }) =
        path.segments.last_mut()
    {
        let others = given.args.iter().filter(|argument| !matches!(argument, GenericArgument::Lifetime(_)));
        (*ident, given.args) = (host_name(ident), parse_quote!('_, #device #(, #others)*));
    }
    quote!(#path)
}

/// One field, in each form.
struct Forms {
    host: TokenStream,
    in_product: TokenStream,
    bound: TokenStream,
    bind: TokenStream,
    receive: TokenStream,
}

fn forms(member: &Member, ty: &Type) -> Result<Forms> {
    let Type::Reference(reference) = bare(ty) else {
        return Ok(Forms {
            host: quote!(#ty),
            in_product: quote!(__R::Value<#ty>),
            bound: quote!(#ty: #Rt::Value),
            bind: quote!(#Rt::arguments::bind_value(&self.#member, list)),
            receive: quote!(from.value()),
        });
    };
    let Type::Slice(TypeSlice { elem, .. }) = bare(&reference.elem) else {
        return Err(Error::new_spanned(ty, "a field is `&[T]`, `&mut [T]` or a value"));
    };
    let mutability = reference.mutability;
    let (holder, bound, take) = if mutability.is_some() {
        (quote!(SliceMut), quote!(Element), quote!(slice_mut))
    } else {
        (quote!(Slice), quote!(Readable), quote!(slice))
    };
    Ok(Forms {
        host: quote!(&'__a #mutability #Rt::Region<#elem, __D>),
        in_product: quote!(__R::#holder<#elem>),
        bound: quote!(#elem: #Rt::#bound),
        bind: quote!(#Rt::arguments::Bind::bind(&self.#member, device, list)?),
        receive: quote!(from.#take()),
    })
}

pub fn arguments(definition: &ItemStruct) -> Result<TokenStream> {
    let ItemStruct { vis, ident: name, generics, fields, .. } = definition;
    if generics.lifetimes().next().is_none() || !matches!(fields, Fields::Named(_)) {
        let message =
            "a struct of arguments has named fields, some of them slices; for one without, derive `Value`";
        return Err(Error::new_spanned(name, message));
    }
    let members: Vec<Member> = fields.members().collect();
    let forms: Vec<Forms> =
        members.iter().zip(fields).map(|(member, field)| forms(member, &field.ty)).collect::<Result<_>>()?;
    let each = |form: fn(&Forms) -> &TokenStream| forms.iter().map(form).collect::<Vec<_>>();
    let (hosts, in_product, bounds) = (each(|it| &it.host), each(|it| &it.in_product), each(|it| &it.bound));
    let (binds, receives) = (each(|it| &it.bind), each(|it| &it.receive));
    let (docs, visibilities): (Vec<Vec<_>>, Vec<_>) = fields
        .iter()
        .map(|field| (field.attrs.iter().filter(|it| it.path().is_ident("doc")).collect(), &field.vis))
        .unzip();

    let (mut parameters, mut given) = (Vec::new(), Vec::new());
    for parameter in &generics.params {
        let (parameter, name) = match parameter {
            GenericParam::Type(TypeParam { ident, bounds, .. }) => (quote!(#ident: 'static + #bounds), ident),
            GenericParam::Const(ConstParam { ident, ty, .. }) => (quote!(const #ident: #ty), ident),
            GenericParam::Lifetime(_) => continue,
        };
        parameters.push(parameter);
        given.push(name);
    }
    let predicates = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    let (clause, lifetimes) =
        (quote!(where #(#predicates,)* #(#bounds,)*), generics.lifetimes().map(|_| quote!('static)));
    let (host, doc, quiet) =
        (host_name(name), format!("What a kernel that takes a [`{name}`] is called with."), quiet());
    // SAFETY: `bind` and `receive` go through one list of fields.
    Ok(quote! {
        #[doc = #doc]
        #vis struct #host<'__a, __D: #Rt::Device, #(#parameters),*> #clause {
            #(#(#docs)* #visibilities #members: #hosts,)*
        }

        #quiet
        const _: () = {
            #vis struct __In<__R: #Rt::arguments::Receiver, #(#parameters),*> #clause {
                #(pub #members: #in_product,)*
            }

            impl<__D: #Rt::Device, #(#parameters),*> #Rt::arguments::Bind<__D> for #host<'_, __D, #(#given),*> #clause {
                fn bind<'__a>(&'__a self, device: &__D, list: &mut #Rt::arguments::List<'__a>) -> #Rt::Result<()> {
                    #(#binds;)*
                    #Rt::Result::Ok(())
                }
            }

            unsafe impl<#(#parameters),*> #Rt::arguments::Arguments for #name<#(#lifetimes,)* #(#given),*> #clause {
                type Host<'__a, __D: #Rt::Device> = #host<'__a, __D, #(#given),*>;
                type In<__R: #Rt::arguments::Receiver> = __In<__R, #(#given),*>;

                #[inline(always)]
                unsafe fn receive<__R: #Rt::arguments::Receiver>(from: &mut __R) -> Self::In<__R> {
                    unsafe { __In { #(#members: #receives,)* } }
                }
            }
        };
    })
}
