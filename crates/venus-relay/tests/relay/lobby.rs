//! Codes, seats, names, the host and the start.

use std::net::TcpListener;

use serde_json::json;
use venus_relay::{Room, RoomError, RoomOptions};

use crate::common::*;
use crate::raw::{Raw, hello};

#[test]
fn friends_meet_by_a_new_rooms_code_in_any_spelling() {
    let (_relay, url) = relay();
    let first = enter(&url, RoomOptions::create().seats(3).name("Ada"));
    let code = first.code();
    assert!(
        code.len() == 6 && code.chars().all(|it| "BCDFGHJKLMNPQRSTVWXZ".contains(it)),
        "{code}"
    );
    assert_ne!(enter(&url, RoomOptions::create()).code(), code);

    let options = RoomOptions::join(&format!(" {} ", code.to_lowercase())).seats(2).name("Bo");
    let second = enter(&(url.replace("ws:", "http:") + "/"), options);
    assert_eq!((second.code(), second.seats()), (code.clone(), 3));
    until(&[&first, &second], || first.members() == second.members());
    assert_eq!(Vec::from_iter(first.members().into_iter().map(|it| it.name)), ["Ada", "Bo"]);
    until(&[&first], || first.is_connected() && first.ping().is_some());

    let mut third = Raw::connect(&url, &format!("%20{}", code.to_lowercase()), None);
    assert_eq!(third.ask(hello("join"))["address"], 2);
}

#[test]
fn a_client_draws_another_code_when_its_first_is_taken() {
    let (_relay, url) = relay();
    let _holder = member(&url);
    assert_eq!(Raw::connect(&url, "A", None).ask(hello("create"))["reason"], "code_taken");

    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("ws://{}", listener.local_addr().unwrap());
    let refusing = std::thread::spawn(move || {
        for reason in ["code_taken", "relay_full"] {
            let mut socket = tungstenite::accept(listener.accept().unwrap().0).unwrap();
            socket.read().unwrap();
            socket.send(json!({"type": "goodbye", "reason": reason}).to_string().into()).unwrap();
        }
    });
    let room = Room::open(&url, RoomOptions::create()).unwrap();
    let first_code = room.code();
    until(&[&room], || room.error().is_some());
    assert_eq!(room.error(), Some(RoomError::RelayFull));
    assert_ne!(room.code(), first_code);
    refusing.join().unwrap();
}

#[test]
fn bad_options_and_codes_are_refused_with_their_fault() {
    let (_relay, url) = relay();
    for (options, fault) in [
        (RoomOptions::join(" "), "not a room's code"),
        (RoomOptions::join("a/b"), "\"a/b\""),
        (RoomOptions::join(&"A".repeat(33)), "1 to 32"),
        (RoomOptions::create().seats(1), "1 seats"),
        (RoomOptions::create().seats(5), "5 seats"),
        (RoomOptions::create().seats(2).players(3), "3 players"),
        (RoomOptions::join("A").players(5), "5 players"),
    ] {
        let error = Room::open(&url, options).unwrap_err().to_string();
        assert!(error.contains(fault), "{error}");
    }
    let error = try_enter(&url, RoomOptions::join("gone")).unwrap_err();
    assert!(matches!(&error, RoomError::NoSuchRoom { code, .. } if code == "GONE"));
    assert!(error.to_string().contains("no room GONE"));
    assert!(tungstenite::client(format!("{url}/rooms/a_b"), tcp(&url)).is_err());
}

#[test]
fn members_get_the_lowest_free_seats_and_keep_them() {
    let (_relay, url) = relay();
    let with = |players| try_enter(&url, RoomOptions::join_or_create("A").players(players));
    let (first, pair) = (with(1).unwrap(), with(2).unwrap());
    assert_eq!((address(&pair), pair.own().unwrap().players), (1, vec![1, 2]));
    assert!(matches!(with(2), Err(RoomError::Full { code, .. }) if code == "A"));

    drop(first);
    until(&[&pair], || addresses(&pair) == [1]);
    let split = with(2).unwrap();
    assert_eq!((addresses(&split), split.own().unwrap().players), (vec![1, 0], vec![0, 3]));
    assert!(with(1).is_err());

    let spectators = Vec::from_iter((0..8).map(|_| with(0).unwrap()));
    assert_eq!(Vec::from_iter(spectators.iter().map(address)), Vec::from_iter(4..12));
    assert!(spectators[0].own().unwrap().players.is_empty());
    assert!(matches!(with(0), Err(RoomError::Full { code, .. }) if code == "A"));
}

#[test]
fn both_ends_clean_a_name() {
    let (_relay, url) = relay();
    let name = format!("a\n\u{1b}{}", "é".repeat(30));
    let clean = format!("a{}", "é".repeat(23));
    let room = enter(&url, RoomOptions::join_or_create("A").name(&name.repeat(1000)));
    assert_eq!(room.own().unwrap().name, clean);

    let mut hello = hello("join");
    hello["name"] = name.into();
    assert_eq!(Raw::connect(&url, "A", None).ask(hello)["lobby"]["members"][1]["name"], clean);
}

#[test]
fn only_the_first_ready_player_can_start() {
    let (_relay, url) = relay();
    let silent = member(&url);
    let spectator = enter(&url, RoomOptions::join("A").players(0));
    let (host, guest) = (member(&url), member(&url));
    let hosts = || Vec::from_iter(guest.members().iter().map(|member| member.is_host));
    assert_eq!(hosts(), [false; 4]);
    for room in [&spectator, &guest, &host] {
        room.set_ready(true);
        settle(room);
    }
    for room in [&silent, &spectator, &guest] {
        room.start();
        settle(room);
        assert!(!room.has_started());
    }
    assert_eq!(hosts(), [false, false, true, false]);

    // The guest's early start must not count once it is the host.
    host.set_ready(false);
    until(&[&guest], || guest.own().unwrap().is_host);
    settle(&guest);
    assert!(!guest.has_started());
    guest.start();
    until(&[&silent], || silent.has_started());

    let late = member(&url);
    assert!(late.has_started());
    late.set_ready(true);
    until(&[&guest], || guest.members().get(4).is_some_and(|member| member.is_ready));
}

#[test]
fn wishes_wait_for_the_connection() {
    let (_relay, url) = relay();
    let room = Room::open(&url, RoomOptions::join_or_create("A")).unwrap();
    room.set_ready(true);
    room.start();
    assert!(room.own().is_none() && room.key().is_none() && !room.is_connected());
    until(&[&room], || room.has_started());
    assert!(room.own().unwrap().is_host);
}

#[test]
fn a_lobby_ends_with_its_last_member() {
    let (_relay, url) = relay();
    let room = member(&url);
    let clone = room.clone();
    drop(room);
    settle(&clone);
    drop(clone);
    until(&[], || try_enter(&url, RoomOptions::join("A")).is_err());
}

#[test]
fn a_first_connection_that_fails_is_final() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("ws://{}", listener.local_addr().unwrap());
    let closing = std::thread::spawn(move || drop(listener.accept()));
    let error = try_enter(&url, RoomOptions::create()).unwrap_err();
    assert!(matches!(error, RoomError::CannotConnect { .. }) && error.to_string().contains(&url));
    closing.join().unwrap();
}
