//! The pieces, and a level as text.

use serde::{Deserialize, Serialize};
use venus_ecs::prelude::*;

pub const LEVEL: &str = " #######
 #  .  #
## $#$ #
#  @   #
#. $ . #
########";

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "cell")]
pub struct Cell(pub i32, pub i32);

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "piece")]
pub enum Piece {
    Wall,
    Goal,
    Crate,
    Player,
}

/// An entity with this component exists while every crate is on a goal.
#[derive(Clone, Serialize, Deserialize, Component)]
#[component(save = "trophy")]
pub struct Trophy;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "tally")]
pub struct Tally {
    pub moves: u32,
    pub pushes: u32,
}

pub fn spawn(engine: &mut Engine) {
    for (line, y) in LEVEL.lines().zip(0..) {
        for (symbol, x) in line.chars().zip(0..) {
            match symbol {
                '#' => engine.spawn((Cell(x, y), Piece::Wall)),
                '.' => engine.spawn((Cell(x, y), Piece::Goal)),
                '$' => engine.spawn_on(1, (Cell(x, y), Piece::Crate)),
                '@' => engine.spawn_on(1, (Cell(x, y), Piece::Player)),
                _ => continue,
            };
        }
    }
    engine.insert_resource(Tally::default());
}

pub fn show(engine: &Engine) -> Result<String> {
    let mut rows: Vec<Vec<char>> = LEVEL.lines().map(|line| vec![' '; line.len()]).collect();
    // Layer 0 comes first, so a goal is drawn before what stands on it.
    for (&Cell(x, y), piece) in engine.query::<(&Cell, &Piece)>() {
        let symbol = rows.get_mut(y as usize).and_then(|row| row.get_mut(x as usize));
        let symbol = symbol.ok_or_else(|| anyhow!("a piece is off the board, at {x}, {y}"))?;
        *symbol = match (piece, *symbol == '.') {
            (Piece::Wall, _) => '#',
            (Piece::Goal, _) => '.',
            (Piece::Crate, false) => '$',
            (Piece::Crate, true) => '*',
            (Piece::Player, false) => '@',
            (Piece::Player, true) => '+',
        };
    }
    let board: Vec<String> = rows.iter().map(String::from_iter).collect();
    let Tally { moves, pushes } = engine.resource()?;
    let verdict = if engine.query::<&Trophy>().next().is_some() { ", solved!" } else { "" };
    Ok(format!("{}\nmoves {moves}, pushes {pushes}{verdict}", board.join("\n")))
}
