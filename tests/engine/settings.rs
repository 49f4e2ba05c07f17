//! The save settings hold on every path that a value takes.

use crate::common::*;
use crate::replays::{play, scratch};

#[derive(Clone, Serialize, Deserialize, Component)]
#[component(save = "links")]
struct Chain(Option<Box<Chain>>);

/// Each link takes two levels.
fn chain(links: usize) -> Chain {
    (0..links).fold(Chain(None), |rest, _| Chain(Some(rest.into())))
}

type Way<'a> = &'a dyn Fn(&mut Engine, EntityId) -> Result<(), Error>;

fn with_depth(max_depth: usize) -> Engine {
    let mut engine = Engine::new();
    engine.save_settings_mut().max_depth = max_depth;
    engine.register_event::<Chain>("links").unwrap();
    engine
}

#[test]
fn max_depth_holds_by_name_in_prefabs_and_in_recordings() {
    let json = {
        let mut engine = with_depth(1000);
        let id = engine.spawn(chain(100));
        engine.get_json(id, "links").unwrap()
    };
    let (_folder, path) = scratch();
    let ways: [Way; 6] = [
        &|engine, id| engine.add_json(id, "links", &json),
        &|engine, id| engine.set_json(id, "links", &json),
        &|engine, _| engine.set_resource_json("links", &json),
        &|engine, _| engine.spawn_prefab(Prefab::new().set_json("links", &json)).map(drop),
        &|engine, _| engine.emit(chain(100)),
        &|engine, _| {
            engine.insert_resource(chain(100));
            engine.step(0.1)
        },
    ];
    for way in ways {
        let [low, high] = [150, 1000].map(|max_depth| {
            let mut engine = with_depth(max_depth);
            let id = engine.spawn(chain(0));
            engine.start_recording(&path).unwrap();
            way(&mut engine, id).and_then(|()| engine.stop_recording())
        });
        assert_says(low, &["max_depth"]);
        high.unwrap();
        play(&path, &mut with_depth(1000)).unwrap();
    }
}

#[test]
fn a_dropped_name_is_left_out_of_a_prefab_file() {
    let mut engine = Engine::new();
    engine.save_settings_mut().dropped.insert("mana".into());
    engine
        .define_prefabs(r#"{"prefabs": {"mage": {"components": {"mana.max": 3, "a": 1}}}}"#)
        .unwrap();
    assert_eq!(engine.prefab_json("mage").unwrap(), [("a".into(), "1".into())].into());
}

#[test]
fn a_failed_plugin_leaves_the_settings_as_it_set_them() {
    struct Broken;
    impl Plugin for Broken {
        fn build(self, engine: &mut Engine) -> Result<()> {
            engine.save_settings_mut().max_depth = 7;
            bail!("on purpose")
        }
    }
    let mut engine = Engine::new();
    assert_says(engine.add_plugin(Broken), &["on purpose"]);
    assert_eq!(engine.save_settings().max_depth, 7);
}
