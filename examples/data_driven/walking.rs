//! The game's one subsystem. It resolves its names once, and then works on columns of numbers.

use venus_ecs::Mask;
use venus_ecs::prelude::*;

pub struct Walking {
    fields: [Field; 5],
    walkers: Mask,
    visible: Mask,
    marked: Mask,
}

impl Walking {
    pub fn new(engine: &Engine) -> Result<Self> {
        let [x, y, dx, dy, health] =
            ["x", "y", "dx", "dy", "health"].map(|name| engine.field(name));
        Ok(Self {
            fields: [x?, y?, dx?, dy?, health?],
            walkers: engine.mask(&["Appearance", "Motion", "Health"], &[])?,
            visible: engine.mask(&["Appearance"], &[])?,
            marked: engine.mask(&["Marked"], &[])?,
        })
    }
}

fn report(id: EntityId, what: &str, entities: &Entities, tick: &mut Tick) -> Result<()> {
    let name = entities.entity(id).and_then(|entity| entity.name());
    let line = format!("tick {}: {} is {what}", tick.ticks(), name.unwrap_or(&id.to_string()));
    tick.emit(line);
    Ok(())
}

impl Subsystem for Walking {
    fn requirements(&self) -> Requirements {
        Requirements::from(&self.walkers)
    }

    fn init(&mut self, init: &mut Init<Self>) -> Result<()> {
        init.on_enter(&self.marked, |_, id, entities, tick| report(id, "marked", entities, tick));
        init.on_exit(&self.visible, |_, id, entities, tick| report(id, "gone", entities, tick));
        Ok(())
    }

    fn step(&mut self, group: &mut Group, tick: &mut Tick) -> Result<()> {
        let dt = f64::from(tick.dt());
        group.for_each_columns_mut(self.fields, |ids, [x, y, dx, dy, health]| {
            for row in 0..ids.len() {
                x[row] += dx[row] * dt;
                y[row] += dy[row] * dt;
                health[row] -= (dx[row].abs() + dy[row].abs()) * dt;
            }
        });
        let [.., health] = self.fields;
        for id in group.ids() {
            match group.number(id, health) {
                Some(..=0.0) => {
                    tick.despawn(id);
                }
                Some(..20.0) if !group.matches(id, &self.marked) => {
                    tick.add_json(id, "Marked", "{}")?
                }
                _ => {}
            }
        }
        Ok(())
    }
}
