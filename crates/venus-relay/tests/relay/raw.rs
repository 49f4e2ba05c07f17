//! A client that speaks the protocol by itself, and so can break its rules.

use serde_json::{Value, json};
use tungstenite::client::IntoClientRequest;
use tungstenite::{Message, WebSocket};

use crate::common::{Tcp, read_to_close, tcp};

pub struct Raw(pub WebSocket<Tcp>);

pub fn hello(mode: &str) -> Value {
    json!({
        "type": "hello", "version": 1, "mode": mode, "seats": 4, "players": 1, "name": "", "keys": [],
    })
}

pub fn packet(address: u8, bytes: &[u8]) -> Vec<u8> {
    [&[address], &(bytes.len() as u16).to_le_bytes()[..], bytes].concat()
}

impl Raw {
    pub fn connect(url: &str, code: &str, real_ip: Option<&str>) -> Self {
        let mut request = format!("{url}/rooms/{code}").into_client_request().unwrap();
        if let Some(address) = real_ip {
            request.headers_mut().insert("X-Real-IP", address.parse().unwrap());
        }
        Self(tungstenite::client(request, tcp(url)).unwrap().0)
    }

    /// Enters the room "A".
    pub fn member(url: &str) -> Self {
        let mut raw = Self::connect(url, "A", None);
        assert_eq!(raw.ask(hello("join_or_create"))["type"], "welcome");
        raw
    }

    pub fn send(&mut self, message: impl Into<Message>) {
        self.0.send(message.into()).unwrap();
    }

    /// Sends a control message, and returns the next one from the relay.
    pub fn ask(&mut self, message: Value) -> Value {
        self.send(message.to_string());
        self.next_control()
    }

    pub fn next_control(&mut self) -> Value {
        loop {
            if let Message::Text(text) = self.0.read().unwrap() {
                return serde_json::from_str(&text).unwrap();
            }
        }
    }

    #[track_caller]
    pub fn expect_close(self) {
        read_to_close(self.0.into_inner());
    }
}
