use venus_2d::{BodyKind, Joint};

use crate::common::*;

/// A sleeping stack of two crates on a tile, one of two on a collider, and a ball that hangs from a
/// hook.
struct Sleepers {
    engine: Engine,
    map: EntityId,
    on_tile: [EntityId; 2],
    shelf: EntityId,
    on_shelf: [EntityId; 2],
    hook: EntityId,
    ball: EntityId,
}

impl Sleepers {
    fn new() -> Self {
        let mut engine = rigid();
        let map = engine.spawn(solid_map([ivec2(0, 0), ivec2(30, 0)]));
        let shelf =
            engine.spawn((Transform::at(100.0, 8.0), Collider::default(), Body::kinematic()));
        let [on_tile, on_shelf] =
            [8.0, 100.0].map(|x| [-8.0, -24.0].map(|y| spawn_crate(&mut engine, x, y)));
        let hook = engine.spawn(Transform::at(200.0, -50.0));
        let ball = engine.spawn((
            Transform::at(200.0, 0.0),
            Collider::circle(5.0),
            Body::dynamic(),
            Joint::distance(hook),
        ));
        run(&mut engine, 90);
        let sleepers = Self { engine, map, on_tile, shelf, on_shelf, hook, ball };
        assert_eq!(sleepers.awake(), "");
        sleepers
    }

    fn awake(&self) -> String {
        let groups = [("tile", self.on_tile[0]), ("shelf", self.on_shelf[0]), ("ball", self.ball)];
        let awake = groups.into_iter().filter(|&(_, id)| !is_asleep(&self.engine, id));
        awake.map(|(name, _)| name).collect::<Vec<_>>().join(" ")
    }

    fn get<T: Component>(&mut self, id: EntityId) -> &mut T {
        self.engine.get_mut(id).unwrap()
    }
}

#[test]
fn an_island_wakes_for_what_concerns_it_and_for_nothing_else() {
    type Change = fn(&mut Sleepers);
    let cases: &[(&str, Change)] = &[
        ("", |_| {}),
        ("", |it| it.get::<Body>(it.on_tile[1]).velocity.x = -0.0),
        ("", |it| it.get::<TileMap>(it.map).set(ivec2(15, 0), Tile::new(1))),
        ("", |it| _ = spawn_crate(&mut it.engine, 50.0, -8.0)),
        ("", |it| {
            _ = it.engine.spawn((Transform::at(8.0, -8.0), Collider::default().with_sensor(true)))
        }),
        // Writes
        ("tile", |it| it.get::<Body>(it.on_tile[1]).velocity.x = 0.01),
        ("tile", |it| it.get::<Body>(it.on_tile[1]).mass = 2.0),
        ("tile", |it| it.get::<Body>(it.on_tile[1]).drag = 2.0),
        ("tile", |it| it.get::<Body>(it.on_tile[1]).kind = BodyKind::Static),
        ("tile", |it| it.get::<Body>(it.on_tile[1]).apply_torque(1.0)),
        ("tile", |it| it.get::<Transform>(it.on_tile[1]).position.y -= 100.0),
        ("tile", |it| it.get::<Transform>(it.on_tile[1]).scale = 0.5),
        ("tile", |it| it.get::<Collider>(it.on_tile[1]).mask = 0),
        ("tile", |it| it.get::<Collider>(it.on_tile[1]).shape = Shape::Circle(8.0)),
        ("tile", |it| _ = it.engine.set_layer(it.on_tile[1], 1)),
        ("tile", |it| _ = it.engine.despawn(it.on_tile[1])),
        ("tile shelf ball", |it| it.engine.resource_mut::<Gravity>().unwrap().0.x = 1.0),
        // Supports
        ("tile", |it| it.get::<TileMap>(it.map).set(ivec2(0, 0), Tile::EMPTY)),
        ("tile", |it| it.get::<TileMap>(it.map).solid = false),
        ("tile", |it| it.get::<TileMap>(it.map).origin.y = 1.0),
        ("tile", |it| _ = it.engine.despawn(it.map)),
        ("shelf", |it| it.get::<Body>(it.shelf).velocity.y = 1000.0),
        ("shelf", |it| it.get::<Body>(it.shelf).spin = 0.001),
        ("shelf", |it| it.get::<Body>(it.shelf).kind = BodyKind::Dynamic),
        ("shelf", |it| it.get::<Transform>(it.shelf).position.y += 50.0),
        ("shelf", |it| it.get::<Collider>(it.shelf).sensor = true),
        ("shelf", |it| _ = it.engine.remove::<Collider>(it.shelf)),
        // Joints
        ("ball", |it| it.get::<Transform>(it.hook).position.x += 1.0),
        ("ball", |it| it.get::<Joint>(it.ball).length = Some(60.0)),
        ("ball", |it| it.get::<Joint>(it.ball).break_force = Some(1.0)),
        ("ball", |it| _ = it.engine.remove::<Joint>(it.ball)),
        ("ball", |it| _ = it.engine.despawn(it.hook)),
        ("tile shelf", |it| _ = it.engine.add(it.on_tile[1], Joint::distance(it.on_shelf[1]))),
        // Touches
        ("tile", |it| it.get::<TileMap>(it.map).set(ivec2(0, -2), Tile::new(1))),
        ("shelf", |it| _ = it.engine.spawn((Transform::at(110.0, -24.0), Collider::default()))),
        ("shelf", |it| _ = spawn_crate(&mut it.engine, 100.0, -40.0)),
        ("ball", |it| {
            let bullet = Body::dynamic().with_velocity(vec2(-9000.0, 0.0));
            it.engine.spawn((Transform::at(300.0, 0.0), Collider::circle(1.0), bullet));
        }),
        ("ball", |it| {
            let ram = Body::kinematic().with_velocity(vec2(-600.0, 0.0));
            it.engine.spawn((Transform::at(220.0, 0.0), Collider::default(), ram));
        }),
    ];
    for (number, (awake, change)) in cases.iter().enumerate() {
        let mut sleepers = Sleepers::new();
        change(&mut sleepers);
        // A save between the change and the next tick must not hide it.
        let mut loaded = rigid();
        loaded.deserialize(&sleepers.engine.serialize().unwrap()).unwrap();
        run(&mut sleepers.engine, 1);
        assert_eq!(sleepers.awake(), *awake, "case {number}");
        run(&mut sleepers.engine, 40);
        run(&mut loaded, 41);
        assert_eq!(
            loaded.serialize().unwrap(),
            sleepers.engine.serialize().unwrap(),
            "case {number}"
        );
    }
}

