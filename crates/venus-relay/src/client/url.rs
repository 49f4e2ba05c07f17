//! A relay's URL.

use std::fmt;

use anyhow::{Context, Result, bail, ensure};

#[derive(Clone, Debug)]
pub struct RelayUrl {
    pub is_secure: bool,
    /// An IPv6 address keeps its brackets.
    pub host: String,
    pub port: u16,
    /// Empty, or a path without a trailing slash.
    prefix: String,
}

impl RelayUrl {
    pub fn parse(url: &str) -> Result<Self> {
        Self::parse_parts(url.trim()).map_err(|fault| {
            anyhow::anyhow!("{url:?} is not a relay's URL, such as ws://127.0.0.1:7878: {fault}")
        })
    }

    fn parse_parts(url: &str) -> Result<Self> {
        let (scheme, rest) = url.split_once("://").unwrap_or_default();
        let is_secure = match scheme.to_ascii_lowercase().as_str() {
            "ws" | "http" => false,
            "wss" | "https" => true,
            _ => bail!("it must start with ws://, wss://, http:// or https://"),
        };
        let is_allowed = |it: char| it.is_ascii_alphanumeric() || "-._~%+=,:/[]".contains(it);
        if let Some(character) = rest.chars().find(|&it| !is_allowed(it)) {
            bail!("it can't contain {character:?}");
        }
        let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let (host, port) = match authority.rsplit_once(':') {
            Some((host, port)) if !authority.ends_with(']') => {
                let port = port.parse().ok().filter(|&port| port != 0);
                (host, port.context("its port must be from 1 to 65535")?)
            }
            _ => (authority, if is_secure { 443 } else { 80 }),
        };
        let is_host = match host.strip_prefix('[').and_then(|it| it.strip_suffix(']')) {
            Some(address) => address.parse::<std::net::Ipv6Addr>().is_ok(),
            None => !host.is_empty() && !host.contains([':', '[', ']']),
        };
        ensure!(
            is_host,
            "its host must be a name, an IPv4 address, or an IPv6 address in brackets"
        );
        Ok(Self { is_secure, host: host.into(), port, prefix: path.trim_end_matches('/').into() })
    }

    pub fn of_room(&self, code: &str) -> String {
        format!("{self}/rooms/{code}")
    }
}

impl fmt::Display for RelayUrl {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (scheme, usual_port) = if self.is_secure { ("wss", 443) } else { ("ws", 80) };
        write!(f, "{scheme}://{}", self.host)?;
        if self.port != usual_port {
            write!(f, ":{}", self.port)?;
        }
        f.write_str(&self.prefix)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_leads_to_the_rooms_websocket() {
        for (given, expected) in [
            ("ws://localhost:7878", "ws://localhost:7878/rooms/A"),
            (" HTTP://localhost:80/ ", "ws://localhost/rooms/A"),
            ("https://localhost/games/tag/", "wss://localhost/games/tag/rooms/A"),
            ("wss://[::1]", "wss://[::1]/rooms/A"),
            ("wss://[::1]:80/a:b", "wss://[::1]:80/a:b/rooms/A"),
        ] {
            assert_eq!(RelayUrl::parse(given).unwrap().of_room("A"), expected);
        }
    }

    #[test]
    fn a_bad_url_is_refused_with_its_fault() {
        for (given, fault) in [
            ("localhost:7878", "must start with"),
            ("ftp://localhost", "must start with"),
            ("ws://", "its host"),
            ("ws://::1:80", "its host"),
            ("ws://localhost:99999", "its port"),
            ("ws://localhost/?room=A", "'?'"),
            ("ws://me@localhost", "'@'"),
        ] {
            let error = RelayUrl::parse(given).unwrap_err().to_string();
            assert!(error.contains(given) && error.contains(fault), "{error}");
        }
    }
}
