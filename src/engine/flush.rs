//! Empties the command queue: delivers its events and applies its commands, in order.

use std::any::Any;

use super::Engine;
use crate::bus::Addressed;
use crate::commands::{Applier, CommandQueue, Op, Origin, Route};
use crate::entity::EntityId;
use crate::error::{Error, short_type_name};

impl Engine {
    /// Applies everything that is queued, and everything that this causes to be queued.
    #[inline]
    pub(super) fn flush(&mut self) {
        if self.commands.buffer.has_written() {
            self.commands.buffer.seal();
            self.drain_stack(self.commands.buffer.stack.len(), 0);
        }
        if !self.commands.buffer.batched.is_empty() {
            self.deliver_batches();
        }
    }

    /// Calls the batch handlers of one event type after another, and applies what they queue. The
    /// event limit applies to the batches that this causes.
    fn deliver_batches(&mut self) {
        let (mut roots, mut descendants) = (self.commands.buffer.batched.len(), 0);
        let limit = self.event_limit;
        while !self.commands.buffer.batched.is_empty() {
            let lane = self.commands.buffer.batched.remove(0);
            let Route::Topic(topic) = self.commands.buffer.route(lane) else { continue };
            let was_within_limit = descendants <= limit;
            let mut may_run = |len| {
                descendants += if roots == 0 { len } else { 0 };
                descendants <= limit
            };
            let (delivery, bus, _) = self.delivery();
            bus.topics[topic].deliver_batch(lane, &mut may_run, delivery);
            roots = roots.saturating_sub(1);
            if was_within_limit && descendants > limit {
                self.report_event_limit(Some(topic), None);
            }
            self.commands.buffer.seal();
            self.drain_stack(self.commands.buffer.stack.len(), 0);
        }
    }

    /// Delivers an event that is not in the queue, and applies what its handlers queue. The batch
    /// handlers wait for the next `flush`.
    pub(super) fn deliver_borrowed(&mut self, event: &dyn Any, sender: Origin) {
        self.commands.buffer.set_delivering(sender);
        let topic = match event.downcast_ref::<Addressed<Box<dyn Any>>>() {
            Some(Addressed { address, event }) => self.deliver_to(*address, &**event, None),
            None => self.deliver_to_topic(event),
        };
        let descendants = self.commands.buffer.seal();
        if descendants > self.event_limit {
            self.report_event_limit(topic, None);
        }
        self.drain_stack(0, descendants);
    }

    /// Calls the event's plain handlers, and returns the index of its topic, if it has one.
    pub(super) fn deliver_to_topic(&mut self, event: &dyn Any) -> Option<usize> {
        let Route::Topic(topic) = self.commands.buffer.route_of(event.type_id())? else {
            return None;
        };
        let (delivery, bus, _) = self.delivery();
        bus.topics[topic].deliver_one(event, delivery);
        Some(topic)
    }

    /// The lowest `roots` operations on the stack were queued directly. Each one above them descends
    /// from one of those, and the event limit applies to the descendants of each root.
    fn drain_stack(&mut self, mut roots: usize, mut descendants: usize) {
        while let Some(op) = self.commands.buffer.stack.pop() {
            let is_root = self.commands.buffer.stack.len() < roots;
            if is_root {
                (roots, descendants) = (self.commands.buffer.stack.len(), 0);
            }
            self.over_event_limit = descendants > self.event_limit;
            let (mut topic, mut addressed) = (None, None);
            match op {
                Op::Despawn(id) => self.apply_despawns(id),
                Op::Batch { lane, count, sender } => {
                    self.commands.buffer.set_delivering(sender);
                    // Each of these stops early if more was queued, and returns how many it handled.
                    let done = match self.commands.buffer.route(lane) {
                        Route::Command(applier) => self.apply_commands(applier, lane, count),
                        Route::Engine(run_next) => {
                            addressed = run_next(self, lane);
                            1
                        }
                        Route::Topic(index) => {
                            self.deliver_events(*topic.insert(index), lane, count)
                        }
                    };
                    if done < count {
                        self.commands.buffer.stack.push(Op::Batch {
                            lane,
                            count: count - done,
                            sender,
                        });
                        roots += usize::from(is_root);
                    }
                }
            }
            if self.commands.buffer.has_written() {
                descendants += self.commands.buffer.seal();
                if !self.over_event_limit && descendants > self.event_limit {
                    self.report_event_limit(topic, addressed);
                }
            }
        }
        self.over_event_limit = false;
    }

    fn deliver_events(&mut self, topic: usize, lane: u32, count: usize) -> usize {
        if self.over_event_limit {
            self.commands.buffer.discard(lane, count);
            return count;
        }
        let (delivery, bus, _) = self.delivery();
        bus.topics[topic].deliver(lane, count, delivery)
    }

    fn apply_commands(&mut self, applier: Applier, lane: u32, count: usize) -> usize {
        let apply = |engine: &mut Self, count| {
            let Self { commands, world, errors, .. } = engine;
            (applier.apply)(commands, lane, count, &mut world.storage, errors);
            count
        };
        if !self.runs_hooks() {
            return apply(self, count);
        }
        let (id, change) = (applier.peek)(&mut self.commands.buffer, lane);
        self.with_hooks(id, change, |engine| apply(engine, 1))
    }

    /// Without hooks, children or relations to consider, it also applies the despawns that directly follow.
    fn apply_despawns(&mut self, first: EntityId) {
        let CommandQueue { buffer, flags, .. } = &mut self.commands;
        if self.hooks.is_empty() && !self.world.storage.has_links() {
            let mut first = Some(first);
            let ids = std::iter::from_fn(|| first.take().or_else(|| buffer.pop_despawn()));
            // Only an absent entity can be pending, so the others' flags stay out of the cache.
            self.world.storage.despawn_all(ids, |id| {
                flags.hold_despawn_if_pending(id);
            });
        } else if !flags.hold_despawn_if_pending(first) {
            self.despawn_trees(&[first]);
        }
    }

    #[cold]
    fn report_event_limit(&mut self, topic: Option<usize>, addressed: Option<&str>) {
        let event = match topic {
            Some(index) => self.bus.topics[index].event_name(),
            None => short_type_name(addressed.unwrap_or("hooks")),
        };
        self.errors.push(Error::EventLimit { event, limit: self.event_limit });
    }
}
