//! The settings of a session.

use std::fmt::Debug;
use std::path::PathBuf;
use std::time::Duration;

use venus_ecs::anyhow::{Result, bail, ensure};

use crate::event::Peer;
use crate::seats::{MAX_PLAYERS, Seats};

/// The settings of a [`Session`](crate::Session): the addresses of its peers, and how it runs.
/// [`Session::start`](crate::Session::start) checks the values.
#[doc(alias = "SessionBuilder")]
#[derive(Clone, Debug)]
#[must_use]
pub struct Settings<A> {
    pub(crate) contacts: Vec<Contact<A>>,
    pub(crate) shared: SharedSettings,
    pub(crate) local: LocalSettings,
}

/// Another side, with its players.
#[derive(Clone, Debug)]
pub struct Contact<A> {
    pub peer: Peer,
    pub seats: Seats,
    pub address: A,
}

impl<A> Contact<A> {
    pub fn player(number: u8, address: A) -> Self {
        Self { peer: Peer::Player(number), seats: Seats::of([number]), address }
    }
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
    pub allows_joining: bool,
}

/// The settings that may differ between peers.
#[derive(Clone, Debug)]
pub struct LocalSettings {
    /// The numbers of the players at this machine. A spectator has none.
    pub players: Vec<u8>,
    pub late_players: Vec<u8>,
    pub timeout: Duration,
    pub connect_timeout: Duration,
    pub patience: Duration,
    pub desync_folder: PathBuf,
}

impl LocalSettings {
    pub fn seats(&self) -> Seats {
        Seats::of(self.players.iter().copied())
    }
}

impl SharedSettings {
    /// Returns the one-way latency, in ticks, up to which the game runs at full speed.
    pub fn max_latency(&self) -> u64 {
        (self.prediction_window + self.input_delay) as u64
    }
}

impl<A> Settings<A> {
    /// Creates the settings for the player with this `number`, which starts at 0. `peers` are the
    /// addresses of all the other players, in the order of their numbers.
    pub fn player(number: u8, peers: impl IntoIterator<Item = A>) -> Self {
        let numbers = (0..=u8::MAX).filter(|&other| other != number);
        let contacts = Vec::from_iter(numbers.zip(peers).map(|(it, at)| Contact::player(it, at)));
        Self::new(vec![number], contacts.len() + 1, contacts)
    }

    /// Creates the settings for a game in which players may share a machine. `addresses` has each
    /// player's address in the order of their numbers, with `None` for those at this machine.
    pub fn players(addresses: impl IntoIterator<Item = Option<A>>) -> Self
    where
        A: PartialEq,
    {
        let (mut own, mut contacts, mut count) = (Vec::new(), Vec::<Contact<A>>::new(), 0);
        for (number, address) in (0..=u8::MAX).zip(addresses) {
            count += 1;
            let Some(address) = address else {
                own.push(number);
                continue;
            };
            match contacts.iter_mut().find(|contact| contact.address == address) {
                Some(contact) => contact.seats |= Seats::of([number]),
                None => contacts.push(Contact::player(number, address)),
            }
        }
        Self::new(own, count, contacts)
    }

    /// Creates the settings for a spectator of a game with this many players. `host` is the address
    /// of the player who lists this spectator.
    pub fn spectator(players: u8, host: A) -> Self {
        let host = Contact { peer: Peer::Host, seats: Seats::NONE, address: host };
        Self::new(Vec::new(), players.into(), vec![host])
    }

    pub(crate) fn new(own: Vec<u8>, players: usize, contacts: Vec<Contact<A>>) -> Self {
        let shared = SharedSettings {
            players,
            dt: 1.0 / 60.0,
            input_delay: 2,
            prediction_window: 8,
            check_every: 30,
            last_tick: None,
            allows_joining: false,
        };
        let local = LocalSettings {
            players: own,
            late_players: Vec::new(),
            timeout: Duration::from_secs(3),
            connect_timeout: Duration::from_secs(60),
            patience: Duration::from_millis(500),
            desync_folder: ".".into(),
        };
        Self { contacts, shared, local }
    }

