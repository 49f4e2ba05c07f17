//! Reads custom properties, and fills them in from the defaults of their classes.

use std::collections::BTreeMap;

use venus_ecs::prelude::*;

use super::json::INFERRED;
use super::node::{self, MAX_DEPTH, Node};
use crate::import::{Value, Values};
use crate::properties::Property;

/// Classes can contain each other, so a short project file could expand without end.
const MAX_VALUES: usize = 100_000;

/// The `properties` node of each class, which has its members with their defaults.
#[derive(Default)]
pub struct Classes(BTreeMap<String, Node>);

impl Classes {
    /// Adds the classes of a project, or of an `objecttypes.xml`.
    pub fn add(&mut self, root: Node) {
        for class in root.all("objecttype") {
            let members = class.child("properties").unwrap_or(class);
            self.0.insert(class.get_or_empty("name").to_owned(), members.clone());
        }
    }

    pub fn properties(
        &self,
        holders: &[&Node],
        class: &str,
        warn: &mut dyn FnMut(String),
    ) -> Result<Values> {
        let own: Vec<_> = holders.iter().filter_map(|holder| holder.child("properties")).collect();
        Reader { classes: self, warn, count: 0 }.members(&own, Vec::new(), class, 0)
    }
}

struct Reader<'r> {
    classes: &'r Classes,
    warn: &'r mut dyn FnMut(String),
    count: usize,
}

impl<'r> Reader<'r> {
    /// `own` and `defaults` are lists of properties, the most important first.
    fn members(
        &mut self,
        own: &[&'r Node],
        mut defaults: Vec<&'r Node>,
        class: &str,
        depth: usize,
    ) -> Result<Values> {
        defaults.extend(self.classes.0.get(class));
        // For each name, the property that counts, and then its defaults.
        let mut by_name = BTreeMap::<_, Vec<_>>::new();
        for (index, list) in own.iter().chain(&defaults).enumerate() {
            for property in list.children.iter().rev().filter(|child| child.tag == "property") {
                let found = by_name.entry(property.get_or_empty("name")).or_default();
                if found.is_empty() || index >= own.len() {
                    found.push(property);
                }
            }
        }
        let values = by_name
            .into_iter()
            .map(|(name, found)| Ok((name.to_owned(), self.value(found[0], &found[1..], depth)?)));
        values.collect()
    }

    fn value(&mut self, own: &'r Node, defaults: &[&'r Node], depth: usize) -> Result<Value> {
        self.count += 1;
        ensure!(depth < MAX_DEPTH, "a class in the project contains itself");
        ensure!(self.count <= MAX_VALUES, "it has more than {MAX_VALUES} property values");
        // In JSON, only the project says that a class's member is a colour or an object.
        let declared = defaults.iter().find(|it| it.get(INFERRED).is_none());
        let declared = declared.filter(|_| own.get(INFERRED).is_some()).map_or(own, |it| it);
        let text = own.get("value").or(own.get("default")).unwrap_or(&own.text);
        let kind = declared.get("type").unwrap_or("string");
        let plain = match kind {
            "class" => {
                let defaults = defaults.iter().filter_map(|it| it.child("properties")).collect();
                let (own, class) = (own.child("properties"), declared.get_or_empty("propertytype"));
                return self.members(own.as_slice(), defaults, class, depth + 1).map(Value::Class);
            }
            "list" => {
                let items = own.children.iter().map(|item| self.value(item, &[], depth + 1));
                return items.collect::<Result<_>>().map(Value::List);
            }
            "object" => match text.trim().parse::<u32>() {
                Ok(0) => Some(Property::Object(EntityId::NONE)),
                Ok(id) => return Ok(Value::Object { key: object_key(id), level: None }),
                Err(_) => None,
            },
            "bool" => Value::text(text).as_flag().map(Property::Bool),
            "int" => text.trim().parse().ok().map(Property::Int),
            "float" => node::finite(text).map(Property::Float),
            "color" => node::color(text).map(Property::Color),
            "string" | "file" => return Ok(Value::text(text)),
            _ => None,
        };
        // Tiled writes a colour that isn't set, and a default that isn't, as an empty string.
        if plain.is_none() && !text.is_empty() {
            let name = own.get_or_empty("name");
            (self.warn)(format!(
                "property {name:?}: {text:?} is not a valid {kind}, and is read as text"
            ));
        }
        Ok(plain.map_or_else(|| Value::text(text), Value::Plain))
    }
}

/// The scene id of an object in a level. Layers have the generation 2.
pub fn object_key(id: u32) -> String {
    format!("{id}v1")
}
