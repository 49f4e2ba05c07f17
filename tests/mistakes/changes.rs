use serde::{Deserialize, Serialize};
use venus_ecs::prelude::*;

#[derive(Serialize, Deserialize)]
struct Nameless;

//~ the change `Nameless` has no save name
impl WorldChange for Nameless {
    fn apply(&self, _: &mut Tick) -> Result<()> {
        Ok(())
    }
}

//~ belongs on an impl of `EntityChange` or `WorldChange`
#[change("misplaced")]
struct Misplaced;

fn main() {}
