//! Turns Tiled's JSON into the tree of its XML, which mostly has the same names.

use venus_ecs::prelude::*;
use venus_ecs::serde_json::{self, Map, Value, json};

use super::node::{MOST_LEVELS, Node};

pub fn parse(text: &str) -> Result<Node> {
    let root: Value = serde_json::from_str(text)?;
    let kind = ["layers", "object", "tilecount"].iter().position(|key| root.get(key).is_some());
    let kind = kind.context("it is no map, template or tileset of Tiled's")?;
    node(["map", "template", "tileset"][kind], &root, 0)
}

/// As XML spells it.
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
    ensure!(depth < MOST_LEVELS, "it is nested more than {MOST_LEVELS} deep");
    let object = value.as_object().with_context(|| format!("a {tag} must be an object"))?;
    let child = |tag: &str, value: &Value| node(tag, value, depth + 1);
    let mut own = Node::new(tag);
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
                Vec::from_iter((*value == true).then(|| Node::new(key)))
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
                own.text = tiles(value)?;
                continue;
            }
            "data" | "chunks" => {
                vec![data(object, if key == "chunks" { each("chunk")? } else { Vec::new() })?]
            }
            // The file's or the layer's kind, where XML's "type" would be its class.
            "type" if tag != "object" && tag != "tile" => continue,
            _ => {
                let is_name =
                    key.chars().all(|letter| letter.is_ascii_alphabetic()) && !key.is_empty();
                scalar(value).filter(|_| is_name).into_iter().for_each(|text| own.set(key, &text));
                continue;
            }
        };
        own.children.extend(children);
    }
    // Layers and objects are read against the tilesets so far.
    own.children.sort_by_key(|child| child.tag != "tileset");
    Ok(own)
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
    for (key, usual) in [("encoding", "csv"), ("compression", "")] {
        data.set(key, layer.get(key).and_then(Value::as_str).unwrap_or(usual));
    }
    Ok(data)
}

fn properties(all: &[Value], depth: usize) -> Result<Node> {
    let children = all.iter().map(|one| property("property", one, depth + 1));
    Ok(Node { children: children.collect::<Result<_>>()?, ..Node::new("properties") })
}

fn property(tag: &str, property: &Value, depth: usize) -> Result<Node> {
    ensure!(depth < MOST_LEVELS, "it is nested more than {MOST_LEVELS} deep");
    let (mut own, value) = (Node::new(tag), &property["value"]);
    own.set("name", property["name"].as_str().unwrap_or_default());
    // A class's members come without their types.
    let guessed = match value {
        Value::Object(members) => {
            let members: Vec<_> =
                members.iter().map(|(name, value)| json!({"name": name, "value": value})).collect();
            own.children.push(properties(&members, depth + 1)?);
            "class"
        }
        Value::Array(items) => {
            own.children = items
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
    own.set("type", property["type"].as_str().unwrap_or(guessed));
    own.set("value", &value.as_str().map_or_else(|| value.to_string(), str::to_owned));
    Ok(own)
}
