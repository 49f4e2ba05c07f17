//! Buffers that each layer keeps from one tick to the next.

/// Some buffers grow with the number of entities in the whole world, so further layers share the
/// last.
const MAX_LAYERS: usize = 32;

/// A cache for each layer. A layer may get one that another has used, so it must check what it
/// finds.
#[derive(Default)]
pub struct PerLayer<T>(Vec<(i32, T)>);

impl<T: Default> PerLayer<T> {
    pub fn get(&mut self, layer: i32) -> &mut T {
        let found = self.0.iter().position(|&(own, _)| own == layer);
        if found.is_none() && self.0.len() < MAX_LAYERS {
            self.0.push((layer, T::default()));
        }
        let index = found.unwrap_or(self.0.len() - 1);
        &mut self.0[index].1
    }
}
