use crate::game::*;

#[test]
fn four_peers_on_a_bad_link_roll_back_and_end_as_a_straight_run_does() {
    // 9 frames are 150 ms.
    let settings = (0..4).map(|number| {
        player(number, 4).prediction_window(16).timeout(Duration::from_secs(60)).last_tick(10_000)
    });
    let mut table = Table::new(Network::new(1, 9, 3, 0.1), settings);
    table.until(Side::has_finished);
    let wanted = straight(4, 2, 10_000);
    assert!(wanted.1.len() > 5000);
    for side in &table.sides {
        assert!(side.outcome() == wanted);
        let [first_runs, reruns] = side.runs.get();
        assert!(first_runs == 10_000 && reruns > 10_000, "{first_runs}, {reruns}");
        assert_eq!(side.session.confirmed_tick(), 10_000);
        assert_eq!(side.session.confirmed_world().checksum().unwrap(), wanted.0);
        assert_eq!(side.events[3..], [Event::Started, Event::Finished]);
    }
}

#[test]
fn peers_roll_back_across_changes_of_level_that_they_predicted_wrongly() {
    let game = || {
        let mut engine = engine();
        for name in ["even", "odd"] {
            let text =
                r#"{"entities": [{"id": "old shot", "components": {"shot": {"life": 90}}}]}"#;
            engine.define_level(name, text).unwrap();
        }
        // The level depends on every input so far.
        let doors = venus_ecs::each_tick("doors", |_, tick| {
            if tick.ticks().is_multiple_of(5) {
                let name =
                    ["even", "odd"][tick.resource::<Tally>()?.hash.count_ones() as usize % 2];
                tick.change_level(name, &SceneOptions::new());
            }
            Ok(())
        });
        engine.add_subsystem(doors).unwrap();
        engine
    };
    let terms = |number| player(number, 2).timeout(Duration::from_secs(60)).last_tick(300);
    let mut table = Table::of(Network::new(4, 5, 2, 0.0), [0, 1].map(|it| (game(), terms(it))));
    table.until(Side::has_finished);
    for side in &table.sides {
        assert_eq!(side.outcome(), straight_on(game(), 2, 2, 300));
        assert!(side.runs.get()[1] > 100);
    }
}

#[test]
fn any_delay_and_window_give_the_same_game_and_damaged_packets_change_nothing() {
    for (delay, window, check) in [(0, 1, 1), (0, 8, 3), (16, 2, 7), (5, 32, 1)] {
        let terms = |settings: Settings<u8>| {
            settings
                .input_delay(delay)
                .prediction_window(window)
                .check_every(check)
                .timeout(Duration::from_secs(60))
                .last_tick(200)
        };
        let sides = [player(0, 2).spectators([2]), player(1, 2), Settings::spectator(2, 0)];
        let mut table = Table::new(Network::new(2, 5, 2, 0.0), sides.map(terms));
        table.net.borrow_mut().garbles = true;
        table.until(Side::has_finished);
        table
            .sides
            .iter()
            .for_each(|side| assert_eq!(side.outcome(), straight(2, delay as u64, 200)));
        assert_eq!(table.sides[2].runs.get(), [200, 0]);
    }
}

#[test]
fn those_who_stay_agree_on_when_a_player_left_though_they_heard_it_last_at_different_ticks() {
    let terms = |settings: Settings<u8>| settings.timeout(Duration::from_secs(2)).last_tick(400);
    // The spectator's host is the one that receives the leavers' inputs for longest.
    let sides = [
        Settings::player(0, [1, 3, 4]).spectators([2]),
        Settings::player(1, [0, 3, 4]),
        Settings::spectator(4, 0),
        Settings::player(2, [0, 1, 4]),
        Settings::player(3, [0, 1, 3]),
    ];
    let mut table = Table::new(Network::new(3, 3, 1, 0.0), sides.map(terms));
    for (tick, address, number) in [(100, 4, 3), (200, 3, 2)] {
        table.until(|side| side.engine.ticks() >= tick);
        table.net.borrow_mut().cut.push((address, 1));
        let end = table.net.borrow().frame + 30;
        let net = table.net.clone();
        table.until(|_| net.borrow().frame >= end);
        assert!(table.sides[0].engine.ticks() > table.sides[1].engine.ticks());
        table.kill(table.sides.len() - 1);
        table.until(|side| side.saw(Event::Disconnected(Peer::Player(number))));
    }
    table.until(Side::has_finished);
    let outcomes = Vec::from_iter(table.sides.iter().map(Side::outcome));
    assert!(outcomes.iter().all(|outcome| *outcome == outcomes[0]));
    let absences = table.sides[0].engine.resource::<Tally>().unwrap().absences;
    assert!((450..520).contains(&absences), "{absences}");
}

