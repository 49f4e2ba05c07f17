//! Costs grow in step with the work. These tests count allocated bytes, never time.

use allocation_counter::measure;

use crate::common::*;

/// Asserts that the cost of `10 * n` is about ten times that of `n`.
#[track_caller]
fn assert_linear(n: usize, cost: impl Fn(usize) -> u64) {
    let (small, large) = (cost(n), cost(10 * n));
    assert!(small > 0 && large < 20 * small, "{n} cost {small}, and ten times as many {large}");
}

#[test]
fn spawning_prefabs_that_name_an_entity_is_linear() {
    assert_linear(100, |n| {
        let mut engine = Engine::new();
        engine.define_prefab("pet", Prefab::new().set_json("link", r#""player""#)).unwrap();
        let player = engine.spawn(Entity::new().named("player"));
        let spawning = measure(|| {
            for index in 0..n {
                let pet = engine.spawn_prefab("pet").unwrap();
                engine.set_name(pet, &format!("pet {index}")).unwrap();
                assert_eq!(engine.get::<Link>(pet), Some(&Link(player)));
            }
        });
        spawning.bytes_total
    });
}

#[test]
fn the_index_of_names_follows_renames_despawns_and_undo() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut engine = Engine::new();
    let reader = engine.spawn(());
    engine.start_history(1 << 20);
    for _ in 0..1000 {
        let ids: Vec<_> = engine.ids().filter(|&id| id != reader).collect();
        let name = random.choice(["x", "y", "z", ""]).unwrap();
        match (random.u8(..6), random.choice(ids)) {
            (0, _) => _ = engine.undo(),
            (1 | 2, Some(id)) => engine.set_name(id, name).unwrap(),
            (3 | 4, Some(id)) => _ = engine.despawn(id),
            _ => _ = engine.edit("spawn", |engine| engine.spawn(Entity::new().named(name))),
        }
        for name in ["x", "y", "z"] {
            let has_name = |&id: &EntityId| engine.entity(id).unwrap().name() == Some(name);
            let named: Vec<_> = engine.ids().filter(has_name).collect();
            assert_eq!(engine.find(name), named.iter().copied().min());
            let linked = engine.add_json(reader, "link", &format!("{name:?}"));
            assert_eq!(linked.is_ok(), named.len() == 1);
            assert!(linked.is_err() || engine.remove::<Link>(reader) == Some(Link(named[0])));
        }
    }
}

/// Its type name sorts after `"b"`, and the save name that the tests give it sorts before.
#[derive(Clone, Serialize, Deserialize, Component)]
struct Late<const N: u8>;

fn order(engine: &Engine) -> Vec<EntityId> {
    engine.__validate().unwrap();
    engine.ids().collect()
}

#[test]
fn tables_are_ordered_by_the_name_from_register_as() {
    venus_ecs::register_as::<Late<0>>("aa 0").unwrap();
    let mut engine = Engine::new();
    let [b, late, a] = [engine.spawn(B(0)), engine.spawn(Late::<0>), engine.spawn(A(0))];
    assert_eq!(order(&engine), [a, late, b]);
}

#[test]
fn a_name_that_is_given_late_reorders_worlds_snapshots_and_history() {
    let mut engine = Engine::new();
    let [b, late, both] =
        [engine.spawn(B(0)), engine.spawn(Late::<1>), engine.spawn((C(0), Late::<1>))];
    engine.start_history(usize::MAX);
    engine.edit("despawn", |engine| engine.despawn(both));
    assert!(engine.undo());
    let (snapshot, mut other) = (engine.snapshot(), Engine::new());
    assert_eq!(order(&engine), [b, both, late]);

    venus_ecs::register_as::<Late<1>>("aa 1").unwrap();
    let (save, scene) = (engine.serialize().unwrap(), engine.serialize_scene([b, late]).unwrap());
    assert_eq!(snapshot.serialize().unwrap(), save);
    other.deserialize(&save).unwrap();
    assert_eq!((order(&other), other.serialize().unwrap()), (vec![late, both, b], save.clone()));
    assert_eq!(other.serialize_scene([b, late]).unwrap(), scene);

    assert!(engine.redo() && engine.undo());
    assert_eq!((order(&engine), engine.undo_names()), (order(&other), vec![]));
    engine.step(0.1).unwrap();
    assert!(engine.undo());
    assert_eq!((order(&engine), engine.serialize().unwrap()), (order(&other), save));
    engine.restore(&snapshot);
    assert_eq!(order(&engine), [late, both, b]);
}

#[test]
fn the_first_tick_after_a_late_name_runs_in_the_new_order() {
    let (mut engine, log) = (Engine::new(), Log::default());
    let seen = log.clone();
    engine.add_subsystem(each::<&mut C>("log", move |c, _| seen.add(c.0))).unwrap();
    engine.spawn((C(1), B(0)));
    engine.spawn((C(2), Late::<2>));
    engine.step(0.1).unwrap();
    assert_eq!(log.take(), "1, 2");
    venus_ecs::register_as::<Late<2>>("aa 2").unwrap();
    engine.step(0.1).unwrap();
    assert_eq!(log.take(), "2, 1");
}

fn level(entities: impl Iterator<Item = String>, sparse: &[String]) -> String {
    let entities = entities.collect::<Vec<_>>().join(",");
    format!(r#"{{"venus": 1, "sparse": {sparse:?}, "entities": [{entities}]}}"#)
}

fn with_component(layer: usize, name: &str, json: &str) -> String {
    format!(r#"{{"layer": {layer}, "components": {{"{name}": {json}}}}}"#)
}

fn keeping_unknown() -> Engine {
    let mut engine = Engine::new();
    engine.save_settings_mut().keep_unknown = true;
    engine
}

/// Returns the peak memory of a load and a snapshot.
fn peak_of_loading(engine: &mut Engine, level: &str) -> u64 {
    let loading = measure(|| {
        engine.deserialize(level).unwrap();
        drop(engine.snapshot());
    });
    engine.__validate().unwrap();
    loading.bytes_max
}

/// Asserts that 100 types take little more memory than one does. `cost` receives their names, and
/// loads one entity for each name among 2,000 others.
#[track_caller]
fn assert_types_cost_little(prefix: &str, cost: impl Fn(&[String]) -> u64) {
    let names = |types| Vec::from_iter((0..100).map(|n| format!("{prefix} {}", n % types)));
    let (one, many) = (cost(&names(1)), cost(&names(100)));
    assert!(many < one + 100 * 4000, "one type takes {one} bytes, and 100 take {many}");
}

fn after_2000_tables(names: &[String], json: &str) -> String {
    let typed = names.iter().zip(2000..).map(|(name, layer)| with_component(layer, name, json));
    level((0..2000).map(|layer| with_component(layer, "a", "0")).chain(typed), &[])
}

#[test]
fn unknown_types_take_no_memory_for_other_tables() {
    assert_types_cost_little("dense", |names| {
        peak_of_loading(&mut keeping_unknown(), &after_2000_tables(names, "0"))
    });
}

#[test]
fn sparse_unknown_types_take_no_memory_for_other_rows() {
    assert_types_cost_little("sparse", |names| {
        let typed = names.iter().map(|name| with_component(0, name, "0"));
        let level = level((0..2000).map(|_| "{}".to_owned()).chain(typed), names);
        peak_of_loading(&mut keeping_unknown(), &level)
    });
}

#[test]
fn declared_types_take_no_memory_for_other_tables() {
    assert_types_cost_little("declared", |names| {
        let mut engine = Engine::new();
        for name in names {
            engine.declare(&format!(r#"{{"Components": {{"{name}": ["x"]}}}}"#)).unwrap();
        }
        peak_of_loading(&mut engine, &after_2000_tables(names, r#"{"x": 1}"#))
    });
}

#[test]
fn declared_values_are_found_in_few_or_many_of_the_tables() {
    let mut engine = Engine::new();
    engine.declare(r#"{"Components": {"Heat": ["heat"]}}"#).unwrap();
    let heat = engine.field("heat").unwrap();
    let ids: Vec<_> = (0..600).map(|layer| engine.spawn_on(layer, ())).collect();
    let (start, mut restored) = (engine.snapshot(), Engine::new());
    for (count, &id) in (1..=200).zip(&ids) {
        engine.add_template(id, &format!(r#"{{"heat": {count}}}"#)).unwrap();
        *engine.number_mut(id, heat).unwrap() += 0.5;
        let expected = (1..=count).map(|number| f64::from(number) + 0.5);
        assert!(ids.iter().filter_map(|&id| engine.number(id, heat)).eq(expected));
        if count % 40 == 1 {
            restored.restore(&engine.snapshot());
            restored.__validate().unwrap();
            assert!(restored.columns([heat]).eq(engine.columns([heat])));
        }
    }
    engine.restore(&start);
    assert_eq!(engine.columns([heat]).count(), 0);
}

#[test]
fn unknown_values_follow_their_entities_as_known_ones_do() {
    #[derive(Clone, Serialize, Deserialize, Component)]
    #[component(save = "growth:sparse", sparse)]
    struct Sparse(i32);

    // Renaming the types in the file makes them unknown, and keeps their order.
    let rename =
        |save: String| save.replace(r#""b""#, r#""bb""#).replace("growth:sparse", "growth:sparser");
    let (mut random, mut known) = (fastrand::Rng::with_seed(1), Engine::new());
    for n in 0..40 {
        let id = known.spawn(B(n));
        if random.bool() {
            known.add(id, Sparse(n)).unwrap();
        }
    }
    let mut unknown = keeping_unknown();
    unknown.deserialize(&rename(known.serialize().unwrap())).unwrap();
    known.start_history(usize::MAX);
    unknown.start_history(usize::MAX);
    for _ in 0..300 {
        let ids = random.choose_multiple(known.ids(), 2);
        let operation = random.u8(..10);
        for (engine, names) in
            [(&mut known, ["b", "growth:sparse"]), (&mut unknown, ["bb", "growth:sparser"])]
        {
            match operation {
                0 | 1 => _ = engine.undo(),
                2 => _ = engine.redo(),
                3 => engine.edit("despawn", |engine| engine.retain(|e| !ids.contains(&e.id()))),
                4 => _ = engine.edit("take", |engine| engine.take(ids[0]).map(|e| engine.spawn(e))),
                5 => _ = engine.edit("clone", |engine| engine.clone_entity(ids[0])),
                6 => _ = engine.edit("add", |engine| engine.add(ids[0], A(0)).is_ok()),
                7 => engine.restore(&engine.snapshot()),
                n => _ = engine.remove_named(ids[0], names[usize::from(n - 8)]),
            }
            engine.__validate().unwrap();
        }
        assert_eq!(unknown.serialize().unwrap(), rename(known.serialize().unwrap()));
    }
}

#[derive(Clone, Serialize, Deserialize, Component)]
#[component(save = "growth:text")]
struct Text(String);

#[derive(Clone, Serialize, Deserialize, Component)]
struct Generic<T>(T);

#[derive(Clone, Component)]
#[component(transient, heap_size = buffer_size)]
struct Buffer(Vec<u8>);

fn buffer_size(buffer: &Buffer, _: Option<&Buffer>) -> usize {
    buffer.0.capacity()
}

#[test]
fn the_steps_really_fit_the_budget_before_and_after_undo() {
    const BUDGET: usize = 32 << 10;
    venus_ecs::register_as::<Generic<String>>("growth:generic").unwrap();
    fn text() -> String {
        "x".repeat(2000)
    }
    type Edit = fn(&mut Engine);
    let edits: [(&str, Edit); 9] = [
        ("empty ticks", |engine| engine.step(0.1).unwrap()),
        ("batches", |engine| _ = engine.spawn_batch((0..50).map(|n| (A(n), B(n))))),
        ("saved", |engine| _ = engine.spawn(Text(text()))),
        ("register_as", |engine| _ = engine.spawn(Generic(text()))),
        ("heap_size", |engine| _ = engine.spawn(Buffer(text().into()))),
        ("names", |engine| _ = engine.spawn(Entity::new().named(&text()))),
        ("declared", |engine| _ = engine.spawn_template(r#"{"heat": 1}"#).unwrap()),
        ("unknown", |engine| {
            let entity = with_component(0, "growth:unknown", &format!("{:?}", text()));
            engine.spawn_scene(&level([entity].into_iter(), &[])).unwrap();
        }),
        ("resources", |engine| {
            if engine.remove_resource::<Text>().is_none() {
                engine.insert_resource(Text(text()));
            }
        }),
    ];
    for (name, edit) in edits {
        for undoes in [false, true] {
            let mut engine = keeping_unknown();
            engine.declare(r#"{"Components": {"Heat": ["heat"]}}"#).unwrap();
            engine.start_history(BUDGET);
            for _ in 0..200 {
                engine.edit(name, edit);
            }
            let (steps, counted) = (engine.undo_names().len(), engine.history_bytes());
            assert!(steps < 200 && counted <= BUDGET, "{name}: {steps} steps take {counted}");
            if undoes {
                while engine.undo() {}
                assert_eq!((engine.redo_names().len(), engine.history_bytes()), (steps, counted));
            }
            let freed = -measure(|| engine.start_history(0)).bytes_current as usize;
            let charged = counted - engine.history_bytes();
            assert!(freed <= charged, "{name}: {freed} bytes were counted as {charged}");
            assert!(!undoes || freed > charged / 3, "{name}: {freed} were counted as {charged}");
        }
    }
}
