//! Keeps edits away from the layers and the tile maps that are locked or hidden.

use venus_ecs::prelude::*;

use super::hierarchy::tree;
use super::list::label;

pub struct Closed {
    pub layers: Vec<i32>,
    pub ids: Vec<EntityId>,
}

impl Closed {
    pub fn check_layer(&self, layer: i32) -> Result<()> {
        ensure!(
            !self.layers.contains(&layer),
            "layer {layer} is locked or hidden: unlock and show it, or pick another"
        );
        Ok(())
    }

    pub fn check(&self, engine: &Engine, id: EntityId) -> Result<()> {
        match self.reason(engine, id) {
            Some(reason) => bail!("{:?} {reason}: unlock and show it first", label(engine, id)),
            None => Ok(()),
        }
    }

    /// Checks an entity and its descendants, for a change that reaches them too.
    pub fn check_tree(&self, engine: &Engine, root: EntityId) -> Result<()> {
        self.check(engine, root)?;
        for id in tree(engine, root) {
            if let Some(reason) = self.reason(engine, id) {
                let [parent, child] = [root, id].map(|id| label(engine, id));
                bail!("{child:?} goes with {parent:?}, and {reason}: unlock and show it first");
            }
        }
        Ok(())
    }

    fn reason(&self, engine: &Engine, id: EntityId) -> Option<String> {
        let layer = engine.entity(id)?.layer();
        if self.layers.contains(&layer) {
            return Some(format!("is on layer {layer}, which is locked or hidden"));
        }
        self.ids.contains(&id).then(|| "is locked or hidden".to_owned())
    }
}