#[test]
fn sleepers_keep_their_contacts_and_their_ground_and_meet_sensors() {
    let Sleepers { mut engine, map, on_tile, .. } = Sleepers::new();
    let (began, ended) = (engine.subscribe::<ContactBegan>(), engine.subscribe::<ContactEnded>());
    run(&mut engine, 5);
    assert_eq!(on_tile.map(|id| body(&mut engine, id).ground), [Some(map), Some(on_tile[0])]);
    assert_eq!(engine.resource::<Contacts>().unwrap().iter().count(), 4);
    body(&mut engine, on_tile[1]).velocity.y = 0.01;
    run(&mut engine, 60);
    assert!(began.is_empty() && ended.is_empty());

    let scanner = (Transform::at(-20.0, -24.0), Collider::circle(4.0).with_sensor(true));
    let scanner = engine.spawn((scanner, Body::kinematic().with_velocity(vec2(60.0, 0.0))));
    run(&mut engine, 60);
    assert_eq!(
        began.try_iter().map(|began| (began.0.a, began.0.b)).collect::<Vec<_>>(),
        [(on_tile[1], scanner)]
    );
    assert!(ended.len() == 1 && is_asleep(&engine, on_tile[1]));
}

#[test]
fn what_is_driven_or_told_to_stays_awake() {
    let mut sleepers = Sleepers::new();
    sleepers.get::<Body>(sleepers.on_tile[1]).stays_awake = true;
    sleepers.get::<Body>(sleepers.shelf).velocity.x = 0.1;
    *sleepers.get(sleepers.ball) = Joint::distance(sleepers.hook).with_motor(0.1, 1e4);
    for _ in 0..120 {
        run(&mut sleepers.engine, 1);
        assert_eq!(sleepers.awake(), "tile shelf ball");
    }
}

#[test]
fn a_copy_of_a_sleeper_is_awake() {
    let Sleepers { mut engine, on_tile, .. } = Sleepers::new();
    let scene = engine.serialize_scene([on_tile[1]]).unwrap();
    let copy = engine.spawn_scene_with(&scene, &SceneOptions::new().on_layer(1)).unwrap().ids()[0];
    run(&mut engine, 30);
    assert!(position(&engine, copy).y > 50.0 && is_asleep(&engine, on_tile[1]));
}

#[test]
fn a_tick_of_no_time_changes_nothing() {
    let Sleepers { mut engine, on_tile, .. } = Sleepers::new();
    body(&mut engine, on_tile[0]).velocity.x = 10.0;
    run(&mut engine, 1);
    let before = engine.serialize().unwrap();
    engine.step(0.0).unwrap();
    assert_eq!(engine.serialize().unwrap().replace("\"tick\": 92", "\"tick\": 91"), before);
}

#[test]
fn a_body_with_a_fixed_rotation_keeps_even_a_slow_spin() {
    let mut engine = Solver::Rigid.with_gravity(0.0);
    let moon = Body::dynamic().with_fixed_rotation(true).with_spin(0.01);
    let moon = engine.spawn((Transform::default(), Collider::circle(8.0), moon));
    run(&mut engine, 120);
    assert_close(rotation(&engine, moon), 0.02, 1e-4);
}

#[test]
fn a_body_that_falls_slowly_does_not_sleep() {
    let mut engine = rigid();
    let feather = engine.spawn((Transform::default(), Body::dynamic().with_gravity_scale(0.001)));
    run(&mut engine, 600);
    assert_close(position(&engine, feather).y, 45.0, 0.1);
}
