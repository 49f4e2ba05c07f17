//! What each other side is sent in a tick. Frames and rows are repeated until it has confirmed them.

use serde::Serialize;
use venus_ecs::prelude::*;

use super::Side;
use crate::log::MAX_AHEAD;
use crate::packet::{MAX_PAYLOAD_BYTES, Payload, Request, Role, Status};
use crate::remote::Remote;
use crate::transfer::Upload;

/// A side that needs nothing from this one gets its status this often, in seconds.
const STATUS_INTERVAL: f64 = 0.1;
/// The most packets of rows that one side is sent in a tick.
const MAX_ROW_PACKETS: usize = 6;
/// All sides that fetch a checkpoint share these, so that the inputs stay within a relay's rate.
const CHUNKS_PER_TICK: usize = 8;
/// A chunk is sent again after this many seconds more than a round trip.
const RESEND_MARGIN: f64 = 0.1;

impl Side {
    pub(super) fn send_all(&mut self, is_leaving: bool) -> Result<()> {
        let mut result = Ok(());
        for index in 0..self.peers.remotes.len() {
            result = result.and(self.send_to(index, is_leaving));
        }
        self.peers.flush();
        result
    }

    fn send_to(&mut self, index: usize, is_leaving: bool) -> Result<()> {
        let (now, is_partner) = (self.peers.clock, self.trusted_place(index).is_some());
        let remote = &mut self.peers.remotes[index];
        let is_owed_reply = std::mem::take(&mut remote.is_owed_reply);
        if remote.presence.is_absent() || remote.is_disconnected && !is_owed_reply {
            return Ok(());
        }
        let is_due = now - remote.last_sent >= STATUS_INTERVAL;
        let mut payloads = self.payloads(index)?;
        if payloads.is_empty() {
            if !(is_due || is_owed_reply || is_partner || is_leaving || self.source == Some(index))
            {
                return Ok(());
            }
            payloads.push(Payload::Nothing);
        }
        self.peers.remotes[index].last_sent = now;
        let status = Status { is_leaving, ..self.status_for(index) };
        payloads.into_iter().try_for_each(|payload| self.peers.send(index, status.clone(), payload))
    }

    fn status_for(&self, index: usize) -> Status {
        let remote = &self.peers.remotes[index];
        let is_waiting = self.role == Role::Waiting;
        let is_source = self.source == Some(index);
        Status {
            role: if is_waiting && self.awaits_spectators() { Role::Unready } else { self.role },
            game: self.game,
            confirmed: if is_waiting { self.timeline.finalized() } else { self.log.confirmed() },
            current: self.timeline.current(),
            trusted: self.log.roster().playing() - self.suspects,
            suspects: self.suspects,
            checks: if self.role == Role::Playing { self.checks.newest() } else { Vec::new() },
            request: if is_source { self.request(remote) } else { Request::Nothing },
            has_dropped_you: remote.is_disconnected,
            is_leaving: false,
        }
    }

    fn payloads(&mut self, index: usize) -> Result<Vec<Payload>> {
        let remote = &self.peers.remotes[index];
        let own = self.own().filter(|_| self.role == Role::Playing && !remote.is_disconnected);
        let Some((place, own)) = own else { return Ok(Vec::new()) };
        let status = &remote.status;
        if let Request::Checkpoint(receipt) = status.request {
            let resend_after = f64::from(2.0 * remote.latency()) + RESEND_MARGIN;
            if !self.peers.is_heard(remote) {
                return Ok(Vec::new());
            }
            let mut upload = match self.peers.remotes[index].stay.upload.take() {
                Some(upload) => upload,
                None => Upload::new(self.checkpoint_for(&self.peers.remotes[index])?),
            };
            let is_fetching = |it: &&Remote| it.stay.upload.is_some() && self.peers.is_heard(it);
            let others = self.peers.remotes.iter().filter(is_fetching).count();
            let limit = (CHUNKS_PER_TICK / (others + 1)).max(1);
            let chunks = upload.due(receipt, self.peers.clock, resend_after, limit);
            self.peers.remotes[index].stay.upload = Some(upload);
            return Ok(chunks.into_iter().map(Payload::Chunk).collect());
        }

        let (is_member, mut payloads) = (self.trusted_place(index).is_some(), Vec::new());
        let wanted = status.confirmed..status.confirmed.saturating_add(MAX_AHEAD);
        if status.game == self.game && matches!(status.role, Role::Following | Role::Playing) {
            if is_member {
                let first = wanted.start.max(own.first_input);
                let frames = (first..wanted.end).map_while(|tick| self.log.frame(place, tick));
                payloads.extend(split(first, frames, usize::MAX, Payload::Frames)?);
            }
            // A follower runs a row at once, so it gets none before the game has begun.
            let follows = status.request != Request::Nothing && self.has_begun();
            if follows && self.peers.is_heard(remote) || is_member && !status.suspects.is_empty() {
                let rows = wanted.clone().map_while(|tick| self.log.row(tick));
                payloads.extend(split(wanted.start, rows, MAX_ROW_PACKETS, Payload::Rows)?);
            }
        }
        self.peers.remotes[index].stay.upload = None;
        Ok(payloads)
    }
}

/// Puts the items of the ticks from `first` on into at most `limit` payloads.
fn split<'a, T: Clone + Serialize + 'a>(
    first: u64,
    items: impl Iterator<Item = &'a T>,
    limit: usize,
    payload: fn(u64, Vec<T>) -> Payload,
) -> Result<Vec<Payload>> {
    let (mut parts, mut room) = (Vec::<(u64, Vec<T>)>::new(), 0);
    for (item, tick) in items.zip(first..u64::MAX) {
        let size = postcard::experimental::serialized_size(item)?;
        let is_last = parts.len() == limit;
        match parts.last_mut() {
            Some((_, part)) if size <= room => part.push(item.clone()),
            _ if is_last => break,
            _ => {
                parts.push((tick, vec![item.clone()]));
                room = MAX_PAYLOAD_BYTES;
            }
        }
        room = room.saturating_sub(size);
    }
    Ok(parts.into_iter().map(|(tick, part)| payload(tick, part)).collect())
}