#[test]
fn lag_passes_and_a_vanished_peer_leaves_the_other_playing_alone() {
    let terms = |settings: Settings<u8>| settings.timeout(Duration::from_secs(2));
    let sides = [player(0, 2).spectators([2]), player(1, 2), Settings::spectator(2, 0)];
    let mut table = Table::new(Network::new(4, 2, 0, 0.0), sides.map(terms));
    table.until(|side| side.engine.ticks() > 50);
    let (other, watcher) = (Peer::Player(1), table.sides.pop().unwrap());
    table.net.borrow_mut().cut = vec![(0, 1), (1, 0)];
    table.until(|side| {
        side.events.iter().any(|event| matches!(event, Event::Lagging(Peer::Player(_))))
    });
    table.net.borrow_mut().cut.clear();
    table.until(|side| side.engine.ticks() > 300);
    assert!(table.sides[0].saw(Event::Resumed(other)));
    assert!(table.sides[0].saw(Event::Disconnected(Peer::Spectator(0))));

    // The same game, started anew at its address, isn't taken for it.
    table.kill(1);
    table.sides.push(Side::new(engine(), terms(player(1, 2)), Link(table.net.clone(), 1)));
    table.until(|side| side.engine.ticks() == 0 || side.engine.ticks() > 500);
    assert!(table.sides[0].saw(Event::Disconnected(other)));
    assert_eq!(table.sides[1].events, []);
    table.sides = vec![watcher];
    table.until(|side| side.saw(Event::Disconnected(Peer::Host)));
    assert_eq!(table.sides[0].session.confirmed_tick(), table.sides[0].engine.ticks());
}

#[test]
fn a_player_that_hears_nobody_does_not_part_the_others() {
    let terms = |number| player(number, 3).timeout(Duration::from_secs(2)).last_tick(300);
    let mut table = Table::new(Network::new(6, 2, 0, 0.0), [0, 1, 2].map(terms));
    table.until(|side| side.engine.ticks() > 50);
    // It misses one of them a little sooner than the other.
    for from in [0, 1] {
        table.net.borrow_mut().cut.push((from, 2));
        let start = Instant::now();
        table.until(|_| start.elapsed().as_millis() > 400);
    }
    table.until(Side::has_finished);
    let [first, second, _] = &table.sides[..] else { unreachable!() };
    assert!(first.saw(Event::Disconnected(Peer::Player(2))));
    assert!(!second.saw(Event::Disconnected(Peer::Player(0))), "{:?}", second.events);
    assert_eq!(first.outcome(), second.outcome());
    let cut_off = table.sides.iter().map(|side| side.saw(Event::CutOff));
    assert_eq!(Vec::from_iter(cut_off), [false, false, true]);
}

#[test]
fn a_pause_shorter_than_the_timeout_drops_nobody_when_a_third_player_dies() {
    let terms = |number| player(number, 3).timeout(Duration::from_secs(4));
    let mut table = Table::new(Network::new(6, 1, 0, 0.0), [0, 1, 2].map(terms));
    table.until(|side| side.engine.ticks() > 50);
    table.kill(2);
    let start = Instant::now();
    table.until(|_| start.elapsed().as_millis() > 2000);
    table.sides[1].is_frozen = true;
    table.until(|_| start.elapsed().as_millis() > 4300);
    table.sides[1].is_frozen = false;
    table.until(|side| side.engine.ticks() > 200);
    for side in &table.sides {
        let gone = side.events.iter().filter(|event| matches!(event, Event::Disconnected(_)));
        assert_eq!(Vec::from_iter(gone), [&Event::Disconnected(Peer::Player(2))]);
    }
}

