//! The links to the other sides: which packets are accepted, and who still sends any.
//!
//! There are two clocks. The timeouts go by real time. All else goes by the seconds that the game
//! passes to `update`, so that a side that was frozen doesn't blame the others for their silence.

use std::time::Duration;

use venus_ecs::prelude::*;
use web_time::Instant;

use crate::event::{Event, Mismatch, Peer};
use crate::fingerprint::Fingerprint;
use crate::packet::{Packet, Payload, Status};
use crate::remote::{Liveness, Remote, Stay};
use crate::roster::{Incarnation, Member};
use crate::seats::Seats;
use crate::settings::{LocalSettings, Settings, SharedSettings};
use crate::transport::{IndexedTransport, Presence, Transport};

/// This limit keeps a flood of packets from blocking a frame for ever.
const MAX_PACKETS_PER_UPDATE: usize = 4096;
/// A longer frame is this side's own pause, in which it couldn't receive anything.
const MAX_LISTENING_SECONDS: f32 = 0.1;
/// A new session replaces an old one that has been quiet for this many seconds. Before that, the new
/// one's packet may just be a late one.
const REPLACEMENT_SECONDS: f32 = 0.2;

/// An accepted packet's payload, with its sender's index and game.
pub type Arrival = (usize, u32, Payload);

pub struct Peers {
    transport: Box<dyn IndexedTransport>,
    pub remotes: Vec<Remote>,
    shared: SharedSettings,
    pub local: LocalSettings,
    fingerprint: Fingerprint,
    pub id: Incarnation,
    sequence: u64,
    /// The seconds of all frames so far.
    pub clock: f64,
    pub events: Vec<Event>,
}

impl Peers {
    pub fn new<T: Transport>(
        Settings { contacts, shared, local }: Settings<T::Address>,
        transport: T,
        fingerprint: Fingerprint,
    ) -> Result<Self> {
        for contact in &contacts {
            transport.check(&contact.address)?;
        }
        let (remotes, addresses): (_, Vec<_>) =
            contacts.into_iter().map(|it| (Remote::new(it.peer, it.seats), it.address)).unzip();
        let session = getrandom::u32().map_err(|error| anyhow!("no random numbers: {error}"))?;
        Ok(Self {
            transport: Box::new((transport, addresses)),
            remotes,
            shared,
            local,
            fingerprint,
            id: Incarnation { session, rejoins: 0 },
            sequence: 0,
            clock: 0.0,
            events: Vec::new(),
        })
    }

    /// Returns the side at which a member is, or was before it started anew.
    pub fn of_member(&self, member: Member) -> Option<usize> {
        let first = Peer::Player(member.seats.first()?);
        self.remotes.iter().position(|remote| remote.peer == first)
    }

    /// Returns whether the transport knows that this side can reach nobody.
    pub fn is_offline(&self) -> bool {
        self.remotes.iter().any(|remote| remote.presence == Presence::Offline)
    }

    pub fn liveness(&self, remote: &Remote) -> Liveness {
        let LocalSettings { timeout, connect_timeout, patience, .. } = self.local;
        if remote.is_disconnected || remote.status.is_leaving || remote.presence.is_absent() {
            return Liveness::Silent;
        }
        let (silence, unsure, limit) = match remote.id {
            None => (remote.silence(), Duration::ZERO, connect_timeout),
            Some(_) if self.shared.allows_joining => {
                (Duration::from_secs_f32(remote.quiet), patience / 2, patience)
            }
            Some(_) => (remote.silence(), timeout / 4, timeout),
        };
        match silence {
            _ if silence > limit => Liveness::Silent,
            _ if silence >= unsure => Liveness::Unsure,
            _ => Liveness::Heard,
        }
    }

    pub fn is_heard(&self, remote: &Remote) -> bool {
        self.liveness(remote) == Liveness::Heard
    }

    pub fn hears_anybody(&self) -> bool {
        self.remotes.iter().any(|remote| self.is_heard(remote))
    }

    /// Drops a side for good.
    pub fn disconnect(&mut self, index: usize) {
        let remote = &mut self.remotes[index];
        if !std::mem::replace(&mut remote.is_disconnected, true) {
            remote.is_owed_reply = true;
            self.events.push(Event::Disconnected(remote.peer));
        }
    }

    fn milliseconds(&self) -> u32 {
        (self.clock * 1e3) as u64 as u32
    }

    pub fn send(&mut self, to: usize, status: Status, payload: Payload) -> Result<()> {
        self.sequence += 1;
        let (clock, remote) = (self.milliseconds(), &self.remotes[to]);
        let packet = Packet {
            from: self.id,
            seats: self.local.seats(),
            to: remote.id.map(|id| id.session).filter(|_| remote.refusal.is_none()),
            fingerprint: (!remote.knows_us).then(|| self.fingerprint.clone()),
            refusal: remote.refusal,
            sequence: self.sequence,
            clock,
            echo: remote.id.map(|_| clock.wrapping_add(remote.clock_offset)),
            status,
            payload,
        };
        self.transport.send(to, &packet.encode()?);
        Ok(())
    }

    pub fn flush(&mut self) {
        self.transport.flush();
    }

