//! Converts Tiled's tilesets.

use std::collections::BTreeMap;

use glam::{Affine2, Vec2, vec2};
use venus_ecs::prelude::*;

use super::files::Files;
use super::node::Node;
use super::outline;
use super::projection::Projection;
use super::tile_data::Gid;
use crate::assets::resolve_relative;
use crate::drawing::Picture;
use crate::geometry::{Rect, Shape};
use crate::import::{Region, Value, Values};
use crate::properties::{Properties, Property};
use crate::tiles::{Orientation, TileInfo, Tileset};
use crate::transform::Transform;

/// A tileset, and what tile objects need to know about it.
pub struct Source {
    pub name: String,
    pub tileset: Tileset,
    pub object_alignment: String,
    /// The tiles that have settings. Their properties are their objects' defaults.
    pub nodes: BTreeMap<u16, Node>,
}

/// The tilesets of a map or a template, each with the number of its first tile.
pub struct Sources(pub Vec<(u32, Source)>);

impl Sources {
    pub fn new(files: &mut Files, root: &Node, file: &str) -> Result<Self> {
        let all = root.all("tileset").map(|node| {
            let source = match node.get("source") {
                Some(path) => load(files, &resolve_relative(file, path))?,
                None => convert(files, node, file)?,
            };
            let first = node.required("firstgid").with_context(|| describe(&source.name))?;
            Ok((first, source))
        });
        all.collect::<Result<_>>().map(Self)
    }

    /// Returns the index of a tile's set, and its index in that set.
    pub fn find(&self, gid: Gid) -> Result<(usize, u16)> {
        let before = self.0.iter().enumerate().filter(|(_, (first, _))| *first <= gid.number());
        let (set, (first, source)) = before
            .max_by_key(|(_, (first, _))| *first)
            .with_context(|| format!("no tileset has tile {}", gid.number()))?;
        let index = index(gid.number() - first).with_context(|| describe(&source.name))?;
        Ok((set, index))
    }
}

impl Source {
    /// Makes room in a copy of the set for a tile that the set has lost. It is drawn as a placeholder,
    /// and still collides. Returns the warning for that.
    pub fn admit(&self, copy: &mut Tileset, index: u16) -> Option<String> {
        copy.count = copy.count.max(index + 1);
        let is_lost = index >= self.tileset.count || self.tileset.picture(index).image.is_empty();
        is_lost.then(|| {
            format!("the tileset {:?} has no tile {index}: was it made smaller?", self.name)
        })
    }
}

fn describe(name: &str) -> String {
    format!("tileset {name:?}")
}

fn index(id: u32) -> Result<u16> {
    u16::try_from(id).ok().filter(|&index| index < u16::MAX).with_context(|| {
        format!("the tile id {id} is too large: a tileset can have at most 65535 tiles")
    })
}

pub fn load(files: &mut Files, path: &str) -> Result<Source> {
    let root = files.read(path, "tileset")?;
    convert(files, &root, path).with_context(|| format!("in {path}"))
}

fn convert(files: &mut Files, node: &Node, file: &str) -> Result<Source> {
    let name = node.get_or_empty("name").to_owned();
    let place = describe(&name);
    let mut tileset = sliced(files, node, file, &place).with_context(|| place.clone())?;
    let mut nodes = BTreeMap::new();
    for tile in node.all("tile") {
        let place = format!("{place}: tile {}", tile.get_or_empty("id"));
        let read = tile.required("id").and_then(index).and_then(|index| {
            Ok((index, info(files, tile, node, tileset.tile_size, file, &place)?))
        });
        match read {
            Ok((index, info)) => {
                nodes.insert(index, tile.clone());
                if info != TileInfo::default() {
                    // If tiles were deleted from a collection of images, the ids can exceed the count.
                    tileset.count = tileset.count.max(index + 1);
                    tileset.tiles.insert(index, info);
                }
            }
            Err(error) => files.warnings.add(&place, error.context("its settings are left out")),
        }
    }
    for (index, info) in &tileset.tiles {
        if let Some((frame, _)) = info.frames.iter().find(|(frame, _)| *frame >= tileset.count) {
            let problem =
                format!("its animation shows tile {frame}, which the tileset doesn't have");
            files.warnings.add(&format!("{place}: tile {index}"), problem);
        }
    }
    let object_alignment = node.get_or_empty("objectalignment").to_owned();
    Ok(Source { name, tileset, object_alignment, nodes })
}

/// Returns the set without the settings of its tiles.
fn sliced(files: &mut Files, node: &Node, file: &str, place: &str) -> Result<Tileset> {
    let count = |name| venus_ecs::anyhow::Ok(node.integer::<u32>(name)?.map(|count| count as f32));
    let offset = node.child("tileoffset").map(|offset| offset.vector(["x", "y"], 0.0));
    let mut tileset = Tileset {
        tile_size: node.vector(["tilewidth", "tileheight"], 0.0)?,
        margin: node.number("margin", 0.0)?,
        spacing: node.number("spacing", 0.0)?,
        offset: offset.transpose()?.unwrap_or_default(),
        stretch: node.get("tilerendersize") == Some("grid"),
        keep_aspect: node.get("fillmode") == Some("preserve-aspect-fit"),
        class: node.class().to_owned(),
        properties: plain(files.properties(&[node], node.class(), place)?),
        ..Tileset::default()
    };
    let (mut columns, mut count) = (count("columns")?, count("tilecount")?);
    if let Some(image) = files.image(node, file, place)? {
        let Tileset { tile_size, margin, spacing, .. } = tileset;
        ensure!(
            tile_size.min_element() > 0.0,
            "it has a tile size of {} by {}: both sides must be positive",
            tile_size.x,
            tile_size.y
        );
        // Tiled cuts the image as it is now, whatever the file says.
        if image.measured.is_some() || columns.is_none() || count.is_none() {
            let grid =
                ((image.size() - margin + spacing) / (tile_size + spacing)).floor().max(Vec2::ZERO);
            (columns, count) = (Some(grid.x), Some(grid.element_product()));
        }
        tileset.image = image.name;
    }
    // These casts saturate. Only a tile beyond the limit that is used gets a warning.
    tileset.columns = columns.unwrap_or(0.0) as u16;
    tileset.count = count.unwrap_or(0.0) as u16;
    Ok(tileset)
}

