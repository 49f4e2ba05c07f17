//! Pure rules: functions that read the world and return changes.

mod apply;
mod before;
mod change;
mod changes;

use anyhow::{Context, Result};
pub use apply::{add_topic, queue_changes};
pub use before::Before;
pub use change::{ChangeTarget, EntityChange, SavedEntityChange, SavedWorldChange, WorldChange};
pub use changes::Changes;

use crate::commands::Tick;
use crate::query::{Entities, Group, QueryIter, ReadOnlyQuery};
use crate::schedule::Requirements;
use crate::subsystem::{Init, Subsystem};
use crate::world::Span;

/// Rows for one job of a rule that is called for each entity.
const PIECE: u32 = 64;

/// Gets the group, and the piece of it that this job is to cover.
type RuleFn = Box<dyn Fn(&Before, &[Span]) -> Result<Changes> + Send + Sync>;

struct Rule {
    name: String,
    /// Among the groups of all rules.
    groups: std::ops::Range<usize>,
    in_pieces: bool,
    run: RuleFn,
}

struct Call {
    rule: usize,
    layer: i32,
    round: usize,
    spans: Vec<Span>,
}

/// A set of pure rules, added like any subsystem.
///
/// All its rules read the world as it was before the set ran, and so run side by side with the
/// `parallel` feature. Their [`Changes`] are then joined, by rule, layer and group, and applied.
/// If a rule fails, none are. Last, they are emitted as an event, unless there are none.
///
/// ```
/// # use serde::{Deserialize, Serialize};
/// # use venus_ecs::prelude::*;
/// #[derive(Clone, Component)]
/// struct Height(i32);
///
/// #[derive(Serialize, Deserialize)]
/// struct Fall(i32);
///
/// #[change("fall")]
/// impl EntityChange for Fall {
///     fn apply(&self, entity: &mut ChangeTarget) -> Result<()> {
///         entity.get_mut::<Height>()?.0 -= self.0;
///         Ok(())
///     }
/// }
///
/// let rules = Rules::new("nature").each::<(EntityId, &Height)>("gravity", |(id, height), _| {
///     Ok(Changes::from_iter((height.0 > 0).then_some((id, Fall(1)))))
/// });
/// let mut engine = Engine::new();
/// engine.add_subsystem(rules)?;
/// let apple = engine.spawn(Height(3));
/// engine.step(1.0)?;
/// assert_eq!(engine.get::<Height>(apple).map(|height| height.0), Some(2));
/// # anyhow::Ok(())
/// ```
#[must_use]
pub struct Rules {
    name: String,
    rules: Vec<Rule>,
    requirements: Requirements,
    calls: Vec<Call>,
}

impl Rules {
    /// A set with no rules yet. `name` is its name as a subsystem.
    pub fn new(name: &str) -> Self {
        let (rules, requirements, calls) = Default::default();
        Self { name: name.to_owned(), rules, requirements, calls }
    }

    /// Adds a rule that is called as a subsystem's `step` is: for each layer and group that match
    /// anything, or once if there are no requirements.
    pub fn rule(
        self,
        name: &str,
        requirements: Requirements,
        rule: impl Fn(&Before) -> Result<Changes> + Send + Sync + 'static,
    ) -> Self {
        self.add(name, requirements, false, Box::new(move |before, _| rule(before)))
    }

    /// Adds a rule that is called for each entity that matches `Q`. Threads share even one layer.
    pub fn each<Q: ReadOnlyQuery + 'static>(
        self,
        name: &str,
        rule: impl Fn(Q::Item<'_>, &Before) -> Result<Changes> + Send + Sync + 'static,
    ) -> Self {
        let run: RuleFn = Box::new(move |before, piece| {
            let mut all = Changes::new();
            for item in QueryIter::<Q>::shared(before.structure, before.stores, piece) {
                all.append(rule(item, before)?);
            }
            Ok(all)
        });
        self.add(name, Requirements::of_query::<Q>(), true, run)
    }

