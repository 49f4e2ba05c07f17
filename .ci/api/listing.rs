//! Lists a library's public API, one fact to a line, free of private names and parameter names.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use public_api::PublicItem;
use public_api::tokens::Token;

use crate::rustdoc_json::{Library, is_sealed};

/// Traits that rustdoc lists, but that no program on stable Rust can name. `_` is a private one.
const UNNAMEABLE: &[&str] = &[
    "_",
    "std::clone::TrivialClone",
    "std::marker::Freeze",
    "std::marker::StructuralPartialEq",
    "std::marker::UnsafeUnpin",
];

pub fn list(path: &Path) -> Result<Vec<String>> {
    let json = fs::read(path).with_context(|| format!("can't read {}", path.display()))?;
    let library = Library(serde_json::from_slice(&json)?);
    let public_path = path.with_extension("public.json");
    fs::write(&public_path, library.public_part().to_string())?;
    let api = public_api::Builder::from_rustdoc_json(public_path)
        .omit_blanket_impls(true)
        .build()
        .context("public-api can't read this rustdoc's JSON: update it in .ci/api/Cargo.toml")?;
    let by_id: HashMap<_, _> = api.items().map(|item| (item.id(), item)).collect();

    let mut lines = library.prelude_lines();
    lines.sort();
    for item in api.items() {
        let parent = item.parent_id().and_then(|id| by_id.get(&id).copied());
        if let Some(line) = signature(&library, item, parent) {
            let guarantees = library.guarantees(library.item(item.id().0));
            lines.push(line.clone());
            lines.extend(guarantees.iter().map(|guarantee| format!("{line} {guarantee}")));
        }
    }
    let mut seen = HashSet::new();
    lines.retain(|line| seen.insert(line.clone()));
    Ok(lines)
}

/// Returns an item's line, or `None` if no program can rely on the item.
fn signature(library: &Library, item: &PublicItem, parent: Option<&PublicItem>) -> Option<String> {
    let inner = |item: &PublicItem| &library.item(item.id().0)["inner"];
    let line = render(item.tokens());
    if let Some(block) = inner(item).get("impl") {
        let is_listed = block["trait"].is_object() && block["is_negative"] == false;
        let line = if block["is_synthetic"] == true { sort_conditions(line) } else { line };
        return (is_listed && !is_unnameable(&line)).then_some(line);
    }
    if is_sealed(library.item(item.id().0)) {
        return Some(line.replace(" + _", "").trim_end_matches(": _").to_owned());
    }
    let Some(block) = parent.filter(|parent| inner(parent)["impl"].is_object()) else {
        return Some(line);
    };
    // The trait decides the rest of an impl.
    let is_of_trait = inner(block)["impl"]["trait"].is_object();
    if is_of_trait && (inner(item)["assoc_type"].is_null() || is_unnameable(&block.to_string())) {
        return None;
    }
    // The bounds of an impl block apply to each of its items.
    if is_of_trait || block.to_string().contains(": ") {
        let separator = Token::Symbol(" => ".to_owned());
        return Some(render(block.tokens().chain([&separator]).chain(item.tokens())));
    }
    Some(line)
}

/// Returns whether an impl is of a trait, or for a type, that programs can't name.
fn is_unnameable(line: &str) -> bool {
    let Some((head, target)) = line.split_once(" for ") else { return false };
    let has = |name| head.ends_with(&format!(" {name}")) || head.contains(&format!(" {name}<"));
    target.starts_with('_') || UNNAMEABLE.iter().any(has)
}

/// Sorts the `where` clause of an auto trait's impl, whose order follows the private fields.
fn sort_conditions(line: String) -> String {
    let Some((head, conditions)) = line.split_once(" where ") else { return line };
    let conditions: BTreeSet<_> = conditions.split(", ").collect();
    format!("{head} where {}", Vec::from_iter(conditions).join(", "))
}

/// Joins tokens, and numbers generic parameters and lifetimes in the order in which they appear.
fn render<'a>(tokens: impl Iterator<Item = &'a Token>) -> String {
    let tokens: Vec<_> = tokens.collect();
    let is_used_once = |token| tokens.iter().filter(|&&other| other == token).count() == 1;
    let (mut generics, mut lifetimes) = (HashMap::new(), HashMap::new());
    let number = |known: &mut HashMap<&'a str, usize>, name: &'a str| {
        let next = known.len();
        *known.entry(name).or_insert(next)
    };
    let parts = tokens.iter().map(|&token| match token {
        Token::Generic(name) if name != "Self" => format!("T{}", number(&mut generics, name)),
        Token::Lifetime(name) if name != "'static" && name != "'_" => {
            // A method may move between `impl<'a> Type<'a>` and `impl Type<'_>`.
            if is_used_once(token) {
                "'_".to_owned()
            } else {
                format!("'l{}", number(&mut lifetimes, name))
            }
        }
        _ if token.text().starts_with("__") => "_".to_owned(),
        _ => token.text().to_owned(),
    });
    parts.collect()
}
