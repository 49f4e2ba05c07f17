//! Draws the tiles that are in view.

use glam::{Affine2, Vec2, vec2};
use serde::{Deserialize, Serialize};
use venus_ecs::prelude::*;

use super::TileMap;
use super::map::Placed;
use crate::drawing::{Depth, DrawList, Parallax, Quad};
use crate::geometry::Rect;
use crate::transform::Transform;

/// Along one axis. It bounds the work where a tiny map repeats, or the camera is far out.
const MOST_COPIES: usize = 128;

/// The plugin that animates and draws every [`TileMap`]. It adds the subsystem `"tile clock"` and
/// the drawer `"tile maps"`.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct TileMaps;

impl TileMaps {
    /// It has no settings.
    pub fn new() -> Self {
        Self
    }
}

/// Seconds. All maps share it, so that animating them changes none.
#[derive(Clone, Default, Serialize, Deserialize, Component)]
#[component(save = "2d:tile-clock")]
struct Clock(f64);

impl Plugin for TileMaps {
    fn build(self, engine: &mut Engine) -> Result<()> {
        engine.insert_resource(Clock::default());
        engine.add_subsystem(Ticking)?;
        Ok(engine.add_drawer(TileDrawer)?)
    }
}

struct Ticking;

impl Subsystem for Ticking {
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
            let in_world = Transform::in_world(group, entity);
            let onto_screen = view.project(&in_world, parallax);
            let seen = Rect { min: Vec2::ZERO, max: view.size }
                .mapped(&onto_screen.inverse())
                .grown(map.overhang());
            for shift in copies(map, seen) {
                let onto_screen = onto_screen * Affine2::from_translation(shift);
                for (cell, tile) in map.tiles_in(seen.moved(-shift)) {
                    let area = map.cell_area(cell);
                    let y = if map.y_sort {
                        in_world.apply(area.max + shift).y
                    } else {
                        f32::NEG_INFINITY
                    };
                    let depth = Depth { layer: group.layer(), z: map.z, y, entity };
                    match map.place(cell, tile, Some(time)) {
                        Some(Placed { tileset, index, size, place }) => {
                            let place = onto_screen * place * Affine2::from_scale(size);
                            list.push(Quad {
                                depth,
                                place,
                                picture: Some(tileset.picture(index)),
                                color: map.tint,
                            });
                        }
                        None => {
                            let warning = format!(
                                "no tileset of the tile map {entity} has tile {}",
                                tile.number
                            );
                            list.placeholder(depth, onto_screen * area.covering(), warning);
                        }
                    }
                }
            }
        }
        Ok(())
    }
}

/// How far each copy that may be `seen` is shifted.
fn copies(map: &TileMap, seen: Rect) -> impl Iterator<Item = Vec2> {
    let bounds = map.repeat.contains(&true).then(|| map.bounds()).flatten();
    let along = |axis: usize| match bounds.filter(|_| map.repeat[axis]) {
        Some(bounds) => {
            let period = bounds.size()[axis];
            let [first, last] = [seen.min, seen.max]
                .map(|edge| ((edge - bounds.min)[axis] / period).floor() as i32);
            (first..=last).take(MOST_COPIES).map(|copy| copy as f32 * period).collect()
        }
        None => vec![0.0],
    };
    let (columns, rows) = (along(0), along(1));
    rows.into_iter().flat_map(move |y| columns.clone().into_iter().map(move |x| vec2(x, y)))
}
