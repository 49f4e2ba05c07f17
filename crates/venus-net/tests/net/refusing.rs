use std::net::{SocketAddr, UdpSocket};

use venus_2d::prelude::{Bindings, Controls, Key};

use crate::game::*;

fn loopback() -> SocketAddr {
    "127.0.0.1:0".parse().unwrap()
}

#[test]
fn peers_that_differ_are_both_told_how_and_never_start() {
    let (mut fuller, mut declaring) = (engine(), engine());
    fuller.spawn(());
    declaring.declare(r#"{"Components": {"Extra": ["size"]}}"#).unwrap();
    for (other, mismatch) in [
        ((declaring, player(1, 2)), Mismatch::Components),
        ((fuller, player(1, 2)), Mismatch::State),
        ((engine(), player(1, 2).dt(0.02)), Mismatch::Settings),
        ((engine(), player(1, 2).allow_joining(true)), Mismatch::Settings),
        ((engine(), Settings::player(0, [0])), Mismatch::Number),
    ] {
        let mut table = Table::of(Network::new(1, 1, 0, 0.0), [(engine(), player(0, 2)), other]);
        let net = table.net.clone();
        table.until(|_| net.borrow().frame > 60);
        for side in &table.sides {
            assert!(
                matches!(side.events[..], [Event::Refused(_, told)] if told == mismatch),
                "{:?}",
                side.events
            );
            assert_eq!(side.engine.ticks(), 0);
        }
    }
}

#[test]
fn a_peer_that_never_comes_ends_in_an_event() {
    let mut table = Table::new(
        Network::new(1, 1, 0, 0.0),
        [player(0, 2).connect_timeout(Duration::from_millis(50))],
    );
    table.until(|side| side.engine.ticks() > 0);
    assert_eq!(table.sides[0].events, [Event::Disconnected(Peer::Player(1)), Event::Started]);
}

#[test]
fn bad_settings_and_inputs_are_refused_by_name() {
    let link = || Link(Network::new(1, 1, 0, 0.0), 0);
    for (settings, part) in [
        (player(0, 1), "number of players is 1"),
        (player(0, 5), "number of players is 5"),
        (Settings::player(2, [1]), "number is 2: it must be from 0 to 1"),
        (Settings::player(0, [1, 1]), "player 1 and player 2 are both at 1"),
        (Settings::spectator(2, 1).spectators([2]), "can't have spectators"),
        (player(0, 2).input_delay(17), "input delay is 17"),
        (player(0, 2).prediction_window(0), "window is 0"),
        (player(0, 2).check_every(0), "between checks is 0"),
        (player(0, 2).timeout(Duration::ZERO), "timeout"),
        (player(0, 2).dt(f32::NAN), "NaN"),
        (player(0, 2).patience(Duration::ZERO), "patience"),
        (player(0, 2).late_players([1]), "allow_joining"),
        (player(0, 2).allow_joining(true).late_players([2]), "late player's number is 2"),
        (player(0, 2).allow_joining(true).late_players([0, 1]), "all players are late"),
        (Settings::players([Some(1), Some(2)]), "no player is at this machine"),
    ] {
        assert_has(
            &Session::start(&engine(), settings, link(), apply).err().unwrap().to_string(),
            part,
        );
    }
    let large = Session::start(&engine(), player(0, 2), link(), |_, _, _: Option<[f64; 5]>| Ok(()));
    assert_has(&large.err().unwrap().to_string(), "[f64; 5] takes more than 32 bytes");

    let udp = Udp::bind(loopback()).unwrap();
    assert_has(&Udp::bind(udp.address()).unwrap_err().to_string(), "free port");
    for (peer, part) in [
        (udp.address(), "own address"),
        (loopback(), "not a valid address"),
        ("[::1]:9".parse().unwrap(), "can't be reached"),
    ] {
        assert_has(&udp.check(&peer).unwrap_err().to_string(), part);
    }
}

#[test]
fn udp_binds_one_address_and_drops_garbage_and_strangers() {
    let (garbler, [a, b, stranger]) =
        (UdpSocket::bind(loopback()).unwrap(), [(); 3].map(|()| Udp::bind(loopback()).unwrap()));
    let (at_a, at_b) = (a.address(), b.address());
    assert_eq!(at_a.ip(), loopback().ip());
    let terms = |settings: Settings<_>| settings.last_tick(100).timeout(Duration::from_secs(60));
    // The garbler is listed, so its packets are looked into; the stranger sends true ones.
    let host = Settings::player(0, [at_b])
        .spectators([garbler.local_addr().unwrap()])
        .connect_timeout(Duration::from_secs(1));
    let mut stranger = Side::new(engine(), terms(Settings::player(1, [at_a])), stranger);
    stranger.update();
    let mut sides = [
        Side::new(engine(), terms(host), a),
        Side::new(engine(), terms(Settings::player(1, [at_a])), b),
    ];
    let (mut rng, start) = (fastrand::Rng::with_seed(1), Instant::now());
    while !sides.iter().all(Side::has_finished) {
        sides.iter_mut().rev().for_each(Side::update);
        let size = [0, 1, 8, 60, 1500, 60_000][rng.usize(..6)];
        let _ = garbler.send_to(&Vec::from_iter((0..size).map(|_| rng.u8(..))), at_a);
        stranger.update();
        std::thread::sleep(Duration::from_millis(1));
        assert!(start.elapsed().as_secs() < 100, "{:?}", sides[0].events);
    }
    sides.iter().for_each(|side| assert_eq!(side.outcome(), straight(2, 2, 100)));
    assert!(!sides[0].saw(Event::Connected(Peer::Spectator(0))));
    assert_eq!(stranger.events, []);
}

#[test]
fn a_player_who_has_rebound_a_key_is_accepted_and_keeps_it() {
    for allows_joining in [false, true] {
        let sides = [Key::Space, Key::Enter].into_iter().zip(0..).map(|(key, number)| {
            let mut engine = engine();
            engine.add_plugin(Controls::new().action("jump", [Key::Up])).unwrap();
            Bindings::bind(&mut engine, 0, "jump", [key]).unwrap();
            let settings = player(number, 2).allow_joining(allows_joining).last_tick(200);
            (engine, settings.late_players(allows_joining.then_some(1)))
        });
        let mut table = Table::of(Network::new(1, 3, 0, 0.0), sides);
        table.until(Side::has_finished);
        let bound = Vec::from_iter(table.sides.iter_mut().map(|side| {
            let keys = Bindings::of(&side.engine, 0).unwrap().last().unwrap().1.to_vec();
            Bindings::reset(&mut side.engine, 0).unwrap();
            (keys, side.outcome().0)
        }));
        assert_eq!(bound, [Key::Space, Key::Enter].map(|key| (vec![key], bound[0].1)));
    }
}
