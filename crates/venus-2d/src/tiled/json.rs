//! Reads the JSON form of a Tiled file, which mostly has the same names as the XML form.
//!
//! Before Tiled 1.2, properties and tiles were objects and not lists, with their types beside them.

use venus_ecs::prelude::*;
use venus_ecs::serde_json::{self, Value};

use super::node::{MAX_DEPTH, Node};

/// Marks a property whose type is a guess from its value.
pub const INFERRED: &str = "inferred";

pub fn parse(text: &str) -> Result<Node> {
    let root: Value = serde_json::from_str(text)?;
    let kinds = [
        ("layers", "map"),
        ("object", "template"),
        ("tilewidth", "tileset"),
        ("maps", "world"),
        ("patterns", "world"),
        ("propertyTypes", "project"),
        ("folders", "project"),
    ];
    let kind = kinds.iter().find(|(key, _)| root.get(key).is_some());
    node(
        kind.context("the file is not a Tiled map, template, tileset, world or project")?.1,
        &root,
        0,
    )
}

/// Returns a scalar as the XML form writes it.
fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::Bool(flag) => Some(u8::from(*flag).to_string()),
        Value::Number(number) => Some(number.to_string()),
        Value::String(text) => Some(text.clone()),
        _ => None,
    }
}

fn list<'j>(key: &str, value: &'j Value) -> Result<&'j Vec<Value>> {
    value.as_array().with_context(|| format!("{key:?} must be a list"))
}

/// Returns a node whose attributes are these keys of `object`, under other names.
fn renamed(tag: &str, object: &Value, names: &[(&str, &str)]) -> Node {
    let attributes =
        names.iter().filter_map(|(key, name)| Some((name.to_string(), scalar(&object[key])?)));
    Node { attributes: attributes.collect(), ..Node::new(tag) }
}

fn node(tag: &str, object: &Value, depth: usize) -> Result<Node> {
    ensure!(depth < MAX_DEPTH, "the file is nested more than {MAX_DEPTH} levels deep");
    let entries = object.as_object().with_context(|| format!("a {tag} must be an object"))?;
    let child = |tag: &str, value: &Value| node(tag, value, depth + 1);
    let mut element = Node::new(tag);
    for (key, value) in entries.iter().filter(|(_, value)| !value.is_null()) {
        let each = |tag: &str| {
            list(key, value)?.iter().map(|value| child(tag, value)).collect::<Result<Vec<_>>>()
        };
        let children = match key.as_str() {
            "tilesets" => each("tileset")?,
            "tiles" if value.is_array() => each("tile")?,
            "objects" => each("object")?,
            "maps" => each("map")?,
            "patterns" => each("pattern")?,
            "propertyTypes" => each("objecttype")?,
            "tileset" | "object" | "objectgroup" | "tileoffset" | "grid" | "text"
                if value.is_object() =>
            {
                vec![child(key, value)?]
            }
            "text" => {
                element.text = scalar(value).unwrap_or_default();
                continue;
            }
            "animation" => vec![Node { children: each("frame")?, ..Node::new(key) }],
            "layers" => list(key, value)?
                .iter()
                .map(|layer| child(layer_tag(layer)?, layer))
                .collect::<Result<_>>()?,
            "properties" | "members" => vec![properties(value, &object["propertytypes"], depth)?],
            "ellipse" | "point" | "capsule" if *value == true => vec![Node::new(key)],
            "polygon" | "polyline" => {
                let points =
                    list(key, value)?.iter().map(|point| format!("{},{}", point["x"], point["y"]));
                let mut shape = Node::new(key);
                shape.set("points", &points.collect::<Vec<_>>().join(" "));
                vec![shape]
            }
            "image" => {
                let sizes = [("imagewidth", "width"), ("imageheight", "height")];
                let names =
                    [("image", "source"), ("transparentcolor", "trans"), sizes[0], sizes[1]];
                vec![renamed(key, object, &names)]
            }
            "data" if tag == "chunk" => {
                set_tiles(&mut element, value)?;
                continue;
            }
            "data" | "chunks" => {
                let names = [("encoding", "encoding"), ("compression", "compression")];
                let mut data = renamed("data", object, &names);
                if key == "chunks" {
                    data.children = each("chunk")?;
                } else {
                    set_tiles(&mut data, value)
                        .with_context(|| format!("layer {}", object["name"]))?;
                }
                vec![data]
            }
            // In JSON this is the kind of file or layer, but in XML "type" would be its class.
            "type" if tag != "object" && tag != "tile" => continue,
            _ => {
                if let Some(text) = scalar(value) {
                    element.set(key, &text);
                }
                continue;
            }
        };
        element.children.extend(children);
    }
    if tag == "tileset" {
        element.children.extend(old_tiles(object, depth + 1)?);
    }
    Ok(element)
}

