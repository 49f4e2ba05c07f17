//! Old values of pooled types, kept for their heap buffers. No part of the world's state.

use std::any::Any;

use super::Component;

struct Pool<T> {
    /// Called for each reset, since clones of one default might share an `Arc`.
    fresh: fn() -> T,
    spare: Vec<T>,
    /// No more come back than went out, or a game that never asks would only fill the pool.
    handed_out: usize,
}

#[derive(Default)]
pub struct Pools(Vec<Option<Box<dyn Any + Send + Sync>>>);

impl Pools {
    pub fn take<T: Component + Default>(&mut self) -> T {
        if T::__reset().is_none() {
            return T::default();
        }
        let index = T::__id().index();
        if self.0.len() <= index {
            self.0.resize_with(index + 1, || None);
        }
        let new = || Box::new(Pool { fresh: T::default, spare: Vec::new(), handed_out: 0 }) as _;
        let pool: &mut Pool<T> =
            self.0[index].get_or_insert_with(new).downcast_mut().expect("one id, one type");
        pool.handed_out += 1;
        pool.spare.pop().unwrap_or_default()
    }

    #[inline]
    pub fn recycle<T: Component>(&mut self, value: Option<T>) {
        if let (Some(reset), Some(mut value)) = (T::__reset(), value)
            && let Some(Some(pool)) = self.0.get_mut(T::__id().index())
            && let Some(pool) = pool.downcast_mut::<Pool<T>>().filter(|pool| pool.handed_out > 0)
        {
            reset(&mut value, &(pool.fresh)());
            pool.handed_out -= 1;
            pool.spare.push(value);
        }
    }
}
