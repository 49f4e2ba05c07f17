use crate::common::*;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "targets", relation)]
struct Targets {
    whom: EntityId,
    urgency: u8,
}

fn targets(whom: EntityId) -> Targets {
    Targets { whom, urgency: 1 }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "owned by", relation(despawn_source))]
struct OwnedBy(EntityId);

#[test]
fn sources_follow_every_kind_of_write() {
    let mut engine = Engine::new();
    let [x, y] = [(), ()].map(|()| engine.spawn(()));
    let ids = engine.spawn_batch([x, x, x].map(targets));
    assert_eq!(engine.sources::<Targets>(x), ids);
    engine.start_history(1 << 20);
    engine.get_mut::<Targets>(ids[1]).unwrap().whom = y;
    engine.remove::<Targets>(ids[2]);
    assert_eq!([x, y].map(|id| engine.sources::<Targets>(id)), [[ids[0]], [ids[1]]]);
    engine.query_mut::<&mut Targets>().for_each(|link| link.whom = y);
    assert_eq!(engine.sources::<Targets>(y), ids[..2]);
    assert_eq!(reloaded(&engine).sources::<Targets>(y), ids[..2]);
    engine.undo();
    assert_eq!(engine.sources::<Targets>(x), ids);
    assert_eq!(engine.sources::<OwnedBy>(x), []);
}

#[test]
fn links_split_no_table() {
    let mut engine = Engine::new();
    let ids = engine.spawn_batch([0, 1, 2].map(A));
    engine.add(ids[0], targets(ids[1])).unwrap();
    engine.add(ids[1], OwnedBy(ids[2])).unwrap();
    assert_eq!(engine.slices::<&A>().collect::<Vec<_>>(), [[A(0), A(1), A(2)]]);
}

#[test]
fn a_despawn_follows_owners_and_children_through_a_cycle_and_drops_other_links() {
    let mut engine = Engine::new();
    let ship = engine.spawn(());
    let turret = engine.spawn(OwnedBy(ship));
    let barrel = engine.spawn(());
    engine.set_parent(barrel, turret).unwrap();
    let shell = engine.spawn(OwnedBy(barrel));
    engine.add(ship, OwnedBy(shell)).unwrap();
    let missile = engine.spawn((A(0), targets(shell)));
    engine.despawn(ship);
    assert_eq!(engine.ids().collect::<Vec<_>>(), [missile]);
    assert!(!engine.has::<Targets>(missile));
}

#[test]
fn a_hook_sees_the_target_before_the_link_is_dropped() {
    struct Watch(Log);
    impl Subsystem for Watch {
        fn init(&mut self, init: &mut Init<Self>) -> Result<()> {
            init.on_exit(Requirements::group::<Targets>(), |this, id, entities, _| {
                let target = entities.get::<Targets>(id).unwrap().whom;
                this.0.add(format!("{:?}", entities.get::<A>(target)))
            });
            Ok(())
        }
    }
    let (mut engine, log) = (Engine::new(), Log::default());
    engine.add_subsystem(Watch(log.clone())).unwrap();
    let prey = engine.spawn(A(4));
    engine.spawn(targets(prey));
    engine.despawn(prey);
    assert_eq!(log.take(), "Some(A(4))");
}

#[test]
fn a_kept_entity_outlives_its_owner() {
    let ways: [fn(&mut Engine, EntityId, EntityId); 3] = [
        |engine, _, kept| engine.retain(|entity| entity.id() == kept),
        |engine, owner, _| drop(engine.take(owner)),
        |engine, _, kept| {
            let options = SceneOptions::new().replace_all_but([kept]);
            engine.spawn_scene_with(r#"{"entities": []}"#, &options).unwrap();
        },
    ];
    for way in ways {
        let mut engine = Engine::new();
        let owner = engine.spawn(());
        let kept = engine.spawn(OwnedBy(owner));
        way(&mut engine, owner, kept);
        engine.step(0.1).unwrap();
        assert_eq!(engine.ids().collect::<Vec<_>>(), [kept]);
        assert!(!engine.has::<OwnedBy>(kept));
    }
}

#[test]
fn a_link_to_a_target_that_died_earlier_in_the_queue_is_cleared_in_that_tick() {
    let mut engine = Engine::new();
    let ship = engine.spawn(());
    let placeholder = engine.spawn(OwnedBy(EntityId::NONE));
    let late = once_a_tick("late", move |_, tick| {
        tick.despawn(ship);
        tick.spawn(OwnedBy(ship));
        tick.spawn((A(0), targets(ship)));
        Ok(())
    });
    engine.add_subsystem(late).unwrap();
    engine.step(0.1).unwrap();
    assert_eq!((engine.len(), engine.query::<&Targets>().count()), (2, 0));
    assert!(engine.contains(placeholder));
}

#[test]
fn links_follow_scenes_and_duplicates() {
    #[derive(Clone, Component)]
    #[component(relation)]
    struct Unsaved(EntityId);

    let mut engine = Engine::new();
    let level = r#"{"entities": [{"id": "ship"},
        {"id": "gun", "parent": "ship", "components": {"owned by": "ship"}}]}"#;
    engine.spawn_scene(level).unwrap();
    let second = engine.spawn_scene(level).unwrap();
    let [ship, gun] = ["ship", "gun"].map(|name| second.find(name).unwrap());
    assert_eq!(engine.sources::<OwnedBy>(ship), [gun]);

    engine.add(gun, Unsaved(ship)).unwrap();
    let twin = engine.duplicate(ship).unwrap();
    let guns: Vec<_> = engine.children(twin).collect();
    assert_eq!([engine.sources::<OwnedBy>(twin), engine.sources::<Unsaved>(twin)], [&guns[..]; 2]);
}

#[test]
fn a_link_that_an_exit_hook_makes_to_a_doomed_entity_is_cleared() {
    struct Retarget;
    impl Subsystem for Retarget {
        fn init(&mut self, init: &mut Init<Self>) -> Result<()> {
            init.on_exit(Requirements::group::<A>(), |_, id, entities, _| {
                entities.single_mut::<&mut Targets>()?.whom = id;
                assert_eq!(entities.sources::<Targets>(id).len(), 1);
                Ok(())
            });
            Ok(())
        }
    }
    let mut engine = Engine::new();
    engine.add_subsystem(Retarget).unwrap();
    let [doomed, other] = [0, 1].map(|a| engine.spawn(A(a)));
    let missile = engine.spawn(targets(other));
    engine.despawn(doomed);
    engine.step(0.1).unwrap();
    assert!(!engine.has::<Targets>(missile));
}
