//! Finds ways across tile maps, with the A* search of the pathfinding crate.
//!
//! Costs are whole numbers and neighbours come in a fixed order, so a search has the same result on
//! every platform.

use std::cell::Cell;
use std::fmt;

use pathfinding::directed::astar::astar;
use venus_2d::prelude::*;
use venus_2d::{Orientation, Stagger};

const STRAIGHT: u64 = 1000;
const DIAGONAL: u64 = 1414;
const MAX_COST: f32 = 1e6;

/// Finds the cheapest way between two cells of a [`TileMap`], in any orientation. A cell whose tile
/// collides is a wall, but a one-way tile stops only what enters it from above.
///
/// It suits whatever walks on a top-down map, or flies in a side view. It plans no jumps.
///
/// ```
/// # use venus_kit::prelude::*;
/// let mut walls = TileMap::default().with_solid(true);
/// walls.set(ivec2(1, 0), Tile::new(1));
/// let swamp = |cell: IVec2| Some(if cell.y < 0 { 5.0 } else { 1.0 });
/// let cells = Pathfinder::new(&walls).costs(swamp).cells(ivec2(0, 0), ivec2(2, 0))?;
/// assert_eq!(cells, [ivec2(0, 1), ivec2(1, 1), ivec2(2, 1), ivec2(2, 0)]);
/// # venus_ecs::anyhow::Ok(())
/// ```
#[doc(alias("AStar", "astar", "navigation"))]
#[must_use]
pub struct Pathfinder<'a> {
    /// The first one's cells are searched.
    maps: Vec<(&'a TileMap, Transform)>,
    cost: Box<dyn Fn(IVec2) -> Option<f32> + 'a>,
    has_diagonals: bool,
    drops: bool,
    limit: usize,
}

/// Why a [`Pathfinder`] found no way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum NoPath {
    /// The goal is in a wall, or the start is walled in.
    Blocked,
    /// The search reached its [limit](Pathfinder::limit). Maps have no edge, so a search from open
    /// ground to a goal that is walled in ends like this too.
    GaveUp,
}

impl fmt::Display for NoPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Blocked => "there is no path: walls block every way",
            Self::GaveUp => "no path was found: if the goal is far, raise `Pathfinder::limit`",
        })
    }
}

impl std::error::Error for NoPath {}

impl<'a> Pathfinder<'a> {
    /// Creates a finder for one map, whose points are those of the map's own space.
    pub fn new(map: &'a TileMap) -> Self {
        Self::with_maps(vec![(map, Transform::default())])
    }

    /// Creates a finder for all the tile maps of a layer that can collide, whose points are in world
    /// space. It searches the cells of the one whose cells are smallest.
    ///
    /// # Errors
    ///
    /// Returns an error if the layer has no such map.
    pub fn of(entities: &'a impl ReadEntities, layer: i32) -> Result<Self> {
        let maps = entities.query_all::<(EntityId, &TileMap)>().on_layer(layer);
        let mut maps: Vec<_> = maps
            .filter(|(_, map)| map.collides())
            .map(|(id, map)| (map, Transform::in_world(entities, id)))
            .collect();
        // A stretched map is a single object, whose cell is no measure for the others.
        maps.sort_by_key(|(map, place)| {
            (map.stretch, (map.cell_size * place.scale).element_product().to_bits())
        });
        ensure!(
            !maps.is_empty(),
            "layer {layer} has no tile map with walls: for open ground, use `Pathfinder::new`"
        );
        Ok(Self::with_maps(maps))
    }

