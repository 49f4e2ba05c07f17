use venus_ecs::prelude::*;

#[derive(Clone, Component)]
struct Health(i32);

//~ E0502
fn despawn_while_walking(engine: &mut Engine) {
    for id in engine.query::<EntityId>() {
        engine.despawn(id);
    }
}

struct Cheat;

//~ E0596
impl Drawer for Cheat {
    type Canvas = ();

    fn draw(&mut self, group: &Group, _: &Frame, _: &mut ()) -> Result<()> {
        group.query_mut::<&mut Health>().for_each(|health| health.0 = 100);
        Ok(())
    }
}

fn main() {}
