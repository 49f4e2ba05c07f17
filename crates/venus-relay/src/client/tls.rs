//! TLS for `wss`, which trusts the certificates that the system trusts.

use std::io::{Read, Write};

use anyhow::Result;

use super::tcp::Tcp;

/// A TCP stream, with or without TLS.
pub trait Stream: Read + Write + Send {
    fn tcp(&self) -> &Tcp;
}

impl Stream for Tcp {
    fn tcp(&self) -> &Tcp {
        self
    }
}

#[cfg(any(windows, target_vendor = "apple"))]
pub fn secure(host: &str, stream: Tcp) -> Result<Box<dyn Stream>> {
    Ok(Box::new(native_tls::TlsConnector::new()?.connect(host, stream)?))
}

#[cfg(any(windows, target_vendor = "apple"))]
impl Stream for native_tls::TlsStream<Tcp> {
    fn tcp(&self) -> &Tcp {
        self.get_ref()
    }
}

#[cfg(not(any(windows, target_vendor = "apple")))]
pub fn secure(host: &str, stream: Tcp) -> Result<Box<dyn Stream>> {
    use rustls::{ClientConfig, ClientConnection, RootCertStore, StreamOwned};

    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    anyhow::ensure!(
        !roots.is_empty(),
        "this system has no root certificates: install ca-certificates, or set SSL_CERT_FILE"
    );
    // Left to choose, rustls panics in a game that also links its other provider.
    #[allow(
        deprecated,
        reason = "ring has no post-quantum algorithms, but is far quicker to build"
    )]
    let provider = rustls::crypto::ring::default_provider();
    let config = ClientConfig::builder_with_provider(provider.into())
        .with_safe_default_protocol_versions()?
        .with_root_certificates(roots)
        .with_no_client_auth();
    let connection = ClientConnection::new(config.into(), host.to_owned().try_into()?)?;
    Ok(Box::new(StreamOwned::new(connection, stream)))
}

#[cfg(not(any(windows, target_vendor = "apple")))]
impl Stream for rustls::StreamOwned<rustls::ClientConnection, Tcp> {
    fn tcp(&self) -> &Tcp {
        self.get_ref()
    }
}
