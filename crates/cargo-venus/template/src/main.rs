use venus_app::prelude::*;

#[derive(Clone, Serialize, Deserialize, Component)]
#[component(save = "hero")]
struct Hero {
    coins: u32,
}

fn main() -> Result<()> {
    let app = App::new("my-game").assets(assets!());
    app.touch_stick("move").run(setup)
}

fn setup(game: &mut Game) -> Result<()> {
    let engine = &mut game.engine;
    engine.insert_resource(Random::new(1));
    engine.add_plugin(Controls::new())?;
    engine.add_subsystem(each_tick("play", play))?;
    engine.add_plugin(Sprites::default())?;
    engine.add_sheet(&game.assets, "things", "things.json")?;
    engine.add_prefabs(&game.assets, "prefabs.json")?;
    engine.add_level(&game.assets, "field", "levels/field.json")?;
    engine.change_level("field", &SceneOptions::new())?;
    game.list.background = Color::rgb(46, 82, 74);
    game.on_draw(|Game { engine, list, .. }| {
        let text = format!("Coins: {}", engine.single::<&Hero>()?.coins);
        TextStyle::default().draw(list, Depth::HUD, vec2(8.0, 4.0), &text);
        Ok(())
    });
    game.resume("auto") // Goes on where the player left off, with your later edits.
}

/// WASD, the arrows or a gamepad move the hero, who collects the coin.
fn play(entities: &mut Entities, tick: &mut Tick) -> Result<()> {
    let coin = entities.find("coin").context("there is no coin")?;
    let mut goal = Transform::in_world(entities, coin);
    let (hero, at) = entities.single_mut::<(&mut Hero, &mut Transform)>()?;
    at.position += Pad::of(tick, 0)?.axis("move")? * 100.0 * tick.dt();
    at.position = at.position.clamp(vec2(8.0, 8.0), vec2(312.0, 172.0));
    if at.position.distance(goal.position) < 12.0 {
        hero.coins += 1;
        tick.emit(PlaySound::new("coin").at(goal.position));
        let random = tick.resource_mut::<Random>()?;
        goal.position = vec2(random.float(20.0..300.0), random.float(30.0..160.0));
        tick.add(coin, goal);
    }
    Ok(())
}
