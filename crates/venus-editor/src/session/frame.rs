//! Draws the level with the game's drawers, and lists the positions of its entities.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value, json};
use venus_2d::prelude::*;

const OUTLINES: &str = "editor outlines";
/// More quads or positions would make the page slow. It warns when it shows only some of them.
const MAX_SHOWN: usize = 20_000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FrameRequest {
    x: f32,
    y: f32,
    zoom: f32,
    width: u16,
    height: u16,
    #[serde(default)]
    colliders: bool,
    /// Whether to centre the view on the game's camera, if it has one.
    #[serde(default)]
    follow: bool,
    #[serde(default)]
    hud: bool,
}

/// A drawn frame. It is cheap to make on the game's thread, and is sorted and serialized on
/// another.
pub struct Frame {
    pub list: DrawList,
    positions: Vec<(EntityId, i32, Vec2)>,
    /// Each child among the positions, with its parent.
    parents: Vec<(EntityId, EntityId)>,
    maps: Vec<EntityId>,
    has_hud: bool,
}

/// Adds the drawer of collider outlines. It is enabled only while the editor draws.
pub fn add_outlines(engine: &mut Engine) -> Result<()> {
    if engine.is_enabled(OUTLINES).is_err() {
        engine.add_drawer_with(ColliderOutlines::new(), Options::new().named(OUTLINES))?;
    }
    Ok(engine.set_enabled(OUTLINES, false)?)
}

impl FrameRequest {
    pub fn draw(self, engine: &mut Engine) -> Result<Frame> {
        let Self { x, y, zoom, width, height, colliders, follow, hud } = self;
        ensure!(
            vec2(x, y).is_finite() && (1e-4..=1e4).contains(&zoom),
            "the view must be finite, and its zoom from 0.0001 to 10000"
        );
        let camera =
            engine.query::<(EntityId, &Camera)>().map(|(id, _)| id).min().filter(|_| follow);
        let center = camera.map_or(vec2(x, y), |id| Transform::in_world(engine, id).position);
        let mut list = DrawList::new(vec2(width.into(), height.into()));
        list.lens = Lens::fixed(center, zoom);
        list.aim(engine);
        engine.set_enabled(OUTLINES, colliders)?;
        let drawn = engine.draw(&mut list, 0.0);
        engine.set_enabled(OUTLINES, false)?;
        drawn?;
        let positions = Vec::from_iter(positions(engine, list.view().area()).take(MAX_SHOWN + 1));
        let parents =
            positions.iter().filter_map(|&(id, ..)| Some((id, engine.parent(id)?))).collect();
        // A stretched map is a tile object, and not a tile layer.
        let maps = engine
            .query::<(EntityId, &TileMap)>()
            .filter(|(_, map)| !map.stretch)
            .map(|(id, _)| id)
            .collect();
        Ok(Frame { list, positions, parents, maps, has_hud: hud })
    }
}

/// Iterates over the entities in `area` that have a transform, apart from tile layers. Each comes
/// with its layer and its world position.
pub fn positions(engine: &Engine, area: Rect) -> impl Iterator<Item = (EntityId, i32, Vec2)> {
    let on_layer = move |layer| {
        engine
            .query::<(EntityId, &Transform, Option<&TileMap>)>()
            .on_layer(layer)
            .map(move |item| (layer, item))
    };
    let objects = engine
        .layers()
        .flat_map(on_layer)
        .filter(|(_, (.., map))| map.is_none_or(|map| map.stretch));
    let positions = objects.map(|(layer, (id, transform, _))| {
        (
            id,
            layer,
            engine
                .parent(id)
                .map_or(transform.position, |_| Transform::in_world(engine, id).position),
        )
    });
    positions.filter(move |&(.., position)| area.contains(position))
}

impl Frame {
    pub fn to_json(&self) -> Value {
        let mut quads = self.list.quads();
        quads.retain(|quad| self.has_hud || quad.depth.layer != Depth::HUD.layer);
        let is_partial = quads.len().max(self.positions.len()) > MAX_SHOWN;
        let (mut numbers, mut images) = (BTreeMap::new(), Vec::new());
        let round_to_hundredths = |number: f32| (f64::from(number) * 100.0).round() / 100.0;
        let quads: Value = quads
            .into_iter()
            .take(MAX_SHOWN)
            .map(|quad| {
                let picture = quad.picture.as_ref().map(|picture| {
                    let number = *numbers.entry(&picture.image).or_insert_with(|| {
                        images.push(&*picture.image);
                        images.len() - 1
                    });
                    let (Rect { min, .. }, size) = (picture.source, picture.source.size());
                    (number, min.x, min.y, size.x, size.y)
                });
                json!([
                    quad.depth.entity,
                    quad.depth.layer,
                    quad.place.to_cols_array().map(round_to_hundredths),
                    quad.color,
                    picture
                ])
            })
            .collect();
        let view = self.list.view();
        json!({
            "center": view.center,
            "zoom": view.zoom,
            "size": view.size,
            "images": images,
            "quads": quads,
            "places": self.positions,
            "parents": self.parents,
            "maps": self.maps,
            "partial": is_partial,
            "warnings": self.list.warnings().collect::<Value>(),
        })
    }
}
