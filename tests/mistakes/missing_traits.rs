use venus_ecs::prelude::*;

//~ `NotClone` must be `Clone` to be a component
//~ write `#[derive(Clone, Component)]`
#[derive(Component)]
struct NotClone;

//~ NoSerde: serde::Deserialize
#[derive(Clone, Component)]
#[component(save = "no_serde")]
struct NoSerde;

struct Plain;

fn main() {
    let mut engine = Engine::new();
    //~ `(Plain, u8)` can't be spawned
    let id = engine.spawn((Plain, 3u8));
    //~ `Plain` is not a component
    //~ add `#[derive(Clone, Component)]` to the type
    engine.get::<Plain>(id);
    //~ `Plain` is not a subsystem
    engine.add_subsystem(Plain);
}
