//! The transports that carry packets.

use std::fmt::Debug;
use std::io::ErrorKind;
use std::net::{SocketAddr, UdpSocket};

use venus_ecs::anyhow::{Context, Result, ensure};

use crate::seats::Seats;

/// Carries packets between peers. It may lose, duplicate and reorder them, but must never block.
#[doc(alias = "NonBlockingSocket")]
pub trait Transport: 'static {
    /// The type that identifies a peer.
    type Address: PartialEq + Debug + 'static;

    /// Sends a packet, or drops it.
    fn send(&mut self, to: &Self::Address, packet: &[u8]);

    /// Returns the next packet that has arrived, with its sender's address.
    fn receive(&mut self) -> Option<(Self::Address, Vec<u8>)>;

    /// Returns an error if a peer at this address could never be reached. It is called once for
    /// each peer, when the session starts.
    fn check(&self, _peer: &Self::Address) -> Result<()> {
        Ok(())
    }

    /// Is called after the last packet of an update, for a transport that sends them together.
    fn flush(&mut self) {}

    #[doc(hidden)]
    fn __presence(&self, _peer: &Self::Address) -> Presence {
        Presence::Unknown
    }
}

/// What a transport itself knows of a peer.
#[derive(Clone, Copy, PartialEq)]
pub enum Presence {
    Unknown,
    /// This side can reach nobody.
    Offline,
    Gone,
    /// The peer can't play now, but the seats of these players are kept for it.
    Away(Seats),
    /// The peer is connected, and has these players.
    Here(Seats),
}

impl Presence {
    pub fn is_absent(self) -> bool {
        matches!(self, Self::Gone | Self::Away(_))
    }
}

/// A transport whose addresses are replaced by indices into the list of peers.
pub trait IndexedTransport {
    fn send(&mut self, to: usize, packet: &[u8]);
    /// Returns the next packet with its sender's index, which is `None` for an unknown address.
    fn receive(&mut self) -> Option<(Option<usize>, Vec<u8>)>;
    fn flush(&mut self);
    fn presence(&self, index: usize) -> Presence;
}

impl<T: Transport> IndexedTransport for (T, Vec<T::Address>) {
    fn send(&mut self, to: usize, packet: &[u8]) {
        self.0.send(&self.1[to], packet);
    }

    fn receive(&mut self) -> Option<(Option<usize>, Vec<u8>)> {
        let (from, packet) = self.0.receive()?;
        Some((self.1.iter().position(|address| *address == from), packet))
    }

    fn flush(&mut self) {
        self.0.flush();
    }

    fn presence(&self, index: usize) -> Presence {
        self.0.__presence(&self.1[index])
    }
}

/// A transport over a UDP socket.
#[derive(Debug)]
pub struct Udp {
    socket: UdpSocket,
    address: SocketAddr,
    buffer: Vec<u8>,
}

impl Udp {
    /// Opens a socket that listens only on this address.
    ///
    /// # Errors
    ///
    /// Returns an error if the address isn't one of this machine's, or the port is in use.
    pub fn bind(address: SocketAddr) -> Result<Self> {
        let socket = UdpSocket::bind(address).with_context(|| {
            format!("can't listen on {address}: give an address of this machine, and a free port")
        })?;
        socket.set_nonblocking(true)?;
        // The buffer fits any datagram, so none is truncated.
        Ok(Self { address: socket.local_addr()?, socket, buffer: vec![0; 1 << 16] })
    }

    /// Returns the local address. If it was bound to port 0, this has the port that the system
    /// chose.
    pub fn address(&self) -> SocketAddr {
        self.address
    }
}

impl Transport for Udp {
    type Address = SocketAddr;

    fn send(&mut self, to: &SocketAddr, packet: &[u8]) {
        // A failure counts as a lost packet, whose contents are sent again.
        let _ = self.socket.send_to(packet, to);
    }

    fn receive(&mut self) -> Option<(SocketAddr, Vec<u8>)> {
        loop {
            match self.socket.recv_from(&mut self.buffer) {
                Ok((size, from)) => return Some((from, self.buffer[..size].to_vec())),
                // Windows reports this error when an earlier packet couldn't be delivered.
                Err(error) if error.kind() == ErrorKind::ConnectionReset => {}
                Err(_) => return None,
            }
        }
    }

    fn check(&self, peer: &SocketAddr) -> Result<()> {
        let own = self.address;
        ensure!(*peer != own, "{peer} is this side's own address: give the other side's");
        ensure!(
            peer.port() != 0 && !peer.ip().is_unspecified(),
            "{peer} is not a valid address for a peer: give its IP address and its port"
        );
        ensure!(
            peer.is_ipv4() == own.is_ipv4() && (peer.ip().is_loopback() || !own.ip().is_loopback()),
            "{peer} can't be reached from {own}: bind an address on the peer's network"
        );
        Ok(())
    }
}
