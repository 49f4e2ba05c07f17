//! Writes the `Component` impl and the registration.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput, Path, Type, parse_quote};

use crate::annotations::annotations;
use crate::attributes::Attributes;
use crate::relation::Relation;

pub fn component(input: &DeriveInput, attributes: &Attributes) -> TokenStream {
    let annotations = annotations(input, attributes);
    let name = &input.ident;
    let mut generics = input.generics.clone();
    let id = if generics.params.is_empty() {
        quote! {
            static CACHE: __venus::IdCache = __venus::IdCache::new();
            CACHE.get::<Self>()
        }
    } else {
        let bounds = quote!(::core::clone::Clone + ::core::marker::Send + ::core::marker::Sync);
        let clause = generics.make_where_clause();
        clause.predicates.push(parse_quote!(Self: #bounds + 'static));
        // A static here would be shared by all instances of the type.
        quote!(__venus::ComponentId::look_up::<Self>())
    };
    let (parameters, arguments, bounds) = generics.split_for_impl();

    let storage = match &attributes.manager {
        Some(manager) => quote!(Managed<#manager>),
        None if attributes.transient || attributes.sparse => quote!(Sparse),
        None if attributes.relation.is_some() => quote!(Sparse),
        None => quote!(Dense),
    };
    let reset = attributes.pooled.then(|| reset(&input.data));
    let heap_size = attributes.heap_size.as_ref().map(heap_size);
    let tracking = attributes.tracked.then(|| tracking(input));
    let requires = requires(&attributes.requires);
    let relation = attributes.relation.as_ref().map(Relation::methods);
    let position = attributes.position.then(position);
    let merge = attributes.merge.then(merge);
    let markers = [
        attributes.tracked.then(|| quote!(TrackedComponent)),
        attributes.relation.as_ref().map(|_| quote!(Relation)),
    ];
    let markers = markers.into_iter().flatten();
    let saving = match &attributes.save {
        Some(save) => quote!(Saved(#save)),
        None if attributes.transient => quote!(Transient),
        None => quote!(Unregistered),
    };
    let former_names = &attributes.former_names;
    let migrations = attributes.migrations.iter().map(|(_, function)| function);
    let as_saved = attributes.save.as_ref().map(|_| {
        quote! {
            fn __saved(&self) -> ::core::option::Option<&dyn __venus::Saved> {
                ::core::option::Option::Some(self)
            }
        }
    });
    let registration = attributes.save.as_ref().map(|save| {
        quote! {
            // typetag's expansion names `typetag`, which the user's crate doesn't depend on.
            use __venus::typetag;

            #[cfg_attr(not(target_family = "wasm"), typetag::serde(name = #save))]
            #[cfg_attr(target_family = "wasm", typetag::serialize(name = #save))]
            impl __venus::Saved for #name {}

            __venus::inventory::submit! {
                __venus::Registration(<#name as ::venus_ecs::Component>::__describe, __venus::Direct::of::<#name>)
            }
        }
    });

    quote! {
        const _: () = {
            use ::venus_ecs::__private as __venus;

            #[automatically_derived]
            impl #parameters ::venus_ecs::Component for #name #arguments #bounds {
                type __Storage = __venus::#storage;

                #[inline]
                fn __id() -> __venus::ComponentId {
                    #id
                }

                fn __describe() -> __venus::Descriptor {
                    let versions = const { &__venus::Versions {
                        former_names: &[#(#former_names),*],
                        migrations: &[#(|old, new| __venus::migrate(#migrations, old, new)),*],
                    } };
                    use __venus::{WithDefault as _, WithoutDefault as _};
                    let default = (&__venus::TypeProbe::<Self>(::core::marker::PhantomData)).default_maker();
                    __venus::Descriptor::of::<Self>(__venus::Saving::#saving, versions, default)
                }

                // This is compiled only if it is used, as it is for a saved type.
                #[inline]
                fn __annotations() -> __venus::Annotations {
                    #annotations
                }

                fn __debug(&self) -> ::core::option::Option<&dyn ::core::fmt::Debug> {
                    use __venus::{WithDebug as _, WithoutDebug as _};
                    (&__venus::Probe(self)).debug()
                }

                #as_saved

                #reset

                #heap_size

                #tracking

                #requires

                #relation

                #position

                #merge
            }

            #(
                #[automatically_derived]
                impl #parameters ::venus_ecs::#markers for #name #arguments #bounds {}
            )*

            #registration
        };
    }
}

/// Field by field, since a derived `clone_from` would drop the buffers that a pool is for.
fn reset(data: &Data) -> TokenStream {
    let places = match data {
        Data::Struct(data) => data.fields.members().map(|member| quote!(.#member)).collect(),
        _ => vec![quote!()],
    };
    quote! {
        #[inline(always)]
        fn __reset() -> ::core::option::Option<fn(&mut Self, &Self)> {
            ::core::option::Option::Some(|_old, _fresh| {
                #(::core::clone::Clone::clone_from(&mut (*_old) #places, &(*_fresh) #places);)*
            })
        }
    }
}

fn heap_size(function: &Path) -> TokenStream {
    quote! {
        fn __heap_size(
            &self,
            __other: ::core::option::Option<&dyn ::venus_ecs::Component>,
        ) -> ::core::option::Option<usize> {
            let __function: fn(&Self, ::core::option::Option<&Self>) -> usize = #function;
            let __other = __other.and_then(|__other| __other.downcast_ref());
            ::core::option::Option::Some(__function(self, __other))
        }
    }
}

fn tracking(input: &DeriveInput) -> TokenStream {
    // A digest depends on addresses in the function that made it. Only a type that isn't generic is
    // sure to have a single copy of that function.
    let digest = input.generics.params.is_empty().then(|| {
        quote! {
            #[inline(never)]
            fn __digest(&self) -> ::core::option::Option<u64> {
                use __venus::{WithDigest as _, WithoutDigest as _};
                (&__venus::Probe(self)).digest()
            }
        }
    });
    quote! {
        #[inline(always)]
        fn __is_tracked() -> bool {
            true
        }

        #digest
    }
}

fn requires(types: &[Type]) -> Option<TokenStream> {
    (!types.is_empty()).then(|| {
        quote! {
            #[inline(always)]
            fn __requires() -> &'static [__venus::Required] {
                const { &[#(__venus::Required::of::<#types>()),*] }
            }
        }
    })
}

fn position() -> TokenStream {
    quote! {
        fn __position(&self) -> ::core::option::Option<[::core::primitive::f32; 2]> {
            ::core::option::Option::Some(::venus_ecs::Positioned::position(self))
        }

        fn __set_position(&mut self, __position: [::core::primitive::f32; 2]) {
            ::venus_ecs::Positioned::set_position(self, __position);
        }
    }
}

fn merge() -> TokenStream {
    quote! {
        fn __merge_fns(&self) -> ::core::option::Option<__venus::MergeFns> {
            ::core::option::Option::Some(__venus::MergeFns::of::<Self>())
        }
    }
}
