//! Makes the entity spec of each object.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use glam::{IVec2, Vec2, vec2};
use venus_ecs::prelude::*;

use super::classes::object_key;
use super::files::Files;
use super::node::Node;
use super::projection::Projection;
use super::tile_data::Gid;
use super::tilesets::{Source, Sources};
use super::{outline, tile_layer};
use crate::assets::resolve_relative;
use crate::drawing::Color;
use crate::geometry::Shape;
use crate::import::{EntitySpec, ObjectSpec, Style, Value};
use crate::properties::{Properties, Property};
use crate::text::Text;
use crate::tiles::{Orientation, Tile, TileMap, Tileset};
use crate::transform::Transform;

/// The templates that have been read, by their paths: the object, and its tileset if it has one.
#[derive(Default)]
pub struct Templates(BTreeMap<String, (Node, Sources)>);

impl Templates {
    fn get(&mut self, files: &mut Files, path: String) -> Result<&(Node, Sources)> {
        match self.0.entry(path) {
            Entry::Occupied(entry) => Ok(entry.into_mut()),
            Entry::Vacant(entry) => {
                let (root, path) = (files.read(entry.key(), "template")?, entry.key());
                let object =
                    root.child("object").with_context(|| format!("{path} has no object"))?;
                ensure!(object.get("template").is_none(), "{path} has a template of its own");
                let template = (object.clone(), Sources::new(files, &root, path)?);
                Ok(entry.insert(template))
            }
        }
    }
}

/// One object layer.
pub struct Objects<'m> {
    pub file: &'m str,
    pub place: &'m str,
    pub sources: &'m Sources,
    pub projection: &'m Projection,
    pub style: Style,
    pub sorts_by_y: bool,
}

