//! Turns keys into ticks, undos and redos.

use venus_ecs::crossbeam_channel::Receiver;
use venus_ecs::prelude::*;

use crate::board;
use crate::changes::Move;
use crate::rules::{Sokoban, Walk};

pub struct Game {
    pub engine: Engine,
    applied: Receiver<Changes>,
    /// Each move's changes, to show what combining saves. Undo has no need of them.
    log: Vec<Changes>,
    standing: usize,
}

impl Game {
    pub fn new() -> Result<Self> {
        let mut engine = Engine::new();
        engine.add_plugin(Sokoban)?;
        board::spawn(&mut engine);
        engine.start_history(16 << 20);
        Ok(Self { applied: engine.subscribe(), engine, log: Vec::new(), standing: 0 })
    }

    pub fn press(&mut self, key: char) -> Result<()> {
        match key.to_ascii_lowercase() {
            'u' => self.walk(Move(0, -1))?,
            'd' => self.walk(Move(0, 1))?,
            'l' => self.walk(Move(-1, 0))?,
            'r' => self.walk(Move(1, 0))?,
            'z' => self.standing -= usize::from(self.engine.undo()),
            'y' => self.standing += usize::from(self.engine.redo()),
            _ if key.is_whitespace() => {}
            _ => bail!("{key:?} is no move: u, d, l and r walk, z undoes and y redoes"),
        }
        Ok(())
    }

    fn walk(&mut self, step: Move) -> Result<()> {
        self.engine.edit("move", |engine| {
            engine.emit(Walk(step))?;
            engine.step(0.0)?;
            let mut changes = Changes::new();
            self.applied.try_iter().for_each(|of_one_set| changes.append(of_one_set));
            if changes.is_empty() {
                // Bumping into a wall is nothing to undo.
                engine.discard_edit();
            } else {
                self.log.splice(self.standing.., [changes]);
                self.standing += 1;
            }
            Ok(())
        })
    }

    /// All that leads from the start to the present board.
    pub fn changes(&self) -> Changes {
        let mut all = Changes::new();
        self.log[..self.standing].iter().for_each(|changes| all.append(changes.clone()));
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
