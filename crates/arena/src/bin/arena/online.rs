//! The game in a relay's room, and what it shares with the game over UDP.

use arena::{Hero, bot, level};
use venus_app::prelude::*;
use venus_app::venus_net::{Event, Session};

use crate::save_on_f5;

pub const NO_GOING_BACK: &str = "a game over the network can't be loaded or rewound";

pub fn play(game: &mut Game, save: String) -> Result<()> {
    // Only those who join get a hero.
    level::remove_hero(&mut game.engine, 0)?;
    let online = Online::new(4).on_join(level::add_hero).on_leave(level::remove_hero);
    let online = if game.flags.has("--bot")? { online.bot(bot::input) } else { online };
    game.set_online(online.on_event(|game, event| {
        match (event, game.session().map(greeting)) {
            (Event::Started, Some(greeting)) => game.notify(greeting, 5.0),
            (Event::Desync { .. }, _) if game.is_headless() => bail!("{event}"),
            _ => {}
        }
        Ok(())
    }))?;
    game.on_frame(move |game| {
        save_on_f5(game, &save)?;
        if game.devices.take_press(Key::F9) || game.devices.take_press(Key::R) {
            game.notify(NO_GOING_BACK, 2.0);
        }
        game.list.lens = game.session().map_or(Lens::FirstCamera, |it| lens(&game.engine, it));
        Ok(())
    });
    Ok(())
}

pub fn greeting(session: &Session<Input>) -> String {
    match session.local_players() {
        [] => "you are watching".to_owned(),
        &[first, ..] => format!("you are the {} hero", Hero::tunic(first).0),
    }
}

pub fn lens(engine: &Engine, session: &Session<Input>) -> Lens {
    let own = session.local_players().first().and_then(|&player| Hero::of(engine, player));
    own.map_or(Lens::FirstCamera, Lens::Camera)
}