fn info(
    files: &mut Files,
    tile: &Node,
    tileset: &Node,
    tile_size: Vec2,
    file: &str,
    place: &str,
) -> Result<TileInfo> {
    let picture = files.image(tile, file, place)?.map(|image| -> Result<_> {
        let min = tile.vector(["x", "y"], 0.0)?;
        let size =
            vec2(tile.number("width", image.size().x)?, tile.number("height", image.size().y)?);
        Ok(Picture::new(&image.name, Rect { min, max: min + size }))
    });
    let picture = picture.transpose()?;
    let height = picture.as_ref().map_or(tile_size.y, |picture| picture.source.size().y);
    let (projection, mut shapes) = (shape_projection(tileset, height)?, Vec::new());
    let mut shape_facts = Vec::new();
    for object in tile.all("objectgroup").flat_map(|group| group.all("object")) {
        let place = format!("{place}: object {}", object.get_or_empty("id"));
        let shape = shape(object, projection, |problem| files.warnings.add(&place, problem));
        let mut facts = files.properties(&[object], object.class(), &place)?;
        let labels = [("name", object.get_or_empty("name")), ("class", object.class())];
        for (key, text) in labels.into_iter().filter(|(_, text)| !text.is_empty()) {
            facts.entry(key.to_owned()).or_insert(Value::text(text));
        }
        shape_facts.extend(shape.is_some().then_some(facts));
        shapes.extend(shape);
    }
    let frames = tile.all("animation").flat_map(|animation| animation.all("frame")).map(|frame| {
        Ok((index(frame.required("tileid")?)?, frame.required::<u32>("duration")? as f32 / 1000.0))
    });
    let (class, options) = (tile.class(), files.options);
    let mut properties = files.properties(&[tile], class, place)?;
    if shape_facts.iter().any(|facts| !facts.is_empty()) {
        let facts = Value::List(shape_facts.into_iter().map(Value::Class).collect());
        properties.insert("collision shapes".into(), facts);
    }
    let solid = files.take_flag(&mut properties, "solid", place);
    if solid == Some(false) && !shapes.is_empty() {
        files.warnings.add(place, "its shapes collide although it isn't solid: delete them");
    }
    Ok(TileInfo {
        solid: solid.unwrap_or(options.is_solid(class)),
        one_way: files
            .take_flag(&mut properties, "one_way", place)
            .unwrap_or(options.is_one_way(class)),
        shapes,
        frames: frames.collect::<Result<_>>()?,
        picture,
        class: class.to_owned(),
        properties: plain(properties),
        ..TileInfo::default()
    })
}

/// In an isometric tileset, shapes are drawn on one diamond at the bottom left of the tile.
fn shape_projection(tileset: &Node, tile_height: f32) -> Result<Option<Affine2>> {
    let grid = tileset.child("grid").filter(|grid| grid.get("orientation") == Some("isometric"));
    let Some(grid) = grid else { return Ok(None) };
    let size = grid.vector(["width", "height"], 1.0)?;
    let projection = Projection::new(Orientation::Isometric, size, Vec2::ONE).of_objects();
    Ok(projection.map(|it| Affine2::from_translation(vec2(0.0, tile_height - size.y)) * it))
}

fn shape(
    object: &Node,
    projection: Option<Affine2>,
    mut warn: impl FnMut(String),
) -> Option<(Vec2, Shape)> {
    let read = outline::read(object, projection).and_then(|(transform, region)| {
        ensure!(transform.is_valid(), "its position is too large");
        Ok((transform, region.context("it is a point: delete it, or give it a size")?))
    });
    let (transform, region) =
        read.map_err(|error| warn(format!("it can't collide, because {error}"))).ok()?;
    // A tile's shapes can't store a rotation, so it is applied to their points.
    let turn = Transform { position: Vec2::ZERO, ..transform };
    let rotated = || region.points().into_iter().map(|point| turn.apply(point)).collect();
    let region = match region {
        Region::Box(_) if transform.rotation == 0.0 => region,
        Region::Ellipse(size) | Region::Capsule(size) if size.x == size.y => region,
        Region::Line(_) => Region::Line(rotated()),
        _ => Region::Polygon(rotated()),
    };
    Some((transform.position, region.shape_or_edges(warn)?))
}

/// Converts the properties of something that is no entity. It is in no map, so a reference stays the
/// object's number.
fn plain(values: Values) -> Properties {
    fn property(value: Value) -> Property {
        match value {
            Value::Plain(property) => property,
            Value::Object { key, .. } => {
                Property::Int(key.trim_end_matches("v1").parse().unwrap_or_default())
            }
            Value::List(items) => Property::List(items.into_iter().map(property).collect()),
            Value::Class(members) => Property::Class(plain(members).0),
        }
    }
    Properties(values.into_iter().map(|(name, value)| (name, property(value))).collect())
}