impl Objects<'_> {
    pub fn specs(
        &self,
        files: &mut Files,
        templates: &mut Templates,
        layer: &Node,
    ) -> Vec<EntitySpec> {
        let mut all = Vec::new();
        for own in layer.all("object") {
            let path = own.get("template").map(|path| resolve_relative(self.file, path));
            let template = path.map(|path| templates.get(files, path)).transpose();
            let name = own.get("name").or_else(|| template.as_ref().ok()?.as_ref()?.0.get("name"));
            let name = name.filter(|name| !name.is_empty()).map(|name| format!(" {name:?}"));
            let id = own.get("id").unwrap_or("0");
            let place = format!("{}: object {id}{}", self.place, name.unwrap_or_default());
            let template = template.unwrap_or_else(|error| {
                files.warnings.add(&place, error.context("it is loaded without its template"));
                None
            });
            match self.spec(files, own, template, &place) {
                Ok(spec) => all.push(spec),
                Err(error) => files.warnings.add(&place, error.context("it is left out")),
            }
        }
        let pictures = all.iter_mut().filter_map(|(spec, y)| Some((spec.object.as_mut()?, *y)));
        let mut ties = BTreeMap::<_, Vec<_>>::new();
        for (object, y) in pictures.filter(|(object, _)| object.tile.is_some()) {
            ties.entry(self.sorts_by_y.then_some(y.to_bits())).or_default().push(object);
        }
        for objects in ties.values_mut() {
            ObjectSpec::rank(objects);
        }
        all.into_iter().map(|(spec, _)| spec).collect()
    }

    /// Also returns the y by which Tiled sorts the object.
    fn spec(
        &self,
        files: &mut Files,
        own: &Node,
        template: Option<&(Node, Sources)>,
        place: &str,
    ) -> Result<(EntitySpec, f32)> {
        let node = &template.map_or_else(|| own.clone(), |(template, _)| overlaid(template, own));
        let mut spec = EntitySpec::new(place.to_owned(), node.get_or_empty("name"));
        spec.key = own.integer("id")?.filter(|&id| id != 0).map(object_key);
        let sources =
            template.filter(|_| own.get("gid").is_none()).map_or(self.sources, |it| &it.1);
        let gid = node.integer("gid")?.map(Gid).filter(|gid| gid.number() != 0);
        let found = gid.map(|gid| sources.find(gid)).transpose()?;
        let tile = found.map(|(set, index)| (&sources.0[set].1, index));

        // A tile's class and properties are its objects' defaults, except for how it collides.
        let tile_node = tile.and_then(|(source, index)| source.nodes.get(&index));
        let mut holders: Vec<_> = [own].into_iter().chain(template.map(|it| &it.0)).collect();
        let mut properties = files.properties(&holders, node.class(), place)?;
        let class = Some(node.class()).filter(|class| !class.is_empty());
        let class = class.or(tile_node.map(Node::class)).unwrap_or_default();
        let solid = files.take_flag(&mut properties, "solid", place);
        if let Some(tile_node) = tile_node {
            holders.push(tile_node);
            let mut all = files.properties(&holders, class, place)?;
            all.retain(|name, _| {
                !matches!(&**name, "solid" | "one_way") || properties.contains_key(name)
            });
            properties = all;
        }
        spec.properties = properties;
        // The class that an object has from its tile makes that tile collide, with its own shapes.
        let outer =
            self.style.named(&[node.class()], files.options).overridden(solid, &spec.properties);
        let style = Style {
            tint: outer.tint.faded(node.number("opacity", 1.0)?),
            visible: outer.visible && node.flag("visible", true),
            ..outer
        };
        let mut object = ObjectSpec::new(class, style);
        object.is_explicitly_solid = solid == Some(true);

        let anchor = outline::anchor(node, self.projection.of_objects())?;
        let size = node.vector(["width", "height"], 0.0)?;
        let text = outline::shape(node).filter(|shape| shape.tag == "text");
        let transform = if let Some((gid, (source, index))) = gid.zip(tile) {
            let mut map =
                tile_map(source, index, gid, size, |problem| files.warnings.add(place, problem))?;
            let center = map.cell_size * (0.5 - self.alignment(source));
            let transform = Transform { position: anchor.apply(center), ..anchor };
            style.apply_to(&mut map);
            follow_offset(&mut map, index);
            map.y_sort = self.sorts_by_y;
            let sorted_by = transform.apply(map.cell_size / 2.0).y;
            if map.y_sort && (anchor.rotation != 0.0 || center.y != -map.cell_size.y / 2.0) {
                map.y_sort_offset = anchor.position.y - sorted_by;
            }
            object.tile = Some(map);
            transform
        } else if let Some(text) = text {
            add_text(&mut spec, text, size, &style)?;
            Transform { position: anchor.apply(size / 2.0), ..anchor }
        } else {
            let (transform, region) = outline::read(node, self.projection.of_objects())?;
            if let Some(region) = &region {
                ensure!(region.points().iter().all(|point| point.is_finite()), "it is too large");
                spec.add("2d:region", region);
            }
            object.region = region;
            transform
        };
        ensure!(transform.is_valid(), "its position is too large");
        spec.place(transform, &style);
        spec.object = Some(object);
        Ok((spec, anchor.position.y))
    }

    /// Returns the point of a tile object that lies at its position, from (0, 0) to (1, 1).
    fn alignment(&self, source: &Source) -> Vec2 {
        match &*source.object_alignment {
            "topleft" => vec2(0.0, 0.0),
            "top" => vec2(0.5, 0.0),
            "topright" => vec2(1.0, 0.0),
            "left" => vec2(0.0, 0.5),
            "center" => vec2(0.5, 0.5),
            "right" => vec2(1.0, 0.5),
            "bottomleft" => vec2(0.0, 1.0),
            "bottom" => vec2(0.5, 1.0),
            "bottomright" => vec2(1.0, 1.0),
            _ if self.projection.grid.orientation == Orientation::Isometric => vec2(0.5, 1.0),
            _ => vec2(0.0, 1.0),
        }
    }
}

