//! Sorts a schedule by its phases and constraints. Where those leave a choice, its order stays.

use std::collections::BTreeSet;

use hashbrown::HashMap;

use crate::error::Error;

/// A part of the tick. The phases run in this order, and [`Options::phase`](crate::Options::phase)
/// puts a subsystem in one. Drawers are ordered by phase too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
#[doc(alias("Stage", "SystemSet", "ScheduleLabel"))]
pub enum TickPhase {
    /// For work that everything else in the tick depends on, such as reading input.
    First,
    /// For work that prepares the game logic, such as an enemy's senses.
    PreUpdate,
    /// For game logic and physics. It is the default.
    #[default]
    Update,
    /// For work that follows the game logic, such as a camera.
    PostUpdate,
    /// For work that needs the tick's final state, such as cleaning up.
    Last,
}

#[derive(Clone)]
pub struct Constraint {
    pub name: String,
    /// Whether the subsystem that it names may be absent.
    pub is_optional: bool,
}

#[derive(Default)]
pub struct Placement {
    pub phase: Option<TickPhase>,
    pub before: Vec<Constraint>,
    pub after: Vec<Constraint>,
}

impl Placement {
    pub fn constraints(&self) -> impl Iterator<Item = &Constraint> {
        self.before.iter().chain(&self.after)
    }
}

/// Returns the entries' indices in the order in which they must run, each with its phase.
pub fn sort(entries: &[(&str, &Placement)]) -> Result<Vec<(usize, TickPhase)>, Error> {
    let graph = Graph::new(entries);
    let order = graph.topological_order().map_err(|cycle| Error::OrderCycle {
        names: cycle.into_iter().map(|index| entries[index].0.to_owned()).collect(),
    })?;
    // The latest phase that an entry or its predecessors ask for, with the entry that does.
    let mut earliest: Vec<Option<(TickPhase, usize)>> = vec![None; entries.len()];
    for &index in &order {
        let inherited = graph.predecessors[index].iter().filter_map(|&other| earliest[other]).max();
        let own = entries[index].1.phase.map(|phase| (phase, index));
        if let (Some(first), Some(second)) = (inherited, own)
            && first.0 > second.0
        {
            return Err(Error::PhaseOrder {
                names: [first, second].map(|(_, index)| entries[index].0.to_owned()),
                phases: [first, second].map(|(phase, _)| format!("{phase:?}")),
            });
        }
        earliest[index] = own.or(inherited);
    }
    let mut phases = vec![TickPhase::Update; entries.len()];
    for &index in order.iter().rev() {
        let wanted =
            earliest[index].map_or(TickPhase::Update, |(phase, _)| phase.max(TickPhase::Update));
        let latest = graph.successors[index].iter().map(|&other| phases[other]);
        phases[index] = entries[index].1.phase.unwrap_or(latest.fold(wanted, TickPhase::min));
    }
    let mut sorted: Vec<_> = order.into_iter().map(|index| (index, phases[index])).collect();
    sorted.sort_by_key(|&(_, phase)| phase);
    Ok(sorted)
}

struct Graph {
    predecessors: Vec<Vec<usize>>,
    successors: Vec<Vec<usize>>,
}

impl Graph {
    fn new(entries: &[(&str, &Placement)]) -> Self {
        let by_name: HashMap<_, _> = entries.iter().map(|&(name, _)| name).zip(0..).collect();
        let empty = vec![Vec::new(); entries.len()];
        let mut graph = Self { predecessors: empty.clone(), successors: empty };
        for (index, (_, Placement { before, after, .. })) in entries.iter().enumerate() {
            // A plugin's constraint may name one of its own subsystems.
            let find =
                |other: &Constraint| by_name.get(&*other.name).copied().filter(|&i| i != index);
            let edges = before.iter().filter_map(find).map(|other| (index, other));
            for (first, second) in
                edges.chain(after.iter().filter_map(find).map(|other| (other, index)))
            {
                graph.successors[first].push(second);
                graph.predecessors[second].push(first);
            }
        }
        graph
    }

    /// Kahn's algorithm, which always takes the lowest index that is ready. The error is a cycle.
    fn topological_order(&self) -> Result<Vec<usize>, Vec<usize>> {
        let mut waits_for: Vec<_> = self.predecessors.iter().map(Vec::len).collect();
        let mut ready: BTreeSet<_> = (0..waits_for.len()).filter(|&i| waits_for[i] == 0).collect();
        let mut order = Vec::new();
        while let Some(index) = ready.pop_first() {
            order.push(index);
            for &next in &self.successors[index] {
                waits_for[next] -= 1;
                ready.extend((waits_for[next] == 0).then_some(next));
            }
        }
        // Every entry that is left has a predecessor that is left, so following those must repeat.
        let mut next = waits_for.iter().position(|&count| count > 0);
        let mut path = Vec::new();
        while let Some(index) = next {
            if let Some(start) = path.iter().position(|&visited| visited == index) {
                return Err(path.drain(start..).rev().collect());
            }
            path.push(index);
            next = self.predecessors[index].iter().copied().find(|&other| waits_for[other] > 0);
        }
        Ok(order)
    }
}
