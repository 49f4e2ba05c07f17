//! Times a whole tick of two heavy rules over 10,000 entities, including applying the changes, on
//! one thread and on two.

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

/// Starts an engine inside a thread pool, since an engine can't move between threads. The returned
/// closure asks it for a digest if given `true`, and otherwise runs a tick.
fn engine_on(threads: usize) -> impl Fn(bool) -> u64 {
    let ((requests, inbox), (outbox, responses)) = (mpsc::channel(), mpsc::channel());
    thread::spawn(move || {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(move || {
            type Mover = (EntityId, &'static Position, &'static Velocity);
            let mut engine = Engine::new();
            let rules = Rules::new("heavy").each::<Mover>("one", steer).each::<Mover>("two", steer);
            engine.add_subsystem(rules).unwrap();
            engine.spawn_batch((0..10_000).map(mover));
            for wants_digest in inbox {
                let response = if wants_digest {
                    engine.digest()
                } else {
                    engine.step(1.0).map(|()| 0).unwrap()
                };
                outbox.send(response).unwrap();
            }
        });
    });
    move |wants_digest| {
        requests.send(wants_digest).unwrap();
        responses.recv().unwrap()
    }
}

pub fn cases() -> Vec<Case> {
    let on = |variant, threads| {
        case(
            (VENUS, variant),
            engine_on(threads),
            |request| _ = request(false),
            |request| request(true),
        )
    };
    vec![on("1 thread", 1), on("2 threads", 2)]
}
