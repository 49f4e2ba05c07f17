//! Each limit, and clients that are slow or silent.

use std::io::Write;
use std::time::{Duration, Instant};

use serde_json::json;
use tungstenite::Message;
use venus_relay::{Limits, Room, RoomError, RoomOptions};

use crate::common::*;
use crate::raw::{Raw, hello, packet};

#[test]
fn a_message_that_is_too_long_ends_the_connection() {
    let (_relay, url) = relay_with(|it| it.message_bytes = 2000);
    let (room, mut raw) = (member(&url), Raw::member(&url));
    raw.send(packet(0, &[1; 1997]));
    raw.send(packet(0, &[2; 1998]));
    raw.expect_close();
    assert_eq!((settle(&room), addresses(&room)), (vec![(1, vec![1; 1997])], vec![0]));
}

/// Returns the time that the packets take, each in a message of its own.
fn time_to_forward(change: fn(&mut Limits), count: usize, size: usize) -> Duration {
    let (_relay, url) = relay_with(change);
    let room = member(&url);
    let start = Instant::now();
    let mut raw = Raw::member(&url);
    for _ in 0..count {
        raw.send(packet(0, &vec![0; size]));
    }
    for _ in 0..count {
        receive(&room);
    }
    start.elapsed()
}

#[test]
fn messages_and_bytes_beyond_the_rate_wait() {
    // Each sends the burst, and then half a second's worth.
    assert!(time_to_forward(|it| it.messages_per_second = 100, 250, 1) > SHORT);
    assert!(time_to_forward(|it| it.bytes_per_second = 20_000, 50, 1000) > SHORT);
}

#[test]
fn a_full_relay_lets_nobody_create_but_anybody_join() {
    let (_relay, url) = relay_with(|it| it.rooms = 2);
    let (_first, second) = (member(&url), enter(&url, RoomOptions::create()));
    assert_eq!(try_enter(&url, RoomOptions::create()).unwrap_err(), RoomError::RelayFull);
    member(&url);
    drop(second);
    until(&[], || try_enter(&url, RoomOptions::create()).is_ok());
}

#[test]
fn connections_count_from_the_tcp_accept_to_the_websockets_end() {
    let changes: [fn(&mut Limits); 2] =
        [|it| it.connections = 2, |it| it.connections_per_address = 2];
    for change in changes {
        let (_relay, url) = relay_with(change);
        let (room, _silent) = (member(&url), tcp(&url));
        let refused = try_enter(&url, RoomOptions::create());
        assert!(matches!(refused, Err(RoomError::CannotConnect { .. })));
        drop(room);
        until(&[], || try_enter(&url, RoomOptions::create()).is_ok());
    }
}

#[test]
fn behind_a_proxy_only_the_total_of_connections_counts() {
    let relay = bind(|it| (it.connections, it.connections_per_address) = (3, 1));
    let relay = relay.behind_proxy(true).spawn().unwrap();
    let _rooms = [(); 3].map(|()| member(&relay.url()));
    assert_eq!(get(&relay.url(), "/"), "");
}

#[test]
fn the_defaults_let_one_address_make_dozens_of_rooms() {
    let (_relay, url) = relay();
    let _rooms = [(); 48].map(|()| enter(&url, RoomOptions::create()));
}

#[test]
fn once_the_guesses_are_used_up_only_a_key_gets_in() {
    let (_relay, url) = relay_with(|it| it.guesses_per_minute = 3);
    let room = member(&url);
    for _ in 0..3 {
        enter(&url, RoomOptions::join("A").players(0));
    }
    for code in ["B", "C"] {
        let missed = try_enter(&url, RoomOptions::join(code));
        assert!(matches!(missed, Err(RoomError::NoSuchRoom { .. })));
    }
    let wrong_key = RoomOptions::join("A").keys(["0".repeat(32)]);
    for options in
        [RoomOptions::join("D"), RoomOptions::join("A"), RoomOptions::create(), wrong_key]
    {
        assert_eq!(try_enter(&url, options).unwrap_err(), RoomError::TooManyGuesses);
    }
    enter(&url, RoomOptions::join("A").keys(room.key()));
}