    fn with_maps(maps: Vec<(&'a TileMap, Transform)>) -> Self {
        Self {
            maps,
            cost: Box::new(|_| Some(1.0)),
            has_diagonals: false,
            drops: false,
            limit: 20_000,
        }
    }

    /// Sets the cost of entering each cell, which is 1 by default and counts as at least that. A cell
    /// for which `cost` returns `None` is a wall.
    pub fn costs(self, cost: impl Fn(IVec2) -> Option<f32> + 'a) -> Self {
        Self { cost: Box::new(cost), ..self }
    }

    /// Also allows steps across the corners of four-sided cells, if they cut no wall's corner.
    pub fn diagonals(self) -> Self {
        let is_hexagonal = matches!(self.maps[0].0.orientation, Orientation::Hexagonal(..));
        Self { has_diagonals: !is_hexagonal, ..self }
    }

    /// Also allows steps down through one-way tiles, for a body that [drops](Body::drops).
    pub fn dropping(self) -> Self {
        Self { drops: true, ..self }
    }

    /// Sets the most cells that a search looks around, which is 20,000 by default.
    pub fn limit(self, limit: usize) -> Self {
        Self { limit, ..self }
    }

    /// Returns the cells to step on, up to and including `to`. The start isn't among them, and may be
    /// in a wall.
    ///
    /// # Errors
    ///
    /// Returns the reason if there is no way.
    pub fn cells(&self, from: IVec2, to: IVec2) -> Result<Vec<IVec2>, NoPath> {
        if from != to && self.entry_cost(to, false).is_none() {
            return Err(NoPath::Blocked);
        }
        let searched = Cell::new(0);
        let steps = |&cell: &IVec2| {
            searched.set(searched.get() + 1);
            self.steps(cell)
        };
        let is_over = |&cell: &IVec2| cell == to || searched.get() >= self.limit;
        let (cells, _) =
            astar(&from, steps, |&cell| self.estimate(cell, to), is_over).ok_or(NoPath::Blocked)?;
        if cells.last() == Some(&to) { Ok(cells[1..].to_vec()) } else { Err(NoPath::GaveUp) }
    }

    /// Returns the points to pass on the way between two points: the centres of the cells in between,
    /// and then `to`.
    ///
    /// # Errors
    ///
    /// Returns the reason if there is no way.
    pub fn points(&self, from: Vec2, to: Vec2) -> Result<Vec<Vec2>, NoPath> {
        let (map, place) = self.maps[0];
        let mut cells =
            self.cells(map.cell_at(place.unapply(from)), map.cell_at(place.unapply(to)))?;
        cells.pop();
        Ok(cells.into_iter().map(|cell| self.center(cell)).chain([to]).collect())
    }

    fn center(&self, cell: IVec2) -> Vec2 {
        let (map, place) = self.maps[0];
        place.apply(map.cell_area(cell).center())
    }

    fn entry_cost(&self, cell: IVec2, is_from_above: bool) -> Option<f32> {
        let is_blocked = self.maps.iter().enumerate().any(|(index, (map, place))| {
            let cell =
                if index == 0 { cell } else { map.cell_at(place.unapply(self.center(cell))) };
            map.blocks(cell) && (!map.is_one_way(cell) || is_from_above && !self.drops)
        });
        (self.cost)(cell).filter(|cost| !is_blocked && *cost < f32::INFINITY)
    }

    fn step_cost(&self, from: IVec2, to: IVec2, length: u64) -> Option<u64> {
        let cost = self.entry_cost(to, self.center(to).y > self.center(from).y)?;
        Some((cost.clamp(1.0, MAX_COST) * length as f32).round() as u64)
    }

    fn steps(&self, cell: IVec2) -> Vec<(IVec2, u64)> {
        let map = self.maps[0].0;
        let mut steps = Vec::with_capacity(8);
        steps.extend(
            map.neighbors(cell).filter_map(|to| Some((to, self.step_cost(cell, to, STRAIGHT)?))),
        );
        let sides = if self.has_diagonals { steps.len() } else { 0 };
        for (first, second) in (0..sides).flat_map(|a| (0..a).map(move |b| (a, b))) {
            // A corner's cell is the other one that two neighbours both touch.
            let ways = [steps[first].0, steps[second].0];
            let is_shared =
                |&to: &IVec2| to != cell && map.neighbors(ways[1]).any(|other| other == to);
            if let Some(to) = map.neighbors(ways[0]).find(is_shared)
                && ways.iter().all(|&way| self.step_cost(way, to, STRAIGHT).is_some())
            {
                steps.extend(self.step_cost(cell, to, DIAGONAL).map(|cost| (to, cost)));
            }
        }
        steps
    }

    /// Returns the cost of the way over open ground, which no way is cheaper than.
    fn estimate(&self, from: IVec2, to: IVec2) -> u64 {
        let apart = |stagger| {
            let (from, to) = (doubled(from, stagger), doubled(to, stagger));
            ((to.0 - from.0).abs(), (to.1 - from.1).abs())
        };
        let [a, b] = match self.maps[0].0.orientation {
            Orientation::Hexagonal(stagger, _) => {
                let (along, across) = apart(stagger);
                [across, (along - across).max(0) / 2]
            }
            Orientation::Staggered(stagger) => {
                let (along, across) = apart(stagger);
                [(along + across) / 2, (along - across) / 2]
            }
            _ => [0, 1].map(|axis| i64::from(to[axis]) - i64::from(from[axis])),
        }
        .map(i64::unsigned_abs);
        let saved = if self.has_diagonals { a.min(b) * (2 * STRAIGHT - DIAGONAL) } else { 0 };
        (a + b) * STRAIGHT - saved
    }
}

/// Returns a staggered cell's place along its row or column, in half cells, and the number of that line.
fn doubled(cell: IVec2, stagger: Stagger) -> (i64, i64) {
    let (x, y) = (i64::from(cell.x), i64::from(cell.y));
    let (along, line, shifted_parity) = match stagger {
        Stagger::OddRows => (x, y, 1),
        Stagger::EvenRows => (x, y, 0),
        Stagger::OddColumns => (y, x, 1),
        Stagger::EvenColumns => (y, x, 0),
    };
    (2 * along + i64::from(line & 1 == shifted_parity), line)
}
