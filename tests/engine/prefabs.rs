use crate::common::*;

#[derive(Clone, Debug, Serialize, Deserialize, Component)]
#[component(save = "beast")]
struct Beast {
    home: Point,
    loot: Vec<u8>,
    plan: Plan,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Plan {
    Guard { radius: u8, post: u8 },
    Hunt(EntityId),
}

const PREFABS: &str = r#"{"prefabs": {
    // One may extend another that comes later.
    "wolf": {"extends": "beast", "components": {"beast": {"home": {"y": 2}, "loot": [7]}, "a": 1}},
    "beast": {"layer": 3, "components": {"beast": {"home": {"x": 1}, "loot": [1, 2], "plan": {"Guard": {"radius": 5, "post": 1}}}}},
}}"#;

fn stocked() -> Engine {
    let mut engine = Engine::new();
    engine.define_prefabs(PREFABS).unwrap();
    engine
}

#[test]
fn prefabs_extend_and_override_field_by_field_and_instances_share_nothing() {
    let mut engine = stocked();
    engine
        .define_prefab(
            "alpha",
            Prefab::from("wolf").on_layer(4).with(Glow(1)).set_json("beast.plan.Guard.radius", 9),
        )
        .unwrap();
    let [first, second] = [(); 2].map(|()| engine.spawn_prefab("alpha").unwrap());
    engine.get_mut::<Beast>(first).unwrap().loot.clear();
    assert_eq!(
        format!("{:?}", engine.entity(second).unwrap()),
        "1v1 on layer 4: [A(1), Beast { home: Point { x: 1.0, y: 2.0 }, loot: [7], plan: Guard { radius: 9, post: 1 } }, Glow(1)]"
    );
    let hunter = engine
        .spawn_prefab(Prefab::from("wolf").set_json("beast", r#"{"plan": {"Hunt": "1v1"}}"#))
        .unwrap();
    assert!(
        matches!(engine.get::<Beast>(hunter).unwrap().plan, Plan::Hunt(prey) if prey == second)
    );
    assert!(engine.prefab_names().eq(["alpha", "beast", "wolf"]));
}

#[test]
fn a_level_places_prefabs_and_a_save_needs_none() {
    let mut engine = stocked();
    let level = r#"{"entities": [
        {"id": "pup", "prefab": "wolf", "layer": 0, "components": {"beast": {"plan": {"Hunt": "sheep"}}, "b": 2}},
        {"id": "sheep", "prefab": "wolf", "components": {"a": 5}}]}"#;
    engine.deserialize(level).unwrap();
    let scene = engine.spawn_scene(level).unwrap();
    engine.remove::<A>(scene.ids()[0]);
    let loaded = reloaded(&engine);
    assert_eq!(
        format!("{:?}", loaded.entity(scene.ids()[0]).unwrap()),
        "2v1 \"pup\" on layer 0: [B(2), Beast { home: Point { x: 1.0, y: 2.0 }, loot: [7], plan: Hunt(3v1) }]"
    );
    assert!(loaded.layers().eq([0, 3]) && values_of_a(&loaded) == [1, 5, 5]);
}

#[test]
fn a_subsystem_spawns_prefabs() {
    let mut engine = stocked();
    let den = once_a_tick("den", |_, tick| {
        let id = tick.spawn_prefab(Prefab::from("wolf").set_json("a", 8))?;
        assert!(tick.is_pending(id));
        Ok(())
    });
    engine.add_subsystem(den).unwrap();
    engine.step(0.0).unwrap();
    assert_eq!(values_of_a(&engine), [8]);
}

