//! A race for a coin, alone or online. Start `venus-relay`, and then twice:
//! `cargo run -p venus-kit --features net --example online -- --relay ws://127.0.0.1:7878`

use venus_kit::prelude::*;

const COLORS: [Color; 4] =
    [Color::rgb(80, 150, 255), Color::rgb(240, 110, 200), Color::rgb(110, 220, 120), Color::WHITE];

#[derive(Clone, Serialize, Deserialize, Component)]
#[component(save = "runner")]
struct Runner {
    player: u8,
    at: Vec2,
    score: u32,
}

#[derive(Clone, Serialize, Deserialize, Component)]
#[component(save = "coin")]
struct Coin(Vec2);

fn main() -> Result<()> {
    App::new("coin-race").run(|game| {
        game.engine.add_plugin(Controls::new())?;
        game.engine.add_subsystem(each::<&mut Runner>("race", run))?;
        game.on_draw(draw);
        Screens::new("Coin Race", new_game)
            .slots(0)
            .online(Online::new(4).on_join(add_runner).on_leave(remove_runner))
            .add_to(game)
    })
}

fn new_game(engine: &mut Engine) -> Result<()> {
    engine.insert_resource(Random::new(1));
    engine.insert_resource(Coin(vec2(160.0, 40.0)));
    Ok(())
}

fn add_runner(engine: &mut Engine, player: u8) -> Result<()> {
    engine.spawn(Runner { player, at: vec2(100.0 + 40.0 * f32::from(player), 120.0), score: 0 });
    Ok(())
}

fn remove_runner(engine: &mut Engine, player: u8) -> Result<()> {
    let found = engine.query::<(EntityId, &Runner)>().find(|(_, runner)| runner.player == player);
    if let Some((id, _)) = found {
        engine.despawn(id);
    }
    Ok(())
}

fn run(runner: &mut Runner, tick: &mut Tick) -> Result<()> {
    runner.at += Pad::of(tick, runner.player)?.axis("move")? * 90.0 * tick.dt();
    if runner.at.distance(tick.resource::<Coin>()?.0) < 10.0 {
        runner.score += 1;
        let random = tick.resource_mut::<Random>()?;
        let place = vec2(random.float(20.0..300.0), random.float(20.0..160.0));
        tick.resource_mut::<Coin>()?.0 = place;
    }
    Ok(())
}

fn draw(game: &mut Game) -> Result<()> {
    if let Ok(&Coin(at)) = game.engine.resource() {
        game.list.fill(Depth::HUD, Rect::around(at, Vec2::splat(6.0)), Color::rgb(255, 200, 70));
    }
    for Runner { player, at, score } in game.engine.query::<&Runner>() {
        game.list.fill(
            Depth::HUD,
            Rect::around(*at, Vec2::splat(12.0)),
            COLORS[usize::from(*player)],
        );
        TextStyle::default().draw(
            &mut game.list,
            Depth::HUD,
            *at + vec2(8.0, -16.0),
            &score.to_string(),
        );
    }
    Ok(())
}
