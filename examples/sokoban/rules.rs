//! The game's logic: pure functions from the board to changes.

use serde::{Deserialize, Serialize};
use venus_ecs::on_event;
use venus_ecs::prelude::*;

use crate::board::{Cell, Piece, Tally, Trophy};
use crate::changes::{Count, Move, Verdict};

/// The event that a key sends, and the resource that keeps it for the rules.
#[derive(Clone, Copy, Serialize, Deserialize, Component)]
#[component(save = "walk")]
pub struct Walk(pub Move);

pub struct Sokoban;

impl Plugin for Sokoban {
    fn build(self, engine: &mut Engine) -> Result<()> {
        engine.register_event::<Walk>("walk")?;
        engine.insert_resource(Walk(Move(0, 0)));
        engine.add_subsystem(on_event("Input", |walk: &Walk, _, tick| {
            tick.insert_resource(*walk);
            Ok(())
        }))?;
        let pieces = Rules::new("moving").each::<(EntityId, &Cell, &Piece)>("walk", walk).each::<(
            EntityId,
            &Cell,
            &Piece,
        )>(
            "slide", slide,
        );
        engine.add_subsystem(pieces)?;
        // This is a second rule set, because it must see the board after the move.
        engine.add_subsystem(Rules::new("judging").rule("judge", Requirements::none(), judge))?;
        Ok(())
    }
}

fn has_piece(before: &Before, at: Cell, wanted: Piece) -> bool {
    before.entities().query::<(&Cell, &Piece)>().any(|found| found == (&at, &wanted))
}

fn is_free(before: &Before, at: Cell) -> bool {
    !has_piece(before, at, Piece::Wall) && !has_piece(before, at, Piece::Crate)
}

fn walk((id, &cell, &piece): (EntityId, &Cell, &Piece), before: &Before) -> Result<Changes> {
    let mut changes = Changes::new();
    if piece == Piece::Player {
        let step = before.resource::<Walk>()?.0;
        let ahead = step.from(cell);
        let pushes = has_piece(before, ahead, Piece::Crate);
        if is_free(before, if pushes { step.from(ahead) } else { ahead }) {
            changes.push(id, step);
            changes.push_world(Count(Tally { moves: 1, pushes: pushes.into() }));
        }
    }
    Ok(changes)
}

/// Pushes a crate. It sees the player's old position even though `walk` runs first, because all
/// rules of a set see the same world.
fn slide((id, &cell, &piece): (EntityId, &Cell, &Piece), before: &Before) -> Result<Changes> {
    let step = before.resource::<Walk>()?.0;
    let behind = Move(-step.0, -step.1).from(cell);
    let slides = piece == Piece::Crate
        && has_piece(before, behind, Piece::Player)
        && is_free(before, step.from(cell));
    Ok(Changes::from_iter(slides.then_some((id, step))))
}

fn judge(before: &Before) -> Result<Changes> {
    let all = before.entities();
    let mut crates = all.query::<(&Cell, &Piece)>().filter(|&(_, &piece)| piece == Piece::Crate);
    let is_solved = crates.all(|(&cell, _)| has_piece(before, cell, Piece::Goal));
    let mut changes = Changes::new();
    match all.query::<(EntityId, &Trophy)>().next() {
        None if is_solved => changes.push_world(Verdict::Award),
        Some((trophy, _)) if !is_solved => changes.push_world(Verdict::Revoke(trophy)),
        _ => {}
    }
    Ok(changes)
}