#[test]
fn cycles_and_wrong_names_are_errors_that_change_nothing() {
    let mut engine = stocked();
    assert_says(
        engine.define_prefab("beast", "wolf".into()),
        &["extends itself: beast -> wolf -> beast"],
    );
    let file =
        "{\"prefabs\": {\"ok\": {},\n\"x\": {\"extends\": \"y\"}, \"y\": {\"extends\": \"x\"}}}";
    assert_says(engine.define_prefabs(file), &["line 2, column 6", "x -> y -> x"]);
    assert_says(
        engine.define_prefabs(r#"{"prefabs": {"x": {"extend": "wolf"}}}"#),
        &["did you mean \"extends\"?"],
    );
    assert_says(
        engine.define_prefab("x", Prefab::new().set_json("baest", 1)),
        &["did you mean \"beast\"?"],
    );
    assert_says(engine.spawn_prefab("wolv"), &["no prefab \"wolv\": did you mean \"wolf\"?"]);
    assert_says(
        engine.spawn_prefab("beast"),
        &["prefab \"beast\": `beast.home`: missing field `y`"],
    );
    let level = r#"{"entities": [{"prefab": "wolf", "components": {"beast": {"lot": []}}}]}"#;
    assert_says(engine.spawn_scene(level), &["entity #1", "did you mean \"loot\"?"]);
    assert!(engine.is_empty() && engine.prefab_names().eq(["beast", "wolf"]));
    engine.spawn_prefab("wolf").unwrap();
}

#[test]
fn an_override_leaves_a_typed_values_ids_alone_and_can_replace_an_object() {
    let mut engine = stocked();
    let prey = engine.spawn(());
    let beast = Beast { home: Point { x: 0.0, y: 0.0 }, loot: vec![], plan: Plan::Hunt(prey) };
    engine.define_prefab("hound", Prefab::new().with(beast)).unwrap();
    let level = r#"{"entities": [{"id": "0v1", "prefab": "hound", "components": {"beast": {"loot": [1]}}}]}"#;
    let hound = engine.spawn_scene(level).unwrap().ids()[0];
    assert!(matches!(engine.get::<Beast>(hound).unwrap().plan, Plan::Hunt(id) if id == prey));

    let moved = Prefab::from("wolf").set_json("beast", r#"{"home": {"$replace": {"x": 5}}}"#);
    assert_says(engine.spawn_prefab(moved), &["missing field `y`"]);
}

#[test]
fn a_bad_or_outdated_override_is_located() {
    #[derive(Clone, Serialize, Deserialize, Component)]
    #[component(save = "mass", version = 2, migrate(1 = to_grams))]
    struct Mass(u32);
    fn to_grams(kilos: u32) -> Result<u32> {
        Ok(kilos * 1000)
    }
    let mut engine = stocked();
    engine.define_prefab("rock", Prefab::new().with(Mass(1))).unwrap();
    let level = |prefab, components| {
        format!(
            "{{\"venus\": 1, \"entities\": [{{\"prefab\": \"{prefab}\",\n\"components\": {components}}}]}}"
        )
    };
    assert_says(
        engine.spawn_scene(&level("wolf", r#"{"beast": {"loot": [-1]}}"#)),
        &["line 2, column 35", "`beast.loot.0`"],
    );
    assert_says(
        engine.spawn_scene(&level("rock", r#"{"mass": 2}"#)),
        &["\"mass\" is of an old version"],
    );
    let id = engine.spawn_scene(&level("wolf", r#"{"mass": 2}"#)).unwrap().ids()[0];
    assert_eq!(engine.get::<Mass>(id).unwrap().0, 2000);
}

#[test]
fn a_prefab_shows_its_json_even_before_it_is_complete() {
    let mut engine = Engine::new();
    engine
        .define_prefab("base", Prefab::new().with(A(1)).with(Glow(1)).set_json("point.x", 2))
        .unwrap();
    engine.define_prefab("whole", Prefab::from("base").set_json("point.y", 3)).unwrap();
    let shown = |name| Vec::from_iter(engine.prefab_json(name).unwrap().into_values());
    assert_eq!(shown("base"), ["1", r#"{"x": 2}"#]);
    assert_eq!(shown("whole"), ["1", r#"{"x": 2.0, "y": 3.0}"#]);
    assert_says(engine.prefab_json("hole"), &["did you mean \"whole\""]);
}

fn level_editor() -> Engine {
    let mut engine = Engine::new();
    engine.save_settings_mut().keep_prefabs = true;
    engine
        .define_prefab("dot", Prefab::new().with(A(1)).with(B(2)).with(Point { x: 1.0, y: 2.0 }))
        .unwrap();
    engine
}

#[test]
fn a_level_can_keep_its_prefabs_and_holds_only_what_differs() {
    let mut engine = level_editor();
    let id = engine.spawn_prefab(Prefab::from("dot").set_json("point.y", 5)).unwrap();
    engine.remove::<B>(id);
    engine.add(id, Link(id)).unwrap();
    let level = engine.serialize().unwrap();
    let line =
        r#""prefab": "dot", "without": ["b"], "components": {"link": "0v1", "point": {"y": 5.0}}}"#;
    assert!(level.contains(line), "{level}");
    assert_eq!(engine.snapshot().clone().serialize().unwrap(), level);

    let mut later = level_editor();
    later.deserialize(&level).unwrap();
    assert_eq!((later.serialize().unwrap(), later.has::<B>(id)), (level.clone(), false));
    later.define_prefab("dot", Prefab::new().with(A(7)).with(Point { x: 8.0, y: 9.0 })).unwrap();
    later.save_settings_mut().keep_prefabs = false;
    later.deserialize(&level).unwrap();
    assert_eq!((later.get(id), later.get(id)), (Some(&A(7)), Some(&Point { x: 8.0, y: 5.0 })));
    assert!(!later.serialize().unwrap().contains("prefab"));

    assert_says(
        later.deserialize(&level.replace(r#"["b"]"#, r#"["link"]"#)),
        &["\"link\" is under both"],
    );
    assert_says(
        later.deserialize(&level.replace(r#"["b"]"#, r#"["lnk"]"#)),
        &["did you mean \"link\""],
    );
    assert_says(
        later.deserialize(&level.replace(r#""prefab": "dot", "#, "")),
        &["needs a \"prefab\""],
    );
}

#[test]
fn a_kept_override_survives_unusual_merges_and_migrations() {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Component)]
    #[component(save = "prefabs-size", version = 2, migrate(1 = doubled))]
    struct Size {
        width: i32,
        height: i32,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        depth: Option<i32>,
    }
    fn doubled(old: Size) -> Result<Size> {
        Ok(Size { width: old.width * 2, height: old.height * 2, ..old })
    }
    let mut engine = level_editor();
    engine
        .define_prefab("box", Prefab::new().with(Size { width: 1, height: 2, depth: Some(3) }))
        .unwrap();
    let [wide, flat] = [(); 2].map(|()| engine.spawn_prefab("box").unwrap());
    engine.get_mut::<Size>(wide).unwrap().width = 10;
    engine.get_mut::<Size>(flat).unwrap().depth = None;
    let older = engine.serialize().unwrap().replace(r#""prefabs-size": 2"#, "");
    engine.deserialize(&older).unwrap();
    assert_eq!(engine.get(wide), Some(&Size { width: 20, height: 4, depth: Some(3) }));
    assert_eq!(engine.get(flat), Some(&Size { width: 2, height: 4, depth: None }));
}

#[test]
fn prefabs_load_from_a_file_and_errors_name_the_file() {
    let (mut engine, folder) = (Engine::new(), tempfile::tempdir().unwrap());
    let path = folder.path().join("things.json");
    std::fs::write(&path, r#"{"prefabs": {"one": {"components": {"a": 1}}}}"#).unwrap();
    engine.load_prefabs(&path).unwrap();
    engine.spawn_prefab("one").unwrap();
    assert_eq!(values_of_a(&engine), [1]);
    std::fs::write(&path, r#"{"prefabs": {"two": {"extends": "on"}}}"#).unwrap();
    assert_says(engine.load_prefabs(&path), &["things.json:1:", "did you mean \"one\""]);
}

#[test]
fn defining_a_prefab_does_not_copy_the_others() {
    let mut engine = Engine::new();
    let mut define =
        |number| engine.define_prefab(&format!("p{number}"), Prefab::new().with(A(1))).unwrap();
    (0..500).for_each(&mut define);
    assert!(allocation_counter::measure(|| define(500)).count_total < 50);
}

#[test]
fn one_component_of_a_prefab_is_read_without_spawning_it() {
    let mut engine = Engine::new();
    engine.define_prefab("base", Prefab::new().with((A(1), Glow(2)))).unwrap();
    engine
        .define_prefab("tower", Prefab::from("base").set_json("a", 7).set_json("point.x", 1))
        .unwrap();
    assert_eq!(engine.prefab_component::<Glow>("tower").unwrap(), Glow(2));
    assert_says(engine.prefab_component::<B>("tower"), &["tower", "has no `B`"]);
    assert_says(engine.prefab_component::<Point>("tower"), &["tower", "missing field"]);
    assert_says(engine.prefab_component::<A>("towre"), &["towre", "tower"]);
    let price = once_a_tick("price", |_, tick| {
        let A(price) = tick.prefab_component("tower")?;
        tick.insert_resource(Score(price));
        Ok(())
    });
    engine.add_subsystem(price).unwrap();
    engine.step(0.0).unwrap();
    assert_eq!((engine.resource::<Score>().unwrap(), engine.len()), (&Score(7), 0));
}

#[test]
fn a_stale_field_of_a_prefab_is_found_before_a_spawn_and_blamed_on_the_prefab() {
    let mut engine = Engine::new();
    let prefabs = r#"{"prefabs": {
        "base": {"components": {"point": {"x": 1, "z": 2}}},
        "heir": {"extends": "base", "components": {"a": "many"}},
        "partial": {"components": {"point": {"x": 1}, "link": "somebody"}}
    }}"#;
    engine.define_prefabs(prefabs).unwrap();
    let [first, second] = <[Error; 2]>::try_from(engine.prefab_errors()).unwrap();
    assert_says::<()>(Err(first), &[r#"prefab "heir""#, "`a`"]);
    assert_says::<()>(Err(second), &[r#"prefab "heir""#, r#"unknown field "z""#]);
    let level = r#"{"entities": [{"prefab": "base"}]}"#;
    assert_says(engine.spawn_scene(level), &[r#"prefab "base""#, r#"unknown field "z""#]);
}
