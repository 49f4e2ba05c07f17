//! The recordings beside this file were made by release 0.1.0, with a checksum on each tick. They
//! must play in every release: never edit them, or the game that plays them.
//!
//! If one drifts, a change has altered a result of physics, and so breaks players' recordings too.
//! Each recording's second line holds its scene. Each test also checks what its scene covers.

use std::collections::BTreeMap;

use venus_2d::prelude::*;
use venus_ecs::Replay;

/// Moves the entity named `hero` by player 0's input, and the one named `lift` by player 1's.
struct Steering;

impl Subsystem for Steering {
    fn step(&mut self, group: &mut Group, tick: &mut Tick) -> Result<()> {
        if let Some(body) = group.find("hero").and_then(|id| group.get_mut::<Body>(id)) {
            let pad = Pad::of(tick, 0)?;
            let velocity = pad.axis("move")? * 110.0;
            if body.walks {
                body.velocity.x = velocity.x;
                body.drops = pad.held("move.down")?;
                if pad.pressed("jump")? && body.is_grounded() {
                    body.velocity.y = -290.0;
                }
            } else {
                body.velocity = velocity;
            }
        }
        if let Some(body) = group.find("lift").and_then(|id| group.get_mut::<Body>(id)) {
            body.velocity = Pad::of(tick, 1)?.axis("move")? * 45.0;
        }
        Ok(())
    }
}

fn game() -> Engine {
    let mut engine = Engine::new();
    engine.add_plugin(Controls::new().action("jump", [Key::Space])).unwrap();
    engine.add_subsystem(Steering).unwrap();
    engine.add_plugin(Physics::new()).unwrap();
    engine
}

/// A body at the end of a tick.
struct Sample {
    position: Vec2,
    velocity: Vec2,
    /// The name of what it stands on, or `"air"`.
    ground: String,
}

/// What happened in a recording, by the entities' names.
#[derive(Default)]
struct Trace {
    samples: BTreeMap<String, Vec<Sample>>,
    /// Such as `"began hero coin"`, in order.
    events: Vec<String>,
}

