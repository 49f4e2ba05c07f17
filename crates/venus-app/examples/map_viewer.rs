//! Shows a Tiled map, a Tiled world or an LDtk project, with no prefabs.
//!
//! `cargo run -p venus-app --example map_viewer -- --map levels/cave.tmx`
//!
//! The arrow keys move, Q and E zoom, and Space goes to the next floor of a world.

use venus_app::prelude::*;

const VIEW: Vec2 = Vec2::new(960.0, 540.0);

fn main() -> Result<()> {
    let app = App::new("venus-map-viewer").view(VIEW.x, VIEW.y);
    app.flag("--map FILE", "the map, world or project to show").run(|game| {
        let path: String = game.flags.value("--map")?.context("name a file with --map")?;
        game.assets = Assets::folder(".");
        game.list.background = Color::rgb(60, 60, 70);
        game.engine.add_plugin(TileMaps::new())?;
        let options = ImportOptions::new().allow_missing_prefabs();
        if path.to_lowercase().ends_with(".ldtk") {
            game.engine.add_ldtk(&game.assets, &path, &options)?;
        } else if path.to_lowercase().ends_with(".world") {
            game.engine.add_tiled_world(&game.assets, &path, &options)?;
        } else {
            let map = TiledMap::load_with(&game.assets, &path, &options)?;
            game.list.background = map.background().unwrap_or(game.list.background);
            game.engine.add_tiled_level(&game.assets, "map", &path, &options)?;
            game.engine.change_level("map", &SceneOptions::new())?;
            // The tiles of an infinite map may lie anywhere.
            let tiles = game
                .engine
                .query::<&TileMap>()
                .filter(|it| !it.stretch)
                .filter_map(TileMap::bounds);
            frame(
                game,
                tiles.reduce(Rect::union).unwrap_or(Rect { min: Vec2::ZERO, max: map.size() }),
            );
        }
        let mut floor = 0;
        show_floor(game, floor)?;
        game.on_frame(move |game| {
            if let Ok(world) = game.engine.resource::<WorldMap>()
                && game.devices.take_press(Key::Space)
            {
                let floors = || world.levels().iter().map(|level| level.floor);
                floor = floors().filter(|&it| it > floor).min().or(floors().min()).unwrap_or(0);
                show_floor(game, floor)?;
            }
            steer(game);
            Ok(())
        });
        Ok(())
    })
}

/// Enters all levels of a floor, if the file is a world.
fn show_floor(game: &mut Game, floor: i32) -> Result<()> {
    let Ok(world) = game.engine.resource::<WorldMap>().cloned() else { return Ok(()) };
    let mut levels = world.levels().iter().filter(|level| level.floor == floor);
    let first = levels.next().context("the floor has no levels")?;
    game.engine.change_level(&first.name, &SceneOptions::new())?;
    game.list.background = first.background.unwrap_or(game.list.background);
    let mut area = first.area;
    for level in levels {
        game.engine.enter_level(&level.name, &SceneOptions::new())?;
        area = area.union(level.area);
    }
    frame(game, area);
    Ok(())
}

fn frame(game: &mut Game, area: Rect) {
    game.list.lens = Lens::fixed(area.center(), (VIEW / area.size().max(Vec2::ONE)).min_element());
}

fn steer(game: &mut Game) {
    let Lens::Fixed { center, zoom, .. } = game.list.lens else { return };
    let axis = |less, more| {
        let [less, more] = [less, more].map(|key| f32::from(u8::from(game.devices.is_down(key))));
        (more - less) * game.frame_seconds()
    };
    let step = vec2(axis(Key::Left, Key::Right), axis(Key::Up, Key::Down)) * 600.0 / zoom;
    game.list.lens = Lens::fixed(center + step, zoom * (1.0 + axis(Key::Q, Key::E)).max(0.5));
}
