//! Draws the game in a terminal. On each layer, tiles are drawn before bodies, which gives the
//! order grass, cars, clouds, planes.

use std::fmt;

use venus_ecs::prelude::*;

use crate::DT;
use crate::components::{Arena, Body, Kind, Terrain, Tile};

const COLUMNS: usize = 78;
const ROWS: usize = 20;
pub const CLEAR: &str = "\x1b[2J";

/// Each cell's ANSI colour and character.
#[derive(Default)]
pub struct Screen {
    pub cells: Vec<[(u8, char); COLUMNS]>,
    caption: String,
}

pub struct Painter;

impl Drawer for Painter {
    type Canvas = Screen;

    fn requirements(&self) -> Requirements {
        Requirements::group::<Tile>().then::<Body>()
    }

    fn begin(&mut self, _: &Entities, _: &Frame, screen: &mut Screen) -> Result<()> {
        screen.cells = vec![[(0, ' '); COLUMNS]; ROWS];
        Ok(())
    }

    fn draw(&mut self, group: &Group, frame: &Frame, screen: &mut Screen) -> Result<()> {
        let &Arena([width, height]) = frame.resource()?;
        let cell = |[x, y]: [f32; 2]| {
            let [column, row] = [x / width * COLUMNS as f32, y / height * ROWS as f32];
            [(column as usize).min(COLUMNS - 1), (row as usize).min(ROWS - 1)]
        };
        if group.round() == 0 {
            for &Tile { terrain, position: [x, y], size } in group.query::<&Tile>() {
                let ([left, top], [right, bottom]) =
                    (cell([x, y]), cell([x + size[0], y + size[1]]));
                for row in screen.cells.iter_mut().take(bottom + 1).skip(top) {
                    row[left..=right.max(left)].fill(match terrain {
                        Terrain::Grass => (32, '.'),
                        Terrain::Cloud => (37, '░'),
                    });
                }
            }
        } else {
            let ahead = frame.fraction() * DT;
            for Body { kind, position: [x, y], velocity: [vx, vy] } in group.query::<&Body>() {
                let [column, row] = cell([x + vx * ahead, y + vy * ahead]);
                screen.cells[row][column] = match kind {
                    Kind::Car => (93, 'o'),
                    Kind::Plane => (96, 'A'),
                };
            }
        }
        Ok(())
    }

    fn end(&mut self, entities: &Entities, frame: &Frame, screen: &mut Screen) -> Result<()> {
        let count = |kind| entities.query::<&Body>().filter(|body| body.kind == kind).count();
        let (cars, planes) = (count(Kind::Car), count(Kind::Plane));
        screen.caption = format!("tick {}   o {cars} cars   A {planes} planes", frame.ticks());
        Ok(())
    }
}

impl fmt::Display for Screen {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "\x1b[H┌{:─<COLUMNS$}┐", format!(" {} ", self.caption))?;
        for row in &self.cells {
            f.write_str("│")?;
            for (colour, character) in row {
                write!(f, "\x1b[{colour}m{character}")?;
            }
            writeln!(f, "\x1b[0m│")?;
        }
        writeln!(f, "└{:─<COLUMNS$}┘", "")
    }
}
