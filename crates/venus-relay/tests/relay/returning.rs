//! Reserved seats, keys, leaving and reconnecting.

use venus_relay::{Room, RoomError, RoomOptions};

use crate::common::*;
use crate::proxy::Proxy;

fn with_keys(url: &str, keys: &[&str]) -> Room {
    enter(url, RoomOptions::join_or_create("A").keys(keys.iter().map(|key| key.to_string())))
}

fn connected(room: &Room) -> Vec<bool> {
    room.members().iter().map(|member| member.is_connected).collect()
}

#[test]
fn only_its_key_reclaims_a_seat_in_a_started_game() {
    let (_relay, url) = relay();
    let pair = enter(&url, RoomOptions::join_or_create("A").players(2));
    let (stayer, spectator) = (member(&url), enter(&url, RoomOptions::join("A").players(0)));
    start(&[&pair, &stayer, &spectator]);
    let key = pair.key().unwrap();
    assert_eq!(key.len(), 32);
    drop((pair, spectator));
    until(&[&stayer], || connected(&stayer) == [false, true]);
    assert!(stayer.members()[0].is_ready && stayer.own().unwrap().is_host);

    let wrong = "0".repeat(32);
    let stranger = with_keys(&url, &[&wrong, &"damaged".repeat(10_000)]);
    assert_eq!(address(&stranger), 3);
    // A key whose member is connected is passed over.
    let back = with_keys(&url, &[&wrong, &stayer.key().unwrap(), &key]);
    let own = back.own().unwrap();
    assert_eq!((own.players, own.is_ready, back.key()), (vec![0, 1], true, Some(key)));
    until(&[&stayer], || connected(&stayer) == [true; 3]);
}

#[test]
fn the_first_eight_keys_count_in_their_order() {
    let (_relay, url) = relay();
    let (stayer, first, second) = (member(&url), member(&url), member(&url));
    start(&[&stayer, &first, &second]);
    let keys = [second.key().unwrap(), first.key().unwrap()];
    drop((first, second));
    until(&[&stayer], || connected(&stayer) == [true, false, false]);

    let wrong = "0".repeat(32);
    assert_eq!(address(&with_keys(&url, &[[&*wrong; 8].as_slice(), &[&keys[0]]].concat())), 3);
    assert_eq!(address(&with_keys(&url, &[&keys[0], &keys[1]])), 2);
}

#[test]
fn a_second_window_with_the_same_keys_is_a_new_member() {
    let (_relay, url) = relay();
    let first = member(&url);
    start(&[&first]);
    let second = with_keys(&url, &[&first.key().unwrap()]);
    assert_eq!(address(&second), 1);
    assert_ne!(second.key(), first.key());
    settle(&first);
}

#[test]
fn leaving_frees_the_seat_after_the_last_packets() {
    let (_relay, url) = relay();
    let (stayer, leaver) = (member(&url), member(&url));
    start(&[&stayer, &leaver]);
    let key = leaver.key().unwrap();
    leaver.send(0, b"bye");
    leaver.leave();
    assert!(!leaver.is_connected() && leaver.own().is_none() && leaver.key().is_none());
    drop(leaver);
    until(&[&stayer], || addresses(&stayer) == [0]);
    assert_eq!(stayer.receive(), Some((1, b"bye".to_vec())));
    assert_ne!(with_keys(&url, &[&key]).key(), Some(key));
}

#[test]
fn a_leave_during_an_outage_frees_the_seat_later() {
    let (_relay, url) = relay();
    let proxy = Proxy::new(&[&url]);
    let (stayer, leaver) = (member(&url), member(&proxy.url));
    start(&[&stayer, &leaver]);
    proxy.half_open();
    leaver.leave();
    until(&[&stayer, &leaver], || addresses(&stayer) == [0]);
    assert_eq!(leaver.error(), None);
}

#[test]
fn a_client_comes_back_after_an_outage_with_its_wishes() {
    let (_relay, url) = relay();
    let proxy = Proxy::new(&[&url]);
    let (stayer, room) = (member(&url), member(&proxy.url));
    start(&[&stayer, &room]);
    let key = room.key();
    proxy.cut();
    until(&[&stayer, &room], || connected(&stayer) == [true, false] && !room.is_connected());
    room.set_ready(false);
    proxy.restore();
    until(&[&stayer, &room], || room.is_connected() && !stayer.members()[1].is_ready);
    assert_eq!((address(&room), room.key()), (1, key));
}

#[test]
fn a_reconnect_takes_over_a_half_open_connection() {
    let (_relay, url) = relay();
    let proxy = Proxy::new(&[&url]);
    let (stayer, room) = (member(&url), member(&proxy.url));
    start(&[&stayer, &room]);
    proxy.half_open();
    until(&[&room], || !room.is_connected());
    until(&[&room], || room.is_connected());
    stayer.send(1, b"again");
    stayer.flush();
    until(&[&stayer, &room], || room.receive() == Some((0, b"again".to_vec())));

    // The end of the replaced connection must not disconnect its member.
    assert_eq!(settle(&stayer), []);
    assert_eq!(connected(&stayer), [true, true]);
}

#[test]
fn a_client_notices_a_link_that_has_gone_silent() {
    let (_relay, url) = relay();
    let proxy = Proxy::new(&[&url]);
    let room = member(&proxy.url);
    let key = room.key();
    proxy.mute();
    room.set_ready(true);
    room.start();
    until(&[&room], || !room.is_connected());
    until(&[&room], || room.is_connected() && room.has_started());
    assert_eq!(room.key(), key);
}

