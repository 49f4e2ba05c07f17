use crate::common::*;

#[test]
fn a_save_has_one_entity_a_line_and_components_by_name() {
    let mut engine = Engine::new();
    engine.insert_resource(Score(12));
    engine.insert_resource(Glow(1));
    let first = engine.spawn((Point { x: 1.5, y: -4.0 }, Glow(0), A(3)));
    let gone = engine.spawn(());
    engine.spawn(Entity::new().on_layer(1).named("b\"oss").with(Link(first)).with(Tag));
    engine.despawn(gone);
    engine.step(0.0).unwrap();
    let expected = r#"{
  "venus": 1,
  "tick": 1,
  "ids": {"slots": 3, "free": ["1v2"]},
  "resources": {
    "score": 12
  },
  "entities": [
    {"id": "0v1", "layer": 0, "components": {"a": 3, "point": {"x": 1.5, "y": -4.0}}},
    {"id": "2v1", "name": "b\"oss", "layer": 1, "components": {"link": "0v1", "tag": null}}
  ]
}
"#;
    assert_eq!(engine.serialize().unwrap(), expected);
    assert_eq!(reloaded(&engine).serialize().unwrap(), expected);
}

#[test]
fn one_error_lists_every_unregistered_type_with_its_fix() {
    #[derive(Clone, Component)]
    struct Alone;
    #[derive(Clone, Component)]
    struct Setting;
    let mut engine = Engine::new();
    let ids = [0, 0, 1].map(|layer| engine.spawn_on(layer, NeverRegistered(0)));
    engine.add(ids[2], Alone).unwrap();
    engine.insert_resource(Setting);
    assert_says(
        engine.serialize(),
        &[
            "NeverRegistered (on 3 entities, such as 0v1)",
            "#[component(save = \"never_registered\")]",
            "Alone (on 1 entity, 2v1)",
            "Setting (a resource)",
            "#[component(transient)]",
        ],
    );
    let Err(Error::Save(error)) = engine.serialize() else { panic!("not a save error") };
    assert!(matches!(*error, SaveError::Unregistered(types) if types.len() == 3));
    engine.clear();
    engine.remove_resource::<Setting>();
    engine.serialize().unwrap();
}

#[test]
fn a_snapshot_clones_all_three_kinds_and_brings_back_the_ids() {
    let mut engine = Engine::new();
    let id = engine.spawn((A(1), Glow(2), NeverRegistered(3)));
    engine.insert_resource(Glow(4));
    let snapshot = engine.snapshot();
    let next = engine.spawn(B(0));
    engine.despawn(id);
    engine.remove_resource::<Glow>();
    engine.insert_resource(Score(0));
    for engine in [&mut engine, &mut Engine::new()] {
        engine.restore(&snapshot.clone());
        let all = engine.query_one::<(&A, &Glow, &NeverRegistered)>(id);
        assert_eq!(all, Some((&A(1), &Glow(2), &NeverRegistered(3))));
        assert!(engine.resource::<Glow>().is_ok() && engine.resource::<Score>().is_err());
        assert_eq!(engine.spawn(()), next);
    }
}

#[test]
fn a_load_replaces_named_resources_keeps_others_and_remembers_removals() {
    let mut old = Engine::new();
    old.insert_resource(A(1));
    old.insert_resource(B(1));
    old.remove_resource::<B>();
    let mut new = Engine::new();
    new.spawn(Tag);
    new.insert_resource(A(2));
    new.insert_resource(B(2));
    new.insert_resource(C(2));
    new.deserialize(&old.serialize().unwrap()).unwrap();
    assert_eq!(new.resources_mut::<(&A, &C)>().unwrap(), (&A(1), &C(2)));
    assert!(new.resource::<B>().is_err() && new.is_empty());
    assert!(new.serialize().unwrap().contains(r#""removed": ["b"]"#));
    new.insert_resource(B(3));
    assert!(!new.serialize().unwrap().contains("removed"));
}

#[test]
fn in_a_handwritten_level_every_id_is_a_name_that_is_written_back() {
    let mut engine = Engine::new();
    let level = r#"{"entities": [
        {"components": {"link": "7v3"}},
        {"id": "7v3", "layer": 2, "components": {"link": "boss"}},
        {"id": "boss"}
    ]}"#;
    engine.deserialize(level).unwrap();
    for engine in [&reloaded(&engine), &engine] {
        let links: Vec<_> = engine.query::<&Link>().map(|link| link.0).collect();
        assert_eq!(links, [engine.find("7v3").unwrap(), engine.find("boss").unwrap()]);
        assert_eq!(links[0].to_string(), "1v1");
    }
}

