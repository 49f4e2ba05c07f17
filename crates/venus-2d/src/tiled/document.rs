//! Passes each file to the `tiled` crate as validated XML, in a form that the crate reads
//! correctly.

use std::io::{self, Cursor};
use std::path::Path;

use venus_ecs::prelude::*;

use super::xml::{self, Node};
use super::{from_json, tile_data};
use crate::assets::{Assets, normalize_path, resolve_relative};

pub struct Reader<'a>(&'a Assets);

impl tiled::ResourceReader for Reader<'_> {
    type Resource = Cursor<String>;
    type Error = io::Error;

    fn read_from(&mut self, path: &Path) -> io::Result<Cursor<String>> {
        let path = normalize_path(&path.to_string_lossy());
        let measure = |image: &str| image_size(self.0, &resolve_relative(&path, image));
        let xml = self
            .0
            .text(&path)
            .and_then(|text| normalized_xml(&text, &measure).with_context(|| format!("in {path}")));
        xml.map(Cursor::new).map_err(|error| io::Error::other(format!("{error:#}")))
    }
}

pub fn load<T>(
    assets: &Assets,
    read: impl FnOnce(&mut tiled::Loader<tiled::DefaultResourceCache, Reader>) -> tiled::Result<T>,
) -> Result<T> {
    read(&mut tiled::Loader::with_reader(Reader(assets))).map_err(|error| match error {
        tiled::Error::ResourceLoadingError { err, .. } => anyhow!("{err}"),
        other => anyhow!("{other}"),
    })
}

type MeasureImage<'a> = &'a dyn Fn(&str) -> [u32; 2];

/// Reads an image's size from its PNG header. A missing image gets an arbitrary size, and is
/// reported when it is drawn.
fn image_size(assets: &Assets, path: &str) -> [u32; 2] {
    let bytes = assets.read(path).unwrap_or_default();
    match bytes.as_chunks().0 {
        [_, _, _, [b'I', b'H', b'D', b'R'], width, height, ..] => {
            [*width, *height].map(u32::from_be_bytes)
        }
        _ => [32; 2],
    }
}

fn normalized_xml(text: &str, measure: MeasureImage) -> Result<String> {
    let mut root = if text.trim_start().starts_with('{') {
        from_json::parse(text)?
    } else {
        xml::parse(text)?
    };
    let orientation = root.get("orientation").unwrap_or("orthogonal");
    ensure!(
        orientation == "orthogonal",
        "{orientation} maps aren't supported, only orthogonal ones"
    );
    let mut map_info = tile_data::MapInfo::of(&root);
    let is_map = root.tag == "map";
    normalize(&mut root, is_map, &mut map_info, measure)?;
    let mut xml = String::new();
    root.write(&mut xml);
    Ok(xml)
}

/// Rewrites or refuses whatever the `tiled` crate would misread or panic on.
fn normalize(
    node: &mut Node,
    may_use_templates: bool,
    map_info: &mut tile_data::MapInfo,
    measure: MeasureImage,
) -> Result<()> {
    match node.tag.as_str() {
        "layer" => {
            let name = node.get("name").unwrap_or_default().to_owned();
            tile_data::unpack(node, map_info).with_context(|| format!("layer {name:?}"))?;
        }
        // Older JSON files don't give the size of an image layer.
        "image" if node.get("width").is_none() || node.get("height").is_none() => {
            let [width, height] = measure(node.get("source").unwrap_or_default());
            node.set("width", &width.to_string());
            node.set("height", &height.to_string());
        }
        "object" => {
            // A template that uses a template could recurse for ever.
            ensure!(
                may_use_templates || node.get("template").is_none(),
                "only a map's objects can have templates"
            );
            // Rename the attribute, or else a template's class would override the object's own.
            if let Some(class) = node.attributes.remove("class") {
                node.set("type", &class);
            }
        }
        "tileset" if node.get("source").is_none() => {
            check_tileset(node)?;
        }
        "property" | "item"
            if node.get("type") == Some("color") && node.get("value") == Some("") =>
        {
            node.set("type", "string")
        }
        _ => {}
    }
    let may_use_templates = may_use_templates && node.tag != "tileset";
    for child in &mut node.children {
        normalize(child, may_use_templates, map_info, measure)?;
    }
    Ok(())
}

fn check_tileset(tileset: &Node) -> Result<()> {
    let name = tileset.get("name").unwrap_or_default();
    let Some(count) = tileset.get("tilecount") else {
        bail!("tileset {name:?} has no tile count: save it with a newer version of Tiled");
    };
    ensure!(
        count.parse::<u16>().is_ok(),
        "tileset {name:?} has {count} tiles, but the maximum is 65535: split it"
    );
    let [width, height] = ["tilewidth", "tileheight"].map(|key| tileset.get(key).unwrap_or("0"));
    let is_valid = |side: &str| side.parse::<u16>().is_ok_and(|side| side > 0);
    ensure!(
        is_valid(width) && is_valid(height),
        "tileset {name:?} has a tile size of {width} by {height}: both sides must be from 1 to 65535"
    );
    ensure!(
        tileset.get("columns").is_some(),
        "tileset {name:?} has no column count: save it with a newer version of Tiled"
    );
    Ok(())
}
