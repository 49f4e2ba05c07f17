//! Starts a game, and moves its heroes from level to level.

use serde::{Deserialize, Serialize};
use venus_2d::prelude::*;
use venus_ecs::Filtered;

use crate::hero::Hero;

pub const FIRST: &str = "arena/garden.tmx";

#[derive(Clone, Debug, Default, Serialize, Deserialize, Component)]
#[component(save = "progress")]
#[serde(default)]
pub struct Progress {
    /// The path of the current level.
    pub level: String,
    pub score: u64,
}

/// Marks the spawn point of the heroes.
#[derive(Clone, Default, Serialize, Deserialize, Component)]
#[component(save = "start")]
struct Start;

pub(crate) fn start(entities: &impl ReadEntities) -> Vec2 {
    let start = entities.query_all::<Filtered<EntityId, With<Start>>>().next();
    start.map_or(Vec2::ZERO, |id| Transform::in_world(entities, id).position)
}

/// Defines prefabs of empty tile maps, for levels that are made in the editor.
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

/// Returns the file's text if it is a save or a level in the engine's format, or `None` for a Tiled
/// map.
fn read_native_level(assets: &Assets, path: &str) -> Result<Option<String>> {
    let text = assets.text(path)?;
    let is_native = !text.trim_start().starts_with('<') && text.contains("\"entities\"");
    Ok(is_native.then_some(text))
}

/// Opens a Tiled map, a level of the engine's or a save, and adds the heroes that it lacks.
pub fn begin(engine: &mut Engine, assets: &Assets, path: &str, players: u8) -> Result<()> {
    match read_native_level(assets, path)? {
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
            move_to_start(engine, hero);
        }
    }
    Ok(())
}

/// Loads another level, replacing every entity except the heroes.
pub(crate) fn enter(engine: &mut Engine, assets: &Assets, path: &str) -> Result<()> {
    // A door's target may be relative to the current level's folder.
    let sibling = engine
        .resource::<Progress>()?
        .level
        .rsplit_once('/')
        .map(|(folder, _)| format!("{folder}/{path}"));
    let path = sibling.as_deref().filter(|sibling| assets.read(sibling).is_ok()).unwrap_or(path);
    let heroes: Vec<_> = engine.query::<Filtered<EntityId, With<Hero>>>().collect();
    let (options, score) =
        (SceneOptions::new().replace_all_but(heroes.clone()), engine.resource::<Progress>()?.score);
    match read_native_level(assets, path)? {
        Some(text) => engine
            .spawn_scene_with(&text, &options)
            .with_context(|| format!("can't load {path}"))?,
        None => TiledMap::load(assets, path)?.spawn(engine, &options)?,
    };
    engine.insert_resource(Progress { level: path.to_owned(), score });
    for hero in heroes {
        move_to_start(engine, hero);
    }
    Ok(())
}

fn move_to_start(engine: &mut Engine, id: EntityId) {
    let floors = engine.query::<(&TileMap, &Transform)>().on_layer(0);
    let areas = floors.filter_map(|(map, transform)| {
        map.bounds()
            .map(|area| Rect { min: transform.apply(area.min), max: transform.apply(area.max) })
    });
    let (bounds, start) =
        (areas.reduce(|a, b| Rect { min: a.min.min(b.min), max: a.max.max(b.max) }), start(engine));
    if let Some((hero, transform, camera)) =
        engine.query_one_mut::<(&Hero, &mut Transform, &mut Camera)>(id)
    {
        transform.position = start + vec2(12.0 * f32::from(hero.player), 0.0);
        camera.bounds = bounds;
    }
}
