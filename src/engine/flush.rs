//! The loop that empties the queue.

use super::Engine;
use crate::bus::Delivery;
use crate::entity::EntityId;
use crate::error::Error;
use crate::tick::{Applier, Op, Route, Tick};

impl Engine {
    /// Lets all that is queued take effect.
    #[inline]
    pub(super) fn flush(&mut self, dt: f32) {
        if self.work.has_written() {
            self.work.seal();
            self.empty_queue(dt, self.work.stack.len(), 0);
        }
    }

    /// Like `flush`, where all that is queued descends from one event of `topic`.
    pub(super) fn flush_descendants(&mut self, topic: usize, dt: f32) {
        let descendants = self.work.seal();
        if descendants > self.event_limit {
            self.report_limit(Some(topic));
        }
        self.empty_queue(dt, 0, descendants);
    }

    #[cold]
    fn report_limit(&mut self, topic: Option<usize>) {
        let event = topic.map_or("hooks".to_owned(), |index| self.bus.topics[index].event_name());
        self.errors.push(Error::EventLimit { event, limit: self.event_limit });
    }

    /// The ops below the height `roots` were queued directly; those above descend from one of them.
    fn empty_queue(&mut self, dt: f32, mut roots: usize, mut descendants: usize) {
        while let Some(op) = self.work.stack.pop() {
            let is_root = self.work.stack.len() < roots;
            if is_root {
                (roots, descendants) = (self.work.stack.len(), 0);
            }
            // Past the limit, changes still take effect, but nobody hears of anything.
            let heard = (descendants <= self.event_limit).then_some(dt);
            let mut topic = None;
            match op {
                Op::Despawn(id) => self.despawn_queued(id, heard),
                Op::Run { lane, count } => {
                    let done = match self.work.route(lane) {
                        Route::Apply(applier) => self.apply_queued(applier, lane, count, heard),
                        Route::Errand => self.run_errand(lane, heard),
                        Route::Topic(index) => {
                            self.deliver(*topic.insert(index), lane, count, heard)
                        }
                    };
                    if done < count {
                        self.work.stack.push(Op::Run { lane, count: count - done });
                        roots += usize::from(is_root);
                    }
                }
            }
            if self.work.has_written() {
                descendants += self.work.seal();
                if heard.is_some() && descendants > self.event_limit {
                    self.report_limit(topic);
                }
            }
        }
    }

    /// These return how many of the `count` values they have dealt with.
    fn deliver(&mut self, topic: usize, lane: u32, count: usize, heard: Option<f32>) -> usize {
        let Some(dt) = heard else {
            self.work.discard(lane, count);
            return count;
        };
        let (entities, tick) = Tick::open(&mut self.world, &mut self.work, dt);
        let (members, errors) = (&mut self.subsystems.members, &mut self.errors);
        self.bus.topics[topic].deliver(lane, count, Delivery { members, entities, tick, errors })
    }

    fn apply_queued(
        &mut self,
        applier: Applier,
        lane: u32,
        count: usize,
        heard: Option<f32>,
    ) -> usize {
        let apply = |engine: &mut Self, count| {
            (applier.apply)(&mut engine.work, lane, count, &mut engine.world, &mut engine.errors);
            count
        };
        match heard.filter(|_| !self.hooks.is_empty()) {
            Some(dt) => {
                let (id, edit) = (applier.peek)(&mut self.work, lane);
                self.reshape(id, edit, dt, |engine| apply(engine, 1))
            }
            None => apply(self, count),
        }
    }

    fn despawn_queued(&mut self, id: EntityId, heard: Option<f32>) {
        if self.hooks.is_empty() && self.world.layout.family.is_empty() {
            self.work.apply_despawns(id, &mut self.world);
        } else if !self.work.marks.holds_despawn(id) {
            self.despawn_trees(&[id], heard);
        }
    }
}