fn old_tiles(tileset: &Value, depth: usize) -> Result<Vec<Node>> {
    let [tiles, all_properties] = ["tiles", "tileproperties"].map(|key| &tileset[key]);
    let ids =
        [tiles, all_properties].into_iter().filter_map(Value::as_object).flat_map(|it| it.keys());
    let ids: std::collections::BTreeSet<_> = ids.collect();
    let nodes = ids.into_iter().map(|id| {
        let mut tile =
            tiles.get(id).map_or(Ok(Node::new("tile")), |own| node("tile", own, depth))?;
        tile.set("id", id);
        if let Some(own) = all_properties.get(id) {
            tile.children.push(properties(own, &tileset["tilepropertytypes"][id], depth)?);
        }
        Ok(tile)
    });
    nodes.collect()
}

fn layer_tag(layer: &Value) -> Result<&str> {
    match layer["type"].as_str() {
        Some("tilelayer") => Ok("layer"),
        Some(same @ ("objectgroup" | "imagelayer" | "group")) => Ok(same),
        _ => bail!("the layer {} is of the unknown type {}", layer["name"], layer["type"]),
    }
}

fn set_tiles(node: &mut Node, data: &Value) -> Result<()> {
    if let Value::String(base64) = data {
        node.text.clone_from(base64);
        return Ok(());
    }
    let gids = list("data", data)?.iter().map(|gid| {
        // Other tools than Tiled may write 1 as `1.0`.
        let number = gid.as_f64().filter(|&it| f64::from(it as u32) == it).map(|it| it as u32);
        number.with_context(|| format!("{gid} is not a valid tile"))
    });
    node.gids = Some(gids.collect::<Result<_>>()?);
    Ok(())
}

/// Reads a list of properties, or an object of their values with another of their types.
fn properties(all: &Value, types: &Value, depth: usize) -> Result<Node> {
    let children = match all {
        Value::Object(values) => values
            .iter()
            .map(|(name, value)| property(name, &types[name], value, depth + 1))
            .collect::<Result<_>>()?,
        _ => typed_properties(list("properties", all)?, depth)?,
    };
    Ok(Node { children, ..Node::new("properties") })
}

fn typed_properties(all: &[Value], depth: usize) -> Result<Vec<Node>> {
    let nodes = all.iter().map(|own| {
        let name = own["name"].as_str().unwrap_or_default();
        let mut node = property(name, &own["type"], &own["value"], depth + 1)?;
        if let Some(class) = own["propertytype"].as_str().or(own["propertyType"].as_str()) {
            node.set("propertytype", class);
        }
        Ok(node)
    });
    nodes.collect()
}

fn property(name: &str, kind: &Value, value: &Value, depth: usize) -> Result<Node> {
    ensure!(depth < MAX_DEPTH, "the file is nested more than {MAX_DEPTH} levels deep");
    let mut element = Node::new("property");
    element.set("name", name);
    let inferred = match value {
        Value::Object(_) => {
            element.children.push(properties(value, &Value::Null, depth + 1)?);
            "class"
        }
        Value::Array(items) => {
            element.children = typed_properties(items, depth)?;
            "list"
        }
        Value::Bool(_) => "bool",
        Value::Number(number) if number.is_f64() => "float",
        Value::Number(_) => "int",
        _ => "string",
    };
    element.set("type", kind.as_str().unwrap_or(inferred));
    if !kind.is_string() {
        element.set(INFERRED, "1");
    }
    match value {
        Value::String(text) => element.set("value", text),
        Value::Bool(_) | Value::Number(_) => element.set("value", &value.to_string()),
        _ => {}
    }
    Ok(element)
}
