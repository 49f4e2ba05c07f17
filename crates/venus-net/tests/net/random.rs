//! Seeded stories of trouble. The variable `ROUNDS` adds seeds.

use crate::game::*;
use crate::joining::{add, assert_straight, has_caught_up, open};

fn more_rounds() -> u64 {
    std::env::var("ROUNDS").map_or(0, |rounds| rounds.parse().unwrap())
}

/// Player 3 stays, as the witness. The others come, go, die, freeze and lose their link at random.
fn churn(seed: u64, ticks: u64) {
    let terms = |number| {
        let settings = open(player(number, 4)).late_players([1]).prediction_window(16);
        settings.patience(Duration::from_secs(1)).last_tick(ticks)
    };
    let mut table = Table::new(Network::new(seed, 9, 3, 0.1), []);
    let (mut numbers, mut rng) = (vec![3, 0, 2], fastrand::Rng::with_seed(seed));
    numbers.iter().for_each(|&number| add(&mut table, number, engine(), terms(number)));
    table.until(|side| side.engine.ticks() > 0);
    while table.sides[0].engine.ticks() + 800 < ticks {
        let number = rng.u8(..3);
        match (numbers.iter().position(|&other| other == number), rng.u8(..5)) {
            (None, _) => {
                add(&mut table, number, engine(), terms(number));
                numbers.push(number);
            }
            (Some(index), way @ (0 | 1)) => {
                table.sides[index].outcome();
                if way == 0 {
                    table.kill(index)
                } else {
                    drop(table.sides.remove(index))
                }
                numbers.remove(index);
            }
            (Some(index), _) => table.freeze(index, rng.u64(1..300)),
        }
        let frames = if rng.bool() { rng.u64(..40) } else { rng.u64(..250) };
        table.run(frames);
    }
    for number in (0..3).filter(|number| !numbers.contains(number)) {
        add(&mut table, number, engine(), terms(number));
    }
    table.until(Side::has_finished);
    let witness = &table.sides[0];
    assert!(!has_caught_up(witness), "seed {seed}: {:?}", witness.events);
    assert_straight(&table, &witness.applied.borrow(), engine(), 4, ticks);
    assert!(table.sides.iter().all(|side| side.session.is_playing()), "seed {seed}");
    let count = |wanted: fn(&Event) -> bool| witness.events.iter().filter(|it| wanted(it)).count();
    let returns = count(|event| matches!(event, Event::Joined(_) | Event::Resumed(_)));
    assert!(returns as u64 >= ticks / 1000, "seed {seed}: {returns}");
}

#[test]
fn players_join_leave_and_return_on_a_bad_link_and_end_as_a_straight_run_does() {
    churn(1, 10_000);
    (2..2 + more_rounds()).for_each(|seed| churn(seed, 4000));
}

/// Any side may freeze or restart, and any link may fail, all at once.
fn chaos(seed: u64) {
    let mut rng = fastrand::Rng::with_seed(seed);
    let (players, latency) = (rng.u8(2..=4), rng.u64(1..8));
    let terms = |number| open(player(number, players)).check_every(15);
    let network = Network::new(seed, latency, rng.u64(..=latency), rng.f32() * 0.2);
    let mut table = Table::new(network, (0..players).map(terms));
    let thaw = |table: &mut Table| table.sides.iter_mut().for_each(|side| side.is_frozen = false);
    table.run(100);
    for _ in 0..14 {
        let index = rng.usize(..table.sides.len());
        let number = table.sides[index].session.local_players()[0];
        match rng.u8(..8) {
            0 => table.sides[index].is_frozen ^= true,
            1 => table.split(&[number]),
            2 => table.split(&[number, rng.u8(..players)]),
            3 => table.net.borrow_mut().cut.push((number, rng.u8(..players))),
            4 => {
                table.sides[index].outcome();
                table.kill(index);
                add(&mut table, number, engine(), terms(number));
            }
            5 => thaw(&mut table),
            _ => table.split(&[]),
        }
        table.run(rng.u64(..90));
    }
    table.split(&[]);
    thaw(&mut table);
    table.run(900);
    let before = table.sides[0].session.confirmed_tick();
    table.run(100);
    for side in &table.sides {
        side.outcome();
        let ran = side.session.confirmed_tick().saturating_sub(before);
        assert!(
            side.session.is_playing() && (20..130).contains(&ran),
            "seed {seed}: {:?}",
            side.events
        );
    }
}

#[test]
fn after_any_trouble_all_sides_play_one_game_again() {
    (40..52 + more_rounds()).for_each(chaos);
}