    /// Begins a frame that is `seconds` long. Returns what has arrived, and for how long it listened.
    pub fn receive(&mut self, seconds: f32) -> (Vec<Arrival>, f32) {
        self.clock += f64::from(seconds);
        let packets = std::iter::from_fn(|| self.transport.receive()).take(MAX_PACKETS_PER_UPDATE);
        let packets = Vec::from_iter(
            packets.filter_map(|(index, bytes)| Some((index?, Packet::decode(&bytes)?))),
        );
        let listened = seconds.min(MAX_LISTENING_SECONDS.max(self.shared.dt));
        for (index, remote) in self.remotes.iter_mut().enumerate() {
            remote.presence = self.transport.presence(index);
            match remote.presence {
                Presence::Offline => (remote.quiet, remote.last_seen) = (0.0, Instant::now()),
                Presence::Here(seats) => (remote.seats, remote.last_seen) = (seats, Instant::now()),
                Presence::Away(seats) => remote.seats = seats,
                Presence::Unknown | Presence::Gone => {}
            }
            remote.quiet += listened;
        }
        let mut arrivals = Vec::new();
        for (index, packet) in packets {
            if self.admit(index, &packet) {
                let (from, game) = (packet.from, packet.status.game);
                let payload = self.take_in(index, packet);
                arrivals.push((from, (index, game, payload)));
            }
        }
        self.report_lag();
        arrivals.retain(|(from, (index, ..))| self.remotes[*index].id == Some(*from));
        (arrivals.into_iter().map(|(_, arrival)| arrival).collect(), listened)
    }

    /// Returns whether a packet comes from a session that this one accepts.
    fn admit(&mut self, index: usize, packet: &Packet) -> bool {
        let remote = &mut self.remotes[index];
        if packet.to.is_some_and(|to| to != self.id.session) {
            return false;
        }
        let is_known = remote.id.is_some_and(|id| id.session == packet.from.session);
        if remote.is_disconnected {
            remote.is_owed_reply = !packet.status.has_dropped_you;
            return false;
        }
        let is_replaceable = self.shared.allows_joining
            && (remote.quiet > REPLACEMENT_SECONDS || remote.status.is_leaving);
        let is_vacant = remote.id.is_none() || is_replaceable;
        let Some(fingerprint) = packet.fingerprint.as_ref().filter(|_| !is_known && is_vacant)
        else {
            return is_known;
        };
        let has_expected_seats = match remote.peer {
            Peer::Host => !packet.seats.is_empty(),
            _ => packet.seats == remote.seats,
        };
        let found = self.fingerprint.mismatch(fingerprint, &self.shared);
        let found = found.or((!has_expected_seats).then_some(Mismatch::Number));
        remote.refusal = found.map(|mismatch| (packet.from.session, mismatch));
        // The other side may have found a mismatch that only it can see.
        let told = packet.refusal.filter(|&(session, _)| session == self.id.session);
        if let Some(mismatch) = found.or(told.map(|(_, mismatch)| mismatch)) {
            (remote.knows_us, remote.is_owed_reply) = (false, true);
            if remote.reported_mismatch.replace(mismatch) != Some(mismatch) {
                self.events.push(Event::Refused(remote.peer, mismatch));
            }
            return false;
        }
        *remote = Remote {
            id: Some(packet.from),
            initial_world: fingerprint.world,
            presence: remote.presence,
            is_owed_reply: true,
            ..Remote::new(remote.peer, remote.seats)
        };
        self.events.push(Event::Connected(remote.peer));
        true
    }

    /// Notes what a packet says about its sender, unless a newer one has arrived.
    fn take_in(&mut self, index: usize, packet: Packet) -> Payload {
        let (clock, remote) = (self.milliseconds(), &mut self.remotes[index]);
        (remote.last_heard, remote.last_seen, remote.quiet) = (Instant::now(), Instant::now(), 0.0);
        if std::mem::take(&mut remote.is_lagging) {
            self.events.push(Event::Resumed(remote.peer));
        }
        if let Some(echo) = packet.echo.filter(|_| packet.to.is_some()) {
            let sample = (clock.wrapping_sub(echo) as i32).clamp(0, 5000) as f32 / 1e3;
            let mean = remote.round_trip.get_or_insert(sample);
            *mean += (sample - *mean) / 16.0;
        }
        remote.clock_offset = packet.clock.wrapping_sub(clock);
        remote.progress = (packet.status.current, self.clock);
        if packet.sequence > remote.sequence {
            if remote.id.replace(packet.from) != Some(packet.from) {
                remote.stay = Stay::default();
            }
            if packet.status.is_leaving && !remote.status.is_leaving {
                self.events.push(Event::Left(remote.peer));
            }
            if packet.status.current > remote.status.current {
                remote.last_progress = Instant::now();
            }
            (remote.sequence, remote.knows_us) = (packet.sequence, packet.to.is_some());
            remote.status = packet.status;
        }
        packet.payload
    }

    /// Where players may join, the roster says who lags.
    fn report_lag(&mut self) {
        for index in (0..self.remotes.len()).filter(|_| !self.shared.allows_joining) {
            let remote = &self.remotes[index];
            let is_late = remote.id.is_some() && self.liveness(remote) == Liveness::Unsure;
            if is_late && !remote.is_lagging {
                self.events.push(Event::Lagging(remote.peer));
                self.remotes[index].is_lagging = true;
            }
        }
    }

    /// Returns the players who may yet come back, because their side was seen within the timeout.
    pub fn reserved_seats(&self) -> Seats {
        let is_awaited = |remote: &&Remote| {
            // A page that is reloaded says goodbye too, so in a room it is the relay that knows.
            let has_left = match remote.presence {
                Presence::Unknown => remote.status.is_leaving,
                presence => presence == Presence::Gone,
            };
            !has_left && remote.last_seen.elapsed() < self.local.timeout
        };
        self.remotes.iter().filter(is_awaited).map(|remote| remote.seats).collect()
    }
}
