//! One level of a valid JSON text, split into its parts.

use hashbrown::HashMap;

use super::{Skimmer, split_string};

/// A member of an object. The key keeps its quotes and escapes, so that it is written back exactly.
pub type Member<'j> = (&'j str, &'j str);

pub enum Node<'j> {
    Object(Vec<Member<'j>>),
    List(Vec<&'j str>),
    Scalar,
}

impl<'j> Node<'j> {
    pub fn parse(json: &'j str) -> Self {
        let mut skimmer = Skimmer::new(json);
        let (mut members, mut elements) = (Vec::new(), Vec::new());
        let parsed = match json.as_bytes().first() {
            Some(b'{') => skimmer.object("", |skimmer, _, at| {
                let rest = split_string(&json[at..]).map_or("", |(_, rest)| rest);
                members.push((&json[at..json.len() - rest.len()], skimmer.value()?));
                Ok(())
            }),
            _ => skimmer.list("", |skimmer| skimmer.value().map(|value| elements.push(value))),
        };
        match parsed {
            Ok(()) if json.starts_with('{') => Self::Object(members),
            Ok(()) => Self::List(elements),
            Err(_) => Self::Scalar,
        }
    }
}

pub fn by_key<'j>(members: &[Member<'j>]) -> HashMap<&'j str, &'j str> {
    members.iter().copied().collect()
}

pub fn write_list(elements: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut json = String::from("[");
    for element in elements {
        json.extend([if json.len() > 1 { ", " } else { "" }, element.as_ref()]);
    }
    json + "]"
}

pub fn write_object(
    members: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
) -> String {
    let mut json = String::from("{");
    for (key, value) in members {
        json.extend([if json.len() > 1 { ", " } else { "" }, key.as_ref(), ": ", value.as_ref()]);
    }
    json + "}"
}
