//! Converts the values of an IntGrid layer to a tile map, whose tile numbers they are.

use glam::{Vec2, ivec2};
use venus_ecs::prelude::*;

use super::model::{Layer, LayerDef};
use super::project::Project;
use crate::drawing::Color;
use crate::properties::Property;
use crate::tiles::{Tile, TileInfo, TileMap, Tileset};

pub fn convert(project: &Project, layer: &Layer, definition: &LayerDef) -> Result<TileMap> {
    let (size, columns) = (Vec2::splat(layer.grid_size.into()), i32::from(layer.columns));
    let (count, cells) = (layer.int_grid_csv.len(), columns as usize * usize::from(layer.rows));
    ensure!(count == cells, "it has {count} values for {cells} cells");
    let mut tileset = Tileset::grid("", size, 1, 0);
    for (value, position) in definition.int_grid_values.iter().zip(1..) {
        let mut groups = definition.int_grid_values_groups.iter();
        let group = groups.find(|group| Some(group.uid) == value.group_uid);
        let group = group.and_then(|group| group.identifier.as_deref());
        let names = || value.identifier.as_deref().into_iter().chain(group);
        let mut info = TileInfo::default()
            .with_class(value.identifier.clone().unwrap_or_default())
            .with_color(Some(value.color))
            .with_solid(names().any(|name| project.options.is_solid(name)))
            .with_one_way(names().any(|name| project.options.is_one_way(name)));
        info.properties.0.extend(group.map(|name| ("group".into(), Property::Text(name.into()))));
        if let Some(index) = number(value.value.unwrap_or(position))?.checked_sub(1) {
            tileset.tiles.insert(index, info);
        }
    }
    let mut map = TileMap::new(size, []);
    for (&value, index) in layer.int_grid_csv.iter().zip(0..).filter(|(value, _)| **value != 0) {
        let number = number(value)?;
        // A value whose definition was deleted is still a value.
        let undefined = || TileInfo::default().with_color(Some(Color::WHITE));
        tileset.tiles.entry(number - 1).or_insert_with(undefined);
        map.set(ivec2(index % columns, index / columns), Tile::new(number));
    }
    tileset.count = tileset.tiles.last_key_value().map_or(0, |(index, _)| index + 1);
    map.tilesets = [tileset].into();
    Ok(map)
}

fn number(value: u32) -> Result<u16> {
    u16::try_from(value).ok().with_context(|| format!("its value {value} is more than 65535"))
}
