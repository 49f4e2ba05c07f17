//! Joining late, coming back, and resuming after a desync.

use crate::game::*;

pub fn open(settings: Settings<u8>) -> Settings<u8> {
    settings.allow_joining(true).timeout(Duration::from_secs(60))
}

pub fn add(table: &mut Table, address: u8, engine: Engine, settings: Settings<u8>) {
    table.sides.push(Side::new(engine, settings, Link(table.net.clone(), address)));
}

pub fn has_caught_up(side: &Side) -> bool {
    side.events.iter().any(|event| matches!(event, Event::CaughtUp { .. }))
}

/// A world whose save takes many packets.
fn crowded() -> Engine {
    let (mut engine, mut rng) = (engine(), fastrand::Rng::with_seed(1));
    for _ in 0..3000 {
        engine.spawn(Tally { hash: rng.u64(..), ..Tally::default() });
    }
    engine
}

/// Checks that all sides end as an offline run does, given the inputs that `witness` applied.
#[track_caller]
pub fn assert_straight(table: &Table, witness: &Applied, engine: Engine, players: u8, ticks: u64) {
    let (wanted, _) = run_offline(engine, players, ticks, |tick, player| witness[&(tick, player)]);
    for side in &table.sides {
        assert_eq!(side.outcome().0, wanted, "{:?}", side.events);
    }
}

#[test]
fn a_player_and_a_spectator_join_late_while_the_others_never_wait() {
    let terms = |settings| open(settings).late_players([2]).last_tick(600);
    let founders = [terms(player(0, 3).spectators([3])), terms(player(1, 3))];
    // Only the founder's world counts.
    let mut table =
        Table::of(Network::new(1, 4, 1, 0.05), [crowded(), engine()].into_iter().zip(founders));
    table.until(|side| side.engine.ticks() > 150);
    add(&mut table, 2, engine(), terms(player(2, 3)));
    add(&mut table, 3, engine(), terms(Settings::spectator(3, 0)));
    let before = table.sides[1].engine.ticks();
    table.run(300);
    assert!(
        table.sides[1].engine.ticks() - before >= 294,
        "{}",
        table.sides[1].engine.ticks() - before
    );
    assert!(table.sides[2].session.is_playing() && !table.sides[3].session.is_playing());
    table.until(Side::has_finished);

    let applied = table.sides[0].applied.borrow();
    assert_straight(&table, &applied, crowded(), 3, 600);
    assert!(table.sides.iter().all(|side| side.saw(Event::Joined(Peer::Player(2)))));
    assert!(has_caught_up(&table.sides[2]) && !has_caught_up(&table.sides[1]));
    assert!(table.net.borrow().largest <= 1232, "{}", table.net.borrow().largest);
    // Each of the newcomer's inputs counts. Its last two are for ticks after the end.
    let sampled = Vec::from_iter(table.sides[2].sampled.iter().map(|&(_, input)| Some(input)));
    let first = 602 - sampled.len() as u64;
    assert!(first < 400 && applied[&(150, 2)].is_none());
    assert_eq!(
        Vec::from_iter((first..600).map(|tick| applied[&(tick, 2)])),
        sampled[..sampled.len() - 2]
    );
}

#[test]
fn a_frozen_side_holds_nobody_up_and_catches_up_on_its_return() {
    for (players, frozen) in [(2, 0), (2, 1), (3, 0), (4, 2)] {
        for pause in [50, 600] {
            let terms = |number| open(player(number, players)).last_tick(1000);
            let mut table = Table::new(Network::new(2, 3, 1, 0.02), (0..players).map(terms));
            table.until(|side| side.engine.ticks() > 100);
            let witness = usize::from(frozen == 0);
            let before = table.sides[witness].engine.ticks();
            table.freeze(frozen, pause);
            assert!(table.sides[witness].engine.ticks() - before > pause - 40);
            table.until(Side::has_finished);

            let (witness, peer) = (&table.sides[witness], Peer::Player(frozen as u8));
            assert_straight(&table, &witness.applied.borrow(), engine(), players, 1000);
            assert!(witness.saw(Event::Lagging(peer)) && witness.saw(Event::Resumed(peer)));
            assert!(has_caught_up(&table.sides[frozen]) && !has_caught_up(witness));
            assert_eq!(witness.engine.resource::<Tally>().unwrap().absences, 0);
        }
    }
}

#[test]
fn a_side_that_wakes_up_does_not_count_on_one_that_is_still_frozen() {
    let mut table = Table::new(Network::new(2, 2, 0, 0.0), (0..3).map(|it| open(player(it, 3))));
    table.until(|side| side.engine.ticks() > 100);
    for frozen in [1, 0] {
        table.sides[frozen].is_frozen = true;
        table.run(5);
    }
    table.run(60);
    table.sides[1].is_frozen = false;
    table.run(200);
    assert!(has_caught_up(&table.sides[1]) && table.sides[1].session.is_playing());
    assert!(!has_caught_up(&table.sides[2]), "{:?}", table.sides[2].events);
}

