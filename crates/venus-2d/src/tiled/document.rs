//! Hands the tiled crate each file as plain, checked XML.

use std::io::{self, Cursor};
use std::path::Path;

use venus_ecs::prelude::*;

use super::node::{self, Node};
use super::{from_json, tile_data};
use crate::assets::{Assets, beside, tidy};

pub struct Reader<'a>(&'a Assets);

impl tiled::ResourceReader for Reader<'_> {
    type Resource = Cursor<String>;
    type Error = io::Error;

    fn read_from(&mut self, path: &Path) -> io::Result<Cursor<String>> {
        let path = tidy(&path.to_string_lossy());
        let measure = |image: &str| image_size(self.0, &beside(&path, image));
        let xml = self
            .0
            .text(&path)
            .and_then(|text| plain_xml(&text, &measure).with_context(|| format!("in {path}")));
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

type Measure<'a> = &'a dyn Fn(&str) -> [u32; 2];

/// From a PNG's header. A missing image gets some size, and is reported when it is drawn.
fn image_size(assets: &Assets, path: &str) -> [u32; 2] {
    let bytes = assets.read(path).unwrap_or_default();
    match bytes.as_chunks().0 {
        [_, _, _, [b'I', b'H', b'D', b'R'], width, height, ..] => {
            [*width, *height].map(u32::from_be_bytes)
        }
        _ => [32; 2],
    }
}

fn plain_xml(text: &str, measure: Measure) -> Result<String> {
    let mut root = if text.trim_start().starts_with('{') {
        from_json::parse(text)?
    } else {
        node::parse(text)?
    };
    let orientation = root.get("orientation").unwrap_or("orthogonal");
    ensure!(
        orientation == "orthogonal",
        "{orientation} maps aren't supported, only orthogonal ones"
    );
    let mut grid = tile_data::Grid::of(&root);
    let is_map = root.tag == "map";
    mend(&mut root, is_map, &mut grid, measure)?;
    let mut xml = String::new();
    root.write(&mut xml);
    Ok(xml)
}

/// Mends or refuses what the crate would misread, or crash on.
fn mend(
    node: &mut Node,
    may_use_templates: bool,
    grid: &mut tile_data::Grid,
    measure: Measure,
) -> Result<()> {
    match node.tag.as_str() {
        "layer" => {
            let name = node.get("name").unwrap_or_default().to_owned();
            tile_data::unpack(node, grid).with_context(|| format!("layer {name:?}"))?;
        }
        // Older JSON has no size for an image layer.
        "image" if node.get("width").is_none() || node.get("height").is_none() => {
            let [width, height] = measure(node.get("source").unwrap_or_default());
            node.set("width", &width.to_string());
            node.set("height", &height.to_string());
        }
        "object" => {
            // A template of its own would be read for ever.
            ensure!(
                may_use_templates || node.get("template").is_none(),
                "only a map's objects can have templates"
            );
            // Under this name, a template's class would win over it.
            if let Some(class) = node.attributes.remove("class") {
                node.set("type", &class);
            }
        }
        "tileset" if node.get("source").is_none() => {
            let count = node
                .get("tilecount")
                .context("a tileset has no tile count: save it with a newer Tiled")?;
            ensure!(
                count.parse::<u16>().is_ok(),
                "a tileset has {count} tiles, and there is room for 65535"
            );
            let is_size = |key| {
                node.get(key).is_some_and(|size| size.parse::<u16>().is_ok_and(|size| size > 0))
            };
            ensure!(
                is_size("tilewidth") && is_size("tileheight"),
                "a tileset has no sound tile size"
            );
            ensure!(
                node.get("columns").is_some(),
                "a tileset has no count of columns: save it with a newer Tiled"
            );
        }
        "property" | "item"
            if node.get("type") == Some("color") && node.get("value") == Some("") =>
        {
            node.set("type", "string")
        }
        _ => {}
    }
    let may_use_templates = may_use_templates && node.tag != "tileset";
    node.children.iter_mut().try_for_each(|child| mend(child, may_use_templates, grid, measure))
}
