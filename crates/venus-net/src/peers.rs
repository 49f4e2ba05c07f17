//! The connections to the remote peers: validates and routes packets, and detects disconnects.

use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, Instant};

use ggrs::Message;
use venus_ecs::anyhow::Result;

use crate::event::{Event, Mismatch, Peer};
use crate::packet::{Fingerprint, Packet};
use crate::settings::{LocalSettings, Settings};
use crate::transport::Transport;

/// This limit keeps a flood of packets from blocking a frame for ever.
const MAX_PACKETS_PER_UPDATE: usize = 4096;
/// The number of frames that ggrs buffers for a spectator. It overwrites older ones.
const SPECTATOR_BUFFER_FRAMES: u64 = 60;
/// How long a host waits for a spectator that makes no progress. A game at 60 Hz takes this long to
/// fill the buffer, so it hardly waits for a spectator that is gone.
const SPECTATOR_PATIENCE: Duration = Duration::from_secs(1);

/// A transport whose addresses are replaced by indices into the list of peers.
trait IndexedTransport {
    fn send(&mut self, to: usize, packet: &[u8]);
    /// Returns the next packet with its sender's index, which is `None` for an unknown address.
    fn receive(&mut self) -> Option<(Option<usize>, Vec<u8>)>;
}

impl<T: Transport> IndexedTransport for (T, Vec<T::Address>) {
    fn send(&mut self, to: usize, packet: &[u8]) {
        self.0.send(&self.1[to], packet);
    }

    fn receive(&mut self) -> Option<(Option<usize>, Vec<u8>)> {
        let (from, packet) = self.0.receive()?;
        Some((self.1.iter().position(|address| *address == from), packet))
    }
}

struct RemotePeer {
    peer: Peer,
    /// The peer's session nonce, which is known once its first packet has arrived.
    nonce: Option<u32>,
    last_received: Instant,
    refused: Option<Mismatch>,
    is_lagging: bool,
    is_disconnected: bool,
    /// The number of frames that a spectator has reported running in this epoch.
    frames_watched: u64,
    /// When a spectator last reported more frames, or had none to run.
    last_progress: Instant,
}

pub struct Peers {
    transport: Box<dyn IndexedTransport>,
    remotes: Vec<RemotePeer>,
    local: LocalSettings,
    fingerprint: Fingerprint,
    nonce: u32,
    /// One bit for each player that is still in the game.
    present: u8,
    /// The latest tick from which this peer could resume with the players that are present.
    pub resume_tick: u64,
    /// The lowest resume tick that the other players have sent.
    min_resume_tick: u64,
    /// The number of frames that this peer has run in this epoch. A spectator reports it.
    pub frames_run: u64,
    pub events: Vec<Event>,
}

impl Peers {
    pub fn new<T: Transport>(
        Settings { peers, shared, local }: Settings<T::Address>,
        transport: T,
        fingerprint: Fingerprint,
    ) -> Result<Self> {
        for (_, address) in &peers {
            transport.check(address)?;
        }
        let last_received = Instant::now();
        let remote = |peer| RemotePeer {
            peer,
            nonce: None,
            last_received,
            refused: None,
            is_lagging: false,
            is_disconnected: false,
            frames_watched: 0,
            last_progress: last_received,
        };
        let (remotes, addresses): (_, Vec<_>) =
            peers.into_iter().map(|(peer, address)| (remote(peer), address)).unzip();
        Ok(Self {
            transport: Box::new((transport, addresses)),
            remotes,
            local,
            fingerprint,
            nonce: RandomState::new().hash_one(last_received) as u32,
            present: (1 << shared.players) - 1,
            resume_tick: 0,
            min_resume_tick: u64::MAX,
            frames_run: 0,
            events: Vec::new(),
        })
    }

    pub fn local_player(&self) -> Option<u8> {
        self.local.player
    }

    pub fn players(&self) -> Vec<u8> {
        (0..8).filter(|number| self.present >> number & 1 == 1).collect()
    }

    /// Iterates over the peers that haven't disconnected, with their indices.
    pub fn connected(&self) -> impl Iterator<Item = (usize, Peer)> {
        let remotes = self.remotes.iter().enumerate();
        remotes
            .filter(|(_, remote)| !remote.is_disconnected)
            .map(|(index, remote)| (index, remote.peer))
    }

    pub fn peer(&self, index: usize) -> Peer {
        self.remotes[index].peer
    }

    /// Returns the tick from which all present players resume. Call it only after receiving a
    /// packet from each of them.
    pub fn agree_on_resume_tick(&mut self) -> u64 {
        self.resume_tick = match self.local.player {
            Some(_) => self.resume_tick.min(self.min_resume_tick),
            // A spectator has no vote. It learns the result from its host's next packets.
            None => self.min_resume_tick,
        };
        self.resume_tick
    }

    /// Returns whether this host should wait, because one frame more than the `confirmed` ones would
    /// overflow a spectator's buffer. Call it on every update, so that the time in which a spectator
    /// has nothing to run isn't counted against it.
    pub fn should_wait_for_spectators(&mut self, confirmed: u64) -> bool {
        let (now, mut should_wait) = (Instant::now(), false);
        for remote in &mut self.remotes {
            if matches!(remote.peer, Peer::Spectator(_)) && !remote.is_disconnected {
                let behind = confirmed.saturating_sub(remote.frames_watched);
                if behind == 0 {
                    remote.last_progress = now;
                }
                should_wait |= behind >= SPECTATOR_BUFFER_FRAMES
                    && now - remote.last_progress < SPECTATOR_PATIENCE;
            }
        }
        should_wait
    }