#[test]
fn being_cut_off_differs_from_the_others_leaving() {
    let start = |players: u8| {
        let terms = |number| player(number, players).timeout(Duration::from_secs(2));
        let mut table = Table::new(Network::new(6, 1, 0, 0.0), (0..players).map(terms));
        table.until(|side| side.engine.ticks() > 50);
        table
    };
    let mut table = start(3);
    table.sides.truncate(1);
    table.run(40);
    let side = &table.sides[0];
    assert!(side.engine.ticks() > 80 && !side.saw(Event::CutOff), "{:?}", side.events);
    for peer in [1, 2].map(Peer::Player) {
        assert!(side.saw(Event::Left(peer)) && side.saw(Event::Disconnected(peer)));
    }

    // One side is frozen for longer than the timeout, and then learns that it was dropped.
    let mut table = start(3);
    table.sides[0].is_frozen = true;
    table.until(|side| side.is_frozen || side.engine.ticks() > 100);
    table.sides[0].is_frozen = false;
    table.run(30);
    let cut_off = table.sides.iter().map(|side| side.saw(Event::CutOff));
    assert_eq!(Vec::from_iter(cut_off), [true, false, false]);

    // After the end, there is nobody to lose.
    let mut table =
        Table::new(Network::new(6, 1, 0, 0.0), [0, 1].map(|it| player(it, 2).last_tick(20)));
    table.until(Side::has_finished);
    table.sides.pop();
    table.run(10);
    assert_eq!(table.sides[0].events.last(), Some(&Event::Finished));

    let mut table = start(2);
    table.net.borrow_mut().loss = 1.0;
    table.until(|side| side.saw(Event::CutOff));
}

#[test]
fn the_game_runs_at_full_speed_while_the_latency_is_within_the_delay_and_the_window() {
    for (delay, window, latency, jitter) in
        [(8, 8, 12, 0), (16, 1, 16, 0), (0, 8, 7, 0), (2, 8, 5, 3)]
    {
        let terms = |number| player(number, 3).input_delay(delay).prediction_window(window);
        let mut table = Table::new(Network::new(1, latency, jitter, 0.0), [0, 1, 2].map(terms));
        table.until(|side| side.engine.ticks() > 300);
        let before = table.sides[0].engine.ticks();
        table.run(600);
        let ran = table.sides[0].engine.ticks() - before;
        assert!((594..=602).contains(&ran), "{ran} ticks at a latency of {latency}");
        let ping = table.sides[0].session.ping(2).unwrap().as_secs_f32() / DT;
        assert!((ping - 2.0 * latency as f32).abs() < 0.2 + jitter as f32, "{ping}");
    }
}

#[test]
fn players_share_a_side_and_no_packet_needs_fragments() {
    let sides = [[None, Some(1), Some(1), None], [Some(0), None, None, Some(0)]];
    let terms = |addresses| Settings::players(addresses).prediction_window(32).input_delay(16);
    let mut table =
        Table::new(Network::new(3, 40, 3, 0.05), sides.map(|it| terms(it).last_tick(400)));
    table.until(Side::has_finished);
    assert_eq!(table.sides[0].session.local_players(), [0, 3]);
    table.sides.iter().for_each(|side| assert!(side.outcome() == straight(4, 16, 400)));
    assert!(table.net.borrow().largest <= 1232, "{}", table.net.borrow().largest);
}

/// Two players and a spectator, whose timeouts never come into play.
fn watched_game(terms: impl Fn(Settings<u8>) -> Settings<u8>) -> Table {
    let sides = [player(0, 2).spectators([2]), player(1, 2), Settings::spectator(2, 0)];
    let sides = sides.map(|settings| terms(settings.timeout(Duration::from_secs(600))));
    Table::new(Network::new(8, 1, 0, 0.0), sides)
}

/// Runs frames without updating the spectator. They take far less than real time.
fn pause_spectator(table: &mut Table, frames: u64) {
    let watcher = table.sides.pop().unwrap();
    table.run(frames);
    table.sides.push(watcher);
    let watcher = table.sides.last_mut().unwrap();
    watcher.update();
    assert!(!watcher.saw(Event::FellBehind), "{:?}", watcher.events);
    assert!(!table.sides[0].saw(Event::Disconnected(Peer::Spectator(0))));
}

