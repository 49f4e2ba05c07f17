//! `#[derive(Component)]`. Use it through `venus-ecs`, which documents it.
#![forbid(unsafe_code)]

mod attributes;
mod expand;

use proc_macro::TokenStream;

/// Makes a type a component or a resource. The `Component` trait lists the options.
#[proc_macro_derive(Component, attributes(component))]
pub fn derive_component(input: TokenStream) -> TokenStream {
    let input = syn::parse_macro_input!(input as syn::DeriveInput);
    attributes::Attributes::parse(&input)
        .map(|attributes| expand::component(&input, &attributes))
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}
