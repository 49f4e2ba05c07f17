//! A car drives over a bridge and into a tower.
//!
//! `cargo run --release -p venus-app --example rigid_bodies`

use std::f32::consts::PI;

use venus_app::prelude::*;
use venus_app::venus_2d::{Quad, glam::Affine2};

const WOOD: Color = Color::rgb(214, 160, 92);
const STEEL: Color = Color::rgb(70, 78, 96);

/// The colour in which an entity's collider is drawn.
#[derive(Clone, Serialize, Deserialize, Component)]
#[component(save = "paint")]
struct Paint(Color);

/// The car drives by itself until the player steers.
#[derive(Clone, Serialize, Deserialize, Component)]
#[component(save = "autopilot")]
struct Autopilot(bool);

fn main() -> Result<()> {
    App::new("venus-rigid-bodies").view(640.0, 360.0).touch_stick("move").touch_button("drop").run(
        |game| {
            let engine = &mut game.engine;
            engine.add_plugin(Controls::new().action("drop", [Key::Space, Key::GamepadSouth]))?;
            engine.insert_resource(Autopilot(true));
            engine.add_subsystem(each_tick("drive", drive))?;
            engine.add_plugin(Physics::new().gravity(vec2(0.0, 600.0)).rigid_bodies())?;
            let banks = ground(engine);
            bridge(engine, banks)?;
            tower(engine);
            car(engine)?;
            game.list.background = Color::rgb(168, 208, 232);
            game.on_draw(|game| {
                draw(&game.engine, &mut game.list);
                Ok(())
            });
            Ok(())
        },
    )
}

fn block(x: f32, y: f32, width: f32, height: f32, color: Color) -> (Transform, Collider, Paint) {
    (Transform::at(x, y), Collider::rect(width, height).with_friction(0.6), Paint(color))
}

/// Returns the two banks of the gorge, which reaches from 160 to 352.
fn ground(engine: &mut Engine) -> [EntityId; 2] {
    let grass = Color::rgb(92, 140, 84);
    for x in [-10.0, 650.0] {
        engine.spawn(block(x, 0.0, 20.0, 800.0, grass));
    }
    engine.spawn(block(256.0, 370.0, 192.0, 40.0, Color::rgb(60, 110, 170)));
    [block(80.0, 320.0, 160.0, 80.0, grass), block(496.0, 320.0, 288.0, 80.0, grass)]
        .map(|bank| engine.spawn(bank))
}

fn bridge(engine: &mut Engine, [left, right]: [EntityId; 2]) -> Result<()> {
    let mut previous = left;
    for number in 0..12u8 {
        // The planks start in an arc, which gives the bridge some slack.
        let end = |number: u8| {
            let along = f32::from(number) / 12.0;
            vec2(160.0 + 192.0 * along, 283.0 + 48.0 * along * (1.0 - along))
        };
        let (from, to) = (end(number), end(number + 1));
        let (mut place, collider, paint) = block(0.0, 0.0, from.distance(to), 5.0, WOOD);
        place.position = from.midpoint(to);
        place.face(to - from);
        let hinge =
            Joint::revolute(previous).with_anchor(place.unapply(from)).with_break_force(120_000.0);
        previous = engine.spawn((
            place,
            collider,
            paint,
            Body::dynamic().with_drag(1.0).with_angular_drag(8.0),
            hinge,
        ));
    }
    // An entity has one joint, so the last plank's second is on a child.
    let last_hinge = engine.spawn((Transform::at(8.0, 0.0), Joint::revolute(right)));
    Ok(engine.set_parent(last_hinge, previous)?)
}

fn tower(engine: &mut Engine) {
    for floor in 0..5u8 {
        let (bottom, body) = (280.0 - 34.0 * f32::from(floor), Body::dynamic().with_density(0.001));
        for x in [482.0, 518.0] {
            engine.spawn((block(x, bottom - 14.0, 8.0, 28.0, Color::rgb(232, 226, 210)), body));
        }
        engine.spawn((block(500.0, bottom - 31.0, 52.0, 6.0, WOOD), body));
    }
    let ball = Collider::circle(10.0).with_friction(0.6).with_bounce(0.6);
    let rolling = Body::dynamic().with_mass(0.3).with_angular_drag(1.0);
    engine.spawn((Transform::at(500.0, 100.0), ball, Paint(Color::rgb(240, 196, 64)), rolling));
}

