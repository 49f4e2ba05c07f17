//! The load generator. Each player sends at 60 Hz, at a random phase of its own.
//!
//! Most players read once a tick, as a game does. Those in a sample of rooms read as soon as something
//! arrives, and only their packets are timed.

use std::time::{Duration, Instant};

use anyhow::Result;
use mio::{Events, Interest, Poll, Token};

use crate::player::{PLAYERS, Player};

const TICK: Duration = Duration::from_nanos(1_000_000_000 / 60);
const TIMED_ROOMS: usize = 25;
/// A packet that has not arrived this long after the last was sent counts as lost.
const DRAIN: Duration = Duration::from_secs(3);

pub struct Load {
    players: Vec<Player>,
    /// Each player's phase and index, in order of phase.
    schedule: Vec<(Duration, usize)>,
    poll: Poll,
    buffer: Vec<u8>,
    /// Stamps count from here.
    epoch: Instant,
}

#[derive(Default)]
pub struct Outcome {
    /// The packets that a generator without limits would have sent.
    pub planned: usize,
    pub sent: usize,
    pub received: usize,
    /// The generator's time, without its spinning.
    pub busy: Duration,
    latencies: Vec<Duration>,
}

impl Outcome {
    pub fn latency(&self, quantile: f64) -> Duration {
        let index = (self.latencies.len() as f64 * quantile) as usize;
        self.latencies.get(index).copied().unwrap_or(Duration::MAX)
    }
}

fn is_timed(player: usize) -> bool {
    player < TIMED_ROOMS * PLAYERS
}

impl Load {
    pub fn connect(url: &str, rooms: usize) -> Result<Self> {
        let (poll, mut random) = (Poll::new()?, fastrand::Rng::with_seed(1));
        let (mut players, mut schedule) = (Vec::new(), Vec::new());
        for index in 0..rooms * PLAYERS {
            let mut player = Player::join(url, index / PLAYERS, index % PLAYERS)?;
            if is_timed(index) {
                poll.registry().register(&mut player.stream, Token(index), Interest::READABLE)?;
            }
            players.push(player);
            schedule.push((TICK.mul_f64(random.f64()), index));
        }
        schedule.sort();
        Ok(Self { players, schedule, poll, buffer: vec![0; 16 * 1024], epoch: Instant::now() })
    }

    /// Sends for a time, and then waits for the packets that are on their way.
    pub fn play(&mut self, duration: Duration) -> Result<Outcome> {
        let planned = duration.div_duration_f64(TICK) as usize * self.players.len() * (PLAYERS - 1);
        let mut outcome = Outcome { planned, ..Outcome::default() };
        outcome.latencies.reserve(planned.min(1 << 20));
        let mut events = Events::with_capacity(256);
        let (start, mut turn) = (Instant::now(), 0);
        while start.elapsed() < duration {
            // This spins, because waking from a sleep would count as the relay's latency.
            let began = Instant::now();
            self.poll.poll(&mut events, Some(Duration::ZERO))?;
            for event in &events {
                self.receive(event.token().0, &mut outcome)?;
            }
            let (phase, index) = self.schedule[turn % self.schedule.len()];
            let is_due = start.elapsed() >= TICK * (turn / self.schedule.len()) as u32 + phase;
            if is_due {
                if !is_timed(index) {
                    self.receive(index, &mut outcome)?;
                }
                self.players[index].send(self.epoch.elapsed().as_nanos() as u64)?;
                outcome.sent += PLAYERS - 1;
                turn += 1;
            }
            if is_due || !events.is_empty() {
                outcome.busy += began.elapsed();
            }
        }
        while outcome.received < outcome.sent && start.elapsed() < duration + DRAIN {
            for index in 0..self.players.len() {
                self.receive(index, &mut outcome)?;
            }
        }
        outcome.latencies.sort();
        Ok(outcome)
    }

    fn receive(&mut self, index: usize, outcome: &mut Outcome) -> Result<()> {
        self.players[index].receive(&mut self.buffer, |stamp| {
            outcome.received += 1;
            if is_timed(index) {
                outcome.latencies.push(self.epoch.elapsed() - Duration::from_nanos(stamp));
            }
        })
    }
}
