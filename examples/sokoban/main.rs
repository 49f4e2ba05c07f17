//! Sokoban, written as rules, with undo and replays: `cargo run --example sokoban`.

mod board;
mod changes;
mod game;
mod rules;
mod terminal;

use std::io::{IsTerminal, stdin, stdout};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use game::Game;
use lexopt::{Arg, Parser};
use terminal::Screen;
use venus_ecs::Replay;
use venus_ecs::prelude::*;

const USAGE: &str = "usage: sokoban [--moves TEXT] [--record FILE] | --replay FILE
  --moves TEXT    play TEXT without a terminal: udlr walk, z undoes, y redoes
  --record FILE   write the game to FILE
  --replay FILE   play a recorded game";

#[derive(Default)]
struct Flags {
    moves: Option<String>,
    record: Option<PathBuf>,
    replay: Option<PathBuf>,
}

fn main() -> ExitCode {
    let report = flags().and_then(|flags| match flags {
        Some(flags) => run(&flags),
        None => Ok(USAGE.to_owned()),
    });
    match report {
        Ok(report) => println!("{report}"),
        Err(error) => {
            eprintln!("sokoban: {error:#}");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}

/// Parses the command line. Returns `None` for `--help`.
fn flags() -> Result<Option<Flags>> {
    let mut flags = Flags::default();
    let mut parser = Parser::from_env();
    while let Some(argument) = parser.next()? {
        match argument {
            Arg::Long("moves") => {
                flags.moves = Some(parser.value()?.to_string_lossy().into_owned())
            }
            Arg::Long("record") => flags.record = Some(parser.value()?.into()),
            Arg::Long("replay") => flags.replay = Some(parser.value()?.into()),
            Arg::Long("help") | Arg::Short('h') => return Ok(None),
            _ => bail!("{}: see --help", argument.unexpected()),
        }
    }
    Ok(Some(flags))
}

fn run(flags: &Flags) -> Result<String> {
    let has_terminal = !cfg!(test) && stdin().is_terminal() && stdout().is_terminal();
    let mut game = Game::new()?;
    if let Some(path) = &flags.replay {
        ensure!(
            flags.moves.is_none() && flags.record.is_none(),
            "--replay can't be combined with --moves or --record"
        );
        return replay(&mut game.engine, Replay::open(path)?, has_terminal);
    }
    // Check the moves, or that there is a terminal, before an old recording is overwritten.
    match &flags.moves {
        Some(moves) => moves.chars().try_for_each(|key| Game::new()?.press(key))?,
        None => {
            ensure!(has_terminal, "there is no terminal to play in: give the moves with --moves")
        }
    }
    if let Some(path) = &flags.record {
        game.engine.start_recording(path)?;
    }
    match &flags.moves {
        Some(moves) => moves.chars().try_for_each(|key| game.press(key))?,
        None => play(&mut game)?,
    }
    game.engine.stop_recording()?;
    Ok(format!("{}\n{}", board::show(&game.engine)?, game.savings()?))
}

fn play(game: &mut Game) -> Result<()> {
    let screen = Screen::open()?;
    loop {
        screen.show(&format!("{}\n\n{}", board::show(&game.engine)?, terminal::KEYS))?;
        match screen.key(Duration::from_secs(60))? {
            Some('q') => return Ok(()),
            Some(key) => game.press(key)?,
            None => {}
        }
    }
}

fn replay(engine: &mut Engine, mut replay: Replay, has_terminal: bool) -> Result<String> {
    let screen = has_terminal.then(Screen::open).transpose()?;
    while replay.step(engine)? {
        if let Some(screen) = &screen {
            screen.show(&format!("{}\n\ntick {}; q quits", board::show(engine)?, replay.tick()))?;
            if screen.key(Duration::from_millis(200))? == Some('q') {
                break;
            }
        }
    }
    let cut = if replay.is_cut_short() { ", where the recording was cut short" } else { "" };
    Ok(format!("{}\nreplayed up to tick {}{cut}", board::show(engine)?, replay.tick()))
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOLUTION: &str = "rdll uru lur ddrrruul dd";

    fn played(moves: &str) -> Game {
        let mut game = Game::new().unwrap();
        game.engine.set_checking(true);
        moves.chars().try_for_each(|key| game.press(key)).unwrap();
        game
    }

    fn shown(moves: &str) -> String {
        board::show(&played(moves).engine).unwrap()
    }

    #[test]
    fn the_level_can_be_solved_and_unsolved() {
        assert_eq!(shown(""), format!("{}\nmoves 0, pushes 0", board::LEVEL));
        assert!(shown(SOLUTION).ends_with("moves 20, pushes 6, solved!"));
        assert!(shown(&format!("{SOLUTION}z")).ends_with("moves 19, pushes 5"));
        assert!(shown(&format!("{SOLUTION}rdl")).ends_with("moves 23, pushes 7"));
    }

    #[test]
    fn a_bump_is_no_step_and_leaves_redo() {
        assert_eq!(shown("rdz"), shown("r"));
        assert_eq!(shown("ruz"), shown(""));
        assert_eq!(shown("rzdy"), shown("r"));
        assert_eq!(shown("rzly"), shown("l"));
    }

    #[test]
    fn the_combined_changes_lead_to_the_same_board() {
        let game = played(&format!("lz{SOLUTION}zzyy"));
        let combined = game.changes().combined();
        assert_eq!((game.changes().len(), combined.len()), (47, 6));
        let mut other = Game::new().unwrap();
        other
            .engine
            .apply_changes(&Changes::from_json(&combined.to_json().unwrap()).unwrap())
            .unwrap();
        assert_eq!(board::show(&other.engine).unwrap(), shown(SOLUTION));
    }

    #[test]
    fn a_replay_ends_on_the_recorded_board() {
        let folder = tempfile::tempdir().unwrap();
        let path = Some(folder.path().join("game.replay"));
        let moves = Some("rdllzzyuuuz".to_owned());
        let recorded = run(&Flags { moves, record: path.clone(), replay: None }).unwrap();
        let replayed = run(&Flags { replay: path, ..Flags::default() }).unwrap();
        assert!(recorded.lines().take(7).eq(replayed.lines().take(7)), "{recorded}\n{replayed}");
    }
}