fn car(engine: &mut Engine) -> Result<()> {
    let red = Color::rgb(206, 66, 58);
    let chassis = (Transform::at(60.0, 260.0), Collider::capsule(64.0, 14.0), Paint(red));
    let car = engine.spawn((chassis, Body::dynamic().with_mass(4.0)));
    engine.set_name(car, "car")?;
    let cabin = engine.spawn(block(-4.0, -11.0, 26.0, 12.0, red));
    engine.set_parent(cabin, car)?;
    for x in [-20.0, 20.0] {
        let axle =
            Joint::wheel(car).with_spring(6.0, 0.7).with_limits(-4.0, 4.0).with_motor(0.0, 9000.0);
        let tyre = Collider::circle(10.0).with_friction(1.2);
        let wheel =
            engine.spawn((Transform::at(x, 10.0), tyre, Paint(STEEL), Body::dynamic(), axle));
        engine.set_parent(wheel, car)?;
    }
    Ok(())
}

fn drive(entities: &mut Entities, tick: &mut Tick) -> Result<()> {
    let (pad, car) = (Pad::of(tick, 0)?, entities.find("car").context("there is no car")?);
    let (steering, x) = (pad.axis("move")?.x, Transform::in_world(entities, car).position.x);
    if pad.pressed("drop")? {
        tick.spawn((block(x, -20.0, 18.0, 18.0, WOOD), Body::dynamic().with_spin(2.0)));
    }
    let has_started = tick.ticks() > 90;
    let Autopilot(is_on) = tick.resource_mut()?;
    *is_on &= steering == 0.0 && x < 500.0;
    let throttle = if *is_on && has_started { 1.0 } else { steering };
    for motor in entities.query_mut::<&mut Joint>().filter_map(|joint| joint.motor.as_mut()) {
        motor.speed = 16.0 * throttle;
    }
    Ok(())
}

fn draw(engine: &Engine, list: &mut DrawList) {
    for (id, collider, &Paint(color)) in engine.query::<(EntityId, &Collider, &Paint)>() {
        let place = list.transform(engine, id);
        let mut fill = |center: Vec2, size: Vec2, angle: f32, color: Color| {
            let x_axis = place.with_rotation(place.rotation + angle).direction();
            let sides = [x_axis * size.x, x_axis.perp() * size.y];
            let corner = place.apply(center) - (sides[0] + sides[1]) / 2.0;
            let depth = Depth::new(0, 0.0).with_entity(id);
            list.push(
                Quad::new(depth, Affine2::from_cols(sides[0], sides[1], corner)).with_color(color),
            );
        };
        // Eight bars through the centre make a disc.
        let mut disc = |center: Vec2, radius: f32| {
            for step in 0..8u8 {
                fill(center, vec2(2.0, 0.4) * radius, f32::from(step) * PI / 8.0, color);
            }
        };
        match collider.shape {
            Shape::Circle(radius) => {
                disc(Vec2::ZERO, radius);
                fill(Vec2::ZERO, vec2(1.4 * radius, 2.0), 0.0, Color::WHITE);
            }
            Shape::Capsule(size) => {
                for side in [-0.5, 0.5] {
                    disc(Vec2::X * (size.x - size.y) * side, size.y / 2.0);
                }
                fill(Vec2::ZERO, vec2(size.x - size.y, size.y), 0.0, color);
            }
            Shape::Box(size) if engine.has::<Body>(id) => {
                fill(Vec2::ZERO, size, 0.0, STEEL);
                fill(Vec2::ZERO, size - 2.0, 0.0, color);
            }
            Shape::Box(size) => fill(Vec2::ZERO, size, 0.0, color),
            _ => {}
        }
    }
    let asleep = engine.query::<&Body>().filter(|body| body.is_asleep()).count();
    let text = format!("left and right drive, space drops a crate. asleep: {asleep}");
    list.text(Depth::HUD, vec2(8.0, 8.0), 2.0, &text, STEEL);
}
