use std::fmt::Debug;
use std::path::Path;

pub use venus_app::prelude::*;

#[derive(Clone, Default, Serialize, Deserialize, Component)]
#[component(save = "count")]
pub struct Count(pub u32);

pub fn count(game: &Game) -> u32 {
    game.engine.resource::<Count>().unwrap().0
}

/// Runs a game that counts its ticks. In `words`, `@` stands for `folder`.
pub fn run(folder: &Path, words: &str, setup: impl FnOnce(&mut Game) -> Result<()>) -> Result<()> {
    let words = words.split(' ').map(|word| word.replace('@', folder.to_str().unwrap()));
    let app = App::new("test").flag("--seed N", "a number").flag("--hard", "a switch");
    app.arguments(words).run(|game| {
        game.engine.insert_resource(Count(0));
        game.engine.add_plugin(Controls::new().action("jump", [Key::Space]))?;
        game.engine.add_subsystem(each_tick("count", |_, tick| {
            tick.resource_mut::<Count>()?.0 +=
                if Pad::of(tick, 0)?.held("jump")? { 100 } else { 1 };
            Ok(())
        }))?;
        game.set_summary(|engine| Ok(format!("count\n{}", engine.resource::<Count>()?.0)));
        setup(game)
    })
}

#[track_caller]
pub fn assert_says<T: Debug>(outcome: Result<T>, part: &str) {
    let message = format!("{:#}", outcome.unwrap_err());
    assert!(message.contains(part), "{part:?} is not in: {message}");
}
