//! Reads and checks `#[component(...)]`.

use syn::meta::ParseNestedMeta;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{DeriveInput, Error, LitInt, LitStr, Path, Result, Token, Type, parenthesized};

use crate::relation::Relation;

#[derive(Default)]
pub struct Attributes {
    pub save: Option<LitStr>,
    pub transient: bool,
    pub sparse: bool,
    pub manager: Option<Type>,
    pub pooled: bool,
    pub tracked: bool,
    pub position: bool,
    pub merge: bool,
    pub requires: Vec<Type>,
    pub relation: Option<Relation>,
    pub heap_size: Option<Path>,
    /// The types inside this one whose doc comments and hints its schema gets.
    pub nested: Vec<Type>,
    pub former_names: Vec<LitStr>,
    version: Option<LitInt>,
    /// The migrations, each with the version that it starts from. `check_versions` sorts them.
    pub migrations: Vec<(LitInt, Path)>,
}

impl Attributes {
    pub fn parse(input: &DeriveInput) -> Result<Self> {
        let mut attributes = Self::default();
        for attribute in &input.attrs {
            if attribute.path().is_ident("component") {
                attribute.parse_nested_meta(|option| attributes.read(&option, input))?;
            }
        }
        attributes.check(input)?;
        attributes.check_versions(input)?;
        Ok(attributes)
    }

    fn read(&mut self, option: &ParseNestedMeta, input: &DeriveInput) -> Result<()> {
        let name = option.path.get_ident().map(ToString::to_string).unwrap_or_default();
        let repeated = match name.as_str() {
            "save" => self.save.replace(save_name(option, &name)?).is_some(),
            "transient" => std::mem::replace(&mut self.transient, true),
            "sparse" => std::mem::replace(&mut self.sparse, true),
            "manager" => self.manager.replace(option.value()?.parse()?).is_some(),
            "pooled" => std::mem::replace(&mut self.pooled, true),
            "tracked" => std::mem::replace(&mut self.tracked, true),
            "position" => std::mem::replace(&mut self.position, true),
            "merge" => std::mem::replace(&mut self.merge, true),
            "relation" => self.relation.replace(Relation::parse(option, input)?).is_some(),
            "heap_size" => self.heap_size.replace(option.value()?.parse()?).is_some(),
            "version" => self.version.replace(option.value()?.parse()?).is_some(),
            "formerly" => {
                self.former_names.push(save_name(option, &name)?);
                false
            }
            "nested" => {
                self.nested.extend(types(option)?);
                false
            }
            // `annotations` reads them.
            "hints" => option.input.parse::<proc_macro2::Group>().map(|_| false)?,
            "requires" => {
                self.requires.extend(types(option)?);
                false
            }
            "migrate" => {
                let list;
                parenthesized!(list in option.input);
                let steps = Punctuated::<_, Token![,]>::parse_terminated_with(&list, migration)?;
                self.migrations.extend(steps);
                false
            }
            _ => {
                return Err(option.error(
                    "unknown option: expected `save = \"name\"`, `transient`, `version = 2`, \
                     `migrate(1 = function)`, `formerly = \"name\"`, `sparse`, `manager = Type`, \
                     `pooled`, `tracked`, `requires(Type)`, `relation`, `position`, `merge`, \
                     `heap_size = function`, `nested(Type)` or `hints(..)`",
                ));
            }
        };
        if repeated {
            return Err(option.error(format!("`{name}` is given twice: keep one")));
        }
        Ok(())
    }

    fn check(&self, input: &DeriveInput) -> Result<()> {
        if let Some(lifetime) = input.generics.lifetimes().next() {
            let message = "a component owns its data: replace the reference with an owned value, \
                           or with an `EntityId`";
            return Err(Error::new_spanned(lifetime, message));
        }
        if let (Some(manager), true) = (&self.manager, self.sparse) {
            let message = "a component is either `sparse` or has a `manager`: keep one of the two";
            return Err(Error::new_spanned(manager, message));
        }
        let Some(name) = &self.save else {
            return Ok(());
        };
        if self.transient {
            let message = "a component is either saved or `transient`: keep one of the two";
            return Err(Error::new_spanned(name, message));
        }
        if !input.generics.params.is_empty() {
            let message = "one save name can't stand for every instance of a generic type: \
                           remove it, and call `venus_ecs::register_as::<Type<..>>(\"name\")` for each";
            return Err(Error::new_spanned(name, message));
        }
        Ok(())
    }

    fn check_versions(&mut self, input: &DeriveInput) -> Result<()> {
        if let (Some(name), None) = (self.former_names.first(), &self.save) {
            return Err(Error::new_spanned(
                name,
                "`formerly` needs a current name: add `save = \"name\"`",
            ));
        }
        let version = self.version.as_ref().map_or(Ok(1), LitInt::base10_parse::<usize>)?;
        if version == 0 {
            return Err(Error::new_spanned(&self.version, "versions start at 1"));
        }
        self.migrations.sort_by_key(|(from, _)| from.base10_parse::<usize>().ok());
        let mut steps = self.migrations.iter().map(|(from, _)| from);
        for expected in 1..version {
            if steps.next().and_then(|from| from.base10_parse().ok()) != Some(expected) {
                let message = format!(
                    "saves of version {expected} need exactly one migration to version {}: \
                     add `migrate({expected} = function)`",
                    expected + 1
                );
                return Err(Error::new_spanned(&input.ident, message));
            }
        }
        match steps.next() {
            Some(extra) => {
                let message = format!(
                    "version {version} is the current one: raise `version`, or remove this migration"
                );
                Err(Error::new_spanned(extra, message))
            }
            None => Ok(()),
        }
    }
}

fn types(option: &ParseNestedMeta) -> Result<Punctuated<Type, Token![,]>> {
    let list;
    parenthesized!(list in option.input);
    Punctuated::parse_terminated(&list)
}

fn migration(input: ParseStream) -> Result<(LitInt, Path)> {
    let from = input
        .parse()
        .map_err(|_| input.error("write `migrate(1 = function)`, with the old version"))?;
    input.parse::<Token![=]>()?;
    Ok((from, input.parse()?))
}

fn save_name(option: &ParseNestedMeta, key: &str) -> Result<LitStr> {
    if !option.input.peek(Token![=]) {
        return Err(option.error(format!("`{key}` needs a name: write `{key} = \"name\"`")));
    }
    let name: LitStr = option.value()?.parse()?;
    let text = name.value();
    // A dot is reserved for separating a component's name from its fields.
    if text.is_empty() || text.contains(|c: char| c == '.' || c.is_control()) {
        let message = "a save name can't be empty, or hold a dot or a control character";
        return Err(Error::new_spanned(name, message));
    }
    Ok(name)
}
