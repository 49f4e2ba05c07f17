//! A game in which every input leaves a mark, and a table of sides that play it.

pub use std::cell::{Cell, RefCell};
pub use std::collections::BTreeMap;
pub use std::rc::Rc;
pub use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use venus_ecs::crossbeam_channel::Receiver;
pub use venus_ecs::prelude::*;
pub use venus_net::{Event, Mismatch, Peer, Session, Settings, Transport, Udp};

pub use crate::link::{Link, Network};

pub const DT: f32 = 1.0 / 60.0;

/// Its values differ in size, and one is equal to another that isn't the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Move {
    #[default]
    Rest,
    Steer(f32),
    Fire(u8),
}

#[derive(Clone, Serialize, Deserialize, Component)]
#[component(save = "shot")]
pub struct Shot {
    pub life: u8,
}

#[derive(Clone, Default, Serialize, Deserialize, Component)]
#[component(save = "tally")]
pub struct Tally {
    pub hash: u64,
    pub absences: u64,
    /// The players who are in the game, one bit each.
    pub seated: u8,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Burst(u64, EntityId);

pub fn engine() -> Engine {
    let mut engine = Engine::new();
    engine.insert_resource(Tally::default());
    let age = each::<(EntityId, &mut Shot)>("age", |(id, shot), tick| {
        shot.life -= 1;
        if shot.life == 0 {
            tick.despawn(id);
            tick.emit(Burst(tick.resource::<Tally>()?.hash, id));
        }
        Ok(())
    });
    engine.add_subsystem(age).unwrap();
    engine
}

pub fn apply(engine: &mut Engine, player: u8, input: Option<Move>) -> Result<()> {
    let mark = match input {
        None | Some(Move::Rest) => 0,
        Some(Move::Steer(way)) => way.to_bits(),
        Some(Move::Fire(life)) => {
            engine.spawn_on(player.into(), Shot { life });
            life.into()
        }
    };
    let tally = engine.resource_mut::<Tally>()?;
    tally.hash = tally.hash.wrapping_mul(31).wrapping_add(mark.into());
    tally.absences += u64::from(input.is_none());
    Ok(())
}

/// Notes that a player has come or gone.
pub fn seat(engine: &mut Engine, player: u8) -> Result<()> {
    let tally = engine.resource_mut::<Tally>()?;
    tally.seated ^= 1 << player;
    tally.hash ^= u64::from(tally.seated);
    Ok(())
}

/// A player's `count`th input. It lasts for a few ticks, so that guesses are right and wrong.
pub fn script(player: u8, count: u64) -> Move {
    let mut rng =
        fastrand::Rng::with_seed((count / (3 + u64::from(player))) << 8 | u64::from(player));
    [Move::Rest, Move::Steer(0.0), Move::Steer(-0.0), Move::Fire(rng.u8(1..20))][rng.usize(..4)]
}

/// The checksum and the events of a run with no network.
pub fn straight(players: u8, delay: u64, ticks: u64) -> (u64, Vec<Burst>) {
    straight_on(engine(), players, delay, ticks)
}

pub fn straight_on(engine: Engine, players: u8, delay: u64, ticks: u64) -> (u64, Vec<Burst>) {
    run_offline(engine, players, ticks, |tick, player| {
        Some(tick.checked_sub(delay).map(|count| script(player, count)).unwrap_or_default())
    })
}

pub fn run_offline(
    mut engine: Engine,
    players: u8,
    ticks: u64,
    input: impl Fn(u64, u8) -> Option<Move>,
) -> (u64, Vec<Burst>) {
    let bursts = engine.subscribe();
    for tick in 0..ticks {
        for player in 0..players {
            let was_present = tick > 0 && input(tick - 1, player).is_some();
            if was_present != input(tick, player).is_some() {
                seat(&mut engine, player).unwrap();
            }
            apply(&mut engine, player, input(tick, player)).unwrap();
        }
        engine.step(DT).unwrap();
    }
    (engine.checksum().unwrap(), bursts.try_iter().collect())
}

pub type Applied = BTreeMap<(u64, u8), Option<Move>>;

pub struct Side {
    pub engine: Engine,
    pub session: Session<Move>,
    pub events: Vec<Event>,
    pub errors: Vec<String>,
    pub bursts: Receiver<Burst>,
    /// First runs, and reruns.
    pub runs: Rc<Cell<[u64; 2]>>,
    /// The inputs that each tick was last run with.
    pub applied: Rc<RefCell<Applied>>,
    /// Each input that was sampled for a local player.
    pub sampled: Vec<(u8, Move)>,
    /// A frozen side gets no frames.
    pub is_frozen: bool,
}

struct Counter(Rc<Cell<[u64; 2]>>);

impl Subsystem for Counter {
    fn begin(&mut self, _: &mut Entities, tick: &mut Tick) -> Result<()> {
        let mut runs = self.0.get();
        runs[usize::from(tick.is_rerun())] += 1;
        self.0.set(runs);
        Ok(())
    }
}

impl Side {
    pub fn new<T: Transport>(
        mut engine: Engine,
        settings: Settings<T::Address>,
        transport: T,
    ) -> Self {
        let runs = Rc::<Cell<_>>::default();
        engine.add_subsystem(Counter(runs.clone())).unwrap();
        let applied = Rc::<RefCell<Applied>>::default();
        let notes = applied.clone();
        let apply = move |engine: &mut Engine, player, input| {
            notes.borrow_mut().insert((engine.ticks(), player), input);
            apply(engine, player, input)
        };
        let mut session = Session::start(&engine, settings, transport, apply).unwrap();
        session.on_join(seat);
        session.on_leave(seat);
        let bursts = session.confirmed_events(&mut engine).unwrap();
        Self {
            engine,
            session,
            events: Vec::new(),
            errors: Vec::new(),
            bursts,
            runs,
            applied,
            sampled: Vec::new(),
            is_frozen: false,
        }
    }