/// Returns a template's object with the attributes and the shape of an instance, and no properties.
fn overlaid(template: &Node, own: &Node) -> Node {
    let mut node = Node { attributes: template.attributes.clone(), ..Node::new("object") };
    let has_class = own.get("class").or(own.get("type")).is_some();
    node.attributes.retain(|name, _| match &**name {
        "x" | "y" => false,
        "class" | "type" => !has_class,
        _ => true,
    });
    node.attributes.extend(own.attributes.clone());
    node.children.extend(outline::shape(own).or(outline::shape(template)).cloned());
    node
}

/// Converts a tile object to a map of one tile that is centred on the origin.
fn tile_map(
    source: &Source,
    index: u16,
    gid: Gid,
    size: Vec2,
    warn: impl FnOnce(String),
) -> Result<TileMap> {
    let all = &source.tileset;
    let frames = all.tiles.get(&index).into_iter().flat_map(|info| &info.frames);
    let needed = frames.map(|&(frame, _)| frame).chain([index]);
    // The entity has the tile's class and properties.
    let tiles = needed.filter_map(|index| {
        let info = all.tiles.get(&index)?.clone().with_class(String::new());
        Some((index, info.with_properties(Properties::default())))
    });
    let mut tileset = Tileset {
        image: all.image.clone(),
        stretch: false,
        class: String::new(),
        properties: Properties::default(),
        tiles: tiles.filter(|(_, info)| *info != Default::default()).collect(),
        ..*all
    };
    if let Some(problem) = source.admit(&mut tileset, index) {
        warn(problem);
    }
    let size = Vec2::select(size.cmpeq(Vec2::ZERO), tileset.picture(index).source.size(), size);
    ensure!(Shape::Box(size).is_valid(), "its width and height must be more than 0");
    tile_layer::scale_offset(&mut tileset, size);
    let mut map = TileMap::new(size, [tileset]).with_origin(-size / 2.0).with_stretch(true);
    let [flip_x, flip_y, flip_diagonal, _] = gid.flags();
    map.set(IVec2::ZERO, Tile { number: index + 1, flip_x, flip_y, flip_diagonal });
    Ok(map)
}

/// A solid tile collides as its cell, but an object's picture is shifted from that by any tile offset.
fn follow_offset(map: &mut TileMap, index: u16) {
    let mut tileset = map.tilesets[0].clone();
    let (offset, size) = (tileset.offset, tileset.picture(index).source.size());
    let info = tileset.tiles.entry(index).or_default();
    if map.blocks(IVec2::ZERO) && info.shapes.is_empty() && offset + info.offset != Vec2::ZERO {
        info.shapes.push((size / 2.0, Shape::Box(size)));
        map.tilesets = [tileset].into();
    }
}

fn add_text(spec: &mut EntitySpec, node: &Node, area: Vec2, style: &Style) -> Result<()> {
    let align = |name, end| match node.get(name) {
        Some("center") => 0.5,
        own => f32::from(u8::from(own == Some(end))),
    };
    let text = Text::new(&node.text)
        .with_font_size(node.number("pixelsize", 16.0)?)
        .with_area(area)
        .with_align(vec2(align("halign", "right"), align("valign", "bottom")))
        .with_wrap(node.flag("wrap", false))
        .with_color(node.color("color")?.unwrap_or(Color::BLACK) * style.tint)
        .with_z(style.z)
        .with_visible(style.visible);
    spec.add("2d:text", &text);
    // The default font has no styles, so these are only for the game to read.
    for name in
        ["bold", "italic", "underline", "strikeout"].into_iter().filter(|it| node.flag(it, false))
    {
        spec.facts.insert(name.to_owned(), Value::Plain(Property::Bool(true)));
    }
    spec.facts.extend(node.get("fontfamily").map(|font| ("font".to_owned(), Value::text(font))));
    Ok(())
}
