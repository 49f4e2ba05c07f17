//! The session, which the game loop updates once a frame. `side` has the protocol.

use std::marker::PhantomData;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use venus_ecs::crossbeam_channel::Receiver;
use venus_ecs::prelude::*;

use crate::confirmed;
use crate::event::Event;
use crate::input::{self, PackedInput};
use crate::packet::Role;
use crate::remote::Liveness;
use crate::settings::Settings;
use crate::side::Side;
use crate::transport::Transport;

/// The local peer of a network game. `I` is the type of a player's input.
///
/// While the session exists, only it may step the engine, and nothing else may change the world.
/// Dropping it says goodbye to the peers.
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
    side: Side,
    clock: FixedStep,
    input: PhantomData<fn(I)>,
}

impl<I: Default + Serialize + DeserializeOwned> Session<I> {
    /// Starts a session, which then waits for the peers. Their engines must hold the same world as
    /// this one, unless players [may join](Settings::allow_joining).
    ///
    /// Before every tick, `apply` is called with each player's input, in the order of their
    /// numbers. It receives `None` for a player who isn't in the game, at the same ticks on all peers.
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
        let clock = FixedStep::new(settings.shared.dt)?;
        let apply = move |engine: &mut Engine, player, input: Option<PackedInput>| {
            apply(engine, player, input.as_ref().map(PackedInput::unpack).transpose()?)
        };
        let side = Side::new(engine, settings, transport, Box::new(apply))?;
        Ok(Self { side, clock, input: PhantomData })
    }

    /// Sets what happens when a player enters the game, such as spawning its character. It is called
    /// before the player's first input, also at the game's first tick. Like `apply`, it is part of
    /// the tick, so it may run again after a rollback.
    pub fn on_join(&mut self, hook: impl FnMut(&mut Engine, u8) -> Result<()> + 'static) {
        self.side.timeline.on_join = Box::new(hook);
    }

    /// Like [`on_join`](Self::on_join), for the tick from which a player's input is `None`.
    pub fn on_leave(&mut self, hook: impl FnMut(&mut Engine, u8) -> Result<()> + 'static) {
        self.side.timeline.on_leave = Box::new(hook);
    }

    /// Exchanges packets with the peers, rolls back if a prediction was wrong, and runs the ticks
    /// that are due. Call it once a frame with the frame's duration in seconds. It never blocks.
    ///
    /// For each new tick, `sample` is called once for each [local player](Self::local_players), in
    /// the order of their numbers, to get its input.
    ///
    /// # Errors
    ///
    /// Returns an error if `seconds` is negative or isn't finite, if `sample` fails, if its
    /// input takes more than 32 bytes, or if a world can't be sent or loaded. An error from a tick or from `apply` is returned once that
    /// tick is confirmed, and the session can continue afterwards.
    #[doc(alias = "advance_frame")]
    pub fn update(
        &mut self,
        engine: &mut Engine,
        seconds: f32,
        mut sample: impl FnMut(&Engine) -> Result<I>,
    ) -> Result<Vec<Event>> {
        let due = self.clock.due(seconds)?;
        let mut sample = |engine: &Engine| PackedInput::pack(&sample(engine)?);
        self.side.update(engine, seconds, due, &mut sample)?;
        self.side.timeline.take_error()?;
        Ok(std::mem::take(&mut self.side.peers.events))
    }

    /// Goes on from another player's world, as after an [`Event::Desync`]. This side stops, fetches
    /// that world, and enters again. Call it with the same player on every side: that player's own
    /// side just plays on.
    ///
    /// # Errors
    ///
    /// Returns an error if there is no such player, or players [may not join](Settings::allow_joining).
    #[doc(alias = "resync")]
    pub fn resume_from(&mut self, player: u8) -> Result<()> {
        let shared = self.side.shared;
        ensure!(
            shared.allows_joining,
            "to resume, a side has to join again: start the session with `allow_joining(true)`"
        );
        ensure!(
            usize::from(player) < shared.players,
            "there is no player {player}: the numbers go from 0 to {}",
            shared.players - 1
        );
        if !self.local_players().contains(&player) {
            self.side.rejoin(Some(player));
        }
        Ok(())
    }

    /// Returns the numbers of the players at this machine. A spectator has none.
    pub fn local_players(&self) -> &[u8] {
        &self.side.peers.local.players
    }

    /// Returns whether this side's inputs reach the game. They don't before the start, while it
    /// catches up, or for a spectator.
    pub fn is_playing(&self) -> bool {
        self.side.role == Role::Playing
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
        self.side.timeline.event_buffers.push(buffer);
        Ok(receiver)
    }

    /// Returns the last tick that will never be rolled back, as `engine.ticks()` counts it.
    #[doc(alias = "confirmed_frame")]
    pub fn confirmed_tick(&self) -> u64 {
        self.side.timeline.engine_tick(self.side.timeline.finalized())
    }

    /// Returns the world at the [confirmed tick](Self::confirmed_tick). This is the one to save.
    pub fn confirmed_world(&self) -> &Snapshot {
        self.side.timeline.world_at(self.side.timeline.finalized())
    }

    /// Returns the round-trip time to another player, once it is known.
    #[doc(alias("rtt", "latency"))]
    pub fn ping(&self, player: u8) -> Option<Duration> {
        let peers = &self.side.peers;
        let remote = peers.remotes.iter().find(|it| it.seats.contains(player))?;
        let is_there = peers.liveness(remote) != Liveness::Silent;
        remote.round_trip.filter(|_| is_there).map(Duration::from_secs_f32)
    }

    /// Returns how many ticks were run again in the last update that had a tick due.
    pub fn rollback_depth(&self) -> u64 {
        self.side.rollback_depth
    }

    /// Returns the fraction of a tick that has passed since the last one, for drawing. See
    /// [`FixedStep::fraction`].
    pub fn fraction(&self) -> f32 {
        self.clock.fraction()
    }
}
