//! Cars on layer 0 and planes on layer 1 crash until few are left.
//!
//! `physics` publishes collisions, `health` turns them into deaths, `score` counts both, and
//! `screen` paints it all. Try `--help`.

mod components;
mod flags;
mod health;
mod physics;
mod score;
mod screen;
mod traffic;

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use flags::Flags;
use venus_ecs::prelude::*;

const DT: f32 = 1.0 / 60.0;

fn main() -> ExitCode {
    match Flags::parse(std::env::args_os().skip(1)).and_then(|flags| run(&flags)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("physics_health: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn new_game() -> Result<Engine> {
    let mut engine = Engine::new();
    engine.insert_resource(components::Arena::default());
    engine.insert_resource(score::Score::default());
    engine.add_subsystem(physics::Physics::default())?;
    engine.add_subsystem(health::damage())?;
    engine.add_subsystem(score::Scoring)?;
    engine.add_drawer(screen::Painter)?;
    Ok(engine)
}

fn run(flags: &Flags) -> Result<()> {
    if flags.help {
        return Ok(writeln!(io::stdout(), "{}", flags::HELP)?);
    }
    let mut engine = new_game()?;
    match &flags.load {
        Some(file) => engine.load(file)?,
        None => traffic::spawn(&mut engine, flags.entities, flags.seed),
    }
    if io::stdout().is_terminal() {
        play_live(&mut engine, flags.ticks)?;
    } else {
        for _ in 0..flags.ticks {
            engine.step(DT)?;
        }
    }
    if let Some(file) = &flags.save {
        engine.save(file)?;
    }
    let score = engine.resource::<score::Score>()?;
    let summary = score.summary(engine.ticks(), engine.query::<&components::Body>());
    Ok(writeln!(io::stdout(), "{summary}")?)
}

fn play_live(engine: &mut Engine, mut ticks_left: u32) -> Result<()> {
    let mut clock = FixedStep::new(DT)?;
    let mut screen = screen::Screen::default();
    let mut last_frame = Instant::now();
    write!(io::stdout(), "{}", screen::CLEAR)?;
    while ticks_left > 0 {
        std::thread::sleep(Duration::from_millis(30));
        let seconds = std::mem::replace(&mut last_frame, Instant::now()).elapsed().as_secs_f32();
        clock = clock.max_ticks(ticks_left.min(8));
        ticks_left -= clock.advance(engine, seconds)?;
        engine.draw(&mut screen, clock.fraction())?;
        io::stdout().write_all(screen.to_string().as_bytes())?;
    }
    Ok(())
}

#[cfg(test)]
mod tests;
