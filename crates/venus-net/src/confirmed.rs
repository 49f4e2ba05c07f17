//! Buffers a game's events until their ticks can no longer be rolled back.

use std::any::type_name;
use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::{Rc, Weak};

use venus_ecs::crossbeam_channel::{Receiver, Sender, unbounded};
use venus_ecs::prelude::*;

/// The buffered events of one type. Ticks are counted from the start of the session, and an event
/// belongs to the tick that its step ends at.
pub trait EventBuffer {
    /// Assigns `tick` to the events that were emitted since the last call.
    fn stamp(&mut self, tick: u64);
    /// Drops the events of the ticks that were rolled back.
    fn discard_after(&mut self, tick: u64);
    /// Sends the events of all ticks up to `tick` to the game.
    fn release_until(&mut self, tick: u64);
}

struct TypedBuffer<E> {
    incoming: Rc<RefCell<Vec<E>>>,
    pending: VecDeque<(u64, E)>,
    sender: Sender<E>,
}

impl<E> EventBuffer for TypedBuffer<E> {
    fn stamp(&mut self, tick: u64) {
        self.pending.extend(self.incoming.borrow_mut().drain(..).map(|event| (tick, event)));
    }

    fn discard_after(&mut self, tick: u64) {
        self.pending.retain(|(event_tick, _)| *event_tick <= tick);
    }

    fn release_until(&mut self, tick: u64) {
        let count = self.pending.partition_point(|(event_tick, _)| *event_tick <= tick);
        for (_, event) in self.pending.drain(..count) {
            // This fails only if the game has dropped its receiver.
            let _ = self.sender.send(event);
        }
    }
}

/// Collects the events. It is a subsystem because subscribers don't receive the events of
/// resimulated ticks. It does nothing once its session is dropped.
struct Listener<E>(Weak<RefCell<Vec<E>>>);

impl<E: Clone + 'static> Subsystem for Listener<E> {
    fn name(&self) -> String {
        format!("confirmed {}", type_name::<E>())
    }

    fn init(&mut self, init: &mut Init<Self>) -> Result<()> {
        init.on(|listener, event: &E, _, _| {
            if let Some(incoming) = listener.0.upgrade() {
                incoming.borrow_mut().push(event.clone());
            }
            Ok(())
        });
        Ok(())
    }
}

pub fn buffer_events<E: Clone + 'static>(
    engine: &mut Engine,
) -> Result<(Box<dyn EventBuffer>, Receiver<E>)> {
    let (incoming, (sender, receiver)) = (Rc::default(), unbounded());
    match engine.subsystem_mut::<Listener<E>>() {
        Some(listener) => {
            ensure!(
                listener.0.strong_count() == 0,
                "confirmed {} events already have a receiver: use that one",
                type_name::<E>()
            );
            listener.0 = Rc::downgrade(&incoming);
        }
        None => engine.add_subsystem(Listener(Rc::downgrade(&incoming)))?,
    }
    Ok((Box::new(TypedBuffer { incoming, pending: VecDeque::new(), sender }), receiver))
}
