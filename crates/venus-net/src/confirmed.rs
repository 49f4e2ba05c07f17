//! Holds a game's events back until their ticks are final.

use std::any::type_name;
use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::{Rc, Weak};

use venus_ecs::crossbeam_channel::{Receiver, Sender, unbounded};
use venus_ecs::prelude::*;

/// Ticks are counted from the session's start, and an event's is the one that its step ends at.
pub trait Holding {
    /// What has come since the last call is of this tick.
    fn date(&mut self, tick: u64);
    fn forget_after(&mut self, tick: u64);
    fn release_until(&mut self, tick: u64);
}

struct Held<E> {
    fresh: Rc<RefCell<Vec<E>>>,
    dated: VecDeque<(u64, E)>,
    outlet: Sender<E>,
}

impl<E> Holding for Held<E> {
    fn date(&mut self, tick: u64) {
        self.dated.extend(self.fresh.borrow_mut().drain(..).map(|event| (tick, event)));
    }

    fn forget_after(&mut self, tick: u64) {
        self.dated.retain(|(at, _)| *at <= tick);
    }

    fn release_until(&mut self, tick: u64) {
        let count = self.dated.partition_point(|(at, _)| *at <= tick);
        // The game may have dropped its end.
        self.dated.drain(..count).for_each(|(_, event)| _ = self.outlet.send(event));
    }
}

/// A subsystem, because subscribers don't hear reruns. It does nothing once its session is dropped.
struct Listener<E>(Weak<RefCell<Vec<E>>>);

impl<E: Clone + 'static> Subsystem for Listener<E> {
    fn name(&self) -> String {
        format!("confirmed {}", type_name::<E>())
    }

    fn init(&mut self, init: &mut Init<Self>) -> Result<()> {
        init.on(|listener, event: &E, _, _| {
            listener
                .0
                .upgrade()
                .into_iter()
                .for_each(|fresh| fresh.borrow_mut().push(event.clone()));
            Ok(())
        });
        Ok(())
    }
}

pub fn hold<E: Clone + 'static>(engine: &mut Engine) -> Result<(Box<dyn Holding>, Receiver<E>)> {
    let (fresh, (outlet, receiver)) = (Rc::default(), unbounded());
    match engine.subsystem_mut::<Listener<E>>() {
        Some(listener) => {
            ensure!(
                listener.0.strong_count() == 0,
                "confirmed {} events have a receiver already: use that one",
                type_name::<E>()
            );
            listener.0 = Rc::downgrade(&fresh);
        }
        None => engine.add_subsystem(Listener(Rc::downgrade(&fresh)))?,
    }
    Ok((Box::new(Held { fresh, dated: VecDeque::new(), outlet }), receiver))
}