    pub fn update(&mut self) {
        if self.is_frozen {
            return;
        }
        let players = self.session.local_players().to_vec();
        let sample = |_: &Engine| {
            let count = self.sampled.len();
            let player = players[count % players.len()];
            self.sampled.push((player, script(player, (count / players.len()) as u64)));
            Ok(self.sampled[count].1)
        };
        match self.session.update(&mut self.engine, DT, sample) {
            Ok(events) => self.events.extend(events),
            Err(error) => self.errors.push(format!("{error:#}")),
        }
    }

    pub fn saw(&self, event: Event) -> bool {
        self.events.contains(&event)
    }

    pub fn has_finished(&self) -> bool {
        self.saw(Event::Finished)
    }

    pub fn outcome(&self) -> (u64, Vec<Burst>) {
        assert_eq!(self.errors, [""; 0]);
        assert!(
            !self.events.iter().any(|event| matches!(event, Event::Desync { .. })),
            "{:?}",
            self.events
        );
        (self.engine.checksum().unwrap(), self.bursts.try_iter().collect())
    }
}

pub fn player(number: u8, players: u8) -> Settings<u8> {
    let settings = Settings::player(number, (0..players).filter(|&other| other != number));
    settings.desync_folder(env!("CARGO_TARGET_TMPDIR"))
}

pub struct Table {
    pub net: Rc<RefCell<Network>>,
    pub sides: Vec<Side>,
}

impl Table {
    /// Each side's address is its place among them.
    pub fn new(
        net: Rc<RefCell<Network>>,
        settings: impl IntoIterator<Item = Settings<u8>>,
    ) -> Self {
        Self::of(net, settings.into_iter().map(|settings| (engine(), settings)))
    }

    pub fn of(
        net: Rc<RefCell<Network>>,
        sides: impl IntoIterator<Item = (Engine, Settings<u8>)>,
    ) -> Self {
        let side =
            |((engine, settings), number)| Side::new(engine, settings, Link(net.clone(), number));
        Self { sides: sides.into_iter().zip(0..).map(side).collect(), net }
    }

    pub fn run(&mut self, frames: u64) {
        for _ in 0..frames {
            self.net.borrow_mut().frame += 1;
            self.sides.iter_mut().for_each(Side::update);
        }
    }

    /// Cuts all links between these addresses and the others, and mends the rest.
    pub fn split(&mut self, apart: &[u8]) {
        let pairs = (0..5).flat_map(|from| (0..5).map(move |to| (from, to)));
        let crossing = pairs.filter(|(from, to)| apart.contains(from) != apart.contains(to));
        self.net.borrow_mut().cut = crossing.collect();
    }

    /// Runs frames in which one side is frozen.
    pub fn freeze(&mut self, index: usize, frames: u64) {
        self.sides[index].is_frozen = true;
        self.run(frames);
        self.sides[index].is_frozen = false;
    }

    /// Ends a side's process, with no goodbye.
    pub fn kill(&mut self, index: usize) {
        let loss = std::mem::replace(&mut self.net.borrow_mut().loss, 1.0);
        self.sides.remove(index);
        self.net.borrow_mut().loss = loss;
    }

    /// Runs frames until `is_done` holds for all sides.
    #[track_caller]
    pub fn until(&mut self, is_done: impl Fn(&Side) -> bool) {
        let (start, mut idle) = (Instant::now(), 0);
        while !self.sides.iter().all(&is_done) {
            let progress =
                |sides: &[Side]| Vec::from_iter(sides.iter().map(|side| side.engine.ticks()));
            let before = progress(&self.sides);
            self.run(1);
            // Timeouts go by the real clock.
            idle = if progress(&self.sides) == before { idle + 1 } else { 0 };
            if idle > 30 {
                std::thread::sleep(Duration::from_millis(1));
            }
            let events =
                || Vec::from_iter(self.sides.iter().map(|side| (&side.events, &side.errors)));
            assert!(start.elapsed().as_secs() < 100, "stuck at {before:?}: {:?}", events());
        }
    }
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in {text:?}");
}
