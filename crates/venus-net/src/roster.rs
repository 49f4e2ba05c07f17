//! Who is there: lets packets in and out, and notices who has gone.

use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, Instant};

use ggrs::Message;
use venus_ecs::anyhow::Result;

use crate::event::{Event, Mismatch, Peer};
use crate::packet::{Fingerprint, Packet};
use crate::settings::{Local, Settings};
use crate::transport::Transport;

/// A flood mustn't hold the frame for ever.
const MOST_PACKETS: usize = 4096;

/// A transport with its addresses replaced by places in the roster.
trait Line {
    fn send(&mut self, to: usize, packet: &[u8]);
    /// A stranger has no place.
    fn receive(&mut self) -> Option<(Option<usize>, Vec<u8>)>;
}

impl<T: Transport> Line for (T, Vec<T::Address>) {
    fn send(&mut self, to: usize, packet: &[u8]) {
        self.0.send(&self.1[to], packet);
    }

    fn receive(&mut self) -> Option<(Option<usize>, Vec<u8>)> {
        let (from, packet) = self.0.receive()?;
        Some((self.1.iter().position(|address| *address == from), packet))
    }
}

struct Remote {
    peer: Peer,
    /// Known from its first packet.
    nonce: Option<u32>,
    heard: Instant,
    refused: Option<Mismatch>,
    is_lagging: bool,
    is_gone: bool,
}

pub struct Roster {
    line: Box<dyn Line>,
    remotes: Vec<Remote>,
    local: Local,
    fingerprint: Fingerprint,
    nonce: u32,
    /// A bit for each player that is still in the game.
    present: u8,
    /// The latest tick from which this side could go on with those present.
    pub offer: u64,
    /// The lowest of the other players' offers.
    least_offer: u64,
    pub events: Vec<Event>,
}

impl Roster {
    pub fn new<T: Transport>(
        Settings { peers, terms, local }: Settings<T::Address>,
        transport: T,
        fingerprint: Fingerprint,
    ) -> Result<Self> {
        peers.iter().try_for_each(|(_, address)| transport.check(address))?;
        let heard = Instant::now();
        let remote = |peer| Remote {
            peer,
            nonce: None,
            heard,
            refused: None,
            is_lagging: false,
            is_gone: false,
        };
        let (remotes, addresses): (_, Vec<_>) =
            peers.into_iter().map(|(peer, address)| (remote(peer), address)).unzip();
        Ok(Self {
            line: Box::new((transport, addresses)),
            remotes,
            local,
            fingerprint,
            nonce: RandomState::new().hash_one(heard) as u32,
            present: (1 << terms.players) - 1,
            offer: 0,
            least_offer: u64::MAX,
            events: Vec::new(),
        })
    }

    pub fn local_player(&self) -> Option<u8> {
        self.local.player
    }

    pub fn players(&self) -> Vec<u8> {
        (0..8).filter(|number| self.present >> number & 1 == 1).collect()
    }

    /// Those that aren't gone, with their places.
    pub fn peers(&self) -> impl Iterator<Item = (usize, Peer)> {
        let remotes = self.remotes.iter().enumerate();
        remotes.filter(|(_, remote)| !remote.is_gone).map(|(place, remote)| (place, remote.peer))
    }

    pub fn peer(&self, place: usize) -> Peer {
        self.remotes[place].peer
    }

    /// The tick that all who are present go on from, once each has been heard.
    pub fn agree(&mut self) -> u64 {
        // A spectator has no say. It learns the outcome from its host's next packets.
        self.offer =
            self.local.player.map_or(self.least_offer, |_| self.offer.min(self.least_offer));
        self.offer
    }

    pub fn send(&mut self, to: usize, message: Option<Message>) -> Result<()> {
        let Self { fingerprint, nonce, present, offer, .. } = *self;
        let (remote, player) = (&self.remotes[to], self.local.player);
        if !remote.is_gone {
            let packet = Packet {
                fingerprint,
                player,
                from: nonce,
                to: remote.nonce,
                present,
                offer,
                message,
            };
            self.line.send(to, &packet.seal()?);
        }
        Ok(())
    }

