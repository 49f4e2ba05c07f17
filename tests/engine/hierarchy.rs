use crate::common::*;
use crate::hooks::witness;

/// 0 has the children 1 and 3, and 1 has the child 2.
fn tree(engine: &mut Engine) -> Vec<EntityId> {
    let ids: Vec<_> = (0..4).map(|n| engine.spawn_on(n % 2, A(n))).collect();
    for (child, parent) in [(3, 0), (1, 0), (2, 1)] {
        engine.set_parent(ids[child], ids[parent]).unwrap();
    }
    ids
}

fn outline(engine: &Engine, id: EntityId) -> String {
    let mut children: Vec<_> = engine.children(id).map(|child| outline(engine, child)).collect();
    children.sort();
    assert!(engine.children(id).all(|child| engine.parent(child) == Some(id)));
    format!("{}({})", engine.get::<A>(id).unwrap().0, children.concat())
}

#[test]
fn despawning_a_parent_despawns_its_children_whose_exit_hooks_come_first() {
    let (mut engine, log) = (Engine::new(), Log::default());
    let reap = handles("reap", |&id: &EntityId, _, tick| {
        tick.despawn(id);
        Ok(())
    });
    engine.add_subsystem(reap).unwrap();
    engine.add_subsystem(witness("", Requirements::group::<A>(), &log)).unwrap();
    let ids = tree(&mut engine);
    log.take();
    let whole = engine.snapshot();
    let ways: [fn(&mut Engine, EntityId); 4] = [
        |engine, root| assert!(engine.despawn(root)),
        |engine, root| engine.emit(root).unwrap(),
        |engine, _| engine.clear_layer(0),
        |engine, _| engine.clear(),
    ];
    for despawn in ways {
        engine.restore(&whole);
        despawn(&mut engine, ids[0]);
        assert_eq!((log.take(), engine.len()), ("-[A(2)], -[A(1)], -[A(3)], -[A(0)]".into(), 0));
    }
}

#[test]
fn no_link_names_a_dead_entity() {
    let mut engine = Engine::new();
    let ids = tree(&mut engine);
    let whole = engine.snapshot();
    engine.despawn(ids[3]);
    engine.take(ids[1]);
    assert_eq!((outline(&engine, ids[0]), engine.parent(ids[2])), ("0()".into(), None));
    assert_says(engine.set_parent(ids[2], ids[3]), &["3v1 is not alive"]);

    engine.restore(&whole);
    engine.retain(|entity| entity.id() == ids[1]);
    assert!(engine.ids().eq([ids[1]]) && engine.parent(ids[1]).is_none());
    engine.restore(&whole);
    engine
        .spawn_scene_with(r#"{"entities": []}"#, &SceneOptions::new().replace_all_but([ids[1]]))
        .unwrap();
    assert_eq!((outline(&engine, ids[1]), engine.len()), ("1(2())".into(), 2));
}

#[test]
fn cycles_are_refused_directly_in_the_queue_and_in_files() {
    let mut engine = Engine::new();
    let ids = tree(&mut engine);
    assert_says(engine.set_parent(ids[0], ids[2]), &["2v1 can't be the parent of 0v1"]);
    assert_says(engine.set_parent(ids[3], ids[3]), &["its own ancestor"]);
    let adopt = handles("adopt", |&(child, parent): &(EntityId, EntityId), _, tick| {
        tick.set_parent(child, parent);
        Ok(())
    });
    engine.add_subsystem(adopt).unwrap();
    assert_says(engine.emit((ids[1], ids[2])), &["its own ancestor"]);
    engine.emit((ids[3], ids[2])).unwrap();
    engine.set_parent(ids[2], None).unwrap();
    assert_eq!([0, 2].map(|n| outline(&engine, ids[n])), ["0(1())", "2(3())"]);

    let circle = r#"{"entities": [{"parent": "a"}, {"id": "a", "parent": "b"}, {"id": "b", "parent": "a"}]}"#;
    assert_says(engine.spawn_scene(circle), &["parents form a cycle"]);
    assert_says(
        engine.deserialize(r#"{"ids": {}, "entities": [{"id": "0v1", "parent": "5v1"}]}"#),
        &["\"5v1\" isn't in the file"],
    );
}

#[test]
fn links_survive_saves_scenes_and_cloning() {
    let mut engine = Engine::new();
    let ids = tree(&mut engine);
    assert_eq!(outline(&reloaded(&engine), ids[0]), "0(1(2())3())");
    let branch = engine.serialize_scene([ids[1], ids[2]]).unwrap();
    let scene = engine.spawn_scene(&branch).unwrap();
    let top = *scene.ids().iter().find(|&&id| engine.parent(id).is_none()).unwrap();
    assert_eq!(outline(&engine, top), "1(2())");
    engine.clone_entity(ids[1]).unwrap();
    let hat = r#"{"entities": [{"parent": "wearer", "components": {"a": 9}}]}"#;
    engine.spawn_scene_with(hat, &SceneOptions::new().bind("wearer", ids[3])).unwrap();
    assert_eq!(outline(&engine, ids[0]), "0(1(2())1(2())3(9()))");
}

#[test]
fn a_chain_of_100_000_overflows_no_stack() {
    let mut engine = Engine::new();
    let ids = engine.spawn_batch(vec![(); 100_000]);
    // Pairs first, so that each later link joins two trees.
    for start in [0, 1] {
        ids[start..].chunks_exact(2).for_each(|pair| engine.set_parent(pair[1], pair[0]).unwrap());
    }
    assert!(engine.set_parent(ids[0], ids[99_999]).is_err());
    let mut loaded = reloaded(&engine);
    loaded.clone_entity(ids[0]).unwrap();
    assert!(loaded.despawn(ids[0]) && loaded.len() == 100_000);
}

#[test]
fn children_keep_their_order_in_clones_and_scenes() {
    let mut engine = Engine::new();
    let spare = engine.spawn_batch([(); 9]);
    let root = engine.spawn(A(0));
    for n in 1..4 {
        let child = engine.spawn_on(-n, A(n));
        engine.set_parent(child, root).unwrap();
    }
    for id in spare {
        engine.despawn(id);
    }
    let scene = engine.spawn_scene(&engine.serialize_scene(engine.ids()).unwrap()).unwrap();
    for copy in [engine.clone_entity(root).unwrap(), scene.ids()[3]] {
        assert!(engine.children(copy).map(|id| engine.get::<A>(id).unwrap().0).eq(1..4));
    }
}

#[test]
fn a_childs_death_event_can_read_it_though_its_parent_was_despawned_first() {
    let (mut engine, log) = (Engine::new(), Log::default());
    let seen = log.clone();
    let mourn = handles("mourn", move |&id: &EntityId, entities, _| {
        seen.add(entities.get::<A>(id).unwrap().0)
    });
    let blast = each::<EntityId>("blast", |id, tick| {
        assert!(tick.despawn_with(id, id));
        Ok(())
    });
    engine.add_subsystem(mourn).unwrap();
    engine.add_subsystem(blast).unwrap();
    tree(&mut engine);
    engine.step(0.0).unwrap();
    assert_eq!((log.take(), engine.len()), ("0, 2, 1, 3".into(), 0));
}
