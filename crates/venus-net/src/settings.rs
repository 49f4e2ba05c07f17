//! The settings of a session.

use std::fmt::Debug;
use std::path::PathBuf;
use std::time::Duration;

use venus_ecs::anyhow::{Result, bail, ensure};

use crate::event::Peer;

/// The settings of a [`Session`](crate::Session): the addresses of its peers, and how it runs.
/// [`Session::start`](crate::Session::start) checks the values.
#[doc(alias = "SessionBuilder")]
#[derive(Clone, Debug)]
#[must_use]
pub struct Settings<A> {
    pub(crate) peers: Vec<(Peer, A)>,
    pub(crate) shared: SharedSettings,
    pub(crate) local: LocalSettings,
}

/// The settings that must be the same for all peers.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct SharedSettings {
    pub players: usize,
    pub dt: f32,
    pub input_delay: usize,
    pub prediction_window: usize,
    pub check_every: u32,
    pub last_tick: Option<u64>,
}

/// The settings that may differ between peers.
#[derive(Clone, Debug)]
pub struct LocalSettings {
    /// The local player's number, or `None` for a spectator.
    pub player: Option<u8>,
    pub timeout: Duration,
    pub connect_timeout: Duration,
    pub desync_folder: PathBuf,
}

impl SharedSettings {
    /// Returns how far one player's confirmed tick can be behind another's. A player sends its
    /// input for a tick only once it has everyone's input for this many ticks earlier.
    pub fn max_confirmation_lag(&self) -> u64 {
        (self.prediction_window + self.input_delay + 1) as u64
    }
}

impl<A> Settings<A> {
    /// Creates the settings for the player with this `number`, which starts at 0. `peers` are the
    /// addresses of all the other players, in the order of their numbers.
    pub fn player(number: u8, peers: impl IntoIterator<Item = A>) -> Self {
        let numbers = (0..=u8::MAX).filter(|&other| other != number).map(Peer::Player);
        let peers: Vec<_> = numbers.zip(peers).collect();
        Self::new(Some(number), peers.len() + 1, peers)
    }

    /// Creates the settings for a spectator of a game with this many players. `host` is the address
    /// of the player who lists this spectator.
    pub fn spectator(players: u8, host: A) -> Self {
        Self::new(None, players.into(), vec![(Peer::Host, host)])
    }

    fn new(player: Option<u8>, players: usize, peers: Vec<(Peer, A)>) -> Self {
        let shared = SharedSettings {
            players,
            dt: 1.0 / 60.0,
            input_delay: 2,
            prediction_window: 8,
            check_every: 30,
            last_tick: None,
        };
        let local = LocalSettings {
            player,
            timeout: Duration::from_secs(3),
            connect_timeout: Duration::from_secs(60),
            desync_folder: ".".into(),
        };
        Self { peers, shared, local }
    }

    /// Sets the addresses of the spectators that this player hosts. The game doesn't start until
    /// they have connected.
    pub fn spectators(mut self, addresses: impl IntoIterator<Item = A>) -> Self {
        self.peers.retain(|(peer, _)| !matches!(peer, Peer::Spectator(_)));
        self.peers.extend((0..).map(Peer::Spectator).zip(addresses));
        self
    }

    /// Sets the duration of a tick in seconds. It is 1/60 by default.
    pub fn dt(mut self, dt: f32) -> Self {
        self.shared.dt = dt;
        self
    }

    /// Sets the number of ticks before an input takes effect, from 0 to 16. It is 2 by default. A
    /// longer delay makes rollbacks shorter.
    pub fn input_delay(mut self, ticks: usize) -> Self {
        self.shared.input_delay = ticks;
        self
    }

    /// Sets how many ticks may run on predicted inputs before the game waits, from 1 to 32. It is 8
    /// by default.
    #[doc(alias = "max_prediction")]
    pub fn prediction_window(mut self, ticks: usize) -> Self {
        self.shared.prediction_window = ticks;
        self
    }

    /// Sets the number of ticks between desync checks, from 1 to 3600. It is 30 by default. Each
    /// check costs as much as a save.
    #[doc(alias = "desync_detection")]
    pub fn check_every(mut self, ticks: u32) -> Self {
        self.shared.check_every = ticks;
        self
    }

    /// Makes the session stop when `engine.ticks()` reaches `tick`, and report
    /// [`Event::Finished`](crate::Event::Finished).
    pub fn last_tick(mut self, tick: u64) -> Self {
        self.shared.last_tick = Some(tick);
        self
    }

    /// Sets how long a peer may be silent before it is disconnected. It must be at least a second,
    /// and is 3 seconds by default.
    #[doc(alias = "disconnect_timeout")]
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.local.timeout = timeout;
        self
    }

    /// Sets how long to wait for a peer's first packet. It is a minute by default.
    pub fn connect_timeout(mut self, timeout: Duration) -> Self {
        self.local.connect_timeout = timeout;
        self
    }

    /// Sets the folder in which the worlds are saved after a desync. It is the working directory by
    /// default.
    pub fn desync_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.local.desync_folder = folder.into();
        self
    }
}

impl<A: PartialEq + Debug> Settings<A> {
    pub(crate) fn check(&self, first_tick: u64) -> Result<()> {
        let Self { peers, shared, local } = self;
        for (name, value, min, max) in [
            ("the number of players", shared.players, 2, 4),
            ("the player's number", local.player.unwrap_or(0).into(), 0, shared.players.max(1) - 1),
            ("the input delay", shared.input_delay, 0, 16),
            ("the prediction window", shared.prediction_window, 1, 32),
            ("the number of ticks between checks", shared.check_every as usize, 1, 3600),
        ] {
            ensure!(
                (min..=max).contains(&value),
                "{name} is {value}: it must be from {min} to {max}"
            );
        }
        let LocalSettings { timeout, player, .. } = local;
        ensure!(timeout.as_secs() >= 1, "the timeout is {timeout:?}: it must be a second or more");
        ensure!(
            player.is_some() || peers.len() == 1,
            "a spectator can't have spectators: list them in a player's settings"
        );
        if let Some(last) = shared.last_tick.filter(|&last| last < first_tick) {
            bail!("the last tick is {last}, but the engine is already at tick {first_tick}");
        }
        for (index, (peer, address)) in peers.iter().enumerate() {
            if let Some((earlier, _)) = peers[..index].iter().find(|(_, other)| other == address) {
                bail!("{earlier} and {peer} are both at {address:?}: each needs its own address");
            }
        }
        Ok(())
    }
}
