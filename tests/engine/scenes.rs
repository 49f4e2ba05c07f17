use std::collections::BTreeMap;

use crate::common::*;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind")]
enum Order {
    Guard { whom: Option<EntityId> },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "squad")]
struct Squad(BTreeMap<EntityId, Vec<Order>>);

#[test]
fn references_follow_their_entities_wherever_they_are_nested() {
    let text = r#"{"entities": [
        {"id": "chief", "components": {"squad": {"grunt": [{"kind": "Guard", "whom": "chief"}]}}},
        {"id": "grunt", "layer": -1}
    ]}"#;
    let mut engine = Engine::new();
    let old = engine.spawn(A(0));
    engine.despawn(old);
    for _ in 0..2 {
        let scene = engine.spawn_scene(text).unwrap();
        let [chief, grunt] = ["chief", "grunt"].map(|name| scene.find(name).unwrap());
        assert_eq!(scene.ids(), [chief, grunt]);
        let expected = Squad([(grunt, vec![Order::Guard { whom: Some(chief) }])].into());
        assert_eq!(engine.get::<Squad>(chief), Some(&expected));
    }
    assert!(engine.len() == 4 && !engine.contains(old));
}

#[test]
fn references_out_of_a_scene_are_never_live_and_stay_distinct() {
    let mut source = Engine::new();
    let gone = source.spawn_batch([(); 2]);
    source.spawn_batch([gone[0], gone[1], gone[0], EntityId::NONE].map(Link));
    gone.iter().for_each(|&id| assert!(source.despawn(id)));
    let text = source.serialize().unwrap();

    let mut engine = Engine::new();
    engine.spawn_batch([(); 3]);
    engine.spawn_scene(&text).unwrap();
    engine = reloaded(&engine);
    engine.spawn_scene(&text).unwrap();
    engine.spawn_batch([(); 50]);
    let links: Vec<_> = engine.query::<&Link>().map(|link| link.0).collect();
    assert_eq!(format!("{links:?}"), "[1v0, 2v0, 1v0, 0v0, 3v0, 4v0, 3v0, 0v0]");
    assert!(links.iter().all(|&id| !engine.contains(id)));
}

#[test]
fn a_name_that_matches_nothing_is_an_error() {
    let mut engine = Engine::new();
    engine.spawn(Entity::new().named("bos"));
    for (name, hint) in [("bos", "did you mean \"boss\""), ("0v1", "give one that \"id\"")] {
        let text =
            format!(r#"{{"entities": [{{"id": "boss", "components": {{"link": "{name}"}}}}]}}"#);
        assert_says(engine.spawn_scene(&text), &[&format!("no entity is named \"{name}\""), hint]);
    }
}
