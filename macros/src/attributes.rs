//! Reads and checks `#[component(...)]`.

use syn::meta::ParseNestedMeta;
use syn::{DeriveInput, Error, LitStr, Result, Token};

#[derive(Default)]
pub struct Attributes {
    pub save: Option<LitStr>,
    pub transient: bool,
}

impl Attributes {
    pub fn parse(input: &DeriveInput) -> Result<Self> {
        let mut found = Self::default();
        for attribute in &input.attrs {
            if attribute.path().is_ident("component") {
                attribute.parse_nested_meta(|option| found.read(&option))?;
            }
        }
        found.check(input)?;
        Ok(found)
    }

    fn read(&mut self, option: &ParseNestedMeta) -> Result<()> {
        if option.path.is_ident("save") {
            if !option.input.peek(Token![=]) {
                return Err(option.error("`save` needs a name: write `save = \"name\"`"));
            }
            if self.save.replace(save_name(option.value()?.parse()?)?).is_some() {
                return Err(option.error("`save` is given twice: keep one"));
            }
        } else if option.path.is_ident("transient") {
            self.transient = true;
        } else {
            return Err(option.error("unknown option: expected `save = \"name\"` or `transient`"));
        }
        Ok(())
    }

    fn check(&self, input: &DeriveInput) -> Result<()> {
        if let Some(lifetime) = input.generics.lifetimes().next() {
            let message = "a component owns its data: replace the reference with an owned value, \
                           or with an `EntityId`";
            return Err(Error::new_spanned(lifetime, message));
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
                           wrap each instance in a struct of its own";
            return Err(Error::new_spanned(name, message));
        }
        Ok(())
    }
}

fn save_name(name: LitStr) -> Result<LitStr> {
    let text = name.value();
    // A dot is kept free to separate a component from its fields.
    if text.is_empty() || text.contains(|c: char| c == '.' || c.is_control()) {
        let message = "a save name can't be empty, or hold a dot or a control character";
        return Err(Error::new_spanned(name, message));
    }
    Ok(name)
}
