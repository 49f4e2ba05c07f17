use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::common::*;

#[derive(Clone, Default, Serialize, Deserialize, Component)]
#[component(save = "history-heavy", pooled)]
struct Heavy(Vec<u64>);

/// A game that changes in every way that there is.
pub fn busy_game() -> Engine {
    let mut engine = Engine::new();
    engine.declare(r#"{"Components": {"Fuel": ["fuel", "spare"]}}"#).unwrap();
    engine.insert_resource(Random::new(1));
    let churn =
        each::<(EntityId, &mut A, Option<&mut Managed>)>("churn", |(id, a, managed), tick| {
            a.0 += 1;
            if let Some(managed) = managed {
                managed.0 += 1;
            }
            match tick.resource_mut::<Random>()?.int(0..20) {
                0 | 1 => _ = tick.despawn(id),
                2 => _ = tick.spawn((A(a.0), Link(id))),
                3 => tick.add(id, B(a.0)),
                4 => tick.remove::<B>(id),
                5 => tick.add(id, Sparse(a.0)),
                6 => _ = tick.insert_resource(Score(a.0)),
                _ => {}
            }
            Ok(())
        });
    engine.add_subsystem(churn).unwrap();
    engine
}

pub fn random_edit(engine: &mut Engine, rng: &mut fastrand::Rng) {
    let ids: Vec<_> = engine.ids().collect();
    let [id, other] = [(); 2].map(|()| rng.choice(&ids).copied().unwrap_or(EntityId::NONE));
    let (number, fuel) = (rng.i32(0..1000), engine.field("fuel").unwrap());
    match rng.u32(0..36) {
        0..3 => _ = engine.spawn_on(number % 3, (A(number), Managed(number))),
        3 => _ = engine.spawn_batch((0..5).map(|more| (A(number + more), B(more)))),
        4 => _ = engine.spawn((Link(id), Sparse(number), Glow(number))),
        5 | 6 => _ = engine.despawn(id),
        7 => _ = engine.take(id),
        8 => _ = engine.add(id, B(number)),
        9 => _ = engine.add(id, Sparse(number)),
        10 => _ = engine.add(id, Managed(number)),
        11 => _ = engine.add_boxed(id, Box::new(Glow(number))),
        12 => _ = engine.remove::<A>(id),
        13 => _ = engine.remove::<Sparse>(id),
        14 => _ = engine.remove_named(id, "managed"),
        15 => _ = engine.set_layer(id, number % 400),
        16 => _ = engine.set_name(id, ["", "one", "two"][number as usize % 3]),
        17 => _ = engine.set_parent(id, other),
        18 => _ = engine.get_mut::<A>(id).map(|a| a.0 = number),
        19 => _ = engine.get_mut::<Managed>(id).map(|managed| managed.0 = number),
        20 => engine.query_mut::<&mut Sparse>().for_each(|sparse| sparse.0 += 1),
        21 => engine.slices_mut::<&mut B>().for_each(|all| all.reverse()),
        22 => _ = engine.query_pair_mut::<&mut A>(id, other).map(|(a, b)| std::mem::swap(a, b)),
        23 => _ = engine.view_mut::<&mut Managed>().get_mut(id).map(|managed| managed.0 = number),
        24 => _ = engine.set_json(id, "a", &number.to_string()),
        25 => _ = engine.add_template(id, &format!(r#"{{"fuel": {number}}}"#)),
        26 => _ = engine.number_mut(id, fuel).map(|fuel| *fuel += 1.0),
        27 => engine.for_each_columns_mut([fuel], |_, [all]| all.fill(number.into())),
        28 => _ = engine.insert_resource(Score(number)),
        29 => _ = engine.remove_resource::<Score>(),
        30 => _ = engine.resource_mut::<Score>().map(|score| score.0 += 1),
        31 if ids.len() < 60 => _ = engine.clone_entity(id),
        32 => _ = engine.spawn_scene(r#"{"entities": [{"id": "x", "components": {"link": "x"}}]}"#),
        33 => {
            let (save, snapshot) = (engine.serialize().unwrap(), engine.snapshot());
            engine.clear_layer(0);
            if rng.bool() { engine.restore(&snapshot) } else { engine.deserialize(&save).unwrap() }
        }
        34 => _ = engine.remove::<B>(id).map(|_| engine.add(id, B(number)).map(drop)),
        _ => {
            let heavy = engine.fresh::<Heavy>();
            _ = engine.add(id, heavy).map(|heavy| heavy.0.push(number as u64));
        }
    }
}

/// The saved bytes, and what a save leaves out.
fn state(engine: &Engine) -> String {
    let glows: Vec<_> = engine.query::<(EntityId, &Glow)>().collect();
    format!("{}{glows:?}", engine.serialize().unwrap())
}

#[test]
fn undo_and_redo_give_the_saved_bytes_over_random_edits_and_ticks() {
    let mut travels = 0;
    for seed in 0..40 {
        let (mut rng, mut engine) = (fastrand::Rng::with_seed(seed), busy_game());
        (0..seed).for_each(|_| random_edit(&mut engine, &mut rng));
        engine.start_history(usize::MAX);
        let (mut states, mut at) = (vec![state(&engine)], 0);
        for _ in 0..120 {
            match rng.u32(0..10) {
                0..2 => (0..rng.u32(1..5)).for_each(|_| {
                    assert_eq!(engine.undo(), at > 0, "seed {seed}");
                    at = at.max(1) - 1;
                    travels += 1;
                }),
                2 | 3 => {
                    assert_eq!(engine.redo(), at + 1 < states.len(), "seed {seed}");
                    at = (at + 1).min(states.len() - 1);
                }
                4 => engine.edit("dropped", |engine| {
                    (0..4).for_each(|_| random_edit(engine, &mut rng));
                    engine.discard_edit();
                }),
                kind => {
                    match kind {
                        5 | 6 => engine.step(0.1).unwrap(),
                        7 => engine.edit("one", |engine| random_edit(engine, &mut rng)),
                        _ => engine.edit("many", |engine| {
                            (0..rng.u32(2..12)).for_each(|_| random_edit(engine, &mut rng));
                            (0..rng.u32(0..3)).for_each(|_| engine.step(0.1).unwrap());
                        }),
                    }
                    // An edit that had no effect leaves no step, and must then have changed nothing.
                    if engine.undo_names().len() > at {
                        at += 1;
                        states.splice(at.., [state(&engine)]);
                    }
                }
            }
            assert_eq!(
                (state(&engine), engine.undo_names().len()),
                (states[at].clone(), at),
                "seed {seed}"
            );
            assert_eq!(engine.len(), engine.ids().filter(|&id| engine.contains(id)).count());
        }
        while engine.undo() {}
        assert_eq!(state(&engine), states[0], "seed {seed}");
        while engine.redo() {}
        assert_eq!(&state(&engine), states.last().unwrap(), "seed {seed}");
    }
    assert!(travels > 1000);
}

#[test]
fn undo_takes_back_a_write_in_a_table_that_the_entity_only_visited() {
    let mut engine = Engine::new();
    let ids = engine.spawn_batch((0..200).map(A));
    engine.start_history(usize::MAX);
    engine.edit("visit", |engine| {
        engine.add(ids[199], Tag).unwrap();
        // In this order, the terms leave the other table's column alone.
        engine.query_mut::<(With<Tag>, &mut A)>().for_each(|((), a)| a.0 = -1);
        engine.remove::<Tag>(ids[199]);
    });
    assert!(engine.undo());
    assert_eq!(values_of_a(&engine), Vec::from_iter(0..200));
    assert!(engine.redo());
    assert_eq!(engine.get::<A>(ids[199]), Some(&A(-1)));
}

#[test]
fn a_game_continues_after_an_undo_as_it_did_before() {
    let mut engine = busy_game();
    engine.spawn_batch((0..300).map(A));
    engine.start_history(usize::MAX);
    // More ticks than lie between two sweeps of empty tables.
    let run = |engine: &mut Engine| {
        (0..140).for_each(|_| engine.step(0.1).unwrap());
        engine.serialize().unwrap()
    };
    let first = run(&mut engine);
    while engine.undo() {}
    assert_eq!((engine.ticks(), engine.len()), (0, 300));
    assert_eq!(run(&mut engine), first);
}

#[test]
fn steps_have_names_and_a_new_edit_drops_the_redo_branch() {
    let mut engine = Engine::new();
    assert!(!engine.undo());
    engine.start_history(1 << 20);
    let target = engine.spawn(A(1));
    let follower = engine.spawn(Link(target));
    engine.step(0.1).unwrap();
    engine.edit("delete", |engine| engine.edit("inner", |engine| engine.despawn(target)));
    engine.edit("nothing", |_| ());
    assert_eq!(engine.undo_names(), ["delete", "tick", "edit"]);
    assert!(engine.undo());
    assert_eq!(engine.get::<A>(engine.get::<Link>(follower).unwrap().0), Some(&A(1)));
    assert_eq!(engine.redo_names(), ["delete"]);
    engine.add(target, B(2)).unwrap();
    assert!(engine.redo_names().is_empty() && !engine.redo());
    engine.stop_history();
    assert!(!engine.undo() && engine.has::<B>(target));
}

#[test]
fn an_entity_that_is_back_can_be_despawned_by_a_subsystem_again() {
    let mut engine = Engine::new();
    let reaper = each::<EntityId>("reaper", |id, tick| {
        ensure!(tick.despawn(id), "it still counted as doomed");
        Ok(())
    });
    engine.add_subsystem(reaper).unwrap();
    engine.spawn(A(1));
    engine.start_history(1 << 20);
    engine.step(0.1).unwrap();
    assert!(engine.undo());
    engine.step(0.1).unwrap();
    assert!(engine.is_empty());
}

#[test]
fn the_budget_counts_heaps_and_drops_the_oldest_first() {
    let mut engine = Engine::new();
    let id = engine.spawn(Heavy(vec![0; 1000]));
    engine.start_history(100_000);
    for number in 1..=100 {
        engine
            .edit(&number.to_string(), |engine| engine.get_mut::<Heavy>(id).unwrap().0[0] = number);
        assert!(engine.history_bytes() <= 100_000);
    }
    let kept = engine.undo_names().len() as u64;
    assert!((10..=12).contains(&kept), "{kept}");
    while engine.undo() {}
    assert_eq!(engine.get::<Heavy>(id).unwrap().0[0], 100 - kept);
    while engine.redo() {}
    engine.start_history(1);
    assert_eq!(engine.undo_names(), ["100"]);
}

#[test]
fn an_edit_by_id_costs_the_same_in_any_world() {
    let cost = |entities: i32| {
        let mut engine = Engine::new();
        let ids = engine.spawn_batch((0..entities).map(|number| (A(number), B(number))));
        engine.start_history(usize::MAX);
        engine.edit("get", |engine| engine.get_mut::<A>(ids[1]).unwrap().0 = 0);
        engine.edit("query", |engine| engine.query_one_mut::<&mut B>(ids[2]).unwrap().0 = 0);
        engine.edit("add", |engine| engine.add(ids[3], Tag).map(drop)).unwrap();
        engine.edit("despawn", |engine| engine.despawn(ids[4]));
        engine.history_bytes()
    };
    assert_eq!(cost(10), cost(10_000));
}

#[test]
fn undo_takes_back_what_a_panic_left() {
    let mut engine = Engine::new();
    engine
        .add_subsystem(each::<&mut A>("fragile", |a, _| {
            a.0 += 1;
            assert!(a.0 < 2, "on purpose");
            Ok(())
        }))
        .unwrap();
    engine.spawn(A(0));
    engine.start_history(1 << 20);
    engine.step(0.1).unwrap();
    let save = engine.serialize().unwrap();
    assert!(
        catch_unwind(AssertUnwindSafe(|| engine.edit("doomed", |engine| engine.step(0.1))))
            .is_err()
    );
    assert!(!engine.redo() && engine.undo());
    assert_eq!((engine.serialize().unwrap(), engine.undo_names()), (save, vec!["tick"]));
}
