//! Times the frames of a real session in which every prediction is wrong, and is corrected 8 ticks later.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Duration;

use venus_2d::prelude::*;
use venus_net::{Session, Settings, Transport};

use crate::harness::{format_time, frame_target, timed};
use crate::physics::room;

const DEPTH: u64 = 8;

/// The current frame, and the packets in flight to each peer, each with the frame of its arrival.
type Network = Rc<RefCell<(u64, [VecDeque<(u64, Vec<u8>)>; 2])>>;

struct Link(Network, usize);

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
        "\n| a frame that rolls 2,000 bodies back 8 ticks | median | with a checksum | slowest | target for the slowest |\n|---|--:|--:|--:|--:|"
    );
    for (name, gravity, restitution) in [("bouncing about", 0.0, 1.0), ("in a heap", 900.0, 0.0)] {
        let (network, steps) = (Network::default(), Rc::new(Cell::new(0)));
        let mut peers = [0, 1].map(|number| {
            let (engine, steps) = (room(2000, gravity, restitution), steps.clone());
            let settings = Settings::player(number as u8, [1 - number])
                .input_delay(0)
                .prediction_window(12)
                .timeout(Duration::from_secs(600));
            let session = Session::start(
                &engine,
                settings,
                Link(network.clone(), number),
                move |engine, player, push: Option<u8>| {
                    steps.set(steps.get() + u64::from(player));
                    let body = engine.query_mut::<&mut Body>().nth(player.into()).unwrap();
                    body.velocity.x += f32::from(push.unwrap_or(0)) / 100.0;
                    Ok(())
                },
            );
            (engine, session.unwrap())
        });
        // The times of frames without a checksum, and of frames with one.
        let mut times = [Vec::new(), Vec::new()];
        while peers[0].0.ticks() < if quick { 50 } else { 600 } {
            network.borrow_mut().0 += 1;
            for (engine, session) in &mut peers {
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
        for times in &mut times {
            times.sort();
        }
        assert!(times.iter().all(|times| !times.is_empty()), "no frame rolled back {DEPTH} ticks");
        let slowest = *times.iter().flatten().max().unwrap();
        let [plain, checked] = times.map(|times| format_time(times[times.len() / 2]));
        println!(
            "| {name} | {plain} | {checked} | {} | {} |",
            format_time(slowest),
            frame_target(slowest)
        );
    }
}
