//! Applies custom properties: each sets a component's field, or is kept in `Properties`.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use venus_ecs::prelude::*;
use venus_ecs::serde_json::{self, Map, Value as Json, json};
use venus_ecs::{Schema, SchemaKind, TypeInfo};

use super::entity_spec::{Components, to_json};
use super::{EntitySpec, Import, Region, Value, Warnings};
use crate::physics::Collider;
use crate::properties::Property;
use crate::text::Text;
use crate::tiles::TileMap;
use crate::transform::Transform;

pub struct Fields<'a> {
    import: &'a Import,
    engine: &'a Engine,
    /// The scene id for each spec's key.
    ids: BTreeMap<&'a str, String>,
    /// The registered types, by their save names.
    types: BTreeMap<String, TypeInfo>,
    /// Whether each field that has been given a reference holds links, and not ids.
    link_fields: BTreeMap<String, bool>,
    pub warnings: Warnings,
}

/// What a property's JSON is for.
#[derive(Clone, Copy)]
enum Target<'j> {
    /// It is kept, in the form of a `Property`.
    Property,
    /// It replaces this value.
    Field(&'j Json),
    /// It is a link to an entity of any level, or a list of them.
    Link,
}

impl<'a> Fields<'a> {
    pub fn new(import: &'a Import, engine: &'a Engine, ids: BTreeMap<&'a str, String>) -> Self {
        let types = engine.types().into_iter().map(|info| (info.name.clone(), info)).collect();
        Self {
            import,
            engine,
            ids,
            types,
            link_fields: BTreeMap::new(),
            warnings: import.warnings.clone(),
        }
    }

    pub fn apply(&mut self, components: &mut Components, spec: &EntitySpec) -> Result<()> {
        let mut kept = Map::new();
        for (name, value) in &spec.facts {
            kept.insert(name.clone(), self.json(value, Target::Property, &spec.description)?);
        }
        for (name, value) in &spec.properties {
            let place = format!("{}: property {name:?}", spec.description);
            let is_set = !self.import.options.kept_properties.contains(name)
                && self
                    .set(components, name, value, &place)
                    .with_context(|| format!("property {name:?}"))?;
            if !is_set {
                kept.insert(name.clone(), self.json(value, Target::Property, &place)?);
            }
        }
        if !kept.is_empty() {
            components.insert("2d:properties".into(), kept.into());
        }
        Ok(())
    }

    /// Sets the component or field that a property names. Returns false if the property is to be kept.
    fn set(
        &mut self,
        components: &mut Components,
        name: &str,
        value: &Value,
        place: &str,
    ) -> Result<bool> {
        let snake = self.import.converts_case.then(|| snake_case(name));
        for name in [name].into_iter().chain(snake.as_deref()) {
            let path: Vec<_> = name.split('.').collect();
            if let Some(TypeInfo { default, .. }) = self.types.get(path[0]) {
                let default = || serde_json::from_str(default.as_deref()?).ok();
                let component =
                    components.entry(path[0]).or_insert_with(|| default().unwrap_or_default());
                return self
                    .set_within(path[0], component, &path[1..], value, place)
                    .map(|()| true);
            }
            if let Some(owner) = owner(components, path[0], name)? {
                return self.set_unqualified(&owner, &mut components[&owner], &path, value, place);
            }
        }
        if let Some((first, _)) = name.split_once('.')
            && let Err(error) = self.engine.mask(&[first], &[])
        {
            self.warnings.add(place, format!("it sets no field, and is kept: {error}"));
        }
        Ok(false)
    }

    /// Sets a field that was named without its component. The importer adds some components itself, and
    /// a map that wasn't made for this engine may use their fields' names for something else.
    fn set_unqualified(
        &mut self,
        owner: &str,
        component: &mut Json,
        path: &[&str],
        value: &Value,
        place: &str,
    ) -> Result<bool> {
        fn is<T: DeserializeOwned>(json: &Json) -> bool {
            serde_json::from_str::<T>(&json.to_string()).is_ok()
        }
        let is_valid = match owner {
            "2d:transform" => is::<Transform>,
            "2d:tile-map" => is::<TileMap>,
            "2d:collider" => is::<Collider>,
            "2d:region" => is::<Region>,
            "2d:text" => is::<Text>,
            _ => return self.set_within(owner, component, path, value, place).map(|()| true),
        };
        let (mut changed, field) = (component.clone(), format!("{owner}.{}", path.join(".")));
        if self.set_within(owner, &mut changed, path, value, place).is_err() || !is_valid(&changed)
        {
            self.warnings.add(place, format!("it doesn't fit the field `{field}`, and is kept"));
            return Ok(false);
        }
        if owner == "2d:transform" {
            let problem = format!(
                "it has set the `Transform`: to keep it as a property, use \
                 `ImportOptions::keep_property`, and if this is meant, name it `{field}`"
            );
            self.warnings.add(place, problem);
        }
        *component = changed;
        Ok(true)
    }

    fn set_within(
        &mut self,
        owner: &str,
        mut target: &mut Json,
        path: &[&str],
        value: &Value,
        place: &str,
    ) -> Result<()> {
        for segment in path {
            target = match target {
                Json::Array(items) => {
                    let index =
                        ["x", "y"].iter().position(|axis| axis == segment).or(segment.parse().ok());
                    index
                        .and_then(|index| items.get_mut(index))
                        .with_context(|| format!("the list has no item {segment}"))?
                }
                Json::Object(_) | Json::Null => &mut target[segment],
                _ => bail!("there is no field {segment:?} within {target}"),
            };
        }
        let is_link = value.may_leave_level() && self.holds_links(owner, path);
        let new =
            self.json(value, if is_link { Target::Link } else { Target::Field(target) }, place)?;
        assign(target, new);
        Ok(())
    }

