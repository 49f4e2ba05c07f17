//! Pure rules: functions that read the world and return their changes as data.
//!
//! `Rules` is one subsystem, whose requirements are those of all its rules. Its `step` only records
//! each call. Its `end` splits the calls into jobs, runs them (in parallel, with that feature), and
//! concatenates their `Changes`. `apply.rs` then passes each change through the command queue.
//!
//! Invariants:
//! - Every rule in a set reads the same world, because nothing is applied until all have returned.
//! - Results are joined by rule, layer, group and row, so the number of threads has no effect.
//! - If any rule fails, none of the set's changes are applied.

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

/// The number of rows in one job of a rule that is called for each entity.
const CHUNK_LEN: u32 = 64;

/// A rule. It receives the group, and the chunk of that group which the job covers.
type RuleFn = Box<dyn Fn(&Before, &[Span]) -> Result<Changes> + Send + Sync>;

struct Rule {
    name: String,
    /// The indices of this rule's groups among those of all rules.
    groups: std::ops::Range<usize>,
    is_chunked: bool,
    run: RuleFn,
}

struct RuleCall {
    rule: usize,
    layer: i32,
    round: usize,
    spans: Vec<Span>,
}

/// A set of pure rules. Add it to the engine like any other subsystem.
///
/// Every rule reads the world as it was before the set ran, so the rules run in parallel with the
/// `parallel` feature. Their [`Changes`] are then joined, in the order of rule, layer and group,
/// and applied. If any rule fails, no changes are applied. Finally the changes are emitted as an
/// event, unless there are none.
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
    calls: Vec<RuleCall>,
}

impl Rules {
    /// Creates an empty set. `name` is its name as a subsystem.
    pub fn new(name: &str) -> Self {
        let (rules, requirements, calls) = Default::default();
        Self { name: name.to_owned(), rules, requirements, calls }
    }

    /// Adds a rule that is called like a subsystem's `step`: once for each layer and group that
    /// match an entity, or once in each tick if there are no requirements.
    pub fn rule(
        self,
        name: &str,
        requirements: Requirements,
        rule: impl Fn(&Before) -> Result<Changes> + Send + Sync + 'static,
    ) -> Self {
        self.add(name, requirements, false, Box::new(move |before, _| rule(before)))
    }

    /// Adds a rule that is called for each entity that matches `Q`. Even the entities of one layer
    /// are divided among threads.
    pub fn each<Q: ReadOnlyQuery + 'static>(
        self,
        name: &str,
        rule: impl Fn(Q::Item<'_>, &Before) -> Result<Changes> + Send + Sync + 'static,
    ) -> Self {
        let run: RuleFn = Box::new(move |before, chunk| {
            let mut all = Changes::new();
            for item in QueryIter::<Q>::shared(before.structure, before.stores, chunk) {
                all.append(rule(item, before)?);
            }
            Ok(all)
        });
        self.add(name, Requirements::of_query::<Q>(), true, run)
    }

    fn add(
        mut self,
        name: &str,
        requirements: Requirements,
        is_chunked: bool,
        run: RuleFn,
    ) -> Self {
        let groups = self.requirements.append(requirements);
        self.rules.push(Rule { name: name.to_owned(), groups, is_chunked, run });
        self
    }

    /// Returns the jobs. Each is a call, with the rows to cover if the rule is chunked.
    fn jobs(&self, entities: &Entities) -> Vec<(&RuleCall, Option<Span>)> {
        let mut jobs = Vec::new();
        for call in &self.calls {
            if !self.rules[call.rule].is_chunked {
                jobs.push((call, None));
                continue;
            }
            for &span in &call.spans {
                let end = span.start + entities.structure.tables.ids(span).len() as u32;
                let starts = (span.start..end).step_by(CHUNK_LEN as usize);
                let chunks =
                    starts.map(|start| Span { start, end: end.min(start + CHUNK_LEN), ..span });
                jobs.extend(chunks.map(|chunk| (call, Some(chunk))));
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
        self.calls.extend(once.map(|rule| RuleCall {
            rule,
            layer: 0,
            round: 0,
            spans: Vec::new(),
        }));
        Ok(())
    }

    /// Only records the call, so that `end` can run all the calls together.
    fn step(&mut self, group: &mut Group, _: &mut Tick) -> Result<()> {
        if let Some(rule) = self.rules.iter().position(|rule| rule.groups.contains(&group.round)) {
            let round = group.round - self.rules[rule].groups.start;
            self.calls.push(RuleCall {
                rule,
                layer: group.layer,
                round,
                spans: group.spans.to_vec(),
            });
        }
        Ok(())
    }

    fn end(&mut self, entities: &mut Entities, tick: &mut Tick) -> Result<()> {
        self.calls.sort_unstable_by_key(|call| (call.rule, call.layer, call.round));
        let (structure, stores, resources) =
            (entities.structure, &*entities.stores, &*tick.resources);
        let (catalog, dt, ticks) = (entities.catalog, tick.dt(), tick.ticks());
        let results = run_jobs(self.jobs(entities), |(call, chunk)| {
            let &RuleCall { rule, layer, round, ref spans } = call;
            let before =
                Before { structure, stores, catalog, resources, spans, layer, round, dt, ticks };
            let Rule { name, groups, run, .. } = &self.rules[rule];
            run(&before, chunk.as_slice()).with_context(|| {
                if groups.is_empty() {
                    format!("rule {name:?}")
                } else {
                    format!("rule {name:?} on layer {layer}")
                }
            })
        });
        let mut changes = Changes::new();
        for result in results {
            changes.append(result?);
        }
        if !changes.is_empty() {
            // The determinism check's second run applies the combined changes, which tests that
            // each `combine` is exact.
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

fn run_jobs<J: Send, R: Send>(jobs: Vec<J>, run: impl Fn(J) -> R + Send + Sync) -> Vec<R> {
    #[cfg(all(feature = "parallel", not(target_family = "wasm")))]
    if jobs.len() > 1 {
        use rayon::prelude::*;
        return jobs.into_par_iter().map(run).collect();
    }
    jobs.into_iter().map(run).collect()
}
