//! Times the frames of a real session in which every prediction is wrong, and is corrected 8 ticks
//! later.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Duration;

use venus_2d::prelude::*;
use venus_net::{Session, Settings, Transport};

use crate::harness::{format_time, frame_target, timed};
use crate::physics::room;

const DEPTH: u64 = 8;
const SETTLED: &str = "rigid, in a heap that has settled";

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

/// Returns 2,000 rigid bodies that have fallen asleep. Unless the players are to push two of those,
/// each gets a character that runs on the roof.
fn settled_heap(is_pushed: bool) -> Engine {
    let mut engine = room(Physics::new().rigid_bodies(), 2000, 900.0, 0.0);
    // Nothing else stops a ball from rolling.
    for body in engine.query_mut::<&mut Body>() {
        body.angular_drag = 2.0;
    }
    while !engine.query::<&Body>().all(Body::is_asleep) {
        engine.step(1.0 / 60.0).unwrap();
        assert!(engine.ticks() < 3600, "the heap doesn't settle");
    }
    for player in (0..2u8).filter(|_| !is_pushed) {
        let place = Transform::at(2000.0 + 1000.0 * f32::from(player), -24.0);
        let id = engine.spawn((place, Collider::rect(12.0, 16.0), Body::character()));
        engine.set_name(id, &format!("player {player}")).unwrap();
    }
    engine
}

pub fn report(quick: bool) {
    println!(
        "\n| a frame that rolls 2,000 bodies back 8 ticks | median | with a checksum | slowest | target for the slowest | target for the median |\n|---|--:|--:|--:|--:|--:|"
    );
    let scenes: [(_, &dyn Fn() -> Engine); 4] = [
        ("bouncing about", &|| room(Physics::new(), 2000, 0.0, 1.0)),
        ("in a heap", &|| room(Physics::new(), 2000, 900.0, 0.0)),
        (SETTLED, &|| settled_heap(false)),
        ("rigid, in a heap that the players keep awake", &|| settled_heap(true)),
    ];
    for (name, scene) in scenes {
        let (network, steps) = (Network::default(), Rc::new(Cell::new(0)));
        let mut peers = [0, 1].map(|number| {
            let (engine, steps) = (scene(), steps.clone());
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
                    let character = engine.find(&format!("player {player}"));
                    let body = match character {
                        Some(id) => engine.get_mut::<Body>(id).unwrap(),
                        None => engine.query_mut::<&mut Body>().nth(player.into()).unwrap(),
                    };
                    let push = f32::from(push.unwrap_or(0));
                    body.velocity.x =
                        if body.walks { push - 127.5 } else { body.velocity.x + push / 100.0 };
                    Ok(())
                },
            );
            (engine, session.unwrap())
        });
        // The times of frames without a checksum, and of frames with one.
        let mut times = [Vec::new(), Vec::new()];
        let start = peers[0].0.ticks();
        let end = start + if quick { 50 } else { 600 };
        // A short run has few frames with a checksum, and those may happen not to roll back.
        while peers[0].0.ticks() < end || times.iter().any(Vec::is_empty) {
            assert!(peers[0].0.ticks() < end + 600, "no frame rolled back {DEPTH} ticks");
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
                    let [before, after] =
                        [before, session.confirmed_tick()].map(|tick| (tick - start) / 30);
                    times[usize::from(after > before)].push(time);
                }
            }
        }
        for times in &mut times {
            times.sort();
        }
        let slowest = *times.iter().flatten().max().unwrap();
        let target = match times[0][times[0].len() / 2] {
            _ if name != SETTLED => "",
            median if median < Duration::from_millis(4) => "4 ms",
            _ => "4 ms, **missed**",
        };
        let [plain, checked] = times.map(|times| format_time(times[times.len() / 2]));
        println!(
            "| {name} | {plain} | {checked} | {} | {} | {target} |",
            format_time(slowest),
            frame_target(slowest)
        );
    }
}