#[test]
fn players_that_outrun_real_time_wait_for_a_spectator_that_pauses() {
    for (delay, window) in [(2, 8), (0, 1), (16, 32)] {
        let mut table = watched_game(|settings| {
            settings.input_delay(delay).prediction_window(window).last_tick(400)
        });
        // The first pause comes as the players start, before the spectator has run a tick.
        table.until(|side| side.saw(Event::Connected(Peer::Host)) || side.saw(Event::Started));
        assert_eq!(table.sides[2].engine.ticks(), 0);
        pause_spectator(&mut table, 200);
        for tick in [150, 380] {
            table.until(|side| side.engine.ticks() >= tick);
            pause_spectator(&mut table, 200);
        }
        table.until(Side::has_finished);
        for side in &table.sides {
            assert_eq!(side.outcome(), straight(2, delay as u64, 400));
        }
    }
}

#[test]
fn a_spectator_may_pause_after_the_players_have_stalled_or_one_has_left() {
    let mut table = watched_game(|settings| settings);
    table.until(|side| side.engine.ticks() > 100);
    // The spectator has nothing to run for longer than a host would wait for it.
    let (other, start) = (table.sides.remove(1), Instant::now());
    table.until(|_| start.elapsed().as_millis() > 1500);
    table.sides.insert(1, other);
    pause_spectator(&mut table, 200);

    let sides = [player(0, 2).spectators([2]), player(1, 2), Settings::spectator(2, 0)];
    let mut table = Table::new(Network::new(8, 1, 0, 0.0), sides);
    table.until(|side| side.engine.ticks() > 100);
    table.kill(1);
    table.until(|side| side.engine.ticks() > 150);
    pause_spectator(&mut table, 200);
}

#[test]
fn a_spectator_that_is_heard_but_receives_nothing_does_not_stall_the_players() {
    let mut table = watched_game(|settings| settings);
    table.until(|side| side.engine.ticks() > 10);
    table.net.borrow_mut().cut.push((0, 2));
    let start = Instant::now();
    table.until(|side| side.saw(Event::Connected(Peer::Host)) || side.engine.ticks() > 300);
    assert!(start.elapsed().as_secs() < 20);
    assert!(table.sides[0].saw(Event::Disconnected(Peer::Spectator(0))));
}

#[test]
fn a_spectator_that_falls_too_far_behind_is_told_so() {
    let sides = [player(0, 2).spectators([2]), player(1, 2), Settings::spectator(2, 0)];
    let terms = |settings: Settings<u8>| settings.timeout(Duration::from_secs(60));
    let mut table = Table::new(Network::new(7, 1, 0, 0.0), sides.map(terms));
    table.until(|side| side.engine.ticks() > 10);
    let (mut watcher, then) = (table.sides.pop().unwrap(), table.sides[0].engine.ticks());
    table.until(|side| side.engine.ticks() > then + 100);
    watcher.update();
    assert_eq!(watcher.events[2..], [Event::FellBehind, Event::Disconnected(Peer::Host)]);
}

#[test]
fn a_desync_names_the_tick_and_leaves_both_worlds_to_compare() {
    let folder = tempfile::tempdir().unwrap();
    let sides = [0, 1].map(|number| {
        let mut engine = engine();
        engine.add_subsystem(AtTick(45, number == 1)).unwrap();
        (engine, player(number, 2).check_every(10).desync_folder(folder.path().join("new")))
    });
    let mut table = Table::of(Network::new(5, 4, 1, 0.0), sides);
    table.until(|side| side.engine.ticks() > 200);
    let saves = Vec::from_iter(table.sides.iter().map(|side| {
        let [Event::Desync { tick: 50, file: Ok(file), .. }] = &side.events[2..] else {
            panic!("{:?}", side.events)
        };
        // A tick's error comes once, however often it was run.
        assert_eq!(side.errors.len(), 1);
        assert_has(&side.errors[0], "tick 46 failed");
        std::fs::read_to_string(file).unwrap()
    }));
    assert_has(&format!("{:?}", venus_ecs::compare(&saves[0], &saves[1]).unwrap()), "absences");
    let before = [0, 1].map(|number| {
        std::fs::read(folder.path().join(format!("new/desync-tick-40-player-{number}.json")))
            .unwrap()
    });
    assert_eq!(before[0], before[1]);
}

/// Fails at one tick, and may tamper with the world there.
struct AtTick(u64, bool);

impl Subsystem for AtTick {
    fn begin(&mut self, _: &mut Entities, tick: &mut Tick) -> Result<()> {
        if tick.ticks() == self.0 {
            tick.resource_mut::<Tally>()?.absences += u64::from(self.1);
            bail!("out of luck");
        }
        Ok(())
    }
}