#[test]
fn a_seat_is_kept_until_the_timeout_and_only_its_own_address_reclaims_it() {
    let terms = |number| open(player(number, 2)).timeout(Duration::from_secs(2));
    let mut table = Table::new(Network::new(3, 2, 0, 0.0), [0, 1].map(terms));
    table.until(|side| side.engine.ticks() > 100);
    table.kill(1);
    add(&mut table, 7, engine(), terms(1));
    table.run(60);
    let seated = |table: &Table| table.sides[0].engine.resource::<Tally>().unwrap().seated;
    assert_eq!(seated(&table), 0b11);
    std::thread::sleep(Duration::from_secs(2));
    table.run(30);
    assert_eq!(seated(&table), 0b01);
    assert!(table.sides[0].saw(Event::Disconnected(Peer::Player(1))));
    assert!(table.sides[0].saw(Event::CutOff));
    assert_eq!(table.sides.pop().unwrap().events, []);

    add(&mut table, 1, engine(), terms(1));
    table.until(|side| side.saw(Event::Joined(Peer::Player(1))));
    table.run(10);
    assert_eq!(seated(&table), 0b11);
}

#[test]
fn the_parts_of_a_split_game_become_one_again() {
    for (players, apart, keeper) in [(2, vec![1], 0), (3, vec![0], 1), (4, vec![1, 2], 3)] {
        let terms = |number| open(player(number, players)).last_tick(900);
        let mut table = Table::new(Network::new(4, 3, 1, 0.02), (0..players).map(terms));
        table.until(|side| side.engine.ticks() > 100);
        table.split(&apart);
        table.until(|side| side.engine.ticks() > 400);
        table.net.borrow_mut().cut.clear();
        table.until(Side::has_finished);
        assert_straight(&table, &table.sides[keeper].applied.borrow(), engine(), players, 900);
        assert!(table.sides.iter().all(|side| side.session.is_playing()));
    }
}

#[test]
fn after_a_desync_all_sides_resume_from_the_world_that_the_game_chooses() {
    let mut table = Table::new(
        Network::new(5, 3, 1, 0.05),
        (0..3).map(|number| open(player(number, 3)).last_tick(600)),
    );
    table.until(|side| side.engine.ticks() > 100);
    // A change from outside lasts once a confirmed tick has it.
    while table.sides[2].session.confirmed_world().serialize().unwrap().find("777777").is_none() {
        table.sides[2].engine.resource_mut::<Tally>().unwrap().absences = 777_777;
        table.run(1);
    }
    table.until(|side| side.events.iter().any(|event| matches!(event, Event::Desync { .. })));
    for side in &mut table.sides {
        assert_has(&side.session.resume_from(3).unwrap_err().to_string(), "no player 3");
        side.session.resume_from(2).unwrap();
    }
    table.until(|side| side.session.is_playing());
    table.sides.iter_mut().for_each(|side| side.events.clear());
    table.until(Side::has_finished);
    for side in &table.sides {
        assert_eq!(side.outcome().0, table.sides[2].outcome().0);
        assert_eq!(side.engine.resource::<Tally>().unwrap().absences, 777_777);
    }

    let mut closed = Side::new(engine(), player(0, 2), Link(table.net.clone(), 9));
    assert_has(&closed.session.resume_from(1).unwrap_err().to_string(), "allow_joining");
}

#[test]
fn a_received_world_must_pass_the_loader() {
    let limited = |max_bytes| {
        let mut engine = engine();
        engine.save_settings_mut().max_bytes = max_bytes;
        engine
    };
    let mut fuller = engine();
    fuller.insert_resource(Shot { life: 1 });
    for (engine, part) in [
        (limited(5000), "more than 5000 bytes"),
        (limited(100_000), "more than 100000 bytes"),
        (fuller, "same saved resources"),
    ] {
        let (before, terms) =
            (engine.checksum().unwrap(), |it| open(player(it, 2)).late_players([1]));
        let mut table = Table::of(Network::new(6, 1, 0, 0.0), [(crowded(), terms(0))]);
        table.run(20);
        add(&mut table, 1, engine, terms(1));
        table.until(|side| side.session.is_playing() || !side.errors.is_empty());
        assert_has(&table.sides[1].errors[0], "can't take over the world of player 0");
        assert_has(&table.sides[1].errors[0], part);
        assert_eq!(table.sides[1].engine.checksum().unwrap(), before);
    }
}

