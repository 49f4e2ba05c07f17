use std::collections::BTreeSet;
use std::rc::Rc;

use crate::common::*;

type Hook = Rc<dyn Fn(char, EntityId, &mut Entities, &mut Tick) -> Result<()>>;

/// Calls one closure with `+` at each entry and `-` at each exit.
pub struct Watch(&'static str, Requirements, Hook);

pub fn watch(
    name: &'static str,
    requirements: Requirements,
    hook: impl Fn(char, EntityId, &mut Entities, &mut Tick) -> Result<()> + 'static,
) -> Watch {
    Watch(name, requirements, Rc::new(hook))
}

impl Subsystem for Watch {
    fn name(&self) -> String {
        self.0.into()
    }

    fn init(&mut self, init: &mut Init<Self>) -> Result<()> {
        init.on_enter(self.1.clone(), |own, id, entities, tick| own.2('+', id, entities, tick));
        init.on_exit(self.1.clone(), |own, id, entities, tick| own.2('-', id, entities, tick));
        Ok(())
    }
}

/// Logs its name, the sign, and the entity's components at that moment.
pub fn witness(name: &'static str, requirements: Requirements, log: &Log) -> Watch {
    let log = log.clone();
    watch(name, requirements, move |sign, id, entities, _| {
        log.add(format!(
            "{name}{sign}{:?}",
            entities.entity(id).unwrap().components().collect::<Vec<_>>()
        ))
    })
}

#[test]
fn exit_hooks_run_before_a_change_and_enter_hooks_after_it_once_for_each_real_change() {
    let (mut engine, log) = (Engine::new(), Log::default());
    engine.add_subsystem(witness("both", Requirements::group::<(A, B)>(), &log)).unwrap();
    engine.add_subsystem(witness("bare", Requirements::group::<A>().without::<B>(), &log)).unwrap();
    engine
        .add_subsystem_with(
            witness("any", Requirements::group::<A>().then::<B>(), &log),
            Options::new().before("both"),
        )
        .unwrap();
    let id = engine.spawn(A(1));
    assert_eq!(log.take(), "any+[A(1)], bare+[A(1)]");
    engine.add(id, B(2)).unwrap();
    assert_eq!(log.take(), "bare-[A(1)], both+[A(1), B(2)]");
    engine.add(id, B(3)).unwrap();
    engine.set_layer(id, 5).unwrap();
    assert!(engine.remove::<C>(id).is_none() && log.take().is_empty());
    engine.remove_subsystem("bare").unwrap();
    engine.despawn(id);
    assert_eq!(log.take(), "any-[A(1), B(3)], both-[A(1), B(3)]");
}

#[test]
fn hooks_keep_a_set_equal_to_the_query_through_any_changes() {
    for seed in 0..8 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (mut engine, known) =
            (Engine::new(), Rc::new(std::cell::RefCell::new(BTreeSet::new())));
        let set = known.clone();
        let keeper =
            watch("keeper", Requirements::group::<A>().without::<Glow>(), move |sign, id, _, _| {
                assert!(if sign == '+' {
                    set.borrow_mut().insert(id)
                } else {
                    set.borrow_mut().remove(&id)
                });
                Ok(())
            });
        engine.add_subsystem_with(keeper, Options::new().layers(0..=0)).unwrap();
        let queued = handles("queued", |&(choice, id): &(u8, EntityId), _, tick| {
            let new = tick.spawn(B(0));
            match choice {
                0 => tick.add(id, A(0)),
                1 => tick.remove::<A>(id),
                2 => tick.add(id, Glow(0)),
                3 => tick.remove::<Glow>(id),
                4 => tick.set_layer(id, 0),
                5 => _ = tick.despawn(id),
                6 => {
                    for _ in 0..9 {
                        tick.spawn(A(0));
                    }
                }
                _ => tick.add_json(new, "a", "1")?,
            }
            Ok(())
        });
        engine.add_subsystem(queued).unwrap();
        for _ in 0..400 {
            let id = rng.choice(engine.ids().collect::<Vec<_>>()).unwrap_or_default();
            match rng.u8(..22) {
                choice @ ..8 => engine.emit((choice, id)).unwrap(),
                8 => _ = engine.spawn_batch([(A(0), B(0)); 2]),
                9 => _ = engine.add(id, A(0)),
                10 => _ = engine.remove::<A>(id),
                11 => _ = engine.add_boxed(id, Box::new(Glow(0))),
                12 => _ = engine.remove_named(id, "a"),
                13 => _ = engine.set_layer(id, rng.i32(0..2)),
                14 => _ = engine.take(id),
                15 => _ = engine.clone_entity(id),
                16 => engine.retain(|entity| entity.id().slot() % 3 > 0),
                17 => _ = engine.spawn_prefab(Prefab::new().with(A(0))).unwrap(),
                18 => {
                    _ = engine.spawn_scene(r#"{"entities": [{"components": {"a": 0}}]}"#).unwrap()
                }
                19 => engine.clear_layer(rng.i32(0..3)),
                _ => _ = engine.set_parent(id, rng.choice(engine.ids().collect::<Vec<_>>())),
            }
            let matching = engine.query::<(EntityId, With<A>, Without<Glow>)>().on_layer(0);
            assert_eq!(*known.borrow(), matching.map(|item| item.0).collect(), "seed {seed}");
        }
    }
}

#[test]
fn a_scenes_hooks_see_all_of_it_and_a_load_or_restore_runs_none() {
    let (mut engine, log) = (Engine::new(), Log::default());
    let seen = log.clone();
    let follow = watch("follow", Requirements::group::<Link>(), move |sign, id, entities, _| {
        seen.add(format!("{sign}{:?}", entities.get::<A>(entities.get::<Link>(id).unwrap().0)))
    });
    engine.add_subsystem(follow).unwrap();
    let level = r#"{"entities": [{"components": {"link": "far"}}, {"id": "far", "layer": 9, "components": {"a": 1}}]}"#;
    let empty = engine.snapshot();
    engine.deserialize(level).unwrap();
    engine.spawn_scene_with(level, &SceneOptions::new().replace_all_but([])).unwrap();
    engine.restore(&empty);
    assert_eq!(log.take(), "-Some(A(1)), +Some(A(1))");
}

#[test]
fn what_a_hook_queues_takes_effect_before_the_next_item_and_before_the_call_returns() {
    let (mut engine, log) = (Engine::new(), Log::default());
    let echo = watch("echo", Requirements::group::<A>(), |sign, id, entities, tick| {
        tick.emit(Ping(entities.get::<A>(id).unwrap().0));
        assert!(sign == '+' || (tick.is_doomed(id) && !tick.despawn(id)));
        tick.add(id, Tag);
        Ok(())
    });
    let spawn = once_a_tick("spawn", |_, tick| {
        let id = tick.spawn(A(2));
        tick.emit(Ping(0));
        tick.despawn(id);
        Ok(())
    });
    engine.add_subsystem(echo).unwrap();
    engine.add_subsystem(logs::<Ping>("ear", &log)).unwrap();
    engine.add_subsystem(spawn).unwrap();
    let id = engine.spawn(A(1));
    assert!(engine.has::<Tag>(id));
    engine.step(0.0).unwrap();
    engine.set_enabled("echo", false).unwrap();
    engine.despawn(id);
    assert_eq!(log.take(), "ear Ping(1), ear Ping(2), ear Ping(0), ear Ping(2)");
}

#[test]
fn a_hooks_error_comes_from_its_call_or_else_from_the_next_step_which_still_runs() {
    let (mut engine, log) = (Engine::new(), Log::default());
    engine
        .add_subsystem(watch("picky", Requirements::group::<A>(), |_, _, _, _| bail!("no")))
        .unwrap();
    let later = log.clone();
    engine.add_subsystem(once_a_tick("later", move |_, _| later.add("ran"))).unwrap();
    let id = engine.spawn_on(2, A(0));
    let other = engine.spawn(());
    engine.emit(Tag).unwrap();
    assert_says(engine.add(other, A(0)), &["at the entry of 1v1: no"]);
    assert_says(engine.step(0.0), &["\"picky\" failed on layer 2: at the entry of 0v1: no"]);
    engine.step(0.0).unwrap();
    assert!(engine.has::<A>(id) && engine.has::<A>(other) && log.take() == "ran, ran");
}

#[test]
fn hooks_that_undo_each_other_end_at_the_limit() {
    let mut engine = Engine::new();
    engine.set_event_limit(1000);
    let flip = watch("flip", Requirements::group::<A>(), |sign, id, _, tick| {
        if sign == '+' {
            tick.remove::<A>(id)
        } else {
            tick.add(id, A(0))
        }
        Ok(())
    });
    engine.add_subsystem(flip).unwrap();
    let id = engine.spawn(());
    assert_says(engine.add(id, A(0)), &["more than 1000", "`hooks`"]);
}
