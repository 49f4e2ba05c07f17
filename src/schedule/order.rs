//! Sorts a schedule by its phases and constraints. Where those leave a choice, its order stays.

use hashbrown::HashMap;

use crate::error::Error;
use crate::sort::sort_by_key;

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
    /// The name of the plugin that added the entry.
    pub plugin: Option<String>,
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
    let mut list: Vec<_> = (0..entries.len()).collect();
    sort_by_key(&mut list, |&index| phases[index]);
    let list = graph.rearrange(list, |a, b| {
        let plugin = |index: usize| &entries[index].1.plugin;
        phases[a] == phases[b] && plugin(a).is_some() && plugin(a) == plugin(b)
    });
    Ok(list.into_iter().map(|index| (index, phases[index])).collect())
}

struct Graph {
    predecessors: Vec<Vec<usize>>,
    successors: Vec<Vec<usize>>,
    /// The predecessors that each entry named itself, with `after`.
    awaited: Vec<Vec<usize>>,
}

impl Graph {
    fn new(entries: &[(&str, &Placement)]) -> Self {
        let by_name: HashMap<_, _> = entries.iter().map(|&(name, _)| name).zip(0..).collect();
        let empty = || vec![Vec::new(); entries.len()];
        let mut graph = Self { predecessors: empty(), successors: empty(), awaited: empty() };
        for (index, (_, Placement { before, after, .. })) in entries.iter().enumerate() {
            // A plugin's constraint may name one of its own subsystems.
            let find =
                |other: &Constraint| by_name.get(&*other.name).copied().filter(|&i| i != index);
            for other in before.iter().filter_map(find) {
                graph.add_edge(index, other);
            }
            for other in after.iter().filter_map(find) {
                graph.add_edge(other, index);
                graph.awaited[index].push(other);
            }
        }
        graph
    }

    fn add_edge(&mut self, first: usize, second: usize) {
        self.successors[first].push(second);
        self.predecessors[second].push(first);
    }

    /// Makes `list` meet the constraints by moving the entries that stated them: forwards for a
    /// `before`, and backwards for an `after`. Entries that `belong_together` keep their order if
    /// they can, so one of them takes the others along.
    fn rearrange(
        mut self,
        mut list: Vec<usize>,
        belong_together: impl Fn(usize, usize) -> bool,
    ) -> Vec<usize> {
        let mut rank = vec![0; list.len()];
        for (position, &index) in list.iter().enumerate() {
            rank[index] = position;
        }
        if list.iter().all(|&index| self.predecessors[index].iter().all(|&p| rank[p] < rank[index]))
        {
            return list;
        }
        for (position, &second) in list.iter().enumerate() {
            for &first in list[..position].iter().filter(|&&first| belong_together(first, second)) {
                let mut earlier = Vec::new();
                self.append_with_predecessors(first, &mut earlier);
                if !earlier.contains(&second) {
                    self.add_edge(first, second);
                }
            }
        }
        // The rank of the last entry that each must wait for.
        let mut waits_until = vec![None; list.len()];
        for index in self.topological_order().expect("no new edge closes a cycle") {
            let awaited = self.awaited[index].iter().map(|&other| Some(rank[other]));
            let inherited = self.predecessors[index].iter().map(|&other| waits_until[other]);
            waits_until[index] = awaited.chain(inherited).max().flatten();
        }
        let key = |&index: &usize| match waits_until[index] {
            Some(last) if last > rank[index] => (last, 1 + rank[index]),
            _ => (rank[index], 0),
        };
        sort_by_key(&mut list, key);
        for predecessors in &mut self.predecessors {
            sort_by_key(predecessors, key);
        }
        let mut order = Vec::new();
        for index in list {
            self.append_with_predecessors(index, &mut order);
        }
        order
    }

    /// Appends whatever `order` lacks of an entry's predecessors, and then of the entry itself.
    fn append_with_predecessors(&self, index: usize, order: &mut Vec<usize>) {
        if !order.contains(&index) {
            for &other in &self.predecessors[index] {
                self.append_with_predecessors(other, order);
            }
            order.push(index);
        }
    }

    /// Kahn's algorithm. The error is a cycle.
    fn topological_order(&self) -> Result<Vec<usize>, Vec<usize>> {
        let mut waits_for: Vec<_> = self.predecessors.iter().map(Vec::len).collect();
        let mut ready: Vec<_> = (0..waits_for.len()).filter(|&i| waits_for[i] == 0).collect();
        let mut order = Vec::new();
        while let Some(index) = ready.pop() {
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
