//! `#[derive(Component)]` and `#[change]`. Use them through `venus-ecs`, which documents them.
#![forbid(unsafe_code)]

mod annotations;
mod attributes;
mod change;
mod expand;
mod relation;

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

/// Gives a change its save name. It goes on an impl of `EntityChange` or `WorldChange`.
#[proc_macro_attribute]
pub fn change(name: TokenStream, mut item: TokenStream) -> TokenStream {
    let registration = change::registration(name.into(), item.clone().into());
    item.extend(TokenStream::from(registration.unwrap_or_else(syn::Error::into_compile_error)));
    item
}
