//! Iterates over a map's layers, and makes an entity spec for each layer and each object.

use std::collections::BTreeMap;

use glam::{IVec2, Vec2};
use venus_ecs::prelude::*;

use super::files::Files;
use super::node::Node;
use super::objects::{Objects, Templates};
use super::projection::Projection;
use super::tilesets::Sources;
use super::{tile_data, tile_layer};
use crate::import::{EntitySpec, Style, Value};
use crate::properties::Property;
use crate::tiles::{Tile, TileMap, Tileset};
use crate::transform::Transform;

pub struct Map<'m> {
    file: &'m str,
    pub projection: Projection,
    sources: Sources,
    templates: Templates,
    /// The number of cells in the layers so far.
    cells: u64,
}

/// A layer, with the style that it inherits, and its entity so far.
struct Layer<'n> {
    node: &'n Node,
    style: Style,
    spec: EntitySpec,
}

impl<'m> Map<'m> {
    pub fn new(files: &mut Files, root: &Node, file: &'m str) -> Result<Self> {
        let (projection, sources) = (Projection::of_map(root)?, Sources::new(files, root, file)?);
        Ok(Self { file, projection, sources, templates: Templates::default(), cells: 0 })
    }

    /// `position` is where the map will lie in the world.
    pub fn specs(
        mut self,
        files: &mut Files,
        root: &Node,
        position: Vec2,
    ) -> Result<Vec<EntitySpec>> {
        let (mut specs, mut layers) = (Vec::new(), Vec::new());
        let mut own = EntitySpec::new("the map".into(), "map");
        own.properties = files.properties(&[root], root.class(), &own.description)?;
        add_if_needed(files, own, root, false, &mut specs);
        let origin = root.vector(["parallaxoriginx", "parallaxoriginy"], 0.0)?;
        flatten(files, root, Style::new(origin + position), &mut layers)?;
        set_depths(&mut layers);
        for layer in layers {
            let place = layer.spec.description.clone();
            self.add_layer(files, layer, &place, &mut specs).with_context(|| place.clone())?;
        }
        Ok(specs)
    }

    fn add_layer(
        &mut self,
        files: &mut Files,
        Layer { node, style, mut spec }: Layer,
        place: &str,
        specs: &mut Vec<EntitySpec>,
    ) -> Result<()> {
        let mut tiles = match &*node.tag {
            "layer" => {
                let cells = tile_data::cells(node, &mut self.cells)?;
                let warn = |problem| files.warnings.add(place, problem);
                Some(tile_layer::convert(&cells, &self.sources, &self.projection, warn)?)
            }
            "imagelayer" => files.image(node, self.file, place)?.map(|image| {
                let mut map =
                    TileMap::new(image.size(), [Tileset::grid(&image.name, image.size(), 1, 1)]);
                map.set(IVec2::ZERO, Tile::new(1));
                map.with_repeat(["repeatx", "repeaty"].map(|name| node.flag(name, false)))
            }),
            _ => None,
        };
        if let Some(tiles) = &mut tiles {
            style.apply_to(tiles);
            spec.add("2d:tile-map", tiles);
        }
        spec.place(Transform::default(), &style);
        add_if_needed(files, spec, node, tiles.is_some() || node.child("image").is_some(), specs);
        if node.tag == "objectgroup" {
            let Self { file, projection, sources, templates, .. } = self;
            let sorts_by_y = node.get("draworder") != Some("index");
            let objects = Objects { file, place, sources, projection, style, sorts_by_y };
            specs.extend(objects.specs(files, templates, node));
        }
        Ok(())
    }
}

/// A map or a layer is an entity only if it has tiles, an image element or properties.
fn add_if_needed(
    files: &mut Files,
    mut spec: EntitySpec,
    node: &Node,
    has_tiles: bool,
    specs: &mut Vec<EntitySpec>,
) {
    let class = Some(node.class()).filter(|class| !class.is_empty());
    if has_tiles || !spec.properties.is_empty() {
        if let Some(class) = class {
            spec.add("2d:class", &class);
        }
        specs.push(spec);
    } else if let Some(class) = class {
        let problem =
            format!("its class {class:?} is not kept, as it has no entity: give it a property");
        files.warnings.add(&spec.description, problem);
    }
}

/// Appends the layers of a map or a group, and their descendants, to `all`.
fn flatten<'n>(
    files: &mut Files,
    group: &'n Node,
    outer: Style,
    all: &mut Vec<Layer<'n>>,
) -> Result<()> {
    let tags = ["layer", "objectgroup", "imagelayer", "group"];
    for node in group.children.iter().filter(|child| tags.contains(&&*child.tag)) {
        let place = format!("layer {:?}", node.get_or_empty("name"));
        let layer = read_layer(files, node, outer, &place).context(place)?;
        let style = layer.style;
        all.push(layer);
        if node.tag == "group" {
            flatten(files, node, style, all)?;
        }
    }
    Ok(())
}

fn read_layer<'n>(
    files: &mut Files,
    node: &'n Node,
    outer: Style,
    place: &str,
) -> Result<Layer<'n>> {
    let mut spec = EntitySpec::new(place.to_owned(), node.get_or_empty("name"));
    spec.key = node.integer::<u32>("id")?.filter(|&id| id != 0).map(|id| format!("{id}v2"));
    spec.properties = files.properties(&[node], node.class(), place)?;
    let number = match spec.properties.get("layer") {
        Some(Value::Plain(Property::Int(number))) => Some(*number),
        Some(Value::Plain(Property::Text(text))) => text.trim().parse().ok(),
        _ => None,
    };
    if number.is_some() {
        spec.properties.remove("layer");
    } else if spec.properties.contains_key("layer") {
        files.warnings.add(place, "its property \"layer\" has no effect: make it an int");
    }
    if let Some(mode) = node.get("mode").filter(|&mode| mode != "normal") {
        files.warnings.add(place, format!("it is drawn without its blend mode {mode:?}"));
    }
    // Before Tiled 0.15, an image layer had a position in place of an offset.
    let has_offset =
        node.tag != "imagelayer" || node.get("offsetx").or(node.get("offsety")).is_some();
    let offset = node.vector(if has_offset { ["offsetx", "offsety"] } else { ["x", "y"] }, 0.0)?;
    let tint = node.color("tintcolor")?.unwrap_or_default().faded(node.number("opacity", 1.0)?);
    let solid = files.take_flag(&mut spec.properties, "solid", place);
    let outer =
        outer.named(&[&spec.name, node.class()], files.options).overridden(solid, &spec.properties);
    let style = Style {
        layer: number.or(outer.layer),
        offset: outer.offset + offset,
        tint: outer.tint * tint,
        visible: outer.visible && node.flag("visible", true),
        parallax: outer.parallax * node.vector(["parallaxx", "parallaxy"], 1.0)?,
        ..outer
    };
    Ok(Layer { node, style, spec })
}

/// Among the Tiled layers on one engine layer, the first object layer gets z 0, which is the default for
/// sprites.
fn set_depths(layers: &mut [Layer]) {
    let mut stacks = BTreeMap::<_, Vec<_>>::new();
    for layer in layers.iter_mut().filter(|layer| layer.node.tag != "group") {
        stacks.entry(layer.style.layer.unwrap_or(0)).or_default().push(layer);
    }
    for stack in stacks.into_values() {
        let zero =
            stack.iter().position(|layer| layer.node.tag == "objectgroup").unwrap_or(stack.len());
        for (position, layer) in stack.into_iter().enumerate() {
            layer.style.z = position as f32 - zero as f32;
        }
    }
}
