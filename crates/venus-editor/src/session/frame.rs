//! The level as the game draws it, and where its entities are.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value, json};
use venus_2d::prelude::*;

const OUTLINES: &str = "editor outlines";
/// More would only make the page slow; it says that it shows a part.
const MOST_SHOWN: usize = 20_000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Framing {
    x: f32,
    y: f32,
    zoom: f32,
    width: u16,
    height: u16,
    #[serde(default)]
    colliders: bool,
    /// Looks from where the game's camera is, if it has one.
    #[serde(default)]
    follow: bool,
}

/// Cheap to make on the game's thread. It is sorted and written on another.
pub struct Frame {
    list: DrawList,
    places: Vec<(EntityId, i32, Vec2)>,
    maps: Vec<EntityId>,
}

/// Switched off, except while the editor draws.
pub fn add_outlines(engine: &mut Engine) -> Result<()> {
    if engine.is_enabled(OUTLINES).is_err() {
        engine.add_drawer_with(ColliderOutlines::new(), Options::new().named(OUTLINES))?;
    }
    Ok(engine.set_enabled(OUTLINES, false)?)
}

impl Framing {
    pub fn draw(self, engine: &mut Engine) -> Result<Frame> {
        let Self { x, y, zoom, width, height, colliders, follow } = self;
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
        let places = places(engine, list.view().area()).take(MOST_SHOWN + 1).collect();
        // A map of one stretched tile is an object like any other.
        let maps = engine
            .query::<(EntityId, &TileMap)>()
            .filter(|(_, map)| !map.stretch)
            .map(|(id, _)| id)
            .collect();
        Ok(Frame { list, places, maps })
    }
}

/// The entities within `area` that have a place, tile layers aside.
pub fn places(engine: &Engine, area: Rect) -> impl Iterator<Item = (EntityId, i32, Vec2)> {
    let on = move |layer| {
        engine
            .query::<(EntityId, &Transform, Option<&TileMap>)>()
            .on_layer(layer)
            .map(move |item| (layer, item))
    };
    let objects =
        engine.layers().flat_map(on).filter(|(_, (.., map))| map.is_none_or(|map| map.stretch));
    let places = objects.map(|(layer, (id, own, _))| {
        (
            id,
            layer,
            engine.parent(id).map_or(own.position, |_| Transform::in_world(engine, id).position),
        )
    });
    places.filter(move |&(.., at)| area.touches(&Rect { min: at, max: at }))
}

impl Frame {
    pub fn to_json(&self) -> Value {
        let mut quads = self.list.quads();
        quads.retain(|quad| quad.depth.layer != Depth::HUD.layer);
        let is_partial = quads.len().max(self.places.len()) > MOST_SHOWN;
        let (mut numbers, mut images) = (BTreeMap::new(), Vec::new());
        let short = |number: f32| (f64::from(number) * 100.0).round() / 100.0;
        let quads: Value = quads
            .into_iter()
            .take(MOST_SHOWN)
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
                    quad.place.to_cols_array().map(short),
                    quad.color,
                    picture
                ])
            })
            .collect();
        let view = self.list.view();
        json!({
            "center": view.center, "zoom": view.zoom, "size": view.size, "images": images, "quads": quads, "places": self.places,
            "maps": self.maps, "partial": is_partial, "warnings": self.list.warnings().collect::<Value>(),
        })
    }
}
