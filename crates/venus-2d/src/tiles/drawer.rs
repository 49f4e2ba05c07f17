//! Draws the tiles that are in view.

use glam::{Affine2, Vec2, vec2};
use serde::{Deserialize, Serialize};
use venus_ecs::prelude::*;

use super::TileMap;
use crate::drawing::{Depth, DrawList, Parallax, Quad};
use crate::geometry::Rect;
use crate::text::Texts;

/// The maximum number of copies of a repeating map along one axis. It bounds the work for a tiny
/// map, or for a camera that is zoomed far out.
const MAX_REPEATS: usize = 128;

/// The plugin that animates and draws every [`TileMap`]. It adds the subsystem `"tile clock"`, the drawer
/// `"tile maps"`, and [`Texts`] for the text objects that a map may have.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct TileMaps;

impl TileMaps {
    /// Creates the plugin, which has no settings.
    pub fn new() -> Self {
        Self
    }
}

/// The animation time in seconds. All maps share it, so that animating them doesn't modify them.
#[derive(Clone, Default, Serialize, Deserialize, Component)]
#[component(save = "2d:tile-clock", hints(resource, internal))]
struct Clock(f64);

impl Plugin for TileMaps {
    fn build(self, engine: &mut Engine) -> Result<()> {
        engine.insert_resource(Clock::default());
        engine.add_subsystem(ClockSubsystem)?;
        engine.add_drawer(TileDrawer)?;
        Ok(engine.add_plugin(Texts::new())?)
    }
}

struct ClockSubsystem;

impl Subsystem for ClockSubsystem {
    fn name(&self) -> String {
        "tile clock".into()
    }

    fn step(&mut self, _: &mut Group, tick: &mut Tick) -> Result<()> {
        tick.resource_mut::<Clock>()?.0 += f64::from(tick.dt());
        Ok(())
    }
}

struct TileDrawer;

impl Drawer for TileDrawer {
    type Canvas = DrawList;

    fn name(&self) -> String {
        "tile maps".into()
    }

    fn requirements(&self) -> Requirements {
        Requirements::group::<TileMap>()
    }

    fn begin(&mut self, entities: &Entities, _: &Frame, list: &mut DrawList) -> Result<()> {
        list.aim(entities);
        Ok(())
    }

    fn draw(&mut self, group: &Group, frame: &Frame, list: &mut DrawList) -> Result<()> {
        let (time, view) = (frame.resource::<Clock>()?.0, list.view());
        for (entity, map, parallax) in
            group.query::<(EntityId, &TileMap, Option<&Parallax>)>().filter(|item| item.1.visible)
        {
            let in_world = list.transform(group, entity);
            let to_screen = view.project(&in_world, parallax);
            let visible_area = Rect { min: Vec2::ZERO, max: view.size }
                .transformed(&to_screen.inverse())
                .grown(map.overhang());
            for offset in repeat_offsets(map, visible_area) {
                let to_screen = to_screen * Affine2::from_translation(offset);
                for (cell, tile) in map.tiles_in(visible_area.translated(-offset)) {
                    let area = map.cell_area(cell);
                    let y = if map.y_sort {
                        in_world.apply(area.max + offset).y + map.y_sort_offset
                    } else {
                        f32::NEG_INFINITY
                    };
                    let depth = Depth { layer: group.layer(), z: map.z, y, entity };
                    match map.place(cell, tile, Some(time)) {
                        Some(placed) => list.push(Quad {
                            depth,
                            place: to_screen * placed.transform * Affine2::from_scale(placed.size),
                            picture: placed.picture(),
                            color: placed.color.map_or(map.tint, |color| color * map.tint),
                        }),
                        None => {
                            let warning = format!(
                                "no tileset of the tile map {entity} has tile {}",
                                tile.number
                            );
                            list.placeholder(
                                depth,
                                to_screen * area.unit_square_transform(),
                                warning,
                            );
                        }
                    }
                }
            }
        }
        Ok(())
    }
}

/// Returns the offset of each copy of a repeating map that may be visible.
fn repeat_offsets(map: &TileMap, visible_area: Rect) -> impl Iterator<Item = Vec2> {
    let bounds = map.repeat.contains(&true).then(|| map.bounds()).flatten();
    let offsets_along = |axis: usize| match bounds.filter(|_| map.repeat[axis]) {
        Some(bounds) => {
            let period = bounds.size()[axis];
            let [first, last] = [visible_area.min, visible_area.max]
                .map(|edge| ((edge - bounds.min)[axis] / period).floor() as i32);
            (first..=last).take(MAX_REPEATS).map(|copy| copy as f32 * period).collect()
        }
        None => vec![0.0],
    };
    let (columns, rows) = (offsets_along(0), offsets_along(1));
    rows.into_iter().flat_map(move |y| columns.clone().into_iter().map(move |x| vec2(x, y)))
}
