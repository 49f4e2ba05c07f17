//! The engine under test, whose subsystems report all that they see and do what they are told.

use std::mem;

use venus_ecs::{Added, Changed, Entered, Exited, TrackedComponent, on_event};

use super::calls::{Shared, inside};
use super::operation::{Action, HOOKS, Hook, Line, Seen, Setup, WATCHERS};
use super::value::{Kind, TRACKED};
use crate::common::*;
use crate::flow_types::*;

/// The event whose handler does these actions.
pub struct Script(pub Vec<Action>);

pub fn engine(setup: Setup, shared: &Shared) -> Result<Engine> {
    let mut engine = Engine::new();
    engine.add_states("flow:mode", Mode::Playing)?;
    engine.register_event::<Ring>("ring")?;
    engine.define_prefab("squire", Prefab::new().with(Knight(7)))?;
    engine.insert_setting(Volume(0));
    let options = [
        Options::new(),
        Options::new().in_state(Mode::Playing),
        Options::new().in_or_above_state(Mode::Playing),
    ];
    for (watcher, options) in options.into_iter().enumerate() {
        engine.add_subsystem_with(
            Watcher(watcher, shared.clone()),
            options.named(WATCHERS[watcher]),
        )?;
    }
    engine.add_subsystem(Reporter(setup, shared.clone()))?;
    let shared = shared.clone();
    engine.add_subsystem(on_event("script", move |Script(script), entities, tick| {
        script.iter().try_for_each(|action| inside(entities, tick, action, &shared))
    }))?;
    Ok(engine)
}

struct Watcher(usize, Shared);

fn seen<T: TrackedComponent>(entities: &Entities) -> Seen {
    let mut seen = Seen {
        added: entities.query::<(EntityId, Added<T>)>().map(|(id, ())| id).collect(),
        changed: entities.query::<(EntityId, Changed<T>)>().map(|(id, ())| id).collect(),
        removed: entities.removed::<T>(),
    };
    seen.added.sort();
    seen.changed.sort();
    seen
}

impl Subsystem for Watcher {
    fn init(&mut self, init: &mut Init<Self>) -> Result<()> {
        let requirements = match self.0 {
            0 => Requirements::none(),
            1 => Requirements::group::<Knight>(),
            _ => Requirements::group::<Mark>(),
        };
        let init = init.named(WATCHERS[self.0]);
        init.on_addressed(requirements, |this, &Ring(ring), target, entities, tick| {
            let (watcher, id) = (this.0, target.id());
            this.1.log(Line::Reached { watcher, ring, id, origin: target.origin() });
            match (watcher, entities.get_mut::<Hearts>(id)) {
                (0, Some(hearts)) => hearts.0 += 1,
                (1, _) if ring % 2 == 1 => target.stop(),
                (2, _) if ring == 0 => _ = tick.despawn(id),
                _ => {}
            }
            Ok(())
        });
        Ok(())
    }

    fn begin(&mut self, entities: &mut Entities, tick: &mut Tick) -> Result<()> {
        let Self(watcher, ref shared) = *self;
        for kind in TRACKED {
            let seen = match kind {
                Kind::Hearts => seen::<Hearts>(entities),
                Kind::Mark => seen::<Mark>(entities),
                _ => seen::<Aims>(entities),
            };
            shared.log(Line::Saw { watcher, kind, seen });
        }
        let script = mem::take(&mut shared.0.borrow_mut().scripts[watcher]);
        script.iter().try_for_each(|action| inside(entities, tick, action, shared))
    }
}

struct Reporter(Setup, Shared);

impl Reporter {
    fn log(&self, line: Line) -> Result<()> {
        self.1.log(line);
        Ok(())
    }

    fn log_hook(&self, id: EntityId, hook: Hook, is_entry: bool) -> Result<()> {
        self.1.0.borrow_mut().report.hook_calls.push((id, hook, is_entry));
        Ok(())
    }
}

impl Subsystem for Reporter {
    fn init(&mut self, init: &mut Init<Self>) -> Result<()> {
        init.on(|this, &Ring(ring), _, _| this.log(Line::Rang(ring)));
        init.on(|this, &Entered(mode), entities, _| this.log(Line::Entered(mode, entities.len())));
        init.on(|this, &Exited(mode), entities, _| this.log(Line::Exited(mode, entities.len())));
        let hooks = [
            (Hook::Armed, Requirements::group::<(Armor, Mark)>()),
            (Hook::Heartless, Requirements::group::<Knight>().without::<Hearts>()),
            (Hook::Aiming, Requirements::group::<Aims>()),
        ];
        for (hook, requirements) in hooks.into_iter().filter(|_| self.0.hooks) {
            init.named(HOOKS).on_enter(requirements.clone(), move |this, id, _, _| {
                this.log_hook(id, hook, true)
            });
            init.named(HOOKS)
                .on_exit(requirements, move |this, id, _, _| this.log_hook(id, hook, false));
        }
        Ok(())
    }
}
