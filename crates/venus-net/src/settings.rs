//! Who plays, and how.

use std::fmt::Debug;
use std::path::PathBuf;
use std::time::Duration;

use venus_ecs::anyhow::{Result, bail, ensure};

use crate::event::Peer;

/// Who takes part in a [`Session`](crate::Session), by address; and how it runs.
#[derive(Clone, Debug)]
#[must_use]
pub struct Settings<A> {
    pub(crate) peers: Vec<(Peer, A)>,
    pub(crate) terms: Terms,
    pub(crate) local: Local,
}

/// What all peers must have alike.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct Terms {
    pub players: usize,
    pub dt: f32,
    pub delay: usize,
    pub window: usize,
    pub check_every: u32,
    pub last_tick: Option<u64>,
}

#[derive(Clone, Debug)]
pub struct Local {
    /// `None` for a spectator.
    pub player: Option<u8>,
    pub timeout: Duration,
    pub connect_timeout: Duration,
    pub desync_folder: PathBuf,
}

impl Terms {
    /// How far one player's confirmed tick can lie behind another's: each has sent its input for a
    /// tick only once it had everyone's for this much earlier.
    pub fn spread(&self) -> u64 {
        (self.window + self.delay + 1) as u64
    }
}

impl<A> Settings<A> {
    /// For player `number`, from 0. `peers` are all the other players, in the order of their numbers.
    pub fn player(number: u8, peers: impl IntoIterator<Item = A>) -> Self {
        let numbers = (0..=u8::MAX).filter(|&other| other != number).map(Peer::Player);
        let peers: Vec<_> = numbers.zip(peers).collect();
        Self::new(Some(number), peers.len() + 1, peers)
    }

    /// For a spectator of a game of this many players. `host` is the one that lists it.
    pub fn spectator(players: u8, host: A) -> Self {
        Self::new(None, players.into(), vec![(Peer::Host, host)])
    }

    fn new(player: Option<u8>, players: usize, peers: Vec<(Peer, A)>) -> Self {
        let terms = Terms {
            players,
            dt: 1.0 / 60.0,
            delay: 2,
            window: 8,
            check_every: 30,
            last_tick: None,
        };
        let local = Local {
            player,
            timeout: Duration::from_secs(3),
            connect_timeout: Duration::from_secs(60),
            desync_folder: ".".into(),
        };
        Self { peers, terms, local }
    }

    /// Those who watch through this player. The game waits for them to start.
    pub fn spectators(mut self, addresses: impl IntoIterator<Item = A>) -> Self {
        self.peers.retain(|(peer, _)| !matches!(peer, Peer::Spectator(_)));
        self.peers.extend((0..).map(Peer::Spectator).zip(addresses));
        self
    }

    /// The seconds of a tick; 1/60 at first.
    pub fn dt(mut self, dt: f32) -> Self {
        self.terms.dt = dt;
        self
    }

    /// The ticks until an input takes effect, from 0 to 16; 2 at first. More makes rollbacks shorter.
    pub fn input_delay(mut self, ticks: usize) -> Self {
        self.terms.delay = ticks;
        self
    }

    /// The ticks that may be run on guessed inputs before the game waits, from 1 to 32; 8 at first.
    pub fn prediction_window(mut self, ticks: usize) -> Self {
        self.terms.window = ticks;
        self
    }

    /// The ticks between comparisons of checksums, from 1 to 3600; 30 at first. Each costs a save.
    pub fn check_every(mut self, ticks: u32) -> Self {
        self.terms.check_every = ticks;
        self
    }

    /// Stops once `engine.ticks()` is this, with [`Event::Finished`](crate::Event::Finished).
    pub fn last_tick(mut self, tick: u64) -> Self {
        self.terms.last_tick = Some(tick);
        self
    }

    /// The silence after which a peer is gone, of a second or more; 3 seconds at first.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.local.timeout = timeout;
        self
    }

    /// How long a peer's first packet is waited for; a minute at first.
    pub fn connect_timeout(mut self, timeout: Duration) -> Self {
        self.local.connect_timeout = timeout;
        self
    }

    /// Where a desync leaves its saves; at first in the working directory.
    pub fn desync_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.local.desync_folder = folder.into();
        self
    }
}

impl<A: PartialEq + Debug> Settings<A> {
    pub(crate) fn check(&self, first_tick: u64) -> Result<()> {
        let Self { peers, terms, local } = self;
        for (name, value, least, most) in [
            ("the number of players", terms.players, 2, 4),
            ("the player's number", local.player.unwrap_or(0).into(), 0, terms.players.max(1) - 1),
            ("the input delay", terms.delay, 0, 16),
            ("the prediction window", terms.window, 1, 32),
            ("the number of ticks between checks", terms.check_every as usize, 1, 3600),
        ] {
            ensure!(
                (least..=most).contains(&value),
                "{name} is {value}: it must be from {least} to {most}"
            );
        }
        let Local { timeout, player, .. } = local;
        ensure!(timeout.as_secs() >= 1, "the timeout is {timeout:?}: it must be a second or more");
        ensure!(
            player.is_some() || peers.len() == 1,
            "a spectator can't have spectators: list them at a player"
        );
        if let Some(last) = terms.last_tick.filter(|&last| last < first_tick) {
            bail!("the last tick is {last}, but the engine is at {first_tick} already");
        }
        for (place, (peer, address)) in peers.iter().enumerate() {
            if let Some((twin, _)) = peers[..place].iter().find(|(_, other)| other == address) {
                bail!("{twin} and {peer} are both at {address:?}: each needs its own address");
            }
        }
        Ok(())
    }
}
