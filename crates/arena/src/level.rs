//! Starts a game, and moves its heroes from level to level.

use venus_app::prelude::*;

use crate::hero::Hero;

pub const FIRST: &str = "arena/garden.tmx";

#[derive(Clone, Debug, Default, Serialize, Deserialize, Component)]
#[component(save = "progress", hints(resource))]
#[serde(default)]
pub struct Progress {
    /// The path of the current level.
    pub level: String,
    pub score: u64,
}

#[derive(Clone, Default, Serialize, Deserialize, Component)]
#[component(save = "door")]
pub(crate) struct Door {
    /// The path of the next level, relative to this level's folder or to the assets.
    #[component(picker = "level")]
    to: String,
    /// The name of the entity at which the heroes arrive. Without one, they arrive at the start.
    #[serde(default)]
    entry: String,
    /// Whether the door is open while there are still gems.
    #[serde(default)]
    pub open: bool,
    /// Whether the door begins a new round, in which every level is fresh.
    #[serde(default)]
    restarts: bool,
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

/// Defines the level that is in a file, unless that has been done. A door may lead to any file.
fn define(engine: &mut Engine, assets: &Assets, path: &str) -> Result<()> {
    if engine.level_names().any(|name| name == path) {
        return Ok(());
    }
    let text = assets.text(path)?;
    if text.trim_start().starts_with('<') || text.contains("\"tilewidth\"") {
        engine.add_tiled_level(assets, path, path, &ImportOptions::new())
    } else {
        engine.add_level(assets, path, path)
    }
}

/// Starts the music of the current level.
pub fn play_music(engine: &mut Engine) -> Result<()> {
    let is_crypt = engine.resource::<Progress>()?.level.contains("crypt");
    Ok(engine.emit(PlayMusic::new(if is_crypt { "crypt" } else { "garden" }).with_volume(0.5))?)
}

/// Opens a Tiled map, a level of the engine's or a save, and adds the heroes that it lacks.
pub fn begin(engine: &mut Engine, assets: &Assets, path: &str, players: u8) -> Result<()> {
    let text = assets.text(path)?;
    let is_save = !text.trim_start().starts_with('<')
        && text.contains("\"entities\"")
        && text.contains("\"tick\"");
    if is_save {
        engine.deserialize(&text).with_context(|| format!("can't load {path}"))?;
    } else {
        define(engine, assets, path)?;
        engine.new_game(path, &SceneOptions::new())?;
    }
    if engine.query::<&Hero>().next().is_none() {
        engine.resource_mut::<Progress>()?.level = path.to_owned();
    }
    play_music(engine)?;
    add_heroes(engine, players)
}

pub fn add_heroes(engine: &mut Engine, players: u8) -> Result<()> {
    (0..players).try_for_each(|player| add_hero(engine, player))
}

/// Gives a player a hero, unless it has one.
pub fn add_hero(engine: &mut Engine, player: u8) -> Result<()> {
    if Hero::of(engine, player).is_none() {
        let hero = engine.spawn_prefab(Prefab::from("hero").set_json("hero.player", player))?;
        settle(engine, hero, start(engine));
    }
    Ok(())
}

pub fn remove_hero(engine: &mut Engine, player: u8) -> Result<()> {
    if let Some(id) = Hero::of(engine, player) {
        engine.despawn(id);
    }
    Ok(())
}

/// Takes the heroes through a door.
pub(crate) fn enter(engine: &mut Engine, assets: &Assets, door: &Door) -> Result<()> {
    let Progress { level, score } = engine.resource::<Progress>()?.clone();
    let sibling = level.rsplit_once('/').map(|(folder, _)| format!("{folder}/{}", door.to));
    let path = sibling.filter(|sibling| assets.read(sibling).is_ok()).unwrap_or(door.to.clone());
    define(engine, assets, &path)?;
    let heroes: Vec<_> = engine.query::<Filtered<EntityId, With<Hero>>>().collect();
    let mut options = SceneOptions::new().replace_all_but(heroes.clone());
    if !door.entry.is_empty() {
        options = heroes.iter().fold(options, |options, &id| options.arrive_at(&door.entry, id));
    }
    if door.restarts {
        engine.new_game(&path, &options)?;
    } else {
        engine.change_level(&path, &options)?;
    }
    engine.insert_resource(Progress { level: path, score });
    for hero in heroes {
        let entry = (!door.entry.is_empty()).then(|| Transform::in_world(engine, hero).position);
        settle(engine, hero, entry.unwrap_or_else(|| start(engine)));
    }
    engine.emit(PlaySound::new("door"))?;
    play_music(engine)
}

/// Puts a hero in its place in the row that begins at `position`, and confines its camera to the level.
fn settle(engine: &mut Engine, id: EntityId, position: Vec2) {
    let floors = engine.query::<(&TileMap, &Transform)>().on_layer(0);
    let areas = floors.filter_map(|(map, transform)| {
        map.bounds()
            .map(|area| Rect { min: transform.apply(area.min), max: transform.apply(area.max) })
    });
    let bounds = areas.reduce(Rect::union);
    if let Some((hero, transform, camera)) =
        engine.query_one_mut::<(&Hero, &mut Transform, &mut Camera)>(id)
    {
        transform.position = position + vec2(12.0 * f32::from(hero.player), 0.0);
        camera.bounds = bounds;
    }
}
