//! Effects, which are despawned when their animation ends.

use venus_app::prelude::*;

/// Marks an entity to be despawned when its clip ends.
#[derive(Clone, Default, Serialize, Deserialize, Component)]
#[component(save = "fleeting")]
struct Fleeting;

pub fn puff(at: Vec2, tick: &mut Tick) -> Result<()> {
    tick.spawn_prefab(Prefab::from("puff").with(Transform::from(at)))?;
    Ok(())
}

pub fn cleanup() -> impl Subsystem {
    on_event("Effects", |ended: &ClipEnded, entities, tick| {
        if entities.has::<Fleeting>(ended.entity) {
            tick.despawn(ended.entity);
        }
        Ok(())
    })
}
