//! Collects the doc comments and hints of a type and its members, for its schema.
//!
//! Attributes that belong to serde or to rustdoc are read leniently, since those report their errors.

use proc_macro2::{Literal, TokenStream, TokenTree};
use quote::quote;
use syn::ext::IdentExt;
use syn::{Attribute, Data, DeriveInput, Expr, Fields, Ident, Lit, LitStr, Meta};

use crate::attributes::Attributes;

/// Returns an expression of type `Annotations`.
pub fn annotations(input: &DeriveInput, attributes: &Attributes) -> TokenStream {
    let serde = options(&input.attrs, "serde");
    let members = match &input.data {
        Data::Struct(data) => fields(&data.fields, has(&serde, &["default"])),
        Data::Enum(data) => {
            let mut variants = Vec::new();
            for variant in &data.variants {
                let fields = fields(&variant.fields, false);
                variants.extend(member(Some(&variant.ident), &variant.attrs, false, fields));
            }
            variants
        }
        Data::Union(_) => Vec::new(),
    };
    // Such a type is saved as another, so its own members say nothing about the file.
    let members = if has(&serde, &["from", "try_from"]) { Vec::new() } else { members };
    let is_newtype = matches!(&input.data, Data::Struct(data)
        if matches!(&data.fields, Fields::Unnamed(fields) if fields.unnamed.len() == 1));
    let is_transparent = is_newtype || has(&serde, &["transparent"]);
    let (doc, nested) = (doc(&input.attrs), &attributes.nested);
    let migrations = attributes.migrations.iter().map(|(_, function)| function);
    let lists = options(&input.attrs, "component").into_iter().filter(|(name, _)| name == "hints");
    let hints = hints(lists.flat_map(|(_, rest)| match &rest[..] {
        [TokenTree::Group(list)] => split(list.stream()),
        _ => Vec::new(),
    }));
    quote! {
        __venus::Annotations {
            type_name: ::core::any::type_name::<Self>(),
            doc: #doc,
            hints: const { #hints },
            members: const { &[#(#members),*] },
            is_transparent: #is_transparent,
            nested: const { &[#(<#nested as ::venus_ecs::Component>::__annotations),*] },
            old_versions: const { &[#(|| __venus::Trace::of_migration(#migrations)),*] },
        }
    }
}

fn fields(fields: &Fields, has_default: bool) -> Vec<TokenStream> {
    let members = fields
        .iter()
        .filter_map(|field| member(field.ident.as_ref(), &field.attrs, has_default, Vec::new()));
    members.collect()
}

/// Returns `None` for a member that has no place of its own in a file.
fn member(
    ident: Option<&Ident>,
    attrs: &[Attribute],
    has_default: bool,
    members: Vec<TokenStream>,
) -> Option<TokenStream> {
    let serde = options(attrs, "serde");
    if has(&serde, &["skip", "skip_deserializing", "flatten"]) {
        return None;
    }
    let name = ident.map(|ident| renamed(&serde).unwrap_or_else(|| ident.unraw().to_string()));
    let (name, doc) = (name.unwrap_or_default(), doc(attrs));
    let has_default = has_default || has(&serde, &["default"]);
    let hints = hints(options(attrs, "component").into_iter());
    Some(quote! {
        __venus::Member {
            name: #name,
            doc: #doc,
            hints: #hints,
            has_default: #has_default,
            members: &[#(#members),*],
        }
    })
}

fn hints(options: impl Iterator<Item = (Ident, Vec<TokenTree>)>) -> TokenStream {
    let hints = options.filter_map(|(key, rest)| {
        let name = key.to_string();
        hint(&key, &rest).map(|hint| quote!((#name, __venus::Hint::#hint)))
    });
    quote!(&[#(#hints),*])
}

/// An option's name, and the tokens after it.
type Options = Vec<(Ident, Vec<TokenTree>)>;

fn options(attrs: &[Attribute], name: &str) -> Options {
    let lists = attrs.iter().filter(|attribute| attribute.path().is_ident(name));
    let lists = lists.filter_map(|attribute| attribute.meta.require_list().ok());
    lists.flat_map(|list| split(list.tokens.clone())).collect()
}

fn split(tokens: TokenStream) -> Options {
    let tokens = Vec::from_iter(tokens);
    let options = tokens.split(|token| is(token, ',')).filter_map(|option| match option {
        [TokenTree::Ident(name), rest @ ..] => Some((name.clone(), rest.to_vec())),
        _ => None,
    });
    options.collect()
}

fn is(token: &TokenTree, character: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == character)
}

fn has(options: &Options, names: &[&str]) -> bool {
    options.iter().any(|(option, _)| names.iter().any(|name| option == name))
}

fn renamed(serde: &Options) -> Option<String> {
    let string = |rest: &[TokenTree]| {
        Some(syn::parse2::<LitStr>(rest.iter().skip(1).cloned().collect()).ok()?.value())
    };
    serde.iter().filter(|(name, _)| name == "rename").find_map(|(_, rest)| match &rest[..] {
        [TokenTree::Group(sides)] => {
            string(&split(sides.stream()).iter().find(|(side, _)| side == "deserialize")?.1)
        }
        _ => string(rest),
    })
}

/// The values stay expressions, since they may be macros such as `include_str!`.
fn doc(attrs: &[Attribute]) -> TokenStream {
    let values = attrs.iter().filter_map(|attribute| match &attribute.meta {
        Meta::NameValue(pair) if pair.path.is_ident("doc") && is_text(&pair.value) => {
            Some(&pair.value)
        }
        _ => None,
    });
    quote!(&[#(#values),*])
}

fn is_text(value: &Expr) -> bool {
    match value {
        Expr::Group(group) => is_text(&group.expr),
        Expr::Lit(literal) => matches!(literal.lit, Lit::Str(_)),
        _ => matches!(value, Expr::Macro(_)),
    }
}

/// Any name makes a hint, so that tools can add their own. Other forms of option are ignored, because
/// the derive has always accepted any option on a field.
fn hint(name: &Ident, rest: &[TokenTree]) -> Option<TokenStream> {
    let value = match rest {
        [equals, value @ ..] if is(equals, '=') => value,
        _ => &[],
    };
    if name == "range" {
        return range(value);
    }
    match syn::parse2(value.iter().cloned().collect()) {
        _ if rest.is_empty() => Some(quote!(Bool(true))),
        Ok(Lit::Bool(value)) => Some(quote!(Bool(#value))),
        Ok(Lit::Str(value)) => Some(quote!(String(#value))),
        _ => literal_number(value).map(|number| quote!(Number(#number))),
    }
}

fn range(tokens: &[TokenTree]) -> Option<TokenStream> {
    // A range that comes from another macro's argument is a group.
    if let [TokenTree::Group(group)] = tokens {
        return range(&Vec::from_iter(group.stream()));
    }
    let dots = tokens.windows(2).position(|pair| pair.iter().all(|token| is(token, '.')))?;
    let end = match &tokens[dots + 2..] {
        [equals, end @ ..] if is(equals, '=') => ("max", end),
        end => ("below", end),
    };
    let bounds = [("min", &tokens[..dots]), end].into_iter().filter(|(_, bound)| !bound.is_empty());
    let bounds = bounds.map(|(name, bound)| match literal_number(bound) {
        Some(number) => quote!((#name, #number)),
        None => quote!((#name, (#(#bound)*) as ::core::primitive::f64)),
    });
    Some(quote!(Range(&[#(#bounds),*])))
}

/// Converts a literal itself, since a cast would first make a large integer overflow an `i32`.
fn literal_number(tokens: &[TokenTree]) -> Option<Literal> {
    let number: f64 = match syn::parse2(tokens.iter().cloned().collect()).ok()? {
        Lit::Int(number) => number.base10_parse().ok()?,
        Lit::Float(number) => number.base10_parse().ok()?,
        _ => return None,
    };
    number.is_finite().then(|| Literal::f64_suffixed(number))
}