    pub fn send(&mut self, to: usize, message: Option<Message>) -> Result<()> {
        let Self { fingerprint, nonce, present, resume_tick, .. } = *self;
        let (remote, player) = (&self.remotes[to], self.local.player);
        if !remote.is_disconnected {
            let packet = Packet {
                fingerprint,
                player,
                from: nonce,
                to: remote.nonce,
                present,
                resume_tick: if player.is_some() { resume_tick } else { self.frames_run },
                message,
            };
            self.transport.send(to, &packet.encode()?);
        }
        Ok(())
    }

    /// Returns the messages from the peers that agree on which players are present. It also checks
    /// the timeouts.
    pub fn receive(&mut self) -> Result<Vec<(usize, Message)>> {
        let mut packets = Vec::new();
        for _ in 0..MAX_PACKETS_PER_UPDATE {
            let Some((index, bytes)) = self.transport.receive() else { break };
            if let Some(index) = index
                && let Some(packet) = Packet::decode(&bytes)
                && self.admit(index, &packet)?
            {
                packets.push((index, packet));
            }
        }
        self.check_timeouts();
        packets.retain(|(index, packet)| {
            packet.present == self.present && !self.remotes[*index].is_disconnected
        });
        for (index, packet) in &packets {
            let remote = &mut self.remotes[*index];
            if packet.player.is_some() {
                self.min_resume_tick = self.min_resume_tick.min(packet.resume_tick);
            } else if packet.resume_tick > remote.frames_watched {
                remote.frames_watched = packet.resume_tick;
                remote.last_progress = Instant::now();
            }
        }
        Ok(packets
            .into_iter()
            .filter_map(|(index, packet)| Some((index, packet.message?)))
            .collect())
    }

    /// Updates the peer's state from a packet, and returns whether the packet is accepted.
    fn admit(&mut self, index: usize, packet: &Packet) -> Result<bool> {
        let remote = &mut self.remotes[index];
        let is_from_another_session = packet.to.is_some_and(|to| to != self.nonce)
            || remote.nonce.is_some_and(|nonce| nonce != packet.from);
        if remote.is_disconnected || is_from_another_session {
            return Ok(false);
        }
        let has_expected_number = match remote.peer {
            Peer::Player(number) => packet.player == Some(number),
            Peer::Spectator(_) => packet.player.is_none(),
            Peer::Host => packet.player.is_some(),
        };
        let mismatch = self.fingerprint.mismatch(&packet.fingerprint);
        if let Some(mismatch) = mismatch.or((!has_expected_number).then_some(Mismatch::Number)) {
            if remote.refused.replace(mismatch) != Some(mismatch) {
                self.events.push(Event::Refused(remote.peer, mismatch));
            }
            // Reply, so that the peer learns of the mismatch even if this one now quits.
            if packet.message.is_some() {
                self.send(index, None)?;
            }
            return Ok(false);
        }
        if packet.message.is_none() {
            // The peer refuses this one for a mismatch that only it can detect.
            if remote.refused.replace(Mismatch::Number).is_none() {
                self.events.push(Event::Refused(remote.peer, Mismatch::Number));
            }
            return Ok(false);
        }
        remote.last_received = Instant::now();
        if remote.nonce.replace(packet.from).is_none() {
            self.events.push(Event::Connected(remote.peer));
        }
        if std::mem::take(&mut remote.is_lagging) {
            self.events.push(Event::Resumed(remote.peer));
        }
        if packet.player.is_some() {
            // Disconnect the players that the sender has disconnected.
            for number in self.players() {
                if packet.present >> number & 1 == 0 && Some(number) != self.local.player {
                    self.disconnect(Peer::Player(number));
                }
            }
        }
        Ok(true)
    }

    fn check_timeouts(&mut self) {
        let LocalSettings { timeout, connect_timeout, .. } = self.local;
        let now = Instant::now();
        // If no player is sending anything, all are disconnected at once. The fault is then
        // probably local, and disconnecting them one by one would make the remaining ones drop a
        // healthy peer.
        let players = self.connected().filter(|(_, peer)| matches!(peer, Peer::Player(_)));
        let silences = Vec::from_iter(players.map(|(index, _)| {
            let remote = &self.remotes[index];
            remote.nonce.map_or(Duration::ZERO, |_| now - remote.last_received)
        }));
        let all_are_silent = silences.iter().all(|&silence| silence > timeout / 2);
        let one_timed_out = silences.iter().any(|&silence| silence > timeout);
        for (index, peer) in Vec::from_iter(self.connected()) {
            let remote = &mut self.remotes[index];
            let silence = now - remote.last_received;
            let drop_with_the_rest =
                all_are_silent && one_timed_out && matches!(peer, Peer::Player(_));
            if drop_with_the_rest || silence > remote.nonce.map_or(connect_timeout, |_| timeout) {
                self.disconnect(peer);
            } else if remote.nonce.is_some() && silence > timeout / 4 && !remote.is_lagging {
                remote.is_lagging = true;
                self.events.push(Event::Lagging(peer));
            }
        }
    }

    pub fn disconnect(&mut self, peer: Peer) {
        if let Peer::Player(number) = peer {
            self.present &= !(1 << number);
            self.min_resume_tick = u64::MAX;
            self.frames_run = 0;
            for remote in &mut self.remotes {
                remote.frames_watched = 0;
            }
        }
        for remote in &mut self.remotes {
            if remote.peer == peer {
                remote.is_disconnected = true;
            }
        }
        self.events.push(Event::Disconnected(peer));
    }
}