#[test]
fn a_creator_that_reconnects_before_the_start_has_its_lobby_again() {
    let (_relay, url) = relay();
    let proxy = Proxy::new(&[&url]);
    let room = enter(&proxy.url, RoomOptions::create().seats(2));
    let (code, key) = (room.code(), room.key());
    room.set_ready(true);
    proxy.cut();
    until(&[&room], || try_enter(&url, RoomOptions::join(&code)).is_err());
    proxy.restore();
    until(&[&room], || room.key() != key && room.own().unwrap().is_ready);
    assert_eq!((room.code(), room.seats()), (code, 2));
}

#[test]
fn a_window_that_borrowed_the_seat_is_replaced_when_its_owner_reconnects() {
    let (_relay, url) = relay();
    let proxy = Proxy::new(&[&url]);
    let (stayer, owner) = (member(&url), member(&proxy.url));
    start(&[&stayer, &owner]);
    proxy.cut();
    until(&[&stayer], || connected(&stayer) == [true, false]);
    let borrower = with_keys(&url, &[&owner.key().unwrap()]);
    proxy.restore();
    until(&[&owner, &borrower], || borrower.error() == Some(RoomError::Replaced));
    until(&[&owner], || owner.is_connected());
    assert_eq!(settle(&owner), []);
}

#[test]
fn an_abandoned_game_is_kept_for_its_keys_and_replaced_for_others() {
    let (_relay, url) = relay();
    let proxy = Proxy::new(&[&url]);
    let first = member(&url);
    start(&[&first]);
    let key = first.key().unwrap();
    let watch = |expected: &[bool]| {
        let spectator = enter(&url, RoomOptions::join("A").players(0));
        until(&[&spectator], || connected(&spectator) == expected);
    };
    drop(first);
    watch(&[false, true]);
    let back = with_keys(&proxy.url, &[&key]);
    assert!(back.has_started());

    proxy.cut();
    watch(&[false, true]);
    let fresh = member(&url);
    assert_eq!((fresh.has_started(), addresses(&fresh)), (false, vec![0]));
    proxy.restore();
    until(&[&back], || back.error() == Some(RoomError::SeatLost));
    settle(&fresh);
    assert_eq!(addresses(&fresh), [0]);
}

#[test]
fn an_abandoned_game_expires_and_a_played_one_does_not() {
    let (_relay, url) = relay_with(|it| (it.rooms, it.empty_room_timeout) = (2, SHORT));
    let (stayer, dropped) = (member(&url), member(&url));
    start(&[&stayer, &dropped]);
    let abandoned = enter(&url, RoomOptions::create());
    start(&[&abandoned]);
    drop((dropped, abandoned));
    until(&[&stayer], || {
        std::thread::sleep(SHORT);
        try_enter(&url, RoomOptions::create()).is_ok()
    });
    settle(&stayer);
    assert_eq!(connected(&stayer), [true, false]);
}

#[test]
fn a_start_that_did_not_count_is_not_repeated_by_a_reconnect() {
    let (_relay, url) = relay();
    let proxy = Proxy::new(&[&url]);
    let room = member(&proxy.url);
    room.start();
    room.set_ready(true);
    until(&[&room], || room.own().unwrap().is_host);
    proxy.half_open();
    until(&[&room], || !room.is_connected());
    until(&[&room], || room.is_connected());
    settle(&room);
    assert!(!room.has_started());
}

#[test]
fn a_spectator_takes_no_seat_with_a_stored_key_and_outlasts_its_connection() {
    let (_relay, url) = relay();
    let (proxy, first, second) = (Proxy::new(&[&url]), member(&url), member(&url));
    start(&[&first, &second]);
    let key = second.key();
    drop(second);
    until(&[&first], || connected(&first) == [true, false]);
    let spectator = enter(&proxy.url, RoomOptions::join("A").players(0).keys(key));
    assert_eq!(spectator.own().unwrap().players, [0; 0]);
    until(&[&first], || connected(&first) == [true, false, true]);

    proxy.cut();
    until(&[&first], || connected(&first) == [true, false]);
    proxy.restore();
    until(&[&first, &spectator], || connected(&first) == [true, false, true]);
    assert_eq!(spectator.error(), None);
}

#[test]
fn a_seat_that_has_been_kept_for_long_goes_only_to_a_newcomer_who_needs_it() {
    let (_relay, url) = relay_with(|it| it.seat_timeout = SHORT);
    let (stayer, goer, other) = (member(&url), member(&url), member(&url));
    start(&[&stayer, &goer, &other]);
    drop(goer);
    until(&[&stayer], || connected(&stayer) == [true, false, true]);
    std::thread::sleep(SHORT);
    let (first, second) = (member(&url), member(&url));
    assert_eq!([address(&first), address(&second)], [3, 1]);
}

#[test]
fn a_first_connection_is_tried_again_if_the_game_held_it_up() {
    let (_relay, url) = relay();
    let proxy = Proxy::new(&[&url]);
    proxy.cut();
    let room = Room::open(&proxy.url, RoomOptions::create()).unwrap();
    std::thread::sleep(std::time::Duration::from_millis(1500));
    proxy.restore();
    until(&[&room], || room.own().is_some() || room.error().is_some());
    assert_eq!(room.error(), None);
}
