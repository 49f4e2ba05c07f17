//! `cargo run --release -p arena`; add `-- --help` for the flags.
#![forbid(unsafe_code)]

#[cfg(feature = "editor")]
mod editor;
#[cfg(feature = "net")]
mod online;
mod solo;
#[cfg(all(feature = "net", not(target_family = "wasm")))]
mod udp;

use std::process::ExitCode;

use arena::{Progress, VIEW, level};
use venus_app::prelude::*;

/// The file that F5 writes and F9 reads, unless `--save` names another.
const SAVE: &str = "arena-save.json";

const UDP_FLAGS: [(&str, &str, &str); 5] = [
    ("--bind", "ADDR", "this side's address, such as 127.0.0.1:7000"),
    ("--player", "N", "this side's number, from 0"),
    ("--peer", "ADDR", "once for each other player, in the order of their numbers"),
    ("--spectator", "ADDR", "once for each spectator that this side hosts"),
    ("--watch", "PLAYERS", "watch a game of this many players, through the one --peer"),
];

fn main() -> ExitCode {
    let mut app = App::new("arena")
        .title("Arena")
        .view(VIEW.x, VIEW.y)
        .touch_stick("move")
        .touch_button("swing")
        .flag("--level FILE", "start in a Tiled map, a level or a save (with --attach, within DIR)")
        .flag("--bot", "let the computer play")
        .flag(
            "--save FILE",
            "what F5 writes and F9 reads; with no window, it is written at the end",
        );
    for (name, value, help) in UDP_FLAGS {
        app = app.flag(&format!("{name} {value}"), &format!("over UDP: {help}"));
    }
    match app.run(setup) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("arena: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn setup(game: &mut Game) -> Result<()> {
    let edited: Option<String> = game.flags.value("--edit")?.or(game.flags.value("--attach")?);
    game.assets = match &edited {
        // A door's target can be typed in the editor, so the game must keep to the folder too.
        Some(folder) => arena::assets(folder).confined(),
        None => arena::assets("."),
    };
    arena::build(&mut game.engine, &game.assets)?;
    game.set_summary(|engine| {
        let Progress { level, score } = engine.resource()?;
        Ok(format!("in {level}, score {score}"))
    });
    let mut uses_udp = false;
    for (flag, ..) in UDP_FLAGS {
        if game.flags.has(flag)? {
            ensure!(cfg!(feature = "net"), "{flag} needs a build with `--features net`");
            ensure!(!cfg!(target_family = "wasm"), "a browser has no UDP: use --room, not {flag}");
            ensure!(
                edited.is_none(),
                "the editor can't change a game over the network: drop --edit and --attach"
            );
            uses_udp = true;
        }
    }
    #[cfg(feature = "editor")]
    editor::configure(game)?;
    if game.flags.has("--edit")? {
        return Ok(());
    }

    let path = game.flags.value("--level")?.unwrap_or(level::FIRST.to_owned());
    // In a browser, a save is in the storage and not among the assets.
    if game.assets.read(&path).is_ok() || game.load_file(&path).is_err() {
        level::begin(&mut game.engine, &game.assets, &path, 1)?;
    } else {
        level::play_music(&mut game.engine)?;
        level::add_heroes(&mut game.engine, 1)?;
    }
    let save = if game.is_headless() { None } else { game.flags.take("--save")? };
    let save = save.unwrap_or(SAVE.to_owned());
    game.on_frame(|game| {
        if game.devices.take_press(Key::Escape) {
            game.quit();
        }
        Ok(())
    });
    match uses_udp {
        #[cfg(feature = "net")]
        true if game.starts_online() => bail!("play either in a room or over UDP, not both"),
        #[cfg(all(feature = "net", not(target_family = "wasm")))]
        true => udp::play(game, save),
        #[cfg(feature = "net")]
        false if game.starts_online() => online::play(game, save),
        _ => solo::play(game, save),
    }
}

fn announce(game: &mut Game, text: &str) {
    game.print(text);
    game.notify(text, 2.0);
}

fn save_on_f5(game: &mut Game, path: &str) -> Result<()> {
    if game.devices.take_press(Key::F5) {
        game.save_file(path)?;
        announce(game, "saved");
    }
    Ok(())
}
