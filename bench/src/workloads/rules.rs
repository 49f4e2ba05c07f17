//! A whole tick of two heavy rules over 10,000 entities, applying the changes included: on a pool of
//! one thread, and of two.

use std::sync::mpsc;
use std::thread;

use serde::{Deserialize, Serialize};
use venus_ecs::prelude::*;

use super::threads::orbit;
use crate::components::*;
use crate::harness::*;

#[derive(Serialize, Deserialize)]
struct Shift(f32, f32);

#[change("shift")]
impl EntityChange for Shift {
    fn apply(&self, entity: &mut ChangeTarget) -> Result<()> {
        entity.get_mut::<Position>()?.advance(&Velocity { x: self.0, y: self.1 });
        Ok(())
    }
}

fn steer((id, from, velocity): (EntityId, &Position, &Velocity), _: &Before) -> Result<Changes> {
    let mut to = *from;
    orbit(&mut to, velocity);
    Ok(Changes::from_iter([(id, Shift((to.x - from.x) / 2.0, (to.y - from.y) / 2.0))]))
}

/// An engine stays on its thread, so it lives inside its pool and takes orders. Each gives a digest
/// if asked for one, and otherwise runs a tick.
fn engine_on(threads: usize) -> impl Fn(bool) -> u64 {
    let ((orders, inbox), (outbox, answers)) = (mpsc::channel(), mpsc::channel());
    thread::spawn(move || {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(move || {
            type Mover = (EntityId, &'static Position, &'static Velocity);
            let mut engine = Engine::new();
            let rules = Rules::new("heavy").each::<Mover>("one", steer).each::<Mover>("two", steer);
            engine.add_subsystem(rules).unwrap();
            engine.spawn_batch((0..10_000).map(mover));
            for wants_digest in inbox {
                let answer = if wants_digest {
                    engine.digest()
                } else {
                    engine.step(1.0).map(|()| 0).unwrap()
                };
                outbox.send(answer).unwrap();
            }
        });
    });
    move |wants_digest| {
        orders.send(wants_digest).unwrap();
        answers.recv().unwrap()
    }
}

pub fn entrants() -> Vec<Entrant> {
    let on = |form, threads| {
        entrant((VENUS, form), engine_on(threads), |ask| _ = ask(false), |ask| ask(true))
    };
    vec![on("1 thread", 1), on("2 threads", 2)]
}