    /// The messages of those who agree on who is present. Also notices silence.
    pub fn receive(&mut self) -> Result<Vec<(usize, Message)>> {
        let mut packets = Vec::new();
        for _ in 0..MOST_PACKETS {
            let Some((place, bytes)) = self.line.receive() else { break };
            if let Some((place, packet)) =
                place.and_then(|place| Some((place, Packet::open(&bytes)?)))
                && self.admit(place, &packet)?
            {
                packets.push((place, packet));
            }
        }
        self.notice_silence();
        packets.retain(|(place, packet)| {
            packet.present == self.present && !self.remotes[*place].is_gone
        });
        let offers = packets
            .iter()
            .filter(|(_, packet)| packet.player.is_some())
            .map(|(_, packet)| packet.offer);
        self.least_offer = offers.fold(self.least_offer, u64::min);
        Ok(packets
            .into_iter()
            .filter_map(|(place, packet)| Some((place, packet.message?)))
            .collect())
    }

    fn admit(&mut self, place: usize, packet: &Packet) -> Result<bool> {
        let remote = &mut self.remotes[place];
        let is_of_another_session = packet.to.is_some_and(|to| to != self.nonce)
            || remote.nonce.is_some_and(|nonce| nonce != packet.from);
        if remote.is_gone || is_of_another_session {
            return Ok(false);
        }
        let has_its_number = match remote.peer {
            Peer::Player(number) => packet.player == Some(number),
            Peer::Spectator(_) => packet.player.is_none(),
            Peer::Host => packet.player.is_some(),
        };
        let mismatch = self.fingerprint.mismatch(&packet.fingerprint);
        if let Some(mismatch) = mismatch.or((!has_its_number).then_some(Mismatch::Number)) {
            if remote.refused.replace(mismatch) != Some(mismatch) {
                self.events.push(Event::Refused(remote.peer, mismatch));
            }
            // So that it is told too, even if this side now quits.
            if packet.message.is_some() {
                self.send(place, None)?;
            }
            return Ok(false);
        }
        if packet.message.is_none() {
            // It refuses this side, for what only it can see.
            if remote.refused.replace(Mismatch::Number).is_none() {
                self.events.push(Event::Refused(remote.peer, Mismatch::Number));
            }
            return Ok(false);
        }
        remote.heard = Instant::now();
        if remote.nonce.replace(packet.from).is_none() {
            self.events.push(Event::Connected(remote.peer));
        }
        if std::mem::take(&mut remote.is_lagging) {
            self.events.push(Event::Resumed(remote.peer));
        }
        if packet.player.is_some() {
            let dropped =
                self.players().into_iter().filter(|number| packet.present >> number & 1 == 0);
            let own = self.local.player;
            dropped
                .filter(|&number| Some(number) != own)
                .for_each(|number| self.lose(Peer::Player(number)));
        }
        Ok(true)
    }

    fn notice_silence(&mut self) {
        let Local { timeout, connect_timeout, .. } = self.local;
        let now = Instant::now();
        // A side that hears no player gives up on all at once. One by one, it would tell those that
        // still hear it of a loss that is only its own.
        let players = self.peers().filter(|(_, peer)| matches!(peer, Peer::Player(_)));
        let silences = Vec::from_iter(players.map(|(place, _)| {
            let remote = &self.remotes[place];
            remote.nonce.map_or(Duration::ZERO, |_| now - remote.heard)
        }));
        let is_deaf = silences.iter().all(|&silence| silence > timeout / 2);
        let has_lost_one = silences.iter().any(|&silence| silence > timeout);
        for (place, peer) in Vec::from_iter(self.peers()) {
            let remote = &mut self.remotes[place];
            let silence = now - remote.heard;
            let goes_too = is_deaf && has_lost_one && matches!(peer, Peer::Player(_));
            if goes_too || silence > remote.nonce.map_or(connect_timeout, |_| timeout) {
                self.lose(peer);
            } else if remote.nonce.is_some() && silence > timeout / 4 && !remote.is_lagging {
                remote.is_lagging = true;
                self.events.push(Event::Lagging(peer));
            }
        }
    }

    pub fn lose(&mut self, peer: Peer) {
        if let Peer::Player(number) = peer {
            self.present &= !(1 << number);
            self.least_offer = u64::MAX;
        }
        self.remotes
            .iter_mut()
            .filter(|remote| remote.peer == peer)
            .for_each(|remote| remote.is_gone = true);
        self.events.push(Event::Disconnected(peer));
    }
}
