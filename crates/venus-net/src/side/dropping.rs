//! Which sides this one gives up on, and what it does when the others have given up on it.

use std::cmp::Reverse;
use std::time::Duration;

use web_time::Instant;

use super::Side;
use crate::event::{Event, Peer};
use crate::packet::Role;
use crate::remote::{Liveness, Remote};
use crate::roster::{Member, Roster};
use crate::seats::Seats;

/// If nobody may join, a host waits rather than let a spectator fall further behind than this.
const MAX_SPECTATOR_BACKLOG: u64 = 60;
/// How long a host waits for a spectator that runs no tick. A game at 60 Hz takes this long to build
/// up the backlog, so it hardly waits for a spectator that is gone.
const SPECTATOR_PATIENCE: Duration = Duration::from_secs(1);
/// When two parts of a game meet again, one that is ahead by this many seconds is kept.
const DECISIVE_LEAD: f32 = 2.0;
/// A side that keeps being dropped within this many seconds waits ever longer to be admitted again,
/// up to as long. Each drop holds the others up.
const SHORT_STAY: f64 = 8.0;

impl Side {
    pub(super) fn drop_the_missing(&mut self) {
        if self.peers.is_offline() {
            return;
        }
        let (had_partners, lost_contact) = (self.has_contact_with_players(), self.is_rejected());
        if self.role == Role::Playing {
            if let Some(rival) = self.stronger_rival() {
                return self.rejoin(rival.first());
            }
            let before = self.suspects;
            self.suspects |= self.adopted_suspects();
            self.suspects |= self.departed_members();
            if self.suspects == before {
                self.suspects |= self.silent_members();
            }
            if self.suspects != before {
                self.stalled = 0.0;
            }
        }
        if self.shared.allows_joining {
            // The others went on without this side, and have left before it could join them again.
            if lost_contact && self.role == Role::Playing && self.partners().is_empty() {
                self.peers.events.push(Event::CutOff);
            }
            return self.forget_silent_spectators();
        }
        let has_lost_one = self.disconnect_the_missing();
        if had_partners
            && has_lost_one
            && !self.has_contact_with_players()
            && !self.has_all_inputs()
            && (lost_contact || !self.peers.hears_anybody())
        {
            self.peers.events.push(Event::CutOff);
        }
    }

    /// Notes the members of `before` that the last confirmed tick has dropped.
    pub(super) fn note_dropped(&mut self, before: Roster) {
        for member in before.members().filter(|member| self.log.roster().find(member.id).is_none())
        {
            let Some(index) = self.peers.of_member(member) else { continue };
            let remote = &mut self.peers.remotes[index];
            let ticks = self.log.confirmed().saturating_sub(member.since);
            let is_short = ticks as f64 * f64::from(self.shared.dt) < SHORT_STAY;
            remote.short_stays = if is_short { remote.short_stays.saturating_add(1) } else { 0 };
            let wait = f64::from(remote.short_stays.saturating_sub(1)) * SHORT_STAY / 4.0;
            remote.barred_until = self.peers.clock + wait.min(SHORT_STAY);
        }
    }

    fn has_contact_with_players(&self) -> bool {
        let is_player = |remote: &&Remote| matches!(remote.peer, Peer::Player(_));
        self.peers.remotes.iter().filter(is_player).any(|it| it.id.is_some() && !it.is_disconnected)
    }

    /// Returns whether a player that this side still counts on has gone on without it.
    pub(super) fn is_rejected(&self) -> bool {
        let is_waiting = self.role == Role::Waiting;
        let rejects = |(index, it): (usize, &Remote)| {
            let counts = is_waiting && !it.is_spectator() || self.trusted_place(index).is_some();
            counts && !it.is_disconnected && self.is_left_by(it)
        };
        self.peers.remotes.iter().enumerate().any(rejects)
    }

