use std::sync::Arc;

use crate::common::*;

#[test]
fn a_bucket_goes_in_and_comes_out_without_naming_types() {
    let boxes: [Box<dyn Component>; 3] = [Box::new(B(2)), Box::new(Glow(3)), Box::new(A(1))];
    let mut engine = Engine::new();
    let id = engine.spawn(Entity::from_iter(boxes).on_layer(-4).named("boss"));
    let live = engine.entity(id).unwrap();
    let names: Vec<_> = live.components().map(|component| component.name()).collect();
    assert_eq!(names, ["a", "b", "engine::common::Glow"]);
    assert_eq!(format!("{live:?}"), r#"0v1 "boss" on layer -4: [A(1), B(2), Glow(3)]"#);

    let mut bucket = engine.take(id).unwrap();
    assert!(engine.is_empty() && engine.find("boss").is_none());
    assert_eq!(bucket.remove::<B>(), Some(B(2)));
    bucket.get_mut::<A>().unwrap().0 = 7;
    let again = engine.spawn(bucket);
    let shown = format!("{:?}", engine.entity(again).unwrap());
    assert_eq!(shown, r#"0v2 "boss" on layer -4: [A(7), Glow(3)]"#);
}

#[test]
fn a_component_without_debug_still_shows_in_a_log() {
    #[derive(Clone, Component)]
    struct Opaque;
    #[derive(Clone, Serialize, Deserialize, Component)]
    #[component(save = "shy")]
    struct Shy(u8);
    let shown: Vec<_> =
        Entity::new().with(Opaque).with(Shy(3)).components().map(|c| format!("{c:?}")).collect();
    assert_eq!(shown, ["Opaque", r#"{"shy":3}"#]);
}

#[test]
fn a_later_value_of_one_type_replaces_the_earlier() {
    let mut engine = Engine::new();
    let id = engine.spawn((A(1), (B(0), A(2))));
    engine.spawn(Entity::new().with(A(1)).with(A(3)).with(B(0)));
    engine.spawn_batch([(A(1), B(0), A(4))]);
    assert_eq!(values_of_a(&engine), [2, 3, 4]);
    engine.add(id, A(5)).unwrap().0 += 1;
    assert_eq!(values_of_a(&engine), [6, 3, 4]);
    engine.add_boxed(id, Box::new(A(8))).unwrap();
    engine.add_boxed(id, Box::new(C(9))).unwrap();
    assert_eq!(engine.query_one::<(&A, &C)>(id), Some((&A(8), &C(9))));
}

#[test]
fn a_dead_id_gives_none_false_or_an_error() {
    let mut engine = Engine::new();
    let old = engine.spawn(A(1));
    engine.despawn(old);
    let new = engine.spawn(A(2));
    assert_eq!((old.to_string(), new.to_string()), ("0v1".into(), "0v2".into()));
    for dead in [old, EntityId::NONE] {
        assert!(!engine.contains(dead) && !engine.has::<A>(dead) && !engine.despawn(dead));
        assert!(engine.get_mut::<A>(dead).is_none() && engine.entity(dead).is_none());
        assert!(engine.remove::<A>(dead).is_none() && engine.take(dead).is_none());
        assert!(engine.query_one::<EntityId>(dead).is_none());
        assert!(engine.query_pair_mut::<&mut A>(new, dead).is_none());
        let named = [&*format!("entity {dead} is not alive")];
        assert_says(engine.add(dead, B(0)), &named);
        assert_says(engine.set_layer(dead, 1), &named);
        assert_says(engine.set_name(dead, "x"), &named);
        assert_says(engine.clone_entity(dead), &named);
        assert_says(engine.copy::<A>(dead, new), &named);
        assert_says(engine.copy::<A>(new, dead), &named);
    }
    assert_eq!(values_of_a(&engine), [2]);
}

#[test]
fn a_slot_whose_generations_are_used_up_is_retired() {
    let mut engine = Engine::new();
    engine.deserialize(r#"{"ids": {"slots": 1}, "entities": [{"id": "0v4294967295"}]}"#).unwrap();
    engine.clear();
    let mut loaded = reloaded(&engine);
    assert_eq!(engine.spawn(()).to_string(), "1v1");
    assert_eq!(loaded.spawn(()).to_string(), "1v1");
}

#[test]
fn a_batch_equals_single_spawns() {
    let [mut singly, mut batched] = [(); 2].map(|()| {
        let mut engine = Engine::new();
        engine.spawn_batch([Tag; 3]);
        engine.clear();
        engine
    });
    let ids: Vec<_> = (0..5).map(|n| singly.spawn_on(2, (A(n), B(-n)))).collect();
    assert_eq!(batched.spawn_batch_on(2, (0..5).map(|n| (A(n), B(-n)))), ids);
    assert_eq!(batched.serialize().unwrap(), singly.serialize().unwrap());

    let glowing = batched.spawn_batch([(A(9), Glow(1)), (A(9), Glow(2))]);
    assert_eq!(batched.get::<Glow>(glowing[1]), Some(&Glow(2)));
    let buckets = batched.spawn_batch([Entity::new().on_layer(7)]);
    assert!(batched.ids_on(7).eq(buckets));
}

#[test]
fn a_clone_and_a_copy_share_nothing_with_their_source() {
    let mut engine = Engine::new();
    let source = engine.spawn(Entity::new().on_layer(3).named("one").with(A(1)).with(Glow(2)));
    let clone = engine.clone_entity(source).unwrap();
    let other = engine.spawn(B(0));
    assert_eq!(engine.copy::<A>(source, other).unwrap(), &A(1));
    engine.get_mut::<A>(source).unwrap().0 = 5;
    assert_eq!(format!("{:?}", engine.entity(clone).unwrap()), "1v1 on layer 3: [A(1), Glow(2)]");
    assert_eq!(engine.get::<A>(other), Some(&A(1)));
    assert_says(engine.copy::<C>(source, other), &["entity 0v1 has no `C`"]);
}

#[test]
fn layers_can_be_listed_changed_and_cleared() {
    let mut engine = Engine::new();
    let ids = [i32::MAX, 0, i32::MIN, 0].map(|layer| engine.spawn_on(layer, (A(layer), Glow(1))));
    assert!(engine.layers().eq([i32::MIN, 0, i32::MAX]));
    engine.set_layer(ids[0], 0).unwrap();
    assert!(engine.ids_on(0).eq([ids[1], ids[3], ids[0]]));
    assert_eq!(engine.get::<Glow>(ids[0]), Some(&Glow(1)));
    engine.retain(|entity| entity.id() != ids[1]);
    assert_eq!(engine.len(), 3);
    engine.clear_layer(0);
    assert!(engine.ids().eq([ids[2]]) && engine.layers().eq([i32::MIN]));
    engine.insert_resource(Score(1));
    engine.clear();
    assert!(engine.is_empty() && engine.resource::<Score>().is_ok());
}

#[test]
fn order_is_by_layer_then_names_then_row() {
    let mut engine = Engine::new();
    engine.spawn_on(1, A(6));
    engine.spawn((C(0), A(5)));
    engine.spawn((B(0), A(3)));
    engine.spawn((A(4), B(0)));
    engine.spawn(A(2));
    engine.spawn_on(-1, (C(0), A(1)));
    assert_eq!(values_of_a(&engine), [1, 2, 3, 4, 5, 6]);
    assert!(engine.query_mut::<&mut A>().map(|a| a.0).eq(1..=6));
    assert_eq!(values_of_a(&reloaded(&engine)), [1, 2, 3, 4, 5, 6]);
}

#[test]
fn a_transient_component_never_moves_a_row() {
    let mut engine = Engine::new();
    let ids = engine.spawn_batch((0..3).map(A));
    engine.add(ids[0], Glow(0)).unwrap();
    engine.spawn((A(3), Glow(3)));
    engine.spawn(A(4));
    assert_eq!(values_of_a(&engine), [0, 1, 2, 3, 4]);
    assert_eq!(engine.remove::<Glow>(ids[0]), Some(Glow(0)));
    assert_eq!(values_of_a(&engine), [0, 1, 2, 3, 4]);
}

#[test]
fn instances_of_a_generic_component_are_distinct() {
    #[derive(Clone, Component)]
    struct Holder<T>(T);
    let mut engine = Engine::new();
    let id = engine.spawn((Holder(1u8), Holder("text")));
    assert_eq!(engine.get::<Holder<u8>>(id).unwrap().0, 1);
    assert_eq!(engine.get::<Holder<&str>>(id).unwrap().0, "text");
    assert!(!engine.has::<Holder<u16>>(id));
}

#[test]
fn every_value_is_dropped_when_it_leaves() {
    #[derive(Clone, Component)]
    struct Dense(#[expect(dead_code)] Arc<()>);
    #[derive(Clone, Component)]
    #[component(transient)]
    struct Unsaved(#[expect(dead_code)] Arc<()>);
    let count = Arc::new(());
    let mut engine = Engine::new();
    let empty = engine.snapshot();
    let ids = engine.spawn_batch((0..3).map(|_| (Dense(count.clone()), Unsaved(count.clone()))));
    engine.despawn(ids[0]);
    engine.add(ids[1], Dense(count.clone())).unwrap();
    engine.remove::<Unsaved>(ids[2]);
    assert_eq!(Arc::strong_count(&count), 1 + 3);
    engine.restore(&empty);
    assert_eq!(Arc::strong_count(&count), 1);
}

#[test]
fn resources_are_single_values() {
    let mut engine = Engine::new();
    assert_says(engine.resource::<Score>(), &["`Score`", "insert_resource"]);
    assert_eq!(engine.insert_resource(Score(1)), None);
    assert_eq!(engine.insert_resource(Score(2)), Some(Score(1)));
    engine.insert_resource(A(5));
    let (score, a) = engine.resources_mut::<(&mut Score, &A)>().unwrap();
    score.0 += a.0;
    assert_says(engine.resources_mut::<(&mut Score, &B)>(), &["`B`"]);
    assert_eq!(engine.remove_resource(), Some(Score(7)));
    assert_eq!(engine.query::<&A>().count(), 0);
}
