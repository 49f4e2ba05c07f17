//! Reads `#[component(relation)]`, and writes the methods that it adds.

use proc_macro2::TokenStream;
use quote::quote;
use syn::meta::ParseNestedMeta;
use syn::{Data, DeriveInput, Member, Result, Type, token};

pub struct Relation {
    /// The field that holds the target.
    target: Member,
    despawns_source: bool,
}

impl Relation {
    pub fn parse(option: &ParseNestedMeta, input: &DeriveInput) -> Result<Self> {
        let mut despawns_source = false;
        if option.input.peek(token::Paren) {
            option.parse_nested_meta(|inner| {
                despawns_source = inner.path.is_ident("despawn_source");
                let message = "write `relation`, or `relation(despawn_source)`";
                if despawns_source { Ok(()) } else { Err(inner.error(message)) }
            })?;
        }
        let mut targets = Vec::new();
        if let Data::Struct(data) = &input.data {
            let fields = data.fields.iter().zip(data.fields.members());
            targets.extend(fields.filter(|(field, _)| is_entity_id(&field.ty)));
        }
        match &targets[..] {
            [(_, target)] => Ok(Self { target: target.clone(), despawns_source }),
            _ => Err(option.error(
                "a relation is a struct with exactly one `EntityId` field, which is its target",
            )),
        }
    }

    pub fn methods(&self) -> TokenStream {
        let Self { target, despawns_source } = self;
        let policy = if *despawns_source { quote!(DespawnSource) } else { quote!(RemoveLink) };
        quote! {
            #[inline(always)]
            fn __relation() -> ::core::option::Option<__venus::OnTargetDespawn> {
                ::core::option::Option::Some(__venus::OnTargetDespawn::#policy)
            }

            fn __target(&self) -> ::core::option::Option<::venus_ecs::EntityId> {
                ::core::option::Option::Some(self.#target)
            }

            fn __set_target(&mut self, __target: ::venus_ecs::EntityId) {
                self.#target = __target;
            }
        }
    }
}

fn is_entity_id(field: &Type) -> bool {
    match field {
        Type::Path(path) => path.path.segments.last().is_some_and(|last| last.ident == "EntityId"),
        // A type that was passed through a `macro_rules` macro.
        Type::Group(group) => is_entity_id(&group.elem),
        _ => false,
    }
}
