use std::collections::BTreeMap;

use venus_ecs::{Added, NotRemembered};

use super::*;

const ROOM: &str = r#"
    {"id": "guard", "components": {"link": "player"}},
    {"id": "lever", "components": {"link": "gate"}},
    {"id": "gate"}"#;

#[derive(Clone, Serialize, Deserialize, Component)]
#[component(save = "tied to", relation(despawn_source))]
struct TiedTo(EntityId);

#[test]
fn references_within_a_level_and_to_the_player_work_on_every_visit() {
    let mut game = Game::new(ROOM);
    let bomb = game.engine.spawn(Entity::new().named("bomb").with(Link(game.id("lever"))));
    game.engine.add(game.id("gate"), Link(bomb)).unwrap();
    for _ in 0..3 {
        game.leave_and_return();
        let targets = ["guard", "lever", "gate", "bomb"].map(|name| game.target_of(name).unwrap());
        assert_eq!(targets, ["hero", "gate", "bomb", "lever"]);
    }
}

#[test]
fn a_binding_lasts_until_another_entity_gets_the_name() {
    let mut game = Game::new(&format!(r#"{ROOM}, {{"id": "player"}}"#));
    game.engine.add(game.id("gate"), Link(game.player)).unwrap();
    game.go("yard");
    game.engine.change_level("room", &SceneOptions::new().replace_all_but([game.player])).unwrap();
    assert_eq!(game.names(), "gate guard hero lever");
    assert_eq!(game.target_of("guard"), Some("hero"));

    game.go("yard");
    game.despawn("hero");
    game.player = game.engine.spawn(Entity::new().named("heir"));
    game.go("room");
    assert_eq!(["guard", "gate"].map(|name| game.target_of(name)), [Some("heir"); 2]);
}

#[test]
fn a_bound_entity_that_was_left_behind_waits_there() {
    let mut game = Game::new(r#"{"id": "dog"}, {"id": "bowl", "components": {"link": "dog"}}"#);
    game.engine.forget_level("room").unwrap();
    let rex = game.engine.spawn(Entity::new().named("rex").with(A(1)));
    game.engine.change_level("room", &game.options().bind("dog", rex)).unwrap();
    game.leave_and_return();
    assert_eq!((game.names().as_str(), game.target_of("bowl")), ("bowl hero rex", Some("rex")));
}

#[test]
fn a_reference_into_another_level_works_again_when_that_is_back() {
    let mut game = Game::new(ROOM);
    let bomb = game.engine.spawn(Entity::new().named("bomb"));
    game.engine.add(game.player, Link(game.id("gate"))).unwrap();
    game.engine.insert_resource(Link(bomb));
    let lever = game.id("lever");
    let note = game.engine.spawn(Entity::new().named("note").with(Link(lever)));
    game.engine.change_level("yard", &game.options().replace_all_but([note])).unwrap();
    game.engine.spawn_batch([NotRemembered; 20]);
    assert_eq!(game.target_of("hero"), None);

    game.load_with(ROOM);
    for _ in 0..2 {
        game.leave_and_return();
        assert_eq!(game.target_of("hero"), Some("gate"));
        assert_eq!(game.name_of(game.engine.resource::<Link>().unwrap().0), Some("bomb"));
    }
    game.engine.enter_level("yard", &SceneOptions::new()).unwrap();
    assert_eq!(game.target_of("note"), Some("lever"));
}

#[test]
fn a_reference_to_what_is_gone_stays_dead() {
    let mut game = Game::new(ROOM);
    game.engine.add(game.player, Link(game.id("gate"))).unwrap();
    game.despawn("gate");
    game.leave_and_return();
    game.engine.spawn_batch(vec![Entity::new().named("new"); 20]);
    assert_eq!(["hero", "lever"].map(|name| game.target_of(name)), [None; 2]);
}

#[test]
fn ids_as_keys_are_remapped_and_text_that_looks_like_one_is_not() {
    #[derive(Clone, Serialize, Deserialize, Component)]
    #[component(save = "grudges")]
    struct Grudges(BTreeMap<EntityId, String>);

    let room =
        format!(r#"{ROOM}, {{"id": "witch", "components": {{"grudges": {{"gate": "creaks"}}}}}}"#);
    let mut game = Game::new(&room);
    let lever = game.id("lever");
    let grudges = game.engine.get_mut::<Grudges>(game.id("witch")).unwrap();
    grudges.0 = [(lever, lever.to_string())].into();
    game.leave_and_return();
    assert_ne!(game.id("lever"), lever);
    let grudges = &game.engine.get::<Grudges>(game.id("witch")).unwrap().0;
    assert_eq!(grudges, &[(game.id("lever"), lever.to_string())].into());
}

#[test]
fn only_the_ids_that_something_refers_to_stay_out_of_use() {
    let mut game = Game::new(ROOM);
    let reserved = |game: &Game| game.engine.resource_json("venus:levels.reserved").ok();
    let gate = game.id("gate");
    game.engine.add(game.player, Link(gate)).unwrap();
    game.go("yard");
    assert_eq!(reserved(&game), Some(format!("[\"{gate}\"]")));
    game.engine.remove::<Link>(game.player).unwrap();
    game.go("yard");
    assert_eq!(reserved(&game), None);
    for _ in 0..50 {
        game.leave_and_return();
    }
    assert!(game.engine.ids().all(|id| id.slot() < 4));
}

#[test]
fn a_relation_into_another_level_waits_for_its_target() {
    let mut game = Game::new(ROOM);
    game.engine.add(game.player, TiedTo(game.id("gate"))).unwrap();
    game.go("yard");
    game.engine.step(0.1).unwrap();
    game.load_with(ROOM);
    game.engine.step(0.1).unwrap();
    game.go("room");
    assert_eq!(game.engine.sources::<TiedTo>(game.id("gate")), [game.player]);

    // Once the target is lost for good, the relation's rule applies.
    game.patch("");
    game.engine.step(0.1).unwrap();
    assert_eq!(game.names(), "");
}

#[test]
fn an_entity_that_is_back_under_its_id_counts_as_added_and_can_be_despawned() {
    #[derive(Clone, Serialize, Deserialize, Component)]
    #[component(save = "tracked in a level", tracked)]
    struct Seen;

    let (mut game, log) =
        (Game::new(r#"{"id": "eye", "components": {"tracked in a level": null}}"#), Log::default());
    struct Hooked;
    impl Subsystem for Hooked {
        fn init(&mut self, init: &mut Init<Self>) -> Result<()> {
            init.on_exit(Requirements::group::<Seen>(), |_, _, _, _| Ok(()));
            Ok(())
        }
    }
    game.engine.add_subsystem(Hooked).unwrap();
    let seen = log.clone();
    let watch = venus_ecs::each_tick("watch", move |entities, tick| {
        for (id, _) in entities.query::<(EntityId, Added<Seen>)>() {
            seen.add(tick.ticks() > 0 && tick.despawn(id))?;
        }
        Ok(())
    });
    game.engine.add_subsystem(watch).unwrap();
    game.engine.step(0.1).unwrap();
    game.engine.reload_level("room").unwrap();
    game.engine.step(0.1).unwrap();
    assert_eq!((log.take().as_str(), game.names().as_str()), ("false, true", "hero"));
}

#[test]
fn a_companion_that_was_taken_along_is_neither_revived_nor_lost() {
    let mut game = Game::new(r#"{"id": "dog", "components": {"a": 1}}"#);
    let with_dog = game.options().bind("dog", game.id("dog"));
    let travel = |game: &mut Game| {
        for name in ["yard", "room"] {
            assert_eq!(game.engine.change_level(name, &with_dog).unwrap().conflicts, []);
        }
    };
    travel(&mut game);
    game.set("dog", "a", "2");
    // It is left at home, and is bound while it waits there.
    game.go("yard");
    travel(&mut game);
    assert_eq!((game.names().as_str(), &*game.json("dog", "a")), ("dog hero", "2"));
    travel(&mut game);
    game.despawn("dog");
    game.leave_and_return();
    assert_eq!(game.names(), "hero");
}
