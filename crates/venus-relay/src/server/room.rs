//! One room: its members, their seats, and the packets between them.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::outbox::Outbox;
use crate::batch;
use crate::wire::{Hello, Lobby, MAX_SEATS, Profile, Reason, ToClient, clean_name};

const SPECTATORS: Range<u8> = MAX_SEATS..MAX_SEATS + 8;

pub struct Room {
    seats: u8,
    has_started: bool,
    /// In order of arrival.
    members: Vec<Member>,
    /// Since when nobody has been connected.
    empty_since: Option<Instant>,
}

struct Member {
    profile: Profile,
    key: u128,
    /// This also identifies the connection: one that has been replaced finds no member.
    outbox: Option<Arc<Outbox>>,
    /// When its last connection ended.
    left_at: Option<Instant>,
}

/// A member's place in the list, which is valid until the list changes.
#[derive(Clone, Copy)]
pub struct Index(usize);

impl Room {
    pub fn new(seats: u8) -> Self {
        Self { seats, has_started: false, members: Vec::new(), empty_since: None }
    }

    pub fn has_members(&self) -> bool {
        !self.members.is_empty()
    }

    pub fn empty_since(&self) -> Option<Instant> {
        self.empty_since
    }

    pub fn find_key(&self, key: &str) -> Option<Index> {
        // As numbers, keys compare in a time that doesn't show how much of one is right.
        let key = u128::from_str_radix(key, 16).ok()?;
        self.members.iter().position(|member| member.key == key).map(Index)
    }

    pub fn find_connection(&self, outbox: &Arc<Outbox>) -> Option<Index> {
        let is_it = |own: &Arc<Outbox>| Arc::ptr_eq(own, outbox);
        self.members.iter().position(|member| member.outbox.as_ref().is_some_and(is_it)).map(Index)
    }

    /// Returns the member that a hello's keys give back to it. One who asks to watch gets no seat.
    pub fn reclaim(&self, hello: &Hello) -> Option<Index> {
        let resumed = hello.resume.as_ref().and_then(|key| self.find_key(key));
        let keys = hello.keys.iter().filter(|_| hello.players > 0);
        let mut stored = keys.filter_map(|key| self.find_key(key));
        resumed.or_else(|| stored.find(|index| self.members[index.0].outbox.is_none()))
    }

    /// Frees the seats of those who have been away for long, if a newcomer then finds enough.
    pub fn make_room(&mut self, players: u8, timeout: Duration) {
        let has_expired = |it: &Member| {
            it.outbox.is_none() && it.left_at.is_some_and(|at| at.elapsed() >= timeout)
        };
        let is_short = |with_expired: bool| {
            let members = self.members.iter().filter(|member| with_expired || !has_expired(member));
            let taken: usize = members.map(|member| member.profile.players.len()).sum();
            taken + usize::from(players) > self.seats.into()
        };
        if is_short(true) && !is_short(false) {
            self.members.retain(|member| !has_expired(member));
        }
    }

    /// Adds a member in the lowest free seats. It must be connected next.
    pub fn add(&mut self, players: u8) -> Result<Index, Reason> {
        let is_free = |number: &u8| {
            let mut profiles = self.members.iter().map(|member| &member.profile);
            !profiles.any(|other| other.address == *number || other.players.contains(number))
        };
        let seats = Vec::from_iter((0..self.seats).filter(is_free).take(players.into()));
        if seats.len() < players.into() {
            return Err(Reason::Full);
        }
        let address = seats.first().copied().or_else(|| { SPECTATORS }.find(is_free));
        let profile = Profile {
            address: address.ok_or(Reason::Full)?,
            players: seats,
            name: String::new(),
            is_ready: false,
            is_connected: false,
        };
        let mut key = [0; 16];
        getrandom::fill(&mut key).map_err(|_| Reason::RelayFull)?;
        self.members.push(Member {
            profile,
            key: u128::from_le_bytes(key),
            outbox: None,
            left_at: None,
        });
        Ok(Index(self.members.len() - 1))
    }

    /// Gives a member a connection, in place of any that it has.
    pub fn connect(&mut self, index: Index, name: &str, outbox: Arc<Outbox>, message_bytes: usize) {
        let member = &mut self.members[index.0];
        if let Some(replaced) = member.outbox.take() {
            replaced.push_control(ToClient::Goodbye { reason: Reason::Replaced });
        }
        member.profile.name = clean_name(name);
        member.profile.is_connected = true;
        let (key, address) = (format!("{:032x}", member.key), member.profile.address);
        self.announce();
        outbox.push_control(ToClient::Welcome { key, address, message_bytes, lobby: self.lobby() });
        self.members[index.0].outbox = Some(outbox);
        self.empty_since = None;
    }

    /// Ends a member's connection. A player in a started game keeps its seats, unless it has left.
    pub fn disconnect(&mut self, index: Index, has_left: bool, now: Instant) {
        let member = &mut self.members[index.0];
        if self.has_started && !has_left && !member.profile.players.is_empty() {
            (member.outbox, member.left_at) = (None, Some(now));
            member.profile.is_connected = false;
        } else {
            self.members.remove(index.0);
        }
        if self.members.iter().all(|member| member.outbox.is_none()) {
            self.empty_since = Some(now);
        }
        self.announce();
    }

    pub fn set_ready(&mut self, index: Index, is_ready: bool) {
        if std::mem::replace(&mut self.members[index.0].profile.is_ready, is_ready) != is_ready {
            self.announce();
        }
    }

    pub fn start(&mut self, index: Index) {
        if !self.has_started && self.host() == Some(self.members[index.0].profile.address) {
            self.has_started = true;
            self.announce();
        }
    }

    pub fn forward(&self, sender: Index, batch: &[u8]) {
        let sender = self.members[sender.0].profile.address;
        for (address, packet) in batch::packets(batch) {
            let receiver = self.members.iter().find(|member| member.profile.address == address);
            if let Some(outbox) = receiver.and_then(|member| member.outbox.as_ref()) {
                outbox.push_packet(sender, packet);
            }
        }
    }

    fn host(&self) -> Option<u8> {
        let mut profiles = self.members.iter().map(|member| &member.profile);
        let host = profiles.find(|it| it.is_connected && it.is_ready && !it.players.is_empty());
        host.map(|host| host.address)
    }

    fn lobby(&self) -> Lobby {
        let members = self.members.iter().map(|member| member.profile.clone()).collect();
        Lobby { seats: self.seats, has_started: self.has_started, host: self.host(), members }
    }

    fn announce(&self) {
        let lobby = self.lobby();
        for outbox in self.members.iter().filter_map(|member| member.outbox.as_ref()) {
            outbox.push_control(ToClient::Lobby(lobby.clone()));
        }
    }
}
