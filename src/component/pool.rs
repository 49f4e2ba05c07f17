//! Object pools, which keep removed values of pooled types in order to reuse their heap buffers.
//!
//! Pools are not part of the world's state.

use std::any::Any;

use super::Component;

struct Pool<T> {
    /// Creates the default value. Each reset calls it, since clones of a single default might share
    /// an `Arc`.
    make_default: fn() -> T,
    spare: Vec<T>,
    /// The number of values taken and not yet recycled. The pool accepts only that many, or it
    /// would grow forever in a game that never takes any.
    outstanding: usize,
}

#[derive(Default)]
pub struct Pools(Vec<Option<Box<dyn Any + Send + Sync>>>);

impl Pools {
    /// Returns a default value, which is a recycled one if `T` is pooled and one is available.
    pub fn take<T: Component + Default>(&mut self) -> T {
        if T::__reset().is_none() {
            return T::default();
        }
        let index = T::__id().index();
        if self.0.len() <= index {
            self.0.resize_with(index + 1, || None);
        }
        let new =
            || Box::new(Pool { make_default: T::default, spare: Vec::new(), outstanding: 0 }) as _;
        let pool: &mut Pool<T> =
            self.0[index].get_or_insert_with(new).downcast_mut().expect("one id, one type");
        pool.outstanding += 1;
        pool.spare.pop().unwrap_or_default()
    }

    /// Resets the value and keeps it if its pool accepts it. Otherwise the value is dropped.
    #[inline]
    pub fn recycle<T: Component>(&mut self, value: Option<T>) {
        if let (Some(reset), Some(mut value)) = (T::__reset(), value)
            && let Some(Some(pool)) = self.0.get_mut(T::__id().index())
            && let Some(pool) = pool.downcast_mut::<Pool<T>>().filter(|pool| pool.outstanding > 0)
        {
            reset(&mut value, &(pool.make_default)());
            pool.outstanding -= 1;
            pool.spare.push(value);
        }
    }
}