    /// Sets the addresses of the spectators that this player hosts. Unless they
    /// [may join](Self::allow_joining) later, the game doesn't start until they have connected.
    pub fn spectators(mut self, addresses: impl IntoIterator<Item = A>) -> Self {
        self.contacts.retain(|contact| !matches!(contact.peer, Peer::Spectator(_)));
        let peers = (0..).map(Peer::Spectator).zip(addresses);
        let seats = Seats::NONE;
        self.contacts.extend(peers.map(|(peer, address)| Contact { peer, seats, address }));
        self
    }

    /// Sets whether players and spectators may join the running game, and come back to it. They get
    /// the confirmed world from one of the others. It is off by default.
    #[doc(alias("reconnect", "late_join", "drop_in"))]
    pub fn allow_joining(mut self, is_allowed: bool) -> Self {
        self.shared.allows_joining = is_allowed;
        self
    }

    /// Names the players that the start doesn't wait for, because they [may join](Self::allow_joining)
    /// later. Give every side the same ones.
    pub fn late_players(mut self, numbers: impl IntoIterator<Item = u8>) -> Self {
        self.local.late_players = numbers.into_iter().collect();
        self
    }

    /// Sets how long the game waits for a silent player who [may come back](Self::allow_joining). It
    /// then goes on, with default inputs for that player until the [timeout](Self::timeout). It must be
    /// at least a quarter of a second, and is half a second by default.
    pub fn patience(mut self, patience: Duration) -> Self {
        self.local.patience = patience;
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
        let Self { contacts, shared, local } = self;
        let (number, late) = (local.players.last(), local.late_players.iter().max());
        let last_player = shared.players.max(1) - 1;
        for (name, value, min, max) in [
            ("the number of players", shared.players, 2, MAX_PLAYERS),
            ("the player's number", number.map_or(0, |&it| it.into()), 0, last_player),
            ("a late player's number", late.map_or(0, |&it| it.into()), 0, last_player),
            ("the input delay", shared.input_delay, 0, 16),
            ("the prediction window", shared.prediction_window, 1, 32),
            ("the number of ticks between checks", shared.check_every as usize, 1, 3600),
        ] {
            ensure!(
                (min..=max).contains(&value),
                "{name} is {value}: it must be from {min} to {max}"
            );
        }
        let LocalSettings { timeout, patience, .. } = local;
        ensure!(timeout.as_secs() >= 1, "the timeout is {timeout:?}: it must be a second or more");
        ensure!(patience.as_millis() >= 250, "the patience is {patience:?}: give 250 ms or more");
        ensure!(
            late.is_none() || shared.allows_joining,
            "late players must be able to join: call `allow_joining(true)`"
        );
        ensure!(
            Seats::of(local.late_players.iter().copied()).len() < shared.players,
            "all players are late, so nobody would start the game: leave one out"
        );
        let has_spectators = contacts.iter().any(|it| matches!(it.peer, Peer::Spectator(_)));
        ensure!(
            number.is_some() || !has_spectators,
            "a spectator can't have spectators: list them in a player's settings"
        );
        ensure!(
            number.is_some() || shared.allows_joining || contacts[0].peer == Peer::Host,
            "no player is at this machine: give `None` as its address, or use `Settings::spectator`"
        );
        if let Some(last) = shared.last_tick.filter(|&last| last < first_tick) {
            bail!("the last tick is {last}, but the engine is already at tick {first_tick}");
        }
        for (index, Contact { peer, address, .. }) in contacts.iter().enumerate() {
            if let Some(earlier) = contacts[..index].iter().find(|other| other.address == *address)
            {
                let earlier = earlier.peer;
                bail!("{earlier} and {peer} are both at {address:?}: each needs its own address");
            }
        }
        Ok(())
    }
}