impl Trace {
    /// Plays a recording, and fails at the first wrong checksum.
    fn play(scene: &str) -> Self {
        let path = format!("{}/tests/format_1_physics/{scene}.replay", env!("CARGO_MANIFEST_DIR"));
        let (mut engine, mut trace) = (game(), Self::default());
        let began = engine.subscribe::<ContactBegan>();
        let ended = engine.subscribe::<ContactEnded>();
        let mut replay = Replay::open(&path).unwrap();
        while replay.step(&mut engine).unwrap_or_else(|error| panic!("{scene}: {error}")) {
            let name = |id| engine.entity(id).unwrap().name().unwrap().to_owned();
            for id in engine.ids() {
                let Some(body) = engine.get::<Body>(id) else { continue };
                trace.samples.entry(name(id)).or_default().push(Sample {
                    position: Transform::in_world(&engine, id).position,
                    velocity: body.velocity,
                    ground: body.ground.map_or("air".into(), name),
                });
            }
            for ContactEnded(contact) in ended.try_iter() {
                trace.events.push(format!("ended {} {}", name(contact.a), name(contact.b)));
            }
            for ContactBegan(contact) in began.try_iter() {
                trace.events.push(format!("began {} {}", name(contact.a), name(contact.b)));
            }
        }
        let text = std::fs::read_to_string(&path).unwrap();
        let checked = text.lines().filter(|line| line.contains(r#""dt": 0.016666668, "checksum""#));
        assert_eq!(checked.count() as u64, engine.ticks(), "a tick has no checksum");
        assert!(!replay.is_cut_short());
        trace
    }

    /// Returns what a body stood on, in order.
    fn grounds(&self, name: &str) -> Vec<&str> {
        let mut grounds: Vec<_> = self.samples[name].iter().map(|at| at.ground.as_str()).collect();
        grounds.dedup();
        grounds
    }

    /// Returns how many ticks a body ended within half a pixel of a point.
    fn ticks_at(&self, name: &str, x: f32, y: f32) -> usize {
        self.samples[name].iter().filter(|at| at.position.distance(vec2(x, y)) < 0.5).count()
    }

    /// Returns the contact events that involve an entity.
    fn events_of(&self, name: &str) -> Vec<&str> {
        let events = self.events.iter().map(String::as_str);
        events.filter(|event| event.split(' ').any(|word| word == name)).collect()
    }

    #[track_caller]
    fn assert_rests_at(&self, name: &str, x: f32, y: f32) {
        let Sample { position, velocity, .. } = self.samples[name].last().unwrap();
        assert!(position.distance(vec2(x, y)) < 0.5, "{name} is at {position}");
        assert!(velocity.length() < 1.0, "{name} moves at {velocity}");
    }
}

#[test]
fn a_character_walks_and_jumps_on_tiles() {
    let trace = Trace::play("tiles");
    assert_eq!(trace.grounds("hero"), ["air", "map", "air", "map", "air", "map"]);
    // A ceiling at y = 48 stops the first jump. The second lands on a step, which ends at a wall.
    let under_ceiling = trace.samples["hero"].iter().filter(|at| at.position.x < 48.0);
    let highest = under_ceiling.map(|at| at.position.y).fold(f32::INFINITY, f32::min);
    assert!((highest - 55.0).abs() < 0.5, "the first jump reached {highest}");
    trace.assert_rests_at("hero", 171.0, 57.0);
}

#[test]
fn a_character_crosses_a_gentle_slope() {
    let trace = Trace::play("slope");
    assert_eq!(trace.grounds("hero"), ["air", "floor", "hill", "floor"]);
    assert!(trace.ticks_at("hero", 52.0, -23.0) >= 15, "it must stand still halfway up");
    trace.assert_rests_at("hero", 226.2, -7.0);
}

#[test]
fn a_character_jumps_and_drops_through_one_way_platforms() {
    let trace = Trace::play("one_way");
    assert_eq!(
        trace.grounds("hero"),
        ["air", "floor", "air", "tiles", "air", "platform", "air", "tiles", "air", "floor"]
    );
    trace.assert_rests_at("hero", 21.3, -7.0);
}

#[test]
fn boxes_settle_in_a_stack_and_friction_stops_another() {
    let trace = Trace::play("stack");
    for (name, below, x, y) in [
        ("box1", "floor", 0.3, -8.0),
        ("box2", "box1", -1.1, -24.0),
        ("box3", "box2", 1.4, -40.0),
        ("box4", "box3", 0.2, -56.0),
        ("slider", "floor", 99.8, -8.0),
    ] {
        assert_eq!(trace.grounds(name), ["air", below]);
        trace.assert_rests_at(name, x, y);
    }
    assert_eq!(trace.samples["slider"][0].velocity.x, 170.0);
}

#[test]
fn sensors_report_contacts_and_stop_nothing() {
    let trace = Trace::play("sensors");
    assert_eq!(trace.events_of("coin"), ["began hero coin", "ended hero coin"]);
    assert_eq!(trace.events_of("goal"), ["began hero goal"]);
    // The hero crosses this one too, but isn't in its mask.
    assert!(trace.events_of("masked").is_empty());
    trace.assert_rests_at("hero", 159.8, -7.0);
    // The bullet passes right through the tripwire within one tick.
    assert_eq!(trace.events_of("bullet"), ["began bullet tripwire", "ended bullet tripwire"]);
    assert!(trace.samples["bullet"].iter().all(|at| (at.position.x - 3.0).abs() > 10.0));
}

#[test]
fn a_kinematic_lift_carries_a_character_and_a_crate() {
    let trace = Trace::play("lift");
    // The lift goes 30 up, 30 to the right and 22.5 down.
    assert_eq!(trace.grounds("hero"), ["air", "lift"]);
    assert!(trace.ticks_at("hero", 12.7, -41.0) > 0);
    trace.assert_rests_at("lift", 30.0, -7.5);
    trace.assert_rests_at("hero", 12.7, -18.5);
    trace.assert_rests_at("crate", 44.2, -18.5);
}

#[test]
fn top_down_bodies_push_slide_and_slow_down() {
    let trace = Trace::play("top_down");
    assert_eq!(
        trace.events_of("hero"),
        ["began hero puck", "ended hero puck", "began hero wall", "ended hero wall"]
    );
    assert!(trace.ticks_at("hero", 93.4, -33.0) > 0, "it must slide along the wall");
    assert_eq!(trace.events_of("crate"), ["began ball crate"]);
    assert_eq!(trace.events_of("stone"), ["began stone pillar", "ended stone pillar"]);
    // Each was pushed or turned aside, and then stopped by its drag.
    trace.assert_rests_at("puck", 66.8, 22.0);
    trace.assert_rests_at("crate", 30.7, 81.0);
    trace.assert_rests_at("stone", -6.8, 172.4);
}
