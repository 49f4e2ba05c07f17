//! How a side comes by a game: it founds one, or fetches a checkpoint and follows until it is admitted.

use std::cmp::Reverse;

use venus_ecs::prelude::*;

use super::Side;
use crate::checkpoint::{Checkpoint, too_large};
use crate::desync::Checks;
use crate::event::{Event, Peer};
use crate::log::{KEPT_ROWS, Log};
use crate::packet::{Request, Role};
use crate::remote::{Liveness, Remote, Stay};
use crate::roster::{Command, Incarnation, Member, Roster};
use crate::seats::Seats;
use crate::transfer::Download;

/// A side whose frames are too rare, such as a throttled tab, would be dropped again at once.
const STEADY_UPDATES_TO_ENTER: u32 = 3;

impl Side {
    pub(super) fn find_game(&mut self, engine: &mut Engine) -> Result<()> {
        if self.role == Role::Following && self.shared.allows_joining && self.has_lost_source() {
            self.rejoin(None);
        }
        if self.role != Role::Waiting {
            return Ok(());
        }
        self.timeline.rewind(engine, self.timeline.finalized());
        let is_usable = |index| self.is_source(index) && self.can_serve(&self.peers.remotes[index]);
        if !self.source.is_some_and(is_usable) {
            (self.source, self.download) = (self.choose_source(), Download::default());
            self.source_id = self.source.and_then(|index| self.peers.remotes[index].id);
        }
        let Some(index) = self.source else {
            if let Some(founders) = self.founders() {
                self.found(founders);
            }
            return Ok(());
        };
        let peer = self.peers.remotes[index].peer;
        let loaded = self.load_download(engine).inspect_err(|_| self.rejoin(None));
        loaded.with_context(|| format!("can't take over the world of {peer}"))
    }

    fn can_serve(&self, remote: &Remote) -> bool {
        remote.status.role == Role::Playing
            && self.peers.liveness(remote) != Liveness::Silent
            && !self.outlasts(remote)
    }

    /// Returns whether this player holds a world that has run far longer than the other side's game.
    fn outlasts(&self, Remote { status, .. }: &Remote) -> bool {
        self.role == Role::Waiting
            && status.role != Role::Waiting
            && !self.peers.local.players.is_empty()
            && self.timeline.finalized().saturating_sub(status.confirmed) > self.decisive_lead()
    }

    fn has_lost_source(&self) -> bool {
        let Some(index) = self.source else { return true };
        let source = &self.peers.remotes[index];
        let is_usable = self.is_source(index)
            && self.can_serve(source)
            && source.status.game == self.game
            && source.status.confirmed < self.log.confirmed() + KEPT_ROWS;
        !is_usable && !self.has_all_inputs()
    }

    fn choose_source(&self) -> Option<usize> {
        let candidates = self.peers.remotes.iter().enumerate();
        let best =
            candidates.filter(|(_, it)| self.can_serve(it)).max_by_key(|&(index, remote)| {
                let is_preferred =
                    self.preferred_source.is_some_and(|it| remote.seats.contains(it));
                (is_preferred, remote.status.trusted.len(), Reverse(index))
            });
        best.map(|(index, _)| index)
    }

    /// Gives up this side's game, to fetch that of the others.
    pub fn rejoin(&mut self, preferred_source: Option<u8>) {
        if self.role != Role::Waiting {
            self.peers.events.push(Event::CatchingUp);
        }
        self.peers.id.rejoins += 1;
        (self.role, self.suspects) = (Role::Waiting, Seats::NONE);
        (self.source, self.preferred_source) = (None, preferred_source);
    }

    /// Returns whether this side still waits for a spectator's first packet.
    pub(super) fn awaits_spectators(&self) -> bool {
        let is_awaited = |it: &Remote| it.is_spectator() && it.id.is_none() && !it.is_disconnected;
        !self.shared.allows_joining && self.peers.remotes.iter().any(is_awaited)
    }

    /// Returns the sides to begin a game with, if it is for this side to found one now. Of those that
    /// wait, the founder is the one whose world has run for longest, or else the first player.
    fn founders(&self) -> Option<Vec<(Incarnation, Seats)>> {
        let local = &self.peers.local;
        let (seats, late) = (local.seats(), Seats::of(local.late_players.iter().copied()));
        let is_late = !self.has_started && seats.overlaps(late);
        if seats.is_empty() || is_late || self.peers.is_offline() || self.awaits_spectators() {
            return None;
        }
        let own_rank = (self.timeline.finalized(), Reverse(seats.first()));
        let mut founders = vec![(self.peers.id, seats)];
        for remote in self.peers.remotes.iter().filter(|remote| !remote.is_spectator()) {
            let limit = remote.id.map_or(local.connect_timeout, |_| local.timeout);
            let is_missing =
                remote.status.is_leaving || remote.presence.is_absent() || remote.silence() > limit;
            let is_gone = remote.is_disconnected || is_missing && self.shared.allows_joining;
            let can_found = self.has_started || !remote.seats.overlaps(late);
            let rank = (remote.status.confirmed, Reverse(remote.seats.first()));
            match remote.id {
                _ if is_gone || self.outlasts(remote) => {}
                None if remote.seats.overlaps(late) => {}
                Some(id)
                    if remote.status.role == Role::Waiting && (rank < own_rank || !can_found) =>
                {
                    founders.push((id, remote.seats));
                }
                _ => return None,
            }
        }
        Some(founders)
    }

