//! The TCP connection below a native WebSocket.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::time::Duration;

use anyhow::{Result, anyhow};
use socket2::SockRef;

use crate::wire::KERNEL_BUFFER;

/// The time for each address of the host, and for each step of the handshakes.
const STEP_TIMEOUT: Duration = Duration::from_secs(4);

/// A stream that tries again when a signal interrupts it. The system doesn't do that for a socket
/// with a timeout, so the end of a child process could fail a handshake.
#[derive(Debug)]
pub struct Tcp(TcpStream);

impl Tcp {
    /// Connects to the first of the host's addresses that answers.
    pub fn connect(host: &str, port: u16) -> Result<Self> {
        let mut result = Err(anyhow!("{host} has no address"));
        for address in (host, port).to_socket_addrs()? {
            result = TcpStream::connect_timeout(&address, STEP_TIMEOUT).map_err(Into::into);
            if result.is_ok() {
                break;
            }
        }
        let stream = result?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(STEP_TIMEOUT))?;
        stream.set_write_timeout(Some(STEP_TIMEOUT))?;
        SockRef::from(&stream).set_send_buffer_size(KERNEL_BUFFER)?;
        Ok(Self(stream))
    }

    pub fn stop_blocking(&self) -> io::Result<()> {
        self.0.set_nonblocking(true)
    }
}

fn uninterrupted(mut call: impl FnMut() -> io::Result<usize>) -> io::Result<usize> {
    loop {
        match call() {
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            result => return result,
        }
    }
}

impl Read for Tcp {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        uninterrupted(|| self.0.read(buffer))
    }
}

impl Write for Tcp {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        uninterrupted(|| self.0.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