#[test]
fn a_side_that_is_heard_but_sends_no_inputs_is_left_behind() {
    let terms = |number| open(player(number, 2)).timeout(Duration::from_secs(1));
    let mut table = Table::new(Network::new(7, 1, 0, 0.0), [0, 1].map(terms));
    table.until(|side| side.engine.ticks() > 50);
    let mut stuck = table.sides.pop().unwrap();
    for _ in 0..1500 {
        let _ = stuck.session.update(&mut stuck.engine, DT, |_| bail!("no input"));
        table.run(1);
    }
    assert!(table.sides[0].engine.ticks() > 1100, "{}", table.sides[0].engine.ticks());
}

#[test]
fn a_player_comes_back_over_udp() {
    let [a, b] = [(); 2].map(|()| Udp::bind("127.0.0.1:0".parse().unwrap()).unwrap());
    let (at_a, at_b) = (a.address(), b.address());
    let terms = |number, peer| Settings::player(number, [peer]).allow_joining(true).last_tick(600);
    let mut table = Table::new(Network::new(0, 0, 0, 0.0), []);
    table.sides =
        vec![Side::new(crowded(), terms(0, at_b), a), Side::new(engine(), terms(1, at_a), b)];
    table.until(|side| side.engine.ticks() > 100);
    table.sides.remove(0);
    table.until(|side| side.engine.ticks() > 200);
    table.sides.push(Side::new(engine(), terms(0, at_b), Udp::bind(at_a).unwrap()));
    table.until(Side::has_finished);
    assert_straight(&table, &table.sides[0].applied.borrow(), crowded(), 2, 600);
    assert!(table.sides[1].session.is_playing());
}

#[test]
fn a_frozen_side_with_more_players_does_not_overrule_one_that_played_on() {
    let sides = [[None, Some(1), Some(1)], [Some(0), None, None]];
    let mut table =
        Table::new(Network::new(1, 2, 0, 0.0), sides.map(|it| open(Settings::players(it))));
    table.run(300);
    table.freeze(1, 100);
    table.run(200);
    assert_eq!(Vec::from_iter(table.sides.iter().map(has_caught_up)), [false, true]);
}

#[test]
fn a_spectator_notices_that_its_host_has_taken_over_another_history() {
    let sides = [player(0, 2), player(1, 2).spectators([2]), Settings::spectator(2, 1)];
    let mut table = Table::new(Network::new(1, 2, 0, 0.0), sides.map(|it| open(it).last_tick(700)));
    table.run(200);
    table.split(&[0]);
    table.run(90);
    table.split(&[]);
    table.freeze(2, 90);
    table.until(Side::has_finished);
    assert_straight(&table, &table.sides[0].applied.borrow(), engine(), 2, 700);
}

#[test]
fn a_side_that_holds_a_long_game_never_swaps_it_for_a_new_one() {
    let terms = |number| open(player(number, 2));
    let mut table = Table::new(Network::new(1, 2, 0, 0.0), [0, 1].map(terms));
    table.run(1000);
    table.freeze(1, 100);
    table.until(|side| side.session.local_players() == [0] || side.saw(Event::CatchingUp));
    table.kill(0);
    table.sides[0].is_frozen = true;
    add(&mut table, 0, engine(), terms(0).connect_timeout(Duration::from_millis(50)));
    table.until(|side| side.engine.ticks() > 100);
    table.sides[0].is_frozen = false;
    table.run(200);
    assert!(table.sides.iter().all(|side| side.session.is_playing() && side.engine.ticks() > 1000));
}

#[test]
fn a_finished_game_stays_quiet_and_one_who_missed_its_end_is_cut_off() {
    let terms = |number| open(player(number, 3)).input_delay(0).last_tick(200);
    let mut table = Table::new(Network::new(1, 2, 0, 0.0), [0, 1, 2].map(terms));
    table.run(50);
    table.sides[2].is_frozen = true;
    table.until(|side| side.is_frozen || side.has_finished());
    table.run(180);
    assert!(table.sides[..2].iter().all(|side| side.events.last() == Some(&Event::Finished)));
    table.sides.drain(..2);
    table.run(5);
    table.sides[0].is_frozen = false;
    table.run(60);
    assert!(table.sides[0].saw(Event::CutOff), "{:?}", table.sides[0].events);
}

#[test]
fn a_founder_who_takes_long_to_get_the_world_is_not_dropped_at_the_start() {
    let sides =
        [crowded(), crowded(), engine()].into_iter().zip((0..).map(|it| open(player(it, 3))));
    let mut table = Table::of(Network::new(1, 4, 0, 0.0), sides);
    table.net.borrow_mut().max_size = 900;
    table.run(300);
    assert!(table.sides[0].session.is_playing() && !table.sides[0].saw(Event::Started));
    table.net.borrow_mut().max_size = usize::MAX;
    table.until(|side| side.engine.ticks() > 60);
    assert!(table.sides.iter().all(|side| side.events.last() == Some(&Event::Started)));
}
