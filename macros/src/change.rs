//! Registers a change's type with typetag, next to its impl.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Error, LitStr, Result, Type, parse::ParseStream};

/// Parses only `impl Trait for Type`, and leaves the body to the compiler.
fn impl_header(input: ParseStream) -> Result<(syn::Path, Type)> {
    input.call(syn::Attribute::parse_outer)?;
    input.parse::<syn::Token![impl]>().map_err(|error| misplaced(error.span()))?;
    if input.peek(syn::Token![<]) {
        return Err(
            input.error("a change can't be generic: wrap each instance in a type of its own")
        );
    }
    let implemented = input.parse()?;
    input.parse::<syn::Token![for]>().map_err(|error| misplaced(error.span()))?;
    let implementor = input.parse()?;
    input.parse::<TokenStream>()?;
    Ok((implemented, implementor))
}

fn misplaced(span: proc_macro2::Span) -> Error {
    Error::new(span, "`#[change]` belongs on an impl of `EntityChange` or `WorldChange`")
}

pub fn registration(name: TokenStream, item: TokenStream) -> Result<TokenStream> {
    let name: LitStr = syn::parse2(name).map_err(|error| {
        Error::new(error.span(), "give the change a save name: `#[change(\"name\")]`")
    })?;
    let (implemented, implementor) = syn::parse::Parser::parse2(impl_header, item)?;
    let kind = &implemented.segments.last().expect("a path has a segment").ident;
    if kind != "EntityChange" && kind != "WorldChange" {
        return Err(misplaced(kind.span()));
    }
    let saved = format_ident!("Saved{kind}");
    Ok(quote! {
        const _: () = {
            // typetag's expansion names `typetag`, which the user's crate doesn't depend on.
            use ::venus_ecs::__private::{self as __venus, typetag};

            #[typetag::serde(name = #name)]
            impl __venus::#saved for #implementor {
                fn __name(&self) -> &'static ::core::primitive::str {
                    #name
                }
            }
        };
    })
}
