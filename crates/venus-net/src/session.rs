//! What the game's loop calls.

use std::marker::PhantomData;
use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use venus_ecs::crossbeam_channel::Receiver;
use venus_ecs::prelude::*;

use crate::confirmed;
use crate::event::{Event, Peer};
use crate::input::{self, Packed};
use crate::packet::Fingerprint;
use crate::roster::Roster;
use crate::round::Round;
use crate::settings::{Settings, Terms};
use crate::timeline::Timeline;
use crate::transport::Transport;

/// One side of a game over the network, whose players' inputs are of type `I`.
///
/// While it lasts it alone steps the engine, and nothing else may change the world.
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
pub struct Session<I> {
    terms: Terms,
    desync_folder: PathBuf,
    clock: FixedStep,
    roster: Roster,
    round: Round,
    timeline: Timeline,
    desynced: Vec<Peer>,
    has_started: bool,
    has_finished: bool,
    input: PhantomData<fn(I)>,
}

impl<I: Default + Serialize + DeserializeOwned> Session<I> {
    /// Starts to look for the peers. Their engines must hold the same world as this one.
    ///
    /// Before every tick, `apply` hands the game each player's input, in the order of their numbers.
    /// It gets `None` for one that has left, from the same tick on for all who stay.
    pub fn start<T: Transport>(
        engine: &Engine,
        settings: Settings<T::Address>,
        transport: T,
        mut apply: impl FnMut(&mut Engine, u8, Option<I>) -> Result<()> + 'static,
    ) -> Result<Self> {
        settings.check(engine.ticks())?;
        input::check::<I>()?;
        let (terms, desync_folder) = (settings.terms, settings.local.desync_folder.clone());
        let clock = FixedStep::new(terms.dt)?;
        let roster = Roster::new(settings, transport, Fingerprint::of(engine, &terms)?)?;
        let apply = move |engine: &mut Engine, player, input: Option<Packed>| {
            apply(engine, player, input.as_ref().map(Packed::unpack).transpose()?)
        };
        Ok(Self {
            terms,
            desync_folder,
            clock,
            round: Round::new(terms, &roster)?,
            roster,
            timeline: Timeline::new(engine, &terms, Box::new(apply)),
            desynced: Vec::new(),
            has_started: false,
            has_finished: false,
            input: PhantomData,
        })
    }

    /// Call it once a frame, with the frame's seconds. It talks to the peers, rolls back if a guess was
    /// wrong, and runs the ticks that are due, but never waits.
    ///
    /// `sample` is asked for the local player's input, once for each new tick. A spectator's never is.
    /// A tick's error is returned once the tick is confirmed; the session can go on after it.
    pub fn update(
        &mut self,
        engine: &mut Engine,
        seconds: f32,
        mut sample: impl FnMut(&Engine) -> Result<I>,
    ) -> Result<Vec<Event>> {
        let due = self.clock.due(seconds)?;
        let messages = self.roster.receive()?;
        self.regroup()?;
        let Self { roster, round, timeline, .. } = self;
        round.receive(messages, roster);
        let mut sample = |engine: &Engine| Packed::of(&sample(engine)?);
        let due = Some(due).filter(|_| !is_cut_off(roster));
        let advanced =
            due.map_or(Ok(()), |due| round.advance(engine, timeline, roster, due, &mut sample));
        if is_cut_off(roster) {
            timeline.settle(timeline.now());
        }
        round.flush(roster)?;
        self.report();
        self.regroup()?;
        advanced?;
        self.timeline.take_failure()?;
        Ok(std::mem::take(&mut self.roster.events))
    }

    fn regroup(&mut self) -> Result<()> {
        if self.roster.players() != self.round.players {
            self.roster.offer = self.timeline.confirmed;
            self.round = Round::new(self.terms, &self.roster)?;
        }
        Ok(())
    }

    fn report(&mut self) {
        let Self { roster, round, timeline, .. } = self;
        if round.start.is_some() && !std::mem::replace(&mut self.has_started, true) {
            roster.events.push(Event::Started);
        }
        round.desyncs.sort_by_key(|&(_, frame)| frame);
        for (place, frame) in round.desyncs.drain(..) {
            let (peer, own) = (roster.peer(place), roster.local_player().unwrap_or_default());
            if !self.desynced.contains(&peer) {
                self.desynced.push(peer);
                let tick = timeline
                    .engine_tick(round.start.unwrap_or(0) + u64::from(frame.unsigned_abs()));
                let file = round.checks.write(frame, own, &self.desync_folder);
                roster.events.push(Event::Desync {
                    peer,
                    tick,
                    file: file.map_err(|error| format!("{error:#}")),
                });
            }
        }
        let known_to_all = timeline.confirmed.checked_sub(self.terms.spread());
        let is_over = known_to_all.is_some_and(|tick| timeline.has_ended_by(tick))
            || (is_cut_off(roster) && timeline.has_ended_by(timeline.settled()));
        if is_over && !std::mem::replace(&mut self.has_finished, true) {
            roster.events.push(Event::Finished);
        }
    }

    /// A channel that gets every `E` of the ticks that are confirmed from now on, each once, and none
    /// from a wrong guess. Ask before the first [`update`](Self::update).
    pub fn confirmed_events<E: Clone + 'static>(
        &mut self,
        engine: &mut Engine,
    ) -> Result<Receiver<E>> {
        let (held, receiver) = confirmed::hold(engine)?;
        self.timeline.held.push(held);
        Ok(receiver)
    }

    /// The last tick that will never be run again, as `engine.ticks()` counts.
    pub fn confirmed_tick(&self) -> u64 {
        self.timeline.engine_tick(self.timeline.settled())
    }

    /// The world at [that tick](Self::confirmed_tick): the one to save.
    pub fn confirmed_world(&self) -> &Snapshot {
        self.timeline.world_at(self.timeline.settled())
    }

    /// The time there and back to another player, once it is known.
    pub fn ping(&self, player: u8) -> Option<Duration> {
        self.round.ping(player)
    }

    /// As [`FixedStep::fraction`], for drawing.
    pub fn fraction(&self) -> f32 {
        self.clock.fraction()
    }
}

/// A spectator that has lost its host.
fn is_cut_off(roster: &Roster) -> bool {
    roster.local_player().is_none() && roster.peers().next().is_none()
}
