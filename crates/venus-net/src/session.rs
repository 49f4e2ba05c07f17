//! The session, which the game loop updates once a frame.
//!
//! An update passes through three parts. `Peers` receives packets, refuses peers whose game
//! differs, and detects disconnects. The `Epoch` gives their messages to ggrs, which answers with
//! requests to save, load and advance. The `Timeline` carries those out on the engine.
//!
//! # Invariants
//!
//! - On the timeline, `finalized <= confirmed <= current`, except for a spectator that has lost its
//!   host and finalizes all that it has run. No finalized tick is ever rolled back.
//! - The game's confirmed events and the errors of its ticks are reported only for finalized ticks.
//! - An epoch's players never change. When one disconnects, the others start a new epoch.

use std::marker::PhantomData;
use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use venus_ecs::crossbeam_channel::Receiver;
use venus_ecs::prelude::*;

use crate::confirmed;
use crate::epoch::Epoch;
use crate::event::{Event, Peer};
use crate::input::{self, PackedInput};
use crate::packet::Fingerprint;
use crate::peers::Peers;
use crate::settings::{Settings, SharedSettings};
use crate::timeline::Timeline;
use crate::transport::Transport;

/// The local peer of a network game. `I` is the type of a player's input.
///
/// While the session exists, only it may step the engine, and nothing else may change the world.
///
/// ```
/// # use venus_ecs::prelude::*;
/// # use venus_net::{Session, Settings, Udp};
/// # struct Thrust(u8, bool);
/// # fn play(mut engine: Engine, seconds: f32, is_thrusting: bool) -> Result<()> {
/// let socket = Udp::bind("127.0.0.1:7000".parse()?)?;
/// let settings = Settings::player(0, ["127.0.0.1:7001".parse()?]);
/// let mut session = Session::start(&engine, settings, socket, |engine, player, on: Option<bool>| {
///     Ok(engine.emit(Thrust(player, on.unwrap_or(false)))?)
/// })?;
/// // Each frame, in place of `engine.step`:
/// for event in session.update(&mut engine, seconds, |_| Ok(is_thrusting))? {
///     println!("{event}");
/// }
/// # Ok(())
/// # }
/// ```
#[doc(alias("P2PSession", "SpectatorSession", "rollback"))]
pub struct Session<I> {
    shared: SharedSettings,
    desync_folder: PathBuf,
    clock: FixedStep,
    peers: Peers,
    epoch: Epoch,
    timeline: Timeline,
    desynced: Vec<Peer>,
    has_started: bool,
    has_finished: bool,
    input: PhantomData<fn(I)>,
}

impl<I: Default + Serialize + DeserializeOwned> Session<I> {
    /// Starts a session, which then waits for the peers. Their engines must hold the same world as
    /// this one.
    ///
    /// Before every tick, `apply` is called with each player's input, in the order of their
    /// numbers. It receives `None` for a player who has left, starting at the same tick on all
    /// remaining peers.
    ///
    /// # Errors
    ///
    /// Returns an error if a setting is out of range, the transport can't reach a peer's address,
    /// the world can't be saved, or the default input doesn't serialize to at most 32 bytes.
    pub fn start<T: Transport>(
        engine: &Engine,
        settings: Settings<T::Address>,
        transport: T,
        mut apply: impl FnMut(&mut Engine, u8, Option<I>) -> Result<()> + 'static,
    ) -> Result<Self> {
        settings.check(engine.ticks())?;
        input::check::<I>()?;
        let (shared, desync_folder) = (settings.shared, settings.local.desync_folder.clone());
        let clock = FixedStep::new(shared.dt)?;
        let peers = Peers::new(settings, transport, Fingerprint::of(engine, &shared)?)?;
        let apply = move |engine: &mut Engine, player, input: Option<PackedInput>| {
            apply(engine, player, input.as_ref().map(PackedInput::unpack).transpose()?)
        };
        Ok(Self {
            shared,
            desync_folder,
            clock,
            epoch: Epoch::new(shared, &peers)?,
            peers,
            timeline: Timeline::new(engine, &shared, Box::new(apply)),
            desynced: Vec::new(),
            has_started: false,
            has_finished: false,
            input: PhantomData,
        })
    }

