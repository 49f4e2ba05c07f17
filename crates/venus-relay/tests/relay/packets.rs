//! Forwarding, and what a client that breaks the rules can't do.

use std::io::Write;

use serde_json::json;
use tungstenite::Message;
use venus_relay::RoomOptions;

use crate::common::*;
use crate::raw::{Raw, hello, packet};

#[test]
fn packets_reach_their_address_in_order_and_stay_in_their_room() {
    let (_relay, url) = relay();
    let mut random = fastrand::Rng::with_seed(1);
    let places = [("A", 1), ("A", 2), ("A", 0), ("B", 1), ("B", 1), ("B", 1), ("B", 0)];
    let rooms = places
        .map(|(code, players)| enter(&url, RoomOptions::join_or_create(code).players(players)));
    let mut expected = places.map(|_| Vec::new());
    let mut received = expected.clone();
    for (index, sender) in rooms.iter().enumerate() {
        for _ in 0..100 {
            let to = random.u8(0..6);
            let bytes = Vec::from_iter((0..random.usize(0..200)).map(|_| random.u8(..)));
            sender.send(to, &bytes);
            if let Some(it) =
                rooms.iter().position(|it| it.code() == sender.code() && address(it) == to)
            {
                expected[it].push((address(sender), bytes));
            }
        }
        received[index] = settle(sender);
    }
    for (index, room) in rooms.iter().enumerate() {
        received[index].extend(settle(room));
        assert!(
            !expected[index].is_empty() && received[index] == expected[index],
            "member {index}"
        );
    }
}

#[test]
fn a_batch_is_one_message_and_a_drop_sends_the_last() {
    let (_relay, url) = relay();
    let (mut raw, room) = (Raw::member(&url), member(&url));
    let mut next_batch = || loop {
        if let Message::Binary(batch) = raw.0.read().unwrap() {
            break batch;
        }
    };
    room.send(0, b"one");
    room.send(0, b"");
    room.flush();
    room.send(0, b"last");
    assert_eq!(next_batch(), [packet(1, b"one"), packet(1, b"")].concat());
    drop(room);
    assert_eq!(next_batch(), packet(1, b"last"));
}

#[test]
fn a_flush_that_came_too_soon_is_made_by_a_later_receive() {
    let (_relay, url) = relay();
    let room = member(&url);
    for number in 0..10 {
        room.send(0, &[number]);
        room.flush();
    }
    until(&[], || room.receive() == Some((0, vec![9])));
}

#[test]
fn a_large_batch_is_split_and_an_oversized_packet_is_dropped() {
    for (message_bytes, largest) in [(32 * 1024, 8192), (2000, 1997)] {
        let (_relay, url) = relay_with(|it| it.message_bytes = message_bytes);
        let room = member(&url);
        let sizes = [vec![1100; 40], vec![largest]].concat();
        for &size in [largest + 1].iter().chain(&sizes) {
            room.send(0, &vec![7; size]);
        }
        assert_eq!(Vec::from_iter(settle(&room).iter().map(|(_, it)| it.len())), sizes);
    }
}

#[test]
fn a_sender_can_not_be_forged() {
    let (_relay, url) = relay();
    let (victim, _other, mut forger) = (member(&url), member(&url), Raw::member(&url));
    let inner = packet(1, b"from 1");
    // A packet that is too long, or cut short, must not spill into the next header either.
    forger.send([packet(0, &inner.repeat(1000)), packet(0, &inner), vec![0, 99, 0, 1]].concat());
    forger.send(packet(0, b"next"));
    assert_eq!([receive(&victim), receive(&victim)], [(2, inner), (2, b"next".to_vec())]);
}

#[test]
fn nobody_learns_anothers_key() {
    let (_relay, url) = relay();
    let room = member(&url);
    let welcome = Raw::connect(&url, "A", None).ask(hello("join"));
    assert_eq!(welcome["type"], "welcome");
    assert!(!welcome.to_string().contains(&room.key().unwrap()));
}

#[test]
fn a_bad_hello_is_refused() {
    let (_relay, url) = relay();
    let changes = [
        ("seats", json!(1)),
        ("seats", json!(200)),
        ("players", json!(5)),
        ("keys", json!(vec![""; 9])),
        ("mode", json!("own")),
        ("type", json!("start")),
    ];
    for (field, value) in changes {
        let (mut raw, mut hello) = (Raw::connect(&url, "A", None), hello("create"));
        hello[field] = value;
        assert_eq!(raw.ask(hello)["reason"], "bad_message", "{field}");
    }
    let future = json!({"type": "greeting", "version": 2});
    assert_eq!(Raw::connect(&url, "A", None).ask(future)["reason"], "wrong_version");
}

#[test]
fn garbage_ends_only_its_own_connection() {
    let (_relay, url) = relay();
    let mut random = fastrand::Rng::with_seed(2);
    let mut noise = |count| Vec::from_iter((0..count).map(|_| random.u8(..)));
    let bystander = member(&url);

    let mut early = Raw::connect(&url, "A", None);
    early.send(packet(0, b"before the hello"));
    assert_eq!(early.next_control()["reason"], "bad_message");
    for text in ["".into(), "[".repeat(30_000), hello("join").to_string()] {
        let mut raw = Raw::member(&url);
        raw.send(text);
        assert_eq!(raw.next_control()["reason"], "bad_message");
    }
    let mut not_http = tcp(&url);
    not_http.write_all(&noise(1000)).unwrap();
    read_to_close(not_http);
    let mut not_frames = Raw::member(&url);
    not_frames.0.get_mut().write_all(&[[0xff; 2].to_vec(), noise(1000)].concat()).unwrap();
    not_frames.expect_close();
    assert_eq!((settle(&bystander), addresses(&bystander)), (vec![], vec![0]));

    let mut raw = Raw::member(&url);
    for count in 0..300 {
        raw.send(Vec::from_iter(noise(count).iter().map(|byte| byte % 3 / 2)));
    }
    assert_eq!(raw.ask(json!({"type": "ping", "stamp": 7}))["stamp"], 7);
    let packets = settle(&bystander);
    assert!(!packets.is_empty() && packets.iter().all(|(sender, _)| *sender == 1));
}
