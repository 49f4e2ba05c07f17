//! Turns an action into calls on the engine, from the loop or from inside it.

use std::cell::RefCell;
use std::rc::Rc;

use venus_ecs::{Filtered, TimerOptions};

use super::operation::{Action, Form, Line, NewIds, Report, Timer, Transition, UNIT, Write};
use super::value::{Data, Kind, Plain, Scope, Value, with_type};
use crate::common::*;
use crate::flow_types::*;

/// What the driver shares with the subsystems.
#[derive(Default)]
pub struct Notes {
    pub scripts: [Vec<Action>; 3],
    pub report: Report,
    pub new_ids: NewIds,
}

#[derive(Clone, Default)]
pub struct Shared(pub Rc<RefCell<Notes>>);

impl Shared {
    pub fn log(&self, line: Line) {
        self.0.borrow_mut().report.lines.push(line);
    }

    pub fn spawned(&self, ids: impl IntoIterator<Item = EntityId>) {
        self.0.borrow_mut().new_ids.entities.extend(ids);
    }
}

pub fn level(values: &[Value]) -> String {
    let members = values.iter().map(|(kind, data)| {
        let Data::Number(number) = data else { panic!("a level has only numbers") };
        format!(r#""flow:{kind:?}": {number}"#).to_lowercase()
    });
    format!(r#"{{"entities": [{{"components": {{{}}}}}]}}"#, Vec::from_iter(members).join(", "))
}

fn entity(values: &[Value]) -> Entity {
    let add = |entity: Entity, &(kind, data)| with_type!(kind, T => entity.with(T::new(data)));
    values.iter().fold(Entity::new(), add)
}

fn prefab(values: &[Value]) -> Prefab {
    let add = |prefab: Prefab, &(kind, data)| with_type!(kind, T => prefab.with(T::new(data)));
    values.iter().fold(Prefab::from("squire"), add)
}

fn options(timer: Timer) -> TimerOptions {
    let mut options = TimerOptions::new();
    if timer.repeats {
        options = options.repeat();
    }
    if timer.while_paused {
        options = options.while_paused();
    }
    if let Some(owner) = timer.owner {
        options = options.owned_by(owner);
    }
    if let Some(mode) = timer.state {
        options = options.in_state(mode);
    }
    options
}

fn bump(number: &mut i32, step: i32) {
    *number += i32::from(*number % step == 0);
}

type Knights<'a> = Filtered<&'a mut Hearts, With<Knight>>;
type Others<'a> = Filtered<&'a mut Hearts, Without<Knight>>;

/// `Engine` and `Entities` have these methods in common, but no trait for them.
macro_rules! write_to {
    ($entities:expr, $write:expr) => {
        match $write {
            Write::Set(id, (kind, data)) => with_type!(kind, T => {
                if let Some(value) = $entities.get_mut::<T>(id) {
                    *value = T::new(data);
                }
            }),
            Write::QueryMut(step) => {
                $entities.query_mut::<&mut Hearts>().for_each(|it| bump(&mut it.0, step));
            }
            Write::SparseQueryMut(step) => {
                for mark in $entities.query_mut::<&mut Mark>() {
                    bump(&mut mark.0, step);
                }
            }
            Write::SlicesMut(step) => {
                for hearts in $entities.slices_mut::<&mut Hearts>().flatten() {
                    bump(&mut hearts.0, step);
                }
            }
            Write::Queries(step) => $entities.queries::<(Knights, Others)>(|(mut a, mut b)| {
                a.iter_mut().for_each(|it| bump(&mut it.0, step));
                b.iter_mut().for_each(|it| bump(&mut it.0, step));
                Ok(())
            })?,
            Write::Retarget(from, to) => {
                let links = $entities.query_mut::<(Option<&mut Aims>, Option<&mut OwnedBy>)>();
                for (aims, owned) in links {
                    let targets = [aims.map(|it| &mut it.0), owned.map(|it| &mut it.0)];
                    for target in targets.into_iter().flatten().filter(|target| **target == from) {
                        *target = to;
                    }
                }
            }
        }
    };
}

/// The actions whose calls read the same on an `Engine` and on a `Tick`.
macro_rules! call_on {
    ($on:expr, $action:expr, $shared:expr) => {
        match *$action {
            Action::StartTimer(timer) => {
                let seconds = timer.units as f32 * UNIT;
                let id = $on.emit_after_with(seconds, Ring(timer.ring), options(timer))?;
                $shared.0.borrow_mut().new_ids.timers.push_back(id);
            }
            Action::CancelTimer(id) => $shared.log(Line::Cancelled($on.cancel_timer(id))),
            Action::RemoveHandler(name) => $on.remove_handler(name)?,
            Action::RestoreHandler(name) => $on.restore_handler(name)?,
            Action::Spawn(form, ref values) => $shared.spawned([match (form, &values[..]) {
                (Form::Tuple, &[(kind, data), (_, mark)]) => {
                    with_type!(kind, T => $on.spawn((T::new(data), Mark::new(mark))))
                }
                (Form::Batch, &[(kind, data), (_, mark)]) => {
                    with_type!(kind, T => $on.spawn_batch([(T::new(data), Mark::new(mark))])[0])
                }
                (Form::Prefab, _) => $on.spawn_prefab(prefab(values))?,
                _ => $on.spawn(entity(values)),
            }]),
            _ => unreachable!("the caller handles the others"),
        }
    };
}

/// Returns whether the call succeeded, if it is one that may fail.
pub fn direct(engine: &mut Engine, action: &Action, shared: &Shared) -> Result<bool> {
    let result = match *action {
        Action::Add(id, (kind, data)) => {
            with_type!(kind, T => engine.add(id, T::new(data)).map(drop))
        }
        Action::Remove(id, kind) => {
            return Ok(with_type!(kind, T => engine.remove::<T>(id).is_some()));
        }
        Action::Despawn(id) => return Ok(engine.despawn(id)),
        Action::Emit { target, rises: false, ring } => engine.emit_to(target, Ring(ring)),
        Action::Emit { target, rises: true, ring } => engine.emit_up(target, Ring(ring)),
        Action::Transition(Transition::Set(mode)) => engine.set_state(mode),
        Action::Transition(Transition::Push(mode)) => engine.push_state(mode),
        Action::Transition(Transition::Pop) => engine.pop_state::<Mode>(),
        Action::Transition(Transition::Reset(mode)) => engine.reset_state(mode),
        Action::Spawn(Form::Level, ref values) => {
            engine.spawn_scene(&level(values)).map(|scene| shared.spawned(scene.ids().to_vec()))
        }
        Action::Write(write) => {
            write_to!(engine, write);
            Ok(())
        }
        _ => {
            call_on!(engine, action, shared);
            Ok(())
        }
    };
    Ok(result.is_ok())
}

pub fn inside(
    entities: &mut Entities,
    tick: &mut Tick,
    action: &Action,
    shared: &Shared,
) -> Result<()> {
    match *action {
        Action::Add(id, (kind, data)) => with_type!(kind, T => tick.add(id, T::new(data))),
        Action::Remove(id, kind) => with_type!(kind, T => tick.remove::<T>(id)),
        Action::Despawn(id) => _ = tick.despawn(id),
        Action::Emit { target, rises: false, ring } => tick.emit_to(target, Ring(ring)),
        Action::Emit { target, rises: true, ring } => tick.emit_up(target, Ring(ring)),
        Action::Transition(Transition::Set(mode)) => tick.set_state(mode),
        Action::Transition(Transition::Push(mode)) => tick.push_state(mode),
        Action::Transition(Transition::Pop) => tick.pop_state::<Mode>(),
        Action::Transition(Transition::Reset(mode)) => tick.reset_state(mode),
        Action::Write(write) => write_to!(entities, write),
        _ => call_on!(tick, action, shared),
    }
    Ok(())
}