    /// Exchanges packets with the peers, rolls back if a prediction was wrong, and runs the ticks
    /// that are due. Call it once a frame with the frame's duration in seconds. It never blocks.
    ///
    /// `sample` is called once for each new tick, to get the local player's input. It is never
    /// called for a spectator.
    ///
    /// # Errors
    ///
    /// Returns an error if `seconds` is negative or isn't finite, if `sample` fails, or if its
    /// input takes more than 32 bytes. An error from a tick or from `apply` is returned once that
    /// tick is confirmed, and the session can continue afterwards.
    #[doc(alias = "advance_frame")]
    pub fn update(
        &mut self,
        engine: &mut Engine,
        seconds: f32,
        mut sample: impl FnMut(&Engine) -> Result<I>,
    ) -> Result<Vec<Event>> {
        let due = self.clock.due(seconds)?;
        let messages = self.peers.receive()?;
        self.start_epoch_if_players_changed()?;
        let Self { peers, epoch, timeline, .. } = self;
        epoch.receive(messages, peers);
        let mut sample = |engine: &Engine| PackedInput::pack(&sample(engine)?);
        let advanced = if has_lost_host(peers) {
            Ok(())
        } else {
            epoch.advance(engine, timeline, peers, due, &mut sample)
        };
        if has_lost_host(peers) {
            timeline.finalize(timeline.current());
        }
        epoch.flush(peers)?;
        self.report_events();
        self.start_epoch_if_players_changed()?;
        advanced?;
        self.timeline.take_error()?;
        Ok(std::mem::take(&mut self.peers.events))
    }

    fn start_epoch_if_players_changed(&mut self) -> Result<()> {
        if self.peers.players() != self.epoch.players {
            self.peers.resume_tick = self.timeline.confirmed;
            self.epoch = Epoch::new(self.shared, &self.peers)?;
        }
        Ok(())
    }

    fn report_events(&mut self) {
        let Self { peers, epoch, timeline, .. } = self;
        if epoch.start.is_some() && !self.has_started {
            self.has_started = true;
            peers.events.push(Event::Started);
        }
        epoch.desyncs.sort_by_key(|&(_, frame)| frame);
        for (index, frame) in epoch.desyncs.drain(..) {
            let (peer, own) = (peers.peer(index), peers.local_player().unwrap_or_default());
            if !self.desynced.contains(&peer) {
                self.desynced.push(peer);
                let tick = timeline
                    .engine_tick(epoch.start.unwrap_or(0) + u64::from(frame.unsigned_abs()));
                let file = epoch.desync_detector.write(frame, own, &self.desync_folder);
                peers.events.push(Event::Desync {
                    peer,
                    tick,
                    file: file.map_err(|error| format!("{error:#}")),
                });
            }
        }
        let confirmed_by_all = timeline.confirmed.checked_sub(self.shared.max_confirmation_lag());
        let is_over = confirmed_by_all.is_some_and(|tick| timeline.has_ended_by(tick))
            || (has_lost_host(peers) && timeline.has_ended_by(timeline.finalized()));
        if is_over && !self.has_finished {
            self.has_finished = true;
            peers.events.push(Event::Finished);
        }
    }

    /// Returns a channel that receives each event of type `E` exactly once, when its tick is
    /// confirmed. It never receives an event from a mispredicted tick. Call this before the first
    /// [`update`](Self::update).
    ///
    /// # Errors
    ///
    /// Returns an error if `E` already has such a channel.
    pub fn confirmed_events<E: Clone + 'static>(
        &mut self,
        engine: &mut Engine,
    ) -> Result<Receiver<E>> {
        let (buffer, receiver) = confirmed::buffer_events(engine)?;
        self.timeline.event_buffers.push(buffer);
        Ok(receiver)
    }

    /// Returns the last tick that will never be rolled back, as `engine.ticks()` counts it.
    #[doc(alias = "confirmed_frame")]
    pub fn confirmed_tick(&self) -> u64 {
        self.timeline.engine_tick(self.timeline.finalized())
    }

    /// Returns the world at the [confirmed tick](Self::confirmed_tick). This is the one to save.
    pub fn confirmed_world(&self) -> &Snapshot {
        self.timeline.world_at(self.timeline.finalized())
    }

    /// Returns the round-trip time to another player, once it is known.
    #[doc(alias("rtt", "latency"))]
    pub fn ping(&self, player: u8) -> Option<Duration> {
        self.epoch.ping(player)
    }

    /// Returns the fraction of a tick that has passed since the last one, for drawing. See
    /// [`FixedStep::fraction`].
    pub fn fraction(&self) -> f32 {
        self.clock.fraction()
    }
}

/// Returns whether this is a spectator that has lost its host.
fn has_lost_host(peers: &Peers) -> bool {
    peers.local_player().is_none() && peers.connected().next().is_none()
}