    fn found(&mut self, founders: Vec<(Incarnation, Seats)>) {
        let tick = self.timeline.finalized();
        let mut roster = Roster { places: Default::default(), ..self.log.roster_at(tick) };
        for (id, seats) in founders {
            let first_input = tick + self.shared.input_delay as u64;
            roster.admit(Member { id, seats, since: tick, first_input });
        }
        if self.has_started {
            self.peers.events.push(Event::CaughtUp { tick: self.timeline.engine_tick(tick) });
        }
        let Incarnation { session, rejoins } = self.peers.id;
        self.begin(session.wrapping_add(rejoins), tick, roster);
    }

    fn load_download(&mut self, engine: &mut Engine) -> Result<()> {
        let limit = engine.save_settings().max_bytes;
        ensure!(self.download.least_size() <= limit, too_large(limit));
        let Some(bytes) = self.download.finished() else { return Ok(()) };
        let Checkpoint { game, tick, roster, .. } = Checkpoint::load(bytes, engine, &self.initial)?;
        self.timeline.restart_at(engine, tick);
        if self.has_started || tick > 0 {
            self.peers.events.push(Event::CaughtUp { tick: engine.ticks() });
        }
        self.begin(game, tick, roster);
        Ok(())
    }

    fn begin(&mut self, game: u32, tick: u64, roster: Roster) {
        (self.game, self.log) = (game, Log::new(self.shared, tick, roster));
        (self.checks, self.download) = (Checks::new(&self.shared), Download::default());
        (self.role, self.stalled) = (Role::Following, 0.0);
        for remote in &mut self.peers.remotes {
            remote.stay = Stay::default();
        }
        self.enter_if_admitted();
        if self.role == Role::Following && !self.shared.allows_joining {
            let absent = Seats::of(0..self.shared.players as u8) - roster.present;
            self.peers.events.extend(absent.iter().map(Peer::Player).map(Event::Disconnected));
        }
    }

    pub(super) fn enter_if_admitted(&mut self) {
        match (self.role, self.own()) {
            (Role::Following, Some((_, own))) => {
                (self.role, self.source) = (Role::Playing, None);
                self.next_frame = own.first_input.max(self.log.confirmed());
            }
            (Role::Playing, None) => self.rejoin(None),
            _ => {}
        }
    }

    /// Returns what this side wants from its source.
    pub(super) fn request(&self, source: &Remote) -> Request {
        if self.role == Role::Waiting {
            return Request::Checkpoint(self.download.receipt());
        }
        let backlog = source.status.confirmed.saturating_sub(self.timeline.current());
        let can_enter = !self.peers.local.players.is_empty()
            && backlog <= self.shared.max_latency()
            && self.steady_updates >= STEADY_UPDATES_TO_ENTER;
        if can_enter { Request::Seat } else { Request::Rows }
    }

    /// Returns the checkpoint for another side. If nobody may join, that is the one of the beginning.
    pub(super) fn checkpoint_for(&self, remote: &Remote) -> Result<Vec<u8>> {
        let (tick, world) = if self.shared.allows_joining {
            (self.timeline.finalized(), self.timeline.world_at(self.timeline.finalized()))
        } else {
            (0, &self.initial)
        };
        Checkpoint::encode((self.game, tick, self.log.roster_at(tick)), world, remote.initial_world)
            .with_context(|| format!("can't send the world to {}", remote.peer))
    }

    /// Returns the change of the roster that this side's next frame asks for.
    pub(super) fn next_command(&mut self) -> Option<Command> {
        let (roster, confirmed) = (*self.log.roster(), self.log.confirmed());
        for remote in &mut self.peers.remotes {
            if remote.is(Role::Following, self.game)
                && remote.status.request == Request::Seat
                && remote.quiet < self.peers.local.patience.as_secs_f32() / 2.0
                && !remote.seats.overlaps(roster.playing())
                && self.peers.clock >= remote.barred_until
                && remote.stay.admission.is_none_or(|tick| tick < confirmed)
            {
                remote.stay.admission = Some(self.next_frame);
                return Some(Command::Admit(remote.id?, remote.seats));
            }
        }
        let is_first = roster.playing().first() == self.peers.local.seats().first();
        let expired = roster.present - roster.playing() - self.peers.reserved_seats();
        (is_first && !expired.is_empty()).then_some(Command::Remove(expired))
    }
}
