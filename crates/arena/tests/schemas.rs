//! The game's saved types, which include all of venus-2d's.

use venus_app::prelude::*;
use venus_ecs::serde_json::json;

fn game() -> Result<Engine> {
    arena::engine(&arena::assets("."))
}

#[test]
fn old_saves_still_load() -> Result<()> {
    Ok(game()?.check_schemas("tests/schemas.json")?)
}

#[test]
fn every_type_is_fully_described_and_its_example_loads() -> Result<()> {
    let mut engine = game()?;
    let id = engine.spawn(());
    for info in engine.types() {
        let schema = info.schema();
        let json = json!(schema).to_string();
        assert!(!json.contains(r#""type":"unknown""#) && !json.contains(r#""partial":"#), "{json}");
        engine.add_json(id, &info.name, &schema.example.context(info.name.clone())?)?;
    }
    Ok(())
}
