//! The hooks of the test: what each one watches, and what it queues.

use super::operation::Edit;
use super::record::{Kind, Record, Value};
use crate::common::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hook {
    AAndPoint,
    AWithoutGlow,
    /// Its subsystem is limited to layers 0 and 1.
    SparseOrManaged,
}

/// The order in which hooks run. The first two belong to one subsystem, and the third to the next.
pub const HOOKS: [Hook; 3] = [Hook::AAndPoint, Hook::AWithoutGlow, Hook::SparseOrManaged];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Moment {
    Enter,
    Exit,
}

impl Hook {
    pub fn requirements(self) -> Requirements {
        match self {
            Self::AAndPoint => Requirements::group::<(A, Point)>(),
            Self::AWithoutGlow => Requirements::group::<A>().without::<Glow>(),
            Self::SparseOrManaged => Requirements::group::<Sparse>().then::<Managed>(),
        }
    }

    pub fn matches(self, record: &Record) -> bool {
        match self {
            Self::AAndPoint => record.has(Kind::A) && record.has(Kind::Point),
            Self::AWithoutGlow => record.has(Kind::A) && !record.has(Kind::Glow),
            Self::SparseOrManaged => {
                (record.has(Kind::Sparse) || record.has(Kind::Managed))
                    && (0..=1).contains(&record.layer)
            }
        }
    }
}

/// One call of a hook, with what the hook saw.
#[derive(Debug, PartialEq)]
pub struct HookCall {
    pub hook: Hook,
    pub moment: Moment,
    pub id: EntityId,
    pub record: Record,
    pub world_len: usize,
}

impl HookCall {
    /// Returns the edits that the hook queues. They trigger further hooks, but every chain ends.
    pub fn reaction(&self, setup_has_parents: bool) -> Vec<Edit> {
        let Self { hook, moment, id, ref record, .. } = *self;
        let debris = || Record::new(record.layer, [Value::Point(Point { x: 0.0, y: 0.0 })]);
        match (hook, moment, id.slot() % 4) {
            (Hook::AAndPoint, Moment::Enter, 0) => {
                vec![Edit::Add(id, Value::Managed(Managed(-1))), Edit::SetLayer(id, 0)]
            }
            (Hook::AAndPoint, Moment::Enter, 1) => vec![Edit::Remove(id, Kind::Point)],
            (Hook::AAndPoint, Moment::Exit, 2) => {
                vec![Edit::Spawn(debris()), Edit::SetName(id, "former")]
            }
            (Hook::AWithoutGlow, Moment::Enter, 0) => vec![Edit::Add(id, Value::Glow(Glow(-1)))],
            (Hook::AWithoutGlow, Moment::Enter, 3) if record.layer < 0 => {
                vec![Edit::Remove(id, Kind::A)]
            }
            (Hook::AWithoutGlow, Moment::Exit, _) => {
                record.link().map(Edit::Despawn).into_iter().collect()
            }
            (Hook::SparseOrManaged, Moment::Enter, 0) => {
                vec![Edit::Spawn(Record { parent: setup_has_parents.then_some(id), ..debris() })]
            }
            (Hook::SparseOrManaged, Moment::Enter, 1) => vec![Edit::Remove(id, Kind::Sparse)],
            (Hook::SparseOrManaged, Moment::Exit, 3) => vec![Edit::Despawn(id)],
            _ => Vec::new(),
        }
    }
}
