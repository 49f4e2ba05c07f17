//! What the client writes, as seen by a stand-in for the relay.

use std::net::TcpListener;
use std::time::{Duration, Instant};

use serde_json::json;
use tungstenite::{Message, WebSocket};
use venus_relay::{Room, RoomOptions};

use crate::common::*;

fn admitted() -> (Room, WebSocket<Tcp>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("ws://{}", listener.local_addr().unwrap());
    let room = Room::open(&url, RoomOptions::create()).unwrap();
    let mut socket = tungstenite::accept(Tcp::new(listener.accept().unwrap().0)).unwrap();
    socket.read().unwrap();
    let welcome = json!({
        "type": "welcome", "key": "0", "address": 0, "message_bytes": 32768,
        "lobby": {"seats": 4, "has_started": false, "members": []},
    });
    socket.send(welcome.to_string().into()).unwrap();
    until(&[&room], || room.key().is_some());
    (room, socket)
}

/// Returns the sizes of the binary messages before the first that `is_last` picks.
fn batches(socket: &mut WebSocket<Tcp>, is_last: fn(&Message) -> bool) -> Vec<usize> {
    let messages = std::iter::repeat_with(|| socket.read().unwrap()).take_while(|it| !is_last(it));
    messages.filter(Message::is_binary).map(|message| message.len()).collect()
}

#[test]
fn flushes_are_5_ms_apart_and_a_drop_closes_gracefully() {
    let (room, mut socket) = admitted();
    let start = Instant::now();
    for _ in 0..1000 {
        room.send(0, &[]);
        room.flush();
    }
    let most = start.elapsed().as_millis() as usize / 5 + 2;
    drop(room);
    let sizes = batches(&mut socket, Message::is_close);
    assert!(sizes.len() <= most && sizes.iter().sum::<usize>() == 3000, "{sizes:?}");
}

#[test]
fn a_client_that_can_not_write_drops_packets_but_not_its_wishes() {
    let (room, mut socket) = admitted();
    for _ in 0..60 {
        for _ in 0..16 {
            room.send(0, &[0; 8000]);
        }
        std::thread::sleep(Duration::from_millis(5));
        room.flush();
    }
    room.set_ready(true);
    let is_ready = |it: &Message| it.is_text() && it.to_string().contains("ready");
    let reading = std::thread::spawn(move || (batches(&mut socket, is_ready), socket));
    until(&[&room], || reading.is_finished());
    // The sockets hold some of the 7.7 MB.
    let bytes: usize = reading.join().unwrap().0.iter().sum();
    assert!((100_000..4_000_000).contains(&bytes), "{bytes}");
}
