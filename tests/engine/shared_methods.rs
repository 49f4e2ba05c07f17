//! A method does the same on the `Engine` and on the `Tick`.

use crate::common::*;
use crate::hooks::witness;

/// A parent with a child on another layer, an unrelated entity, and hooks that log.
fn world(log: &Log) -> (Engine, [EntityId; 3]) {
    let mut engine = Engine::new();
    engine.declare(r#"{"Components": {"Fuel": ["litres"]}}"#).unwrap();
    engine.insert_resource(Score(1));
    engine.save_settings_mut().keep_prefabs = true;
    engine.define_prefab("seven", Prefab::new().with(A(7))).unwrap();
    let ids = [engine.spawn(A(1)), engine.spawn_on(1, (A(2), B(2))), engine.spawn(C(3))];
    engine.set_parent(ids[1], ids[0]).unwrap();
    let fuel = engine.mask(&["Fuel"], &[]).unwrap();
    engine.add_subsystem(witness("a", Requirements::group::<A>(), log)).unwrap();
    engine.add_subsystem(witness("no b", Requirements::group::<C>().without::<B>(), log)).unwrap();
    engine.add_subsystem(witness("fuel", Requirements::from(&fuel), log)).unwrap();
    (engine, ids)
}

fn in_a_tick(engine: &mut Engine, mut write: impl FnMut(&mut Tick) + 'static) -> Result<(), Error> {
    let subsystem = once_a_tick("write", move |_, tick| {
        write(tick);
        Ok(())
    });
    engine.add_subsystem(subsystem).unwrap();
    engine.step(0.0)
}

macro_rules! alike {
    (|$to:ident, $ids:ident| $($call:expr;)*) => {$({
        let log = Log::default();
        let (mut $to, $ids) = world(&log);
        $to.step(0.0).unwrap();
        let untouched = $to.serialize().unwrap();
        let _ = ($call, $ids);
        let direct = ($to.serialize().unwrap(), log.take());
        assert_ne!(direct.0, untouched, "{}", stringify!($call));

        let (mut engine, $ids) = world(&log);
        in_a_tick(&mut engine, move |$to| _ = ($call, $ids)).unwrap();
        assert_eq!((engine.serialize().unwrap(), log.take()), direct, "{}", stringify!($call));
    })*};
}

#[test]
fn a_queued_call_gives_the_same_world_and_hooks_as_a_direct_one() {
    alike! {
        |to, ids|
        to.spawn(A(9));
        to.spawn_on(4, A(9));
        to.spawn_batch([A(8), A(9)]);
        to.spawn_batch_on(4, [A(8), A(9)]);
        to.spawn_template(r#"{"litres": 2}"#);
        to.spawn_prefab("seven");
        to.clone_entity(ids[0]);
        to.clone_entity(ids[1]);
        to.add(ids[2], B(9));
        to.add_boxed(ids[2], Box::new(B(9)));
        to.add_json(ids[2], "b", "9");
        to.add_template(ids[2], r#"{"litres": 2}"#);
        to.copy::<B>(ids[1], ids[2]);
        to.remove::<A>(ids[0]);
        to.remove_named(ids[0], "a");
        to.set_layer(ids[0], 7);
        to.set_name(ids[0], "boss");
        to.set_parent(ids[2], ids[1]);
        to.despawn(ids[0]);
        to.clear();
        to.clear_layer(0);
        to.retain(|entity| entity.layer() == 1);
        to.set_resource_json("score", "5");
        to.resources_mut::<&mut Score>().map(|score| score.0 = 5);
    }
}

#[test]
fn commands_that_read_the_world_see_it_as_it_is_when_they_are_applied() {
    let mut engine = Engine::new();
    let first = engine.spawn(A(1));
    in_a_tick(&mut engine, move |tick| {
        tick.add(first, A(2));
        let clone = tick.clone_entity(first);
        assert!(tick.is_pending(clone));
        tick.set_layer(clone, 1);
        tick.spawn(A(3));
        tick.clear_layer(0);
        let last = tick.spawn(B(4));
        tick.copy::<A>(clone, last);
        let stillborn = tick.clone_entity(first);
        tick.add(stillborn, A(5));
    })
    .unwrap();
    assert_eq!(values_of_a(&engine), [2, 2]);
    assert_eq!(reloaded(&engine).spawn_batch([(); 4]), engine.spawn_batch([(); 4]));
}

#[test]
fn a_handlers_clone_waits_for_its_original_to_be_spawned() {
    let mut engine = Engine::new();
    let awaited = std::rc::Rc::new(std::cell::Cell::new(EntityId::NONE));
    let original = awaited.clone();
    let twin = handles("twin", move |_: &Ping, _, tick| {
        let clone = tick.clone_entity(original.get());
        tick.add(clone, A(2));
        Ok(())
    });
    engine.add_subsystem(twin).unwrap();
    in_a_tick(&mut engine, move |tick| {
        tick.emit(Ping(0));
        awaited.set(tick.spawn((A(1), B(1))));
    })
    .unwrap();
    assert_eq!((values_of_a(&engine), engine.query::<&B>().count()), (vec![1, 2], 2));
}

#[test]
fn a_queued_clear_leaves_an_entity_to_its_death_event() {
    let (mut engine, log) = (Engine::new(), Log::default());
    let (id, seen) = (engine.spawn(A(1)), log.clone());
    let read = handles("read", move |_: &Ping, entities, _| seen.add(entities.contains(id)));
    engine.add_subsystem(read).unwrap();
    in_a_tick(&mut engine, move |tick| {
        tick.clear();
        tick.despawn_with(id, Ping(0));
    })
    .unwrap();
    assert_eq!((log.take(), engine.len()), ("true".into(), 0));
}

#[test]
fn copying_what_is_not_there_is_an_error_and_runs_no_hook() {
    let log = Log::default();
    let (mut engine, ids) = world(&log);
    let outcome = in_a_tick(&mut engine, move |tick| tick.copy::<B>(ids[0], ids[2]));
    assert_says(outcome, &["0v1 has no `B`"]);
    assert_eq!(log.take(), "");

    let (mut engine, ids) = world(&log);
    let outcome = in_a_tick(&mut engine, move |tick| tick.copy::<B>(EntityId::NONE, ids[2]));
    assert_says(outcome, &["0v0 is not alive"]);
}

#[test]
fn every_view_of_the_world_reads_with_the_same_methods() {
    macro_rules! read {
        ($from:expr) => {{
            let (from, id) = (&$from, $from.ids_on(1).next().unwrap());
            let layers: Vec<_> = from.layers().collect();
            let has_b = from.matches(id, &from.mask(&["b"], &[])?) && from.has_named(id, "b")?;
            let litres = from.number(id, from.field("litres")?);
            format!("{} {layers:?} {} {has_b} {litres:?}", from.len(), from.get_json(id, "a")?)
        }};
    }
    fn read_all() -> Result<()> {
        let (mut engine, _) = world(&Log::default());
        assert_eq!(read!(engine), "3 [0, 1] 2 true None");
        let log = Log::default();
        let seen = log.clone();
        engine.add_subsystem(steps("read", Requirements::group::<B>(), move |group, _| {
            seen.add(read!(group))?;
            seen.add(read!(group.entities()))
        }))?;
        let rule = |before: &Before| bail!("{}", read!(before));
        engine.add_subsystem(Rules::new("rules").rule("read", Requirements::group::<B>(), rule))?;
        assert_says(engine.step(0.0), &["1 [1] 2 true None"]);
        assert_eq!(log.take(), "1 [1] 2 true None, 3 [0, 1] 2 true None");
        Ok(())
    }
    read_all().unwrap();
}

#[test]
fn a_group_reaches_beyond_itself_through_its_entities() {
    let (mut engine, ids) = world(&Log::default());
    let spread = steps("spread", Requirements::group::<C>(), move |group, tick| {
        assert_eq!(group.query_mut::<&mut A>().count(), 0);
        group.entities_mut().query_mut::<&mut A>().for_each(|a| a.0 *= 10);
        tick.spawn(group.entity(ids[1]).unwrap().to_bucket());
        Ok(())
    });
    engine.add_subsystem(spread).unwrap();
    engine.step(0.0).unwrap();
    assert_eq!((values_of_a(&engine), engine.ids_on(1).count()), (vec![10, 20, 20], 2));
}
