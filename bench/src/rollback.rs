//! Frames of a real session in which every guess is wrong, and is found out 8 ticks later.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Duration;

use venus_2d::prelude::*;
use venus_net::{Session, Settings, Transport};

use crate::harness::{FRAME, shown, timed};
use crate::physics::room;

const DEPTH: u64 = 8;

/// The frame, and for each side the packets on their way with the frame that they arrive in.
type Wire = Rc<RefCell<(u64, [VecDeque<(u64, Vec<u8>)>; 2])>>;

struct Link(Wire, usize);

impl Transport for Link {
    type Address = usize;

    fn send(&mut self, &to: &usize, packet: &[u8]) {
        let (frame, queues) = &mut *self.0.borrow_mut();
        queues[to].push_back((*frame + DEPTH, packet.to_vec()));
    }

    fn receive(&mut self) -> Option<(usize, Vec<u8>)> {
        let (frame, queues) = &mut *self.0.borrow_mut();
        queues[self.1].front().filter(|(arrival, _)| arrival <= frame)?;
        queues[self.1].pop_front().map(|(_, packet)| (1 - self.1, packet))
    }
}

pub fn report(quick: bool) {
    println!(
        "\n| a frame that rolls 2,000 bodies back 8 ticks | median | with a checksum | slowest | target |\n|---|--:|--:|--:|--:|"
    );
    for (name, gravity, bounce) in [("bouncing about", 0.0, 1.0), ("in a heap", 900.0, 0.0)] {
        let (wire, steps) = (Wire::default(), Rc::new(Cell::new(0)));
        let mut sides = [0, 1].map(|number| {
            let (engine, steps) = (room(2000, gravity, bounce), steps.clone());
            let settings = Settings::player(number as u8, [1 - number])
                .input_delay(0)
                .prediction_window(12)
                .timeout(Duration::from_secs(600));
            let session = Session::start(
                &engine,
                settings,
                Link(wire.clone(), number),
                move |engine, player, push: Option<u8>| {
                    steps.set(steps.get() + u64::from(player));
                    let body = engine.query_mut::<&mut Body>().nth(player.into()).unwrap();
                    body.velocity.x += f32::from(push.unwrap_or(0)) / 100.0;
                    Ok(())
                },
            );
            (engine, session.unwrap())
        });
        // Without a checksum, and with one.
        let mut times = [Vec::new(), Vec::new()];
        while sides[0].0.ticks() < if quick { 50 } else { 600 } {
            wire.borrow_mut().0 += 1;
            for (engine, session) in &mut sides {
                steps.set(0);
                let (before, mut events) = (session.confirmed_tick(), Vec::new());
                let time = timed(|| {
                    events = session
                        .update(engine, 1.0 / 60.0, |engine| Ok(engine.ticks() as u8))
                        .unwrap()
                });
                assert!(
                    !events.iter().any(|event| matches!(event, venus_net::Event::Desync { .. })),
                    "{events:?}"
                );
                if steps.get() == DEPTH + 1 {
                    times[usize::from(session.confirmed_tick() / 30 > before / 30)].push(time);
                }
            }
        }
        times.iter_mut().for_each(|times| times.sort());
        assert!(times.iter().all(|times| !times.is_empty()), "no frame rolled back {DEPTH} ticks");
        let slowest = *times.iter().flatten().max().unwrap();
        let [plain, checked] = times.map(|times| shown(times[times.len() / 2]));
        let verdict = if slowest > FRAME { ", **missed**" } else { "" };
        println!("| {name} | {plain} | {checked} | {} | 16.67 ms{verdict} |", shown(slowest));
    }
}