    /// Returns whether the other side plays in a game that this one isn't part of.
    pub(super) fn is_left_by(&self, Remote { status, .. }: &Remote) -> bool {
        let own = self.own().filter(|_| self.role == Role::Playing && status.role == Role::Playing);
        status.has_dropped_you
            || own.is_some_and(|(_, own)| {
                let is_absent =
                    status.confirmed >= own.since && !status.trusted.overlaps(own.seats);
                is_absent || status.game != self.game
            })
    }

    pub(super) fn decisive_lead(&self) -> u64 {
        (DECISIVE_LEAD / self.shared.dt) as u64
    }

    /// Returns the players of a side that has gone on without this one, and whose game is to be kept.
    fn stronger_rival(&self) -> Option<Seats> {
        let heard = self.partners().into_iter().filter(|&(_, index)| {
            let remote = &self.peers.remotes[index];
            remote.is(Role::Playing, self.game)
                && self.peers.is_heard(remote)
                && !self.is_left_by(remote)
        });
        let allies = heard.map(|(member, _)| member.seats).collect::<Seats>();
        let (own, margin) = (self.log.confirmed(), self.decisive_lead());
        let is_stronger = |&(index, rival): &(usize, &Remote)| {
            let theirs = rival.status.trusted;
            let ours = (allies - theirs) | self.peers.local.seats();
            if own.abs_diff(rival.status.confirmed) > margin {
                rival.status.confirmed > own
            } else if ((allies - theirs).is_empty() || ours.len() == theirs.len())
                && self.trusted_place(index).is_some()
            {
                // Only the rival has confirmed ticks without the other.
                true
            } else {
                (theirs.len(), Reverse(theirs.first())) > (ours.len(), Reverse(ours.first()))
            }
        };
        let remotes = self.peers.remotes.iter().enumerate().filter(|_| self.shared.allows_joining);
        let mut rivals = remotes.filter(|(_, it)| self.peers.is_heard(it) && self.is_left_by(it));
        rivals.find(is_stronger).map(|(_, rival)| rival.seats)
    }

    /// Returns the members that this side's partners suspect.
    fn adopted_suspects(&self) -> Seats {
        let mut adopted = Seats::NONE;
        for (partner, index) in self.partners() {
            let remote = &self.peers.remotes[index];
            // Of two that suspect each other, the first is believed.
            if remote.id == Some(partner.id)
                && remote.is(Role::Playing, self.game)
                && !self.is_left_by(remote)
                && !partner.seats.overlaps(adopted)
            {
                // A report from before a member came is about an earlier one in its seats.
                let is_meant = |it: &Member| {
                    it.seats.overlaps(remote.status.suspects) && remote.status.confirmed >= it.since
                };
                adopted |=
                    self.log.roster().members().filter(is_meant).map(|it| it.seats).collect();
            }
        }
        adopted - self.peers.local.seats()
    }

    /// Returns the members that have started anew, said goodbye, or gone on without this side.
    fn departed_members(&self) -> Seats {
        // After a freeze, old packets make it look as if others were still with this side.
        let knows_its_allies = !self.shared.allows_joining
            || self.rejected > 0.6 * self.peers.local.patience.as_secs_f32();
        let has_departed = |&(member, index): &(Member, usize)| {
            let remote = &self.peers.remotes[index];
            // The news of an admission may overtake the admitted side's own packets.
            let is_replaced = remote.id.is_some_and(|id| {
                id.rejoins > member.id.rejoins
                    || id.session != member.id.session && self.peers.is_heard(remote)
            });
            is_replaced || remote.status.is_leaving || knows_its_allies && self.is_left_by(remote)
        };
        self.partners().into_iter().filter(has_departed).map(|(member, _)| member.seats).collect()
    }

