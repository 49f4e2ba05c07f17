//! Compares declared components with Rust ones that have the same `f64` fields, on 100,000 entities.

use venus_ecs::prelude::*;

use crate::components::tick;
use crate::harness::*;

const COUNT: u32 = 100_000;

#[derive(Clone, Component)]
struct Place([f64; 2]);

#[derive(Clone, Component)]
struct Pace([f64; 2]);

fn typed() -> Engine {
    let mut engine = Engine::new();
    engine.spawn_batch((0..COUNT).map(|number| (Place([number.into(), 0.0]), Pace([1.0, 2.0]))));
    engine
}

fn declared() -> (Engine, [Field; 4]) {
    let mut engine = Engine::new();
    engine.declare(r#"{"Components": {"Place": ["x", "y"], "Pace": ["dx", "dy"]}}"#).unwrap();
    for number in 0..COUNT {
        engine.spawn_template(&format!(r#"{{"x": {number}, "dx": 1, "dy": 2}}"#)).unwrap();
    }
    let fields = ["x", "y", "dx", "dy"].map(|name| engine.field(name).unwrap());
    (engine, fields)
}

fn typed_sum(engine: &mut Engine) -> u64 {
    engine.query::<&Place>().map(|Place([x, y])| x + y).sum::<f64>() as u64
}

fn declared_sum(engine: &mut Engine) -> u64 {
    let fields = ["x", "y"].map(|name| engine.field(name).unwrap());
    engine.columns(fields).flat_map(|(_, columns)| columns).flatten().sum::<f64>() as u64
}

struct Everything<F>(F);

impl<F: FnMut(&mut Group) + 'static> Subsystem for Everything<F> {
    fn requirements(&self) -> Requirements {
        Requirements::group::<()>()
    }

    fn step(&mut self, group: &mut Group, _: &mut Tick) -> Result<()> {
        self.0(group);
        Ok(())
    }
}

fn with_step(mut engine: Engine, step: impl FnMut(&mut Group) + 'static) -> Engine {
    engine.add_subsystem(Everything(step)).unwrap();
    engine
}

pub fn iterate() -> Vec<Case> {
    let typed = with_step(typed(), |group| {
        let all = group.query_mut::<(&mut Place, &Pace)>();
        all.for_each(|(Place([x, y]), Pace([dx, dy]))| (*x, *y) = (*x + dx, *y + dy));
    });
    let (declared, fields) = declared();
    let declared = with_step(declared, move |group| {
        group.for_each_columns_mut(fields, |_, [x, y, dx, dy]| {
            let rows = x.iter_mut().zip(y).zip(dx.iter().zip(&*dy));
            rows.for_each(|((x, y), (dx, dy))| (*x, *y) = (*x + dx, *y + dy));
        });
    });
    vec![
        case((VENUS, "typed"), typed, tick, typed_sum),
        case((VENUS, "declared"), declared, tick, declared_sum),
    ]
}

pub fn by_id() -> Vec<Case> {
    let typed = with_step(typed(), |group| {
        group.ids().for_each(|id| group.get_mut::<Place>(id).unwrap().0[0] += 1.0);
    });
    let (declared, [x, ..]) = declared();
    let declared = with_step(declared, move |group| {
        group.ids().for_each(|id| *group.number_mut(id, x).unwrap() += 1.0);
    });
    vec![
        case((VENUS, "typed"), typed, tick, typed_sum),
        case((VENUS, "declared"), declared, tick, declared_sum),
    ]
}
