//! A small top-down game on venus-app: gather the gems, and leave by the door.
#![forbid(unsafe_code)]

mod art;
pub mod bot;
mod effects;
mod enemies;
mod hero;
mod hud;
pub mod level;
mod treasure;

pub use art::assets;
pub use hero::Hero;
pub use level::Progress;
use venus_app::prelude::*;

pub const DT: f32 = 1.0 / 60.0;
/// The size of the view, in the art's pixels.
pub const VIEW: Vec2 = vec2(320.0, 180.0);

/// Creates an engine with all of the game but a level.
pub fn engine(assets: &Assets) -> Result<Engine> {
    let mut engine = Engine::new();
    build(&mut engine, assets)?;
    Ok(engine)
}

/// Gives an engine the game's prefabs, resources and subsystems, but no level.
pub fn build(engine: &mut Engine, assets: &Assets) -> Result<()> {
    engine.add_prefabs(assets, "arena/prefabs.json")?;
    level::define_tile_layers(engine, assets)?;
    engine.insert_resource(Random::new(1));
    engine.insert_resource(Progress::default());
    engine.add_plugin(
        Controls::new()
            .action("swing", [Key::Space, Key::GamepadSouth])
            .action("swing at mouse", [Key::MouseLeft]),
    )?;
    engine.add_subsystem(hero::Heroes)?;
    engine.add_subsystem(enemies::Chase)?;
    engine.add_subsystem(enemies::flight())?;
    engine.add_plugin(Physics::new())?;
    engine.add_subsystem(enemies::Combat)?;
    engine.add_subsystem(treasure::Treasure(assets.clone()))?;
    engine.add_subsystem(effects::cleanup())?;
    engine.add_plugin(Sounds::new())?;
    engine.add_plugin(TileMaps::new())?;
    engine.add_plugin(Sprites::default())?;
    for name in ["hero", "tunic", "things"] {
        engine.add_sheet(assets, name, &format!("arena/{name}.json"))?;
    }
    Ok(engine.add_drawer(hud::Hud)?)
}