    /// Returns the members that the game has waited for long enough.
    ///
    /// While it is unsure of one, it suspects none. So a side that goes deaf drops all the others at
    /// once, and can't make them drop the one that it happened to miss first.
    fn silent_members(&self) -> Seats {
        let mut silent = Seats::NONE;
        let local = &self.peers.local;
        let limit = if self.has_run() {
            local.patience.saturating_mul(4).min(local.timeout)
        } else {
            local.connect_timeout
        };
        if self.shared.allows_joining
            && self.stalled > limit.as_secs_f32()
            && !self.has_all_inputs()
        {
            // Their packets arrive, but they hold the game up.
            let unready = self.unready_members();
            let causes = [unready, self.disagreeing(), self.log.awaited()];
            let cause = causes.into_iter().find(|seats| !seats.is_empty());
            return cause.unwrap_or_default() - local.seats();
        }
        for (member, index) in self.partners() {
            match self.peers.liveness(&self.peers.remotes[index]) {
                Liveness::Heard => {}
                Liveness::Unsure => return Seats::NONE,
                Liveness::Silent => silent |= member.seats,
            }
        }
        silent
    }

    /// Returns the members that haven't yet said that they play.
    pub(super) fn unready_members(&self) -> Seats {
        self.partners_that(|remote| !remote.is(Role::Playing, self.game))
    }

    /// Returns the members whose agreement is missing for the suspects to be dropped at the next tick.
    pub(super) fn disagreeing(&self) -> Seats {
        if self.suspects.is_empty() {
            return Seats::NONE;
        }
        let own = (self.log.confirmed(), self.suspects);
        self.unready_members()
            | self.partners_that(|it| (it.status.confirmed, it.status.suspects) != own)
    }

    fn partners_that(&self, holds: impl Fn(&Remote) -> bool) -> Seats {
        let partners = self.partners().into_iter();
        partners.filter(|&(_, at)| holds(&self.peers.remotes[at])).map(|(it, _)| it.seats).collect()
    }

    /// Drops sides for good, where nobody may join. Returns whether a player went without a goodbye.
    fn disconnect_the_missing(&mut self) -> bool {
        let (trusted, mut has_lost_one) = (self.log.roster().playing() - self.suspects, false);
        for index in 0..self.peers.remotes.len() {
            let remote = &self.peers.remotes[index];
            let is_player = matches!(remote.peer, Peer::Player(_));
            let is_missing = if is_player && self.role == Role::Playing {
                !remote.seats.overlaps(trusted)
            } else {
                remote.status.has_dropped_you || self.peers.liveness(remote) == Liveness::Silent
            };
            if is_missing && !remote.is_disconnected {
                has_lost_one |= is_player && remote.id.is_some() && !remote.status.is_leaving;
                if remote.peer == Peer::Host && remote.status.has_dropped_you {
                    self.peers.events.push(Event::FellBehind);
                }
                self.peers.disconnect(index);
            }
        }
        has_lost_one
    }

    fn forget_silent_spectators(&mut self) {
        for remote in &mut self.peers.remotes {
            let is_gone =
                remote.status.is_leaving || remote.last_seen.elapsed() > self.peers.local.timeout;
            if !matches!(remote.peer, Peer::Player(_)) && remote.id.is_some() && is_gone {
                self.peers.events.push(Event::Disconnected(remote.peer));
                *remote = Remote::new(remote.peer, remote.seats);
            }
        }
    }

    /// Returns whether this host waits for a spectator. It drops one that it has waited for too long.
    pub(super) fn waits_for_spectators(&mut self) -> bool {
        let mut waits = false;
        for index in (0..self.peers.remotes.len()).filter(|_| !self.shared.allows_joining) {
            let remote = &mut self.peers.remotes[index];
            if !remote.is_spectator() || remote.is_disconnected {
                continue;
            }
            match self.timeline.finalized().saturating_sub(remote.status.current) {
                0 => remote.last_progress = Instant::now(),
                1..MAX_SPECTATOR_BACKLOG => {}
                _ if remote.last_progress.elapsed() < SPECTATOR_PATIENCE => waits = true,
                _ => self.peers.disconnect(index),
            }
        }
        waits
    }
}
