//! A game in which every order matters, cut at random ticks and resumed in other ways.

mod flow;
mod flow_game;

use std::process::Command;

use fastrand::Rng;
use venus_ecs::serde_json::{self, Value};

use crate::common::*;

/// Each roll depends on all earlier ones, so any change of order changes all that follows.
#[derive(Clone, Serialize, Deserialize, Component)]
#[component(save = "dice")]
struct Dice(u64);

fn roll(tick: &mut Tick, salt: impl ToString) -> Result<i32> {
    let dice = tick.resource_mut::<Dice>()?;
    let salted =
        salt.to_string().bytes().fold(dice.0, |sum, byte| sum.rotate_left(7) ^ u64::from(byte));
    dice.0 = Rng::with_seed(salted).u64(..);
    Ok((dice.0 >> 40) as i32)
}

fn game(seed: u64, with_glow: bool) -> Engine {
    let mut engine = Engine::new();
    engine.insert_resource(Dice(seed));
    let churn = steps("churn", Requirements::group::<A>().then::<B>(), move |group, tick| {
        for id in group.ids() {
            let number = roll(tick, id)?;
            match number % 12 {
                0 => _ = tick.despawn_with(id, id),
                1 => tick.add(id, B(number)),
                2 => tick.add(id, C(number)),
                3 => tick.remove::<C>(id),
                4 => tick.remove::<B>(id),
                5 => tick.set_layer(id, number / 12 % 9),
                6 if with_glow => tick.add(id, Glow(0)),
                7 if with_glow => tick.remove::<Glow>(id),
                _ => {}
            }
        }
        Ok(())
    });
    let mourn = handles("mourn", |&id: &EntityId, _, tick| {
        if roll(tick, id)? % 2 == 0 {
            tick.spawn((Link(id), A(0)));
        }
        Ok(())
    });
    let breed = once_a_tick("breed", |_, tick| {
        let number = roll(tick, "")?;
        tick.spawn_on(number % 3, A(number));
        Ok(())
    });
    engine.add_subsystem(churn).unwrap();
    engine.add_subsystem(mourn).unwrap();
    engine.add_subsystem(breed).unwrap();
    engine
}

fn after(ticks: u32, engine: &mut Engine) -> String {
    (0..ticks).for_each(|_| engine.step(0.1).unwrap());
    engine.serialize().unwrap()
}

#[test]
fn n_ticks_then_a_load_or_restore_then_m_ticks_equals_n_plus_m() {
    for seed in 0..20 {
        let mut rng = Rng::with_seed(seed);
        let (n, m) = (rng.u32(..150), rng.u32(1..150));
        let mut straight = game(seed, true);
        let saved = after(n, &mut straight);
        let snapshot = straight.snapshot();
        let expected = after(m, &mut straight);
        assert_eq!(after(n + m, &mut game(seed, false)), expected, "transient, seed {seed}");

        // An engine with a different history has other tables, some of them empty.
        let mut other = game(seed + 1000, true);
        after(40, &mut other);
        other.restore(&snapshot);
        assert_eq!(after(m, &mut other), expected, "restored elsewhere, seed {seed}");
        other.deserialize(&saved).unwrap();
        assert_eq!(after(m, &mut other), expected, "loaded, seed {seed}");
        straight.restore(&snapshot);
        assert_eq!(after(m, &mut straight), expected, "restored, seed {seed}");
    }
}

#[test]
fn a_game_without_flow_features_writes_none_of_their_keys() {
    let keys = |object: &Value| Vec::from_iter(object.as_object().unwrap().keys().cloned());
    let (_folder, path) = crate::replays::scratch();
    let mut engine = game(0, true);
    engine.start_recording(&path).unwrap();
    after(30, &mut engine);
    engine.spawn(A(0));
    let saved = after(1, &mut engine);
    engine.stop_recording().unwrap();

    let save: Value = serde_json::from_str(&saved).unwrap();
    assert_eq!(keys(&save), ["entities", "ids", "resources", "tick", "venus"]);
    assert_eq!(keys(&save["resources"]), ["dice"]);
    let recording = std::fs::read_to_string(&path).unwrap();
    assert!(recording.contains("{\"edit\""));
    assert!(!recording.contains("\"changes\"") && !recording.contains("venus:"));

    // Nor does it matter that another engine in this program uses them.
    flow_game::game(0, 0).unwrap().step(0.1).unwrap();
    engine.deserialize(&saved).unwrap();
    assert_eq!(engine.serialize().unwrap(), saved);
}

#[test]
fn a_new_process_that_meets_the_types_in_another_order_continues_identically() {
    const NAME: &str =
        "determinism::a_new_process_that_meets_the_types_in_another_order_continues_identically";
    if let Some(path) = std::env::var_os("RESUME_SAVE") {
        match std::env::var("TYPE_ORDER").unwrap().as_str() {
            "abc" => Engine::new().spawn((A(0), B(0), C(0), Link(EntityId::NONE))),
            _ => Engine::new().spawn((Link(EntityId::NONE), C(0), B(0), A(0))),
        };
        let mut engine = game(0, true);
        engine.load(&path).unwrap();
        return std::fs::write(path, after(100, &mut engine)).unwrap();
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("save.json");
    let mut engine = game(5, true);
    let saved = after(100, &mut engine);
    let expected = after(100, &mut engine);
    for order in ["abc", "cba"] {
        std::fs::write(&path, &saved).unwrap();
        let mut child = Command::new(std::env::current_exe().unwrap());
        child.args(["--exact", NAME]).env("RESUME_SAVE", &path).env("TYPE_ORDER", order);
        assert!(child.output().unwrap().status.success());
        assert_eq!(std::fs::read_to_string(&path).unwrap(), expected);
    }
}