    fn add(mut self, name: &str, requirements: Requirements, in_pieces: bool, run: RuleFn) -> Self {
        let groups = self.requirements.append(requirements);
        self.rules.push(Rule { name: name.to_owned(), groups, in_pieces, run });
        self
    }

    /// Each call, with the rows that one job covers.
    fn jobs(&self, entities: &Entities) -> Vec<(&Call, Option<Span>)> {
        let mut jobs = Vec::new();
        for call in &self.calls {
            if !self.rules[call.rule].in_pieces {
                jobs.push((call, None));
                continue;
            }
            for &span in &call.spans {
                let end = span.start + entities.structure.tables.ids(span).len() as u32;
                let starts = (span.start..end).step_by(PIECE as usize);
                let pieces =
                    starts.map(|start| Span { start, end: end.min(start + PIECE), ..span });
                jobs.extend(pieces.map(|piece| (call, Some(piece))));
            }
        }
        jobs
    }
}

impl Subsystem for Rules {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn requirements(&self) -> Requirements {
        self.requirements.clone()
    }

    fn init(&mut self, init: &mut Init<Self>) -> Result<()> {
        init.on_bus(add_topic);
        Ok(())
    }

    fn begin(&mut self, _: &mut Entities, _: &mut Tick) -> Result<()> {
        let once = (0..self.rules.len()).filter(|&rule| self.rules[rule].groups.is_empty());
        self.calls.clear();
        self.calls.extend(once.map(|rule| Call { rule, layer: 0, round: 0, spans: Vec::new() }));
        Ok(())
    }

    /// Only notes the call, so that `end` can make all at once.
    fn step(&mut self, group: &mut Group, _: &mut Tick) -> Result<()> {
        if let Some(rule) = self.rules.iter().position(|rule| rule.groups.contains(&group.round)) {
            let round = group.round - self.rules[rule].groups.start;
            self.calls.push(Call { rule, layer: group.layer, round, spans: group.spans.to_vec() });
        }
        Ok(())
    }

    fn end(&mut self, entities: &mut Entities, tick: &mut Tick) -> Result<()> {
        self.calls.sort_unstable_by_key(|call| (call.rule, call.layer, call.round));
        let (structure, stores, resources) =
            (entities.structure, &*entities.stores, &*tick.resources);
        let (catalog, dt, ticks) = (entities.catalog, tick.dt(), tick.ticks());
        let outcomes = map(self.jobs(entities), |(call, piece)| {
            let &Call { rule, layer, round, ref spans } = call;
            let before =
                Before { structure, stores, catalog, resources, spans, layer, round, dt, ticks };
            let Rule { name, groups, run, .. } = &self.rules[rule];
            run(&before, piece.as_slice()).with_context(|| match groups.is_empty() {
                true => format!("rule {name:?}"),
                false => format!("rule {name:?} on layer {layer}"),
            })
        });
        let mut changes = Changes::new();
        for outcome in outcomes {
            changes.append(outcome?);
        }
        if !changes.is_empty() {
            // Checking thereby also holds each `combine` to its promise.
            let is_second_run = tick.state.checking && tick.is_rerun();
            let combined = is_second_run.then(|| changes.combined());
            queue_changes(
                combined.as_ref().unwrap_or(&changes),
                Some(&self.name),
                &mut tick.commands.buffer,
            );
            tick.emit(changes);
        }
        Ok(())
    }
}

fn map<J: Send, R: Send>(jobs: Vec<J>, run: impl Fn(J) -> R + Send + Sync) -> Vec<R> {
    #[cfg(all(feature = "parallel", not(target_family = "wasm")))]
    if jobs.len() > 1 {
        use rayon::prelude::*;
        return jobs.into_par_iter().map(run).collect();
    }
    jobs.into_iter().map(run).collect()
}
