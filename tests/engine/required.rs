use crate::common::*;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "ranger", requires(Body, Lives))]
struct Ranger;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "needy body", requires(Place))]
struct Body(i32);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "place", requires(Body))]
struct Place(i32);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "lives", sparse)]
struct Lives(i32);

impl Default for Lives {
    fn default() -> Self {
        Self(3)
    }
}

type Way<'a> = &'a dyn Fn(&mut Engine) -> Result<EntityId>;

fn parts(engine: &Engine, id: EntityId) -> Option<(i32, i32, i32)> {
    let (body, place, lives) = engine.query_one::<(&Body, &Place, &Lives)>(id)?;
    Some((body.0, place.0, lives.0))
}

#[test]
fn every_way_to_spawn_or_add_brings_the_defaults_and_given_values_win() {
    let level = r#"{"entities": [{"id": "ranger", "components": {"ranger": null, "place": 5}}]}"#;
    let given = || (Ranger, Place(5));
    let ways: [Way; 10] = [
        &|engine| Ok(engine.spawn(given())),
        &|engine| Ok(engine.spawn_batch(vec![given(); 9])[8]),
        &|engine| Ok(engine.spawn(Entity::new().with(given()))),
        &|engine| Ok(engine.spawn_prefab(Prefab::new().with(given()))?),
        &|engine| engine.spawn_scene(level)?.find("ranger").context("it is named"),
        &|engine| engine.deserialize(level).map(|()| engine.find("ranger"))?.context("it is named"),
        &|engine| {
            let id = engine.spawn(Place(5));
            engine.add(id, Ranger)?;
            Ok(id)
        },
        &|engine| {
            let id = engine.spawn(Place(5));
            Ok(engine.add_json(id, "ranger", "null").map(|()| id)?)
        },
        &|engine| {
            let id = engine.spawn(Place(5));
            Ok(engine.add_template(id, r#"{"_": ["ranger"]}"#).map(|()| id)?)
        },
        &|engine| {
            engine.add_subsystem(once_a_tick("spawn", |_, tick| {
                let ids = tick.spawn_batch(vec![Place(5); 9]);
                tick.add(ids[8], Ranger);
                Ok(())
            }))?;
            engine.step(0.1)?;
            Ok(engine.single::<(EntityId, &Ranger)>()?.0)
        },
    ];
    for (number, way) in ways.into_iter().enumerate() {
        let mut engine = Engine::new();
        let id = way(&mut engine).unwrap();
        assert_eq!(parts(&engine, id), Some((0, 5, 3)), "way {number}");
        engine.__validate().unwrap();
    }
}

#[test]
fn a_save_and_a_clone_keep_an_entity_that_lost_a_required_component() {
    let mut engine = Engine::new();
    let id = engine.spawn(Ranger);
    engine.remove::<Lives>(id);
    engine.duplicate(id).unwrap();
    let save = engine.serialize().unwrap();
    assert!(!save.contains("lives"));
    for text in [save.clone(), format!("// by hand\n{save}")] {
        engine.deserialize(&text).unwrap();
        assert_eq!(engine.serialize().unwrap(), save);
    }
}

#[test]
fn hooks_see_the_required_components_as_part_of_the_one_change() {
    struct Watch(Log);
    impl Subsystem for Watch {
        fn init(&mut self, init: &mut Init<Self>) -> Result<()> {
            init.on_enter(Requirements::group::<(Place, Lives)>(), |this, _, _, _| {
                this.0.add("enter")
            });
            let bodiless = Requirements::group::<A>().without::<Body>();
            init.on_exit(bodiless, |this, _, _, _| this.0.add("exit"));
            Ok(())
        }
    }
    let (mut engine, log) = (Engine::new(), Log::default());
    engine.add_subsystem(Watch(log.clone())).unwrap();
    let id = engine.spawn(A(0));
    engine.add(id, Ranger).unwrap();
    engine.add(id, Ranger).unwrap();
    assert_eq!(log.take(), "exit, enter");
    engine.spawn(Ranger);
    assert_eq!(log.take(), "enter");
}

#[test]
fn a_load_brings_back_a_required_component_that_no_save_holds() {
    #[derive(Clone, Serialize, Deserialize, Component)]
    #[component(save = "cached", requires(Cache))]
    struct Cached;
    #[derive(Clone, Default, Component)]
    #[component(transient)]
    struct Cache;

    let mut engine = Engine::new();
    let ids = [engine.spawn(Cached), engine.spawn(A(0))];
    let loaded = reloaded(&engine);
    assert_eq!(ids.map(|id| loaded.has::<Cache>(id)), [true, false]);
    assert_eq!(loaded.serialize().unwrap(), engine.serialize().unwrap());
}