#[test]
fn a_forwarded_address_counts_only_behind_a_proxy_and_ipv6_by_its_network() {
    for is_behind_proxy in [false, true] {
        let relay = bind(|it| it.guesses_per_minute = 1).behind_proxy(is_behind_proxy);
        let relay = relay.spawn().unwrap();
        let may_guess = |address| {
            let answer = Raw::connect(&relay.url(), "A", Some(address)).ask(hello("join"));
            answer["reason"] == "no_such_room"
        };
        assert!(may_guess("192.0.2.1"));
        assert!(!may_guess("::ffff:192.0.2.1"));
        assert_eq!(may_guess("192.0.2.2"), is_behind_proxy);
        assert_eq!(may_guess("2001:db8:0:1::1"), is_behind_proxy);
        assert!(!may_guess("2001:db8:0:1:ffff::2"));
        assert_eq!(may_guess("2001:db8:0:2::1"), is_behind_proxy);
    }
}

#[test]
fn headers_and_the_hello_must_come_in_time() {
    let (_relay, url) = relay_with(|it| it.hello_timeout = Duration::from_secs(1));
    let unpolled = Room::open(&url, RoomOptions::create()).unwrap();
    let (silent, mut slow, mute) = (tcp(&url), tcp(&url), Raw::connect(&url, "A", None));
    slow.write_all(b"GET / HTTP/1.1\r\n").unwrap();
    read_to_close(silent);
    read_to_close(slow);
    mute.expect_close();
    // A game that is busy loading still says hello.
    until(&[&unpolled], || unpolled.own().is_some());
    settle(&unpolled);
}

#[test]
fn a_plain_http_connection_ends_but_a_websocket_stays() {
    let (_relay, url) = relay_with(|it| it.http_timeout = Duration::from_secs(1));
    let (mut raw, mut kept_alive) = (Raw::member(&url), tcp(&url));
    kept_alive.write_all(b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n").unwrap();
    assert!(read_to_close(kept_alive).starts_with("HTTP/1.1 200"));
    assert_eq!(raw.ask(json!({"type": "ping", "stamp": 7}))["stamp"], 7);
}

#[test]
fn a_silent_client_is_removed_and_one_that_answers_pings_is_not() {
    let (_relay, url) = relay_with(|it| it.idle_timeout = Duration::from_millis(1500));
    // Like a hidden tab, this one sends only the pongs that its WebSocket sends by itself.
    let (mut hidden, _silent) = (Raw::member(&url), Raw::member(&url));
    assert_eq!(hidden.next_control()["members"].as_array().unwrap().len(), 2);
    let deadline = Instant::now() + PATIENCE;
    let lobby = loop {
        assert!(Instant::now() < deadline);
        if let Message::Text(text) = hidden.0.read().unwrap() {
            break text;
        }
    };
    assert_eq!(lobby.matches("address").count(), 1);
    assert_eq!(hidden.ask(json!({"type": "ping", "stamp": 7}))["stamp"], 7);
}

fn without_rates(limits: &mut Limits) {
    (limits.bytes_per_second, limits.messages_per_second) = (1 << 30, 1 << 20);
}

/// Sends 80 kB to the address 0, and checks that the sender is not held up.
fn flood(sender: &Room) {
    for _ in 0..10 {
        sender.send(0, &[0; 8000]);
    }
    settle(sender);
}

#[test]
fn a_slow_client_loses_packets_but_not_the_lobby_and_holds_up_nobody() {
    let (_relay, url) = relay_with(without_rates);
    let (mut slow, sender) = (Raw::member(&url), member(&url));
    for round in 0..200 {
        flood(&sender);
        sender.set_ready(round % 2 == 0);
    }
    start(&[&sender]);

    let (mut bytes, mut lobbies) = (0, 0);
    loop {
        match slow.0.read().unwrap() {
            Message::Text(text) if text.contains(r#""has_started":true"#) => break,
            Message::Text(_) => lobbies += 1,
            message => bytes += message.len(),
        }
    }
    // The test's own socket holds some of the 16 MB.
    assert!((100_000..8_000_000).contains(&bytes) && lobbies < 100, "{bytes}, {lobbies}");
}

#[test]
fn a_client_that_stops_reading_is_removed() {
    let (_relay, url) = relay_with(|limits| {
        without_rates(limits);
        limits.write_timeout = SHORT;
    });
    let (_slow, sender) = (Raw::member(&url), member(&url));
    until(&[&sender], || {
        flood(&sender);
        addresses(&sender) == [1]
    });
}

#[test]
fn limits_that_can_not_work_are_refused() {
    let error = bind(|it| it.messages_per_second = 0).spawn().unwrap_err().to_string();
    assert!(error.contains("messages_per_second is 0"), "{error}");
    let error = bind(|it| it.idle_timeout = Duration::MAX).spawn().unwrap_err().to_string();
    assert!(error.contains("idle_timeout"), "{error}");
}