    /// A field's present value may be null or an empty list, so only its schema can tell.
    fn holds_links(&mut self, owner: &str, path: &[&str]) -> bool {
        *self.link_fields.entry(format!("{owner}.{}", path.join("."))).or_insert_with(|| {
            self.types.get(owner).is_some_and(|info| holds_structs(&info.schema(), path))
        })
    }

    fn json(&mut self, value: &Value, target: Target, place: &str) -> Result<Json> {
        let inner = match target {
            Target::Property | Target::Link => target,
            Target::Field(_) => Target::Field(&Json::Null),
        };
        let (tag, json) = match value {
            // The number is converted through a string, so that 0.1 stays 0.1 in an `f64` field and
            // 3 fits an integer field.
            Value::Plain(Property::Float(number)) => {
                ("float", number.to_string().parse().context("the number isn't finite")?)
            }
            Value::Plain(plain) => {
                let tagged = to_json(plain);
                let content = || tagged.as_object()?.values().next().cloned();
                let is_kept = matches!(target, Target::Property);
                return Ok(if is_kept { tagged } else { content().unwrap_or_default() });
            }
            Value::Object { key, level } => match (self.ids.get(&**key), level, target) {
                (_, Some(level), Target::Link) => {
                    return self.json(&link(level, key), inner, place);
                }
                (Some(id), ..) => ("object", json!(id)),
                (None, Some(level), Target::Field(Json::String(_))) => bail!(
                    "it refers to an entity of the level {level:?}, which an `EntityId` can't: give \
                     the field a struct with the strings `level` and `entity`"
                ),
                (None, Some(level), _) => return self.json(&link(level, key), inner, place),
                (None, None, _) => {
                    let number = key.split('v').next().unwrap_or_default();
                    let problem = format!("it refers to object {number}, which isn't in the map");
                    self.warnings.add(place, format!("{problem}: pick another"));
                    ("object", to_json(&EntityId::NONE))
                }
            },
            Value::List(items) => {
                let items = items.iter().map(|item| self.json(item, inner, place));
                ("list", items.collect::<Result<_>>()?)
            }
            Value::Class(members) => {
                let members = members
                    .iter()
                    .map(|(name, value)| Ok((name.clone(), self.json(value, inner, place)?)));
                ("class", Json::Object(members.collect::<Result<_>>()?))
            }
        };
        Ok(if matches!(target, Target::Property) { json!({tag: json}) } else { json })
    }
}

/// An entity of another level has no id, so a reference to it has the names that lead there.
fn link(level: &str, key: &str) -> Value {
    let members = [("level", level), ("entity", key)];
    Value::Class(members.map(|(name, text)| (name.to_owned(), Value::text(text))).into())
}

fn holds_structs(schema: &Schema, path: &[&str]) -> bool {
    match (&schema.kind, path) {
        (
            SchemaKind::Option { content: inner, .. } | SchemaKind::List { element: inner, .. },
            _,
        ) => holds_structs(inner, path),
        (SchemaKind::Struct { .. }, []) => true,
        (SchemaKind::Struct { fields, .. }, [name, rest @ ..]) => {
            fields.iter().any(|field| field.name == *name && holds_structs(&field.schema, rest))
        }
        _ => false,
    }
}

/// Returns the component that has a field. One of the game's own counts for more than this crate's.
fn owner(components: &Components, field: &str, property: &str) -> Result<Option<String>> {
    let owners = components.iter().filter(|(_, fields)| fields.get(field).is_some());
    let (built_in, own): (Vec<_>, Vec<_>) =
        owners.map(|(owner, _)| owner).partition(|owner| owner.starts_with("2d:"));
    match if own.is_empty() { &built_in[..] } else { &own[..] } {
        [] => Ok(None),
        [owner] => Ok(Some((*owner).clone())),
        [first, second, ..] => bail!(
            "both {first:?} and {second:?} have that field: write \"{first}.{property}\", or use \
             `ImportOptions::keep_property`"
        ),
    }
}

/// Converts `MaxSpeed`, `Max_speed` or `MAX_SPEED` to `max_speed`.
pub fn snake_case(name: &str) -> String {
    let (mut snake, mut previous) = (String::new(), '_');
    for character in name.chars() {
        if character.is_uppercase() && previous.is_lowercase() {
            snake.push('_');
        }
        snake.extend(character.to_lowercase());
        previous = character;
    }
    snake
}

/// Assigns a property's value. A class sets only its own members. A string is parsed as JSON if the
/// field isn't a string.
fn assign(target: &mut Json, new: Json) {
    match (target, new) {
        (Json::Object(fields), Json::Object(members)) => {
            for (name, member) in members {
                assign(fields.entry(name).or_insert(Json::Null), member);
            }
        }
        (target, Json::String(text))
            if !target.is_string() && (!target.is_null() || text.starts_with(['[', '{'])) =>
        {
            *target = serde_json::from_str(&text).unwrap_or(text.into());
        }
        (target, new) => *target = new,
    }
}
