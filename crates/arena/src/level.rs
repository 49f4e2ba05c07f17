//! Starts a game, and moves its heroes from level to level.

use serde::{Deserialize, Serialize};
use venus_2d::prelude::*;

use crate::hero::Hero;

pub const FIRST: &str = "arena/garden.tmx";

#[derive(Clone, Debug, Default, Serialize, Deserialize, Component)]
#[component(save = "progress")]
#[serde(default)]
pub struct Progress {
    /// Its path.
    pub level: String,
    pub score: u64,
}

/// Where heroes arrive.
#[derive(Clone, Default, Serialize, Deserialize, Component)]
#[component(save = "start")]
struct Start;

pub(crate) fn start(entities: &impl ReadEntities) -> Vec2 {
    let start = entities.query_all::<(EntityId, &Start)>().next();
    start.map_or(Vec2::ZERO, |(id, _)| Transform::in_world(entities, id).position)
}

/// Prefabs of empty tile maps, for levels that are made in the editor.
pub(crate) fn define_tile_layers(engine: &mut Engine, assets: &Assets) -> Result<()> {
    let tileset = Tileset::from_tiled(assets, "arena/tiles.tsx")?;
    for (name, layer, z) in
        [("floor tiles", 0, -2.0), ("wall tiles", 0, -1.0), ("roof tiles", 1, -1.0)]
    {
        let mut map = TileMap::new(tileset.tile_size, [tileset.clone()]);
        map.z = z;
        engine.define_prefab(
            name,
            Prefab::new().on_layer(layer).with(Transform::default()).with(map),
        )?;
    }
    Ok(())
}

/// The text, unless the file is one of Tiled's.
fn engines_own(assets: &Assets, path: &str) -> Result<Option<String>> {
    Ok(Some(assets.text(path)?)
        .filter(|text| !text.trim_start().starts_with('<') && text.contains("\"entities\"")))
}

/// Opens a Tiled map, a level of the engine's or a save, and adds the heroes that it lacks.
pub fn begin(engine: &mut Engine, assets: &Assets, path: &str, players: u8) -> Result<()> {
    match engines_own(assets, path)? {
        Some(text) => engine.deserialize(&text).with_context(|| format!("can't load {path}"))?,
        None => enter(engine, assets, path)?,
    }
    if engine.query::<&Hero>().next().is_none() {
        engine.resource_mut::<Progress>()?.level = path.to_owned();
    }
    add_heroes(engine, players)
}

pub fn add_heroes(engine: &mut Engine, players: u8) -> Result<()> {
    for player in 0..players {
        if engine.query::<&Hero>().all(|hero| hero.player != player) {
            let hero = engine.spawn_prefab(Prefab::from("hero").set_json("hero.player", player))?;
            arrive(engine, hero);
        }
    }
    Ok(())
}

/// Replaces all but the heroes.
pub(crate) fn enter(engine: &mut Engine, assets: &Assets, path: &str) -> Result<()> {
    // A door may name a level beside its own.
    let beside = engine
        .resource::<Progress>()?
        .level
        .rsplit_once('/')
        .map(|(folder, _)| format!("{folder}/{path}"));
    let path = beside.as_deref().filter(|beside| assets.read(beside).is_ok()).unwrap_or(path);
    let heroes: Vec<_> = engine.query::<(EntityId, &Hero)>().map(|(id, _)| id).collect();
    let (options, score) =
        (SceneOptions::new().replace_all_but(heroes.clone()), engine.resource::<Progress>()?.score);
    match engines_own(assets, path)? {
        Some(text) => engine
            .spawn_scene_with(&text, &options)
            .with_context(|| format!("can't load {path}"))?,
        None => TiledMap::load(assets, path)?.spawn(engine, &options)?,
    };
    engine.insert_resource(Progress { level: path.to_owned(), score });
    heroes.into_iter().for_each(|hero| arrive(engine, hero));
    Ok(())
}

fn arrive(engine: &mut Engine, id: EntityId) {
    let floors = engine.query::<(&TileMap, &Transform)>().on_layer(0);
    let areas = floors.filter_map(|(map, place)| {
        map.bounds().map(|area| Rect { min: place.apply(area.min), max: place.apply(area.max) })
    });
    let (bounds, start) =
        (areas.reduce(|a, b| Rect { min: a.min.min(b.min), max: a.max.max(b.max) }), start(engine));
    if let Some((hero, place, camera)) =
        engine.query_one_mut::<(&Hero, &mut Transform, &mut Camera)>(id)
    {
        place.position = start + vec2(12.0 * f32::from(hero.player), 0.0);
        camera.bounds = bounds;
    }
}
