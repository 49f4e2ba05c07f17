//! Turns keys into ticks, undos and redos.

use venus_ecs::crossbeam_channel::Receiver;
use venus_ecs::prelude::*;

use crate::board;
use crate::changes::Move;
use crate::rules::{Sokoban, Walk};

pub struct Game {
    pub engine: Engine,
    applied: Receiver<Changes>,
    /// The changes of each move, kept to show how much combining saves. Undo doesn't need them.
    log: Vec<Changes>,
    /// The number of moves in `log` that haven't been undone.
    moves_done: usize,
}

impl Game {
    pub fn new() -> Result<Self> {
        let mut engine = Engine::new();
        engine.add_plugin(Sokoban)?;
        board::spawn(&mut engine);
        engine.start_history(16 << 20);
        Ok(Self { applied: engine.subscribe(), engine, log: Vec::new(), moves_done: 0 })
    }

    pub fn press(&mut self, key: char) -> Result<()> {
        match key.to_ascii_lowercase() {
            'u' => self.walk(Move(0, -1))?,
            'd' => self.walk(Move(0, 1))?,
            'l' => self.walk(Move(-1, 0))?,
            'r' => self.walk(Move(1, 0))?,
            'z' => self.moves_done -= usize::from(self.engine.undo()),
            'y' => self.moves_done += usize::from(self.engine.redo()),
            _ if key.is_whitespace() => {}
            _ => bail!("{key:?} is not a move: u, d, l and r walk, z undoes and y redoes"),
        }
        Ok(())
    }

    fn walk(&mut self, step: Move) -> Result<()> {
        self.engine.edit("move", |engine| {
            engine.emit(Walk(step))?;
            engine.step(0.0)?;
            let mut changes = Changes::new();
            for applied in self.applied.try_iter() {
                changes.append(applied);
            }
            if changes.is_empty() {
                // Bumping into a wall must not become an undo step.
                engine.discard_edit();
            } else {
                self.log.splice(self.moves_done.., [changes]);
                self.moves_done += 1;
            }
            Ok(())
        })
    }

    /// Returns the changes that lead from the initial board to the current one.
    pub fn changes(&self) -> Changes {
        let mut all = Changes::new();
        for changes in &self.log[..self.moves_done] {
            all.append(changes.clone());
        }
        all
    }

    pub fn savings(&self) -> Result<String> {
        let (all, combined) = (self.changes(), self.changes().combined());
        let (long, short) = (all.to_json()?.len(), combined.to_json()?.len());
        Ok(format!(
            "{} changes take {long} bytes; combined, {} take {short}, which saves {} bytes",
            all.len(),
            combined.len(),
            long.saturating_sub(short)
        ))
    }
}
