//! Iterates over a map's layers, and makes an entity spec for each layer and each object.

use std::collections::{BTreeMap, BTreeSet};

use glam::{IVec2, ivec2, vec2};
use tiled::{ChunkData, ImageLayer, LayerTileData, LayerType, TileLayer, TileRenderSize};
use venus_ecs::prelude::*;

use super::entity_spec::EntitySpec;
use super::style::Style;
use super::{objects, tilesets};
use crate::tiles::{Tile, TileMap, Tileset};
use crate::transform::Transform;

pub fn add_map(map: &tiled::Map, specs: &mut Vec<EntitySpec>) -> Result<()> {
    let mut all = Vec::new();
    for layer in map.layers() {
        flatten(layer, Style::of_map(map), &mut all)?;
    }
    if !map.properties.is_empty() {
        specs.push(EntitySpec::new("the map".into(), "map", &map.properties));
    }
    // Among the Tiled layers on one engine layer, the first object layer gets z 0, which is the
    // default for sprites.
    let siblings = |style: &Style| {
        let layer = style.layer.unwrap_or(0);
        all.iter().filter(move |(other, style)| {
            style.layer.unwrap_or(0) == layer && other.as_group_layer().is_none()
        })
    };
    for (layer, style) in &all {
        let position =
            siblings(style).position(|(other, _)| std::ptr::eq(&**other, &**layer)).unwrap_or(0);
        let first_object_layer = siblings(style)
            .position(|(other, _)| other.as_object_layer().is_some())
            .unwrap_or(siblings(style).count());
        let mut style = *style;
        style.z = position as f32 - first_object_layer as f32;
        add_layer(map, layer, &style, specs).with_context(|| describe(layer))?;
    }
    Ok(())
}

fn describe(layer: &tiled::Layer) -> String {
    format!("layer {:?}", layer.name)
}

/// Appends the layer and its descendants to `all`, each with the style that it inherits.
fn flatten<'m>(
    layer: tiled::Layer<'m>,
    outer: Style,
    all: &mut Vec<(tiled::Layer<'m>, Style)>,
) -> Result<()> {
    let style = outer.of_layer(&layer).with_context(|| describe(&layer))?;
    all.push((layer, style));
    if let Some(group) = layer.as_group_layer() {
        for inner in group.layers() {
            flatten(inner, style, all)?;
        }
    }
    Ok(())
}

fn add_layer(
    map: &tiled::Map,
    layer: &tiled::Layer,
    style: &Style,
    specs: &mut Vec<EntitySpec>,
) -> Result<()> {
    let mut spec = EntitySpec::new(describe(layer), &layer.name, &layer.properties);
    spec.layer_id = layer.id();
    spec.properties.retain(|name, _| name != "layer" && name != "solid");
    let tiles = match layer.layer_type() {
        LayerType::Tiles(tiles) => Some(tile_layer(map, &tiles)?),
        LayerType::Image(image) => image_layer(&image),
        LayerType::Objects(_) | LayerType::Group(_) => None,
    };
    let is_needed = tiles.is_some() || !spec.properties.is_empty();
    if let Some(mut tiles) = tiles {
        style.apply_to(&mut tiles);
        spec.add("2d:tile-map", &tiles);
    }
    spec.place(Transform::default(), style);
    if is_needed {
        specs.push(spec);
    }
    let Some(object_layer) = layer.as_object_layer() else { return Ok(()) };
    let sorts_by_y = object_layer.draw_order == tiled::DrawOrder::TopDown;
    for object in object_layer.objects() {
        let mut spec = objects::spec(&object, style, sorts_by_y)
            .with_context(|| objects::describe(&object))?;
        spec.description = format!("{}: {}", describe(layer), spec.description);
        specs.push(spec);
    }
    Ok(())
}

fn cells(layer: &TileLayer) -> Vec<(IVec2, LayerTileData)> {
    let grid = |width: u32, height: u32| {
        (0..height as i32).flat_map(move |y| (0..width as i32).map(move |x| ivec2(x, y)))
    };
    match layer {
        TileLayer::Finite(layer) => grid(layer.width(), layer.height())
            .filter_map(|cell| Some((cell, *layer.get_tile_data(cell.x, cell.y)?)))
            .collect(),
        TileLayer::Infinite(layer) => {
            let corners: BTreeSet<_> = layer.chunk_data().map(|(chunk, _)| chunk).collect();
            let size = ivec2(ChunkData::WIDTH as i32, ChunkData::HEIGHT as i32);
            let cells = corners.into_iter().flat_map(|chunk| {
                grid(ChunkData::WIDTH, ChunkData::HEIGHT)
                    .map(move |cell| IVec2::from(chunk) * size + cell)
            });
            cells.filter_map(|cell| Some((cell, *layer.get_tile_data(cell.x, cell.y)?))).collect()
        }
    }
}

/// Converts a tile layer. The result has only the tilesets that the layer uses, or all of them if
/// the layer is empty.
fn tile_layer(map: &tiled::Map, layer: &TileLayer) -> Result<TileMap> {
    let cells = cells(layer);
    let mut used: BTreeSet<_> = cells.iter().map(|(_, tile)| tile.tileset_index()).collect();
    if cells.is_empty() {
        used.extend(0..map.tilesets().len());
    }
    let (mut converted, mut first_numbers, mut next) = (Vec::new(), BTreeMap::new(), 1u16);
    for &index in &used {
        converted.push(tilesets::convert(&map.tilesets()[index])?);
        first_numbers.insert(index, (next, converted.len() - 1));
        next = next.saturating_add(converted[converted.len() - 1].count);
    }
    let stretches: BTreeSet<_> = used
        .iter()
        .map(|&index| map.tilesets()[index].tile_render_size == TileRenderSize::Grid)
        .collect();
    ensure!(
        cells.is_empty() || stretches.len() == 1,
        "its tilesets differ in their tile render size, which isn't supported: split the layer"
    );
    let cell_size = vec2(map.tile_width as f32, map.tile_height as f32);
    ensure!(
        cell_size.min_element() > 0.0,
        "the map has a tile size of {} by {}: both sides must be positive",
        map.tile_width,
        map.tile_height
    );
    let mut tiles = TileMap::new(cell_size, converted);
    tiles.stretch = stretches.first() == Some(&true);
    for (cell, tile) in cells {
        let (first, position) = first_numbers[&tile.tileset_index()];
        let name = &map.tilesets()[tile.tileset_index()].name;
        let number = tilesets::number(first, tile.id(), &tiles.tilesets[position], name)
            .with_context(|| format!("cell {cell}"))?;
        tiles.set(
            cell,
            Tile { number, flip_x: tile.flip_h, flip_y: tile.flip_v, flip_diagonal: tile.flip_d },
        );
    }
    Ok(tiles)
}

/// Converts an image layer to a tile map with one tile.
fn image_layer(layer: &ImageLayer) -> Option<TileMap> {
    let image = layer.image.as_ref()?;
    let size = vec2(image.width as f32, image.height as f32);
    let mut map = TileMap::new(size, [Tileset::grid(&tilesets::image_path(image), size, 1, 1)]);
    map.set(IVec2::ZERO, Tile::new(1));
    map.repeat = [layer.repeat_x, layer.repeat_y];
    Some(map)
}
