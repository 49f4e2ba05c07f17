//! Converts Tiled's JSON format to the tree of its XML format, which mostly uses the same names.

use venus_ecs::prelude::*;
use venus_ecs::serde_json::{self, Map, Value, json};

use super::xml::{MAX_DEPTH, Node};

pub fn parse(text: &str) -> Result<Node> {
    let root: Value = serde_json::from_str(text)?;
    let kind = ["layers", "object", "tilecount"].iter().position(|key| root.get(key).is_some());
    let kind = kind.context("the file is not a Tiled map, template or tileset")?;
    node(["map", "template", "tileset"][kind], &root, 0)
}

/// Returns a scalar as the XML format writes it.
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

fn node(tag: &str, value: &Value, depth: usize) -> Result<Node> {
    ensure!(depth < MAX_DEPTH, "the file is nested more than {MAX_DEPTH} levels deep");
    let object = value.as_object().with_context(|| format!("a {tag} must be an object"))?;
    let child = |tag: &str, value: &Value| node(tag, value, depth + 1);
    let mut element = Node::new(tag);
    for (key, value) in object {
        let each = |tag: &str| {
            list(key, value)?.iter().map(|value| child(tag, value)).collect::<Result<Vec<_>>>()
        };
        let children = match key.as_str() {
            "tilesets" => each("tileset")?,
            "tiles" => each("tile")?,
            "objects" => each("object")?,
            "tileset" | "object" | "objectgroup" | "tileoffset" | "text" if value.is_object() => {
                vec![child(key, value)?]
            }
            "animation" => vec![Node { children: each("frame")?, ..Node::new(key) }],
            "layers" => list(key, value)?
                .iter()
                .map(|layer| child(layer_tag(layer)?, layer))
                .collect::<Result<_>>()?,
            "properties" => vec![properties(list(key, value)?, depth)?],
            "ellipse" | "point" | "capsule" => {
                if *value == true {
                    vec![Node::new(key)]
                } else {
                    Vec::new()
                }
            }
            "polygon" | "polyline" => {
                let points =
                    list(key, value)?.iter().map(|point| format!("{},{}", point["x"], point["y"]));
                vec![child(key, &json!({"points": points.collect::<Vec<_>>().join(" ")}))?]
            }
            "image" if *value != "" => {
                let [width, height, trans] =
                    ["imagewidth", "imageheight", "transparentcolor"].map(|key| object.get(key));
                vec![child(
                    key,
                    &json!({"source": value, "width": width, "height": height, "trans": trans}),
                )?]
            }
            "data" if tag == "chunk" => {
                element.text = tiles(value)?;
                continue;
            }
            "data" | "chunks" => {
                vec![data(object, if key == "chunks" { each("chunk")? } else { Vec::new() })?]
            }
            // In JSON this is the kind of file or layer, but in XML "type" would be its class.
            "type" if tag != "object" && tag != "tile" => continue,
            _ => {
                let is_name =
                    key.chars().all(|character| character.is_ascii_alphabetic()) && !key.is_empty();
                if is_name && let Some(text) = scalar(value) {
                    element.set(key, &text);
                }
                continue;
            }
        };
        element.children.extend(children);
    }
    // Tilesets must come first, because layers and objects can only use those that are already
    // read.
    element.children.sort_by_key(|child| child.tag != "tileset");
    Ok(element)
}

fn layer_tag(layer: &Value) -> Result<&str> {
    match layer["type"].as_str() {
        Some("tilelayer") => Ok("layer"),
        Some(same @ ("objectgroup" | "imagelayer" | "group")) => Ok(same),
        _ => bail!("the layer {} is of the unknown type {}", layer["name"], layer["type"]),
    }
}

fn tiles(value: &Value) -> Result<String> {
    match value {
        Value::String(base64) => Ok(base64.clone()),
        _ => Ok(list("data", value)?.iter().map(Value::to_string).collect::<Vec<_>>().join(",")),
    }
}

fn data(layer: &Map<String, Value>, chunks: Vec<Node>) -> Result<Node> {
    let text = layer.get("data").map(tiles).transpose()?.unwrap_or_default();
    let mut data = Node { text, children: chunks, ..Node::new("data") };
    for (key, default) in [("encoding", "csv"), ("compression", "")] {
        data.set(key, layer.get(key).and_then(Value::as_str).unwrap_or(default));
    }
    Ok(data)
}

fn properties(all: &[Value], depth: usize) -> Result<Node> {
    let children = all.iter().map(|one| property("property", one, depth + 1));
    Ok(Node { children: children.collect::<Result<_>>()?, ..Node::new("properties") })
}

fn property(tag: &str, property: &Value, depth: usize) -> Result<Node> {
    ensure!(depth < MAX_DEPTH, "the file is nested more than {MAX_DEPTH} levels deep");
    let (mut element, value) = (Node::new(tag), &property["value"]);
    element.set("name", property["name"].as_str().unwrap_or_default());
    // The members of a class have no declared types, so the type is inferred from the value.
    let inferred_type = match value {
        Value::Object(members) => {
            let members: Vec<_> =
                members.iter().map(|(name, value)| json!({"name": name, "value": value})).collect();
            element.children.push(properties(&members, depth + 1)?);
            "class"
        }
        Value::Array(items) => {
            element.children = items
                .iter()
                .map(|item| self::property("item", item, depth + 1))
                .collect::<Result<_>>()?;
            "list"
        }
        Value::Bool(_) => "bool",
        Value::Number(number) if number.is_f64() => "float",
        Value::Number(_) => "int",
        _ => "string",
    };
    element.set("type", property["type"].as_str().unwrap_or(inferred_type));
    element.set("value", &value.as_str().map_or_else(|| value.to_string(), str::to_owned));
    Ok(element)
}
