//! How packets travel.

use std::fmt::Debug;
use std::io::ErrorKind;
use std::net::{SocketAddr, UdpSocket};

use venus_ecs::anyhow::{Context, Result, ensure};

/// Carries packets between peers. It may lose, repeat and reorder them, but must never wait.
pub trait Transport: 'static {
    /// What tells peers apart.
    type Address: PartialEq + Debug + 'static;

    /// Sends a packet, or drops it.
    fn send(&mut self, to: &Self::Address, packet: &[u8]);

    /// The next packet that has come, with its sender.
    fn receive(&mut self) -> Option<(Self::Address, Vec<u8>)>;

    /// Fails if a peer at this address could never be reached. It is asked once, at the start.
    fn check(&self, _peer: &Self::Address) -> Result<()> {
        Ok(())
    }
}

/// A UDP socket on one address.
#[derive(Debug)]
pub struct Udp {
    socket: UdpSocket,
    address: SocketAddr,
    buffer: Vec<u8>,
}

impl Udp {
    /// Listens on this address alone.
    pub fn bind(address: SocketAddr) -> Result<Self> {
        let socket = UdpSocket::bind(address).with_context(|| {
            format!("can't listen on {address}: give an address of this machine, and a free port")
        })?;
        socket.set_nonblocking(true)?;
        // Room for any datagram, so that none is cut short.
        Ok(Self { address: socket.local_addr()?, socket, buffer: vec![0; 1 << 16] })
    }

    /// Its own, with the port that the system picked if it was given 0.
    pub fn address(&self) -> SocketAddr {
        self.address
    }
}

impl Transport for Udp {
    type Address = SocketAddr;

    fn send(&mut self, to: &SocketAddr, packet: &[u8]) {
        // A failure is a lost packet, which is sent again.
        let _ = self.socket.send_to(packet, to);
    }

    fn receive(&mut self) -> Option<(SocketAddr, Vec<u8>)> {
        loop {
            match self.socket.recv_from(&mut self.buffer) {
                Ok((size, from)) => return Some((from, self.buffer[..size].to_vec())),
                // How Windows says that an earlier packet found nobody.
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
            "{peer} is no peer's address: give its machine's, and its port"
        );
        ensure!(
            peer.is_ipv4() == own.is_ipv4() && (peer.ip().is_loopback() || !own.ip().is_loopback()),
            "{peer} can't be reached from {own}: bind an address on the peer's network"
        );
        Ok(())
    }
}