#[test]
fn a_save_can_be_edited_by_hand() {
    let mut engine = Engine::new();
    let deleted = engine.spawn(A(1));
    engine.spawn(Entity::new().named("guard").with(Link(deleted)));
    let text = engine.serialize().unwrap();
    let line = text.lines().find(|line| line.contains(r#""a": 1"#)).unwrap();
    engine
        .deserialize(&text.replace(line, r#"{"id": "new", "components": {"link": "guard"}},"#))
        .unwrap();
    assert_eq!(
        engine.get::<Link>(engine.find("new").unwrap()).map(|link| link.0),
        engine.find("guard")
    );
    engine.spawn_batch([(); 4]);
    assert!(!engine.contains(deleted));
}

#[test]
fn a_failed_load_leaves_the_engine_as_it_was() {
    let mut engine = Engine::new();
    engine.spawn(A(1));
    engine.insert_resource(Score(1));
    let before = engine.serialize().unwrap();
    for last in [r#"{"a": "x"}"#, r#"{"nope": 1}"#, r#"{"link": "nobody"}"#, "{"] {
        let text = format!(
            r#"{{"resources": {{"score": 9}}, "entities": [{{"components": {{"a": 2}}}}, {{"components": {last}}}]}}"#
        );
        assert!(matches!(engine.deserialize(&text), Err(Error::Load(_))));
        assert!(matches!(engine.spawn_scene(&text), Err(Error::Load(_))));
        assert_eq!(engine.serialize().unwrap(), before);
    }
}

#[test]
fn a_load_error_says_where() {
    let error = load_error(
        "{\"entities\": [\n {\"id\": \"é\", \"components\": {\"point\": {\"x\": 1, \"y\": true}}}]}",
    );
    assert!(matches!(error.problem, LoadProblem::Invalid(_)));
    assert_eq!(
        error.to_string(),
        "line 2, column 52: entity é, component \"point\", field `y`: \
         invalid type: boolean `true`, expected f32"
    );
}

#[test]
fn files_are_saved_and_loaded_and_named_in_errors() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("game.json");
    let mut engine = Engine::new();
    assert_says(engine.load(&path), &["can't read", "game.json"]);
    let id = engine.spawn(A(1));
    engine.save(&path).unwrap();
    engine.add(id, NeverRegistered(0)).unwrap();
    engine.save(&path).unwrap_err();
    engine.load(&path).unwrap();
    assert_eq!(format!("{:?}", engine.entity(id).unwrap()), "0v1 on layer 0: [A(1)]");
    assert_says(engine.save(folder.path().join("no/game.json")), &["can't write", "game.json"]);
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    std::fs::write(&path, "[]").unwrap();
    assert_says(engine.load(&path), &["game.json:1:1: ", "expected a save or a level"]);
}

#[test]
fn a_quick_load_gives_the_checksum_of_its_save() {
    let mut engine = Engine::new();
    let (save, checksum) = (engine.serialize().unwrap(), engine.checksum().unwrap());
    engine.insert_resource(Score(1));
    engine.remove_resource::<Score>();
    engine.deserialize(r#"{"entities": []}"#).unwrap();
    assert!(engine.serialize().unwrap().contains("removed"), "a level says nothing of removals");
    engine.deserialize(&save).unwrap();
    assert_eq!(engine.checksum().unwrap(), checksum);
}

/// A comment keeps a save from the one-pass loader, so the two loaders can be compared.
#[test]
fn both_loaders_agree_on_saves_and_on_damaged_ones() {
    let load = |text: &str| {
        let mut engine = crate::history::busy_game();
        engine.deserialize(text).ok()?;
        engine.__validate().unwrap();
        Some((engine.serialize().unwrap(), engine.ids().collect::<Vec<_>>()))
    };
    let (mut rng, mut loaded) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..20 {
        let mut engine = crate::history::busy_game();
        for _ in 0..40 {
            crate::history::random_edit(&mut engine, &mut rng);
        }
        let save = engine.serialize().unwrap();
        for damage in 0..40 {
            let mut bytes = save.clone().into_bytes();
            if damage > 0 {
                let digits: Vec<_> = (0..bytes.len())
                    .filter(|&at| bytes[at].is_ascii_digit() || damage % 4 == 0)
                    .collect();
                bytes[*rng.choice(&digits).unwrap()] = *rng.choice(b"0123456789 ,}\"a").unwrap();
            }
            let text = String::from_utf8(bytes).unwrap();
            let outcome = load(&text);
            assert_eq!(outcome, load(&format!("{text}// typed")), "{text}");
            loaded += usize::from(outcome.is_some());
        }
    }
    assert!(loaded > 100, "{loaded}");
}

#[test]
fn a_save_is_loaded_without_an_allocation_for_each_entity() {
    let mut engine = Engine::new();
    for (number, id) in
        engine.spawn_batch([(A(1), Point { x: 0.5, y: 1e20 }); 3000]).into_iter().enumerate()
    {
        if number % 3 == 1 {
            engine.add(id, Sparse(1)).unwrap();
            engine.add(id, Link(id)).unwrap();
        }
    }
    let save = engine.serialize().unwrap();
    let allocations =
        allocation_counter::measure(|| engine.deserialize(&save).unwrap()).count_total;
    assert!(allocations < 500, "{allocations}");
}
