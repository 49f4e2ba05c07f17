use venus_ecs::prelude::*;

struct Mine;

//~ Sealed
impl ReadResources for Mine {
    fn resource<T: Component>(&self) -> Result<&T, venus_ecs::Error> {
        panic!()
    }
}

fn main() {}
