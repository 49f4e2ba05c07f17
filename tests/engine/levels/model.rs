//! Runs random visits, edits, saves and patches on the engine and on a plain model, and compares the two.
//!
//! The model keeps whole entities where the engine keeps differences, and refers to an entity by its name
//! and the number of its life.

use std::collections::{BTreeMap, BTreeSet};

use super::*;

const LEVELS: [&str; 3] = ["north", "east", "south"];
const HERO: &str = "hero";

/// A name, and how often an entity of that name had spawned anew.
type Reference = (String, u32);

#[derive(Clone, Debug, Default, PartialEq)]
struct Thing {
    health: i32,
    speed: i32,
    b: Option<i32>,
    link: Option<Reference>,
    respawns: bool,
}

type Things = BTreeMap<String, Thing>;

#[derive(Clone, Default)]
struct Visit {
    defined: Things,
    /// The entities that were in the level when it was left.
    left: Things,
    /// The defined entities that were dead by then.
    gone: BTreeSet<String>,
    is_forgotten: bool,
}

#[derive(Clone, Default)]
struct Model {
    world: Things,
    /// The level that spawned each entity, for as long as it stays there.
    homes: BTreeMap<String, &'static str>,
    carried: BTreeSet<String>,
    present: Vec<&'static str>,
    /// Each level's definition at its last entry.
    entered_as: BTreeMap<&'static str, Things>,
    visits: BTreeMap<&'static str, Visit>,
    lives: BTreeMap<String, u32>,
    /// The entities that have died in the level that defines them, or outside it.
    dead: BTreeSet<String>,
}

impl Model {
    fn reference(&self, name: &str) -> Reference {
        (name.to_owned(), self.lives.get(name).copied().unwrap_or(0))
    }

    fn is_waiting(&self, name: &str) -> bool {
        let absent = self.visits.iter().filter(|(level, _)| !self.present.contains(level));
        absent.into_iter().any(|(_, visit)| visit.left.contains_key(name))
    }

    fn leave(&mut self, levels: &[&'static str], takes_strays: bool) {
        for &level in levels {
            let visit = self.visits.get_mut(level).unwrap();
            visit.gone =
                visit.defined.keys().filter(|it| self.dead.contains(*it)).cloned().collect();
        }
        for name in Vec::from_iter(self.world.keys().cloned()) {
            let home =
                self.homes.get(&name).or(self.present.first().filter(|_| takes_strays)).copied();
            if name == HERO
                || self.carried.contains(&name)
                || !home.is_some_and(|it| levels.contains(&it))
            {
                continue;
            }
            let (thing, visit) =
                (self.world.remove(&name).unwrap(), self.visits.get_mut(home.unwrap()).unwrap());
            self.homes.remove(&name);
            if visit.defined.contains_key(&name) || !(thing.respawns || visit.is_forgotten) {
                visit.left.insert(name, thing);
            } else {
                self.dead.insert(name);
            }
        }
        self.homes.retain(|_, home| !levels.contains(home));
        self.present.retain(|level| !levels.contains(level));
    }

    fn forget(&mut self, level: &str) {
        let Some(visit) = self.visits.get_mut(level) else { return };
        visit.is_forgotten = true;
        if !self.present.contains(&level) {
            let added = visit.left.keys().filter(|name| !visit.defined.contains_key(*name));
            self.dead.extend(added.cloned());
            visit.left.retain(|name, _| visit.defined.contains_key(name));
        }
    }

    /// Returns the entities whose changes must be reported as lost.
    fn enter(&mut self, level: &'static str, definition: &Things) -> BTreeSet<String> {
        self.entered_as.insert(level, definition.clone());
        let mut old = self.visits.remove(level).unwrap_or_default();
        // Pinned: a gone entity has another dead id on each visit, which only its level's references get.
        for name in old.gone.iter().filter(|it| definition.get(*it).is_some_and(|it| !it.respawns))
        {
            let last = self.reference(name);
            *self.lives.entry(name.clone()).or_default() += 1;
            let links = old.defined.values_mut().chain(old.left.values_mut());
            for link in links.filter_map(|it| it.link.as_mut()).filter(|link| **link == last) {
                link.1 += 1;
            }
        }
        let mut spawned = BTreeSet::new();
        for (name, thing) in definition {
            let is_fresh = old.is_forgotten || thing.respawns || !old.defined.contains_key(name);
            if old.left.contains_key(name) {
                spawned.insert(name);
            } else if is_fresh && !self.world.contains_key(name) {
                // One that waits in another level becomes a stranger, which the model doesn't follow.
                assert!(!self.is_waiting(name));
                *self.lives.entry(name.clone()).or_default() += 1;
                self.dead.remove(name);
                spawned.insert(name);
            }
        }
        let mut defined = definition.clone();
        for link in defined.values_mut().filter_map(|thing| thing.link.as_mut()) {
            *link = self.reference(&link.0);
        }
        // An entity that is away misses the patch, and gets it at the entry after its return.
        for (name, thing) in defined.iter_mut().filter(|(name, _)| !spawned.contains(name)) {
            if !(old.is_forgotten || old.gone.contains(name) || thing.respawns) {
                thing.clone_from(&old.defined[name]);
            }
        }
        let mut lost = BTreeSet::new();
        for name in spawned {
            let mut thing = defined[name].clone();
            if let (Some(was), Some(now)) = (old.defined.get(name), old.left.get(name))
                && !(old.is_forgotten || thing.respawns)
            {
                let fits = merge(&mut thing.b, &was.b, &now.b)
                    & merge(&mut thing.link, &was.link, &now.link);
                lost.extend((!fits).then(|| name.clone()));
                thing.health = if was.health == now.health { thing.health } else { now.health };
                thing.speed = if was.speed == now.speed { thing.speed } else { now.speed };
            }
            self.world.insert(name.clone(), thing);
            self.homes.insert(name.clone(), level);
        }
        for (name, thing) in old.left.iter().filter(|(name, _)| !definition.contains_key(*name)) {
            if let Some(was) = old.defined.get(name) {
                let is_changed = was != thing && !(old.is_forgotten || thing.respawns);
                lost.extend(is_changed.then(|| name.clone()));
                self.dead.insert(name.clone());
            } else {
                self.world.insert(name.clone(), thing.clone());
                self.homes.insert(name.clone(), level);
            }
        }
        self.visits.insert(level, Visit { defined, ..Visit::default() });
        self.present.push(level);
        lost
    }
}

/// Returns false if the player changed a component that the patch has removed.
fn merge<T: Clone + PartialEq>(defined: &mut Option<T>, was: &Option<T>, now: &Option<T>) -> bool {
    let fits = was == now || was.is_none() || now.is_none() || defined.is_some();
    if was != now && fits {
        defined.clone_from(now);
    }
    fits
}

struct Run {
    random: Random,
    game: Game,
    model: Model,
    definitions: BTreeMap<&'static str, Things>,
    next_name: u32,
    conflicts: usize,
}

impl Run {
    fn new(seed: u64) -> Self {
        let mut engine = Engine::new();
        let player = engine.spawn(Entity::new().named(HERO).with(Stats { health: 0, speed: 0 }));
        let model =
            Model { world: [(HERO.to_owned(), Thing::default())].into(), ..Model::default() };
        let (random, game) = (Random::new(seed), Game { engine, player });
        let definitions = LEVELS.map(|level| (level, Things::new())).into();
        let mut run = Self { random, game, model, definitions, next_name: 0, conflicts: 0 };
        for level in LEVELS {
            (0..5).for_each(|_| run.define_thing(level));
        }
        run.define_all();
        run.change_level(LEVELS[0]);
        run
    }

    fn pick<T>(&mut self, items: impl IntoIterator<Item = T>) -> Option<T> {
        let mut items = Vec::from_iter(items);
        (!items.is_empty())
            .then(|| items.swap_remove(self.random.int(0..items.len() as i32) as usize))
    }

    fn new_thing(&mut self) -> (String, Thing) {
        self.next_name += 1;
        let [health, speed, b] = [0; 3].map(|_| self.random.int(0..4));
        let (b, respawns) = (Some(b).filter(|&b| b > 0), self.random.chance(0.15));
        (format!("n{}", self.next_name), Thing { health, speed, b, link: None, respawns })
    }

    fn defined_link(&mut self, level: &str) -> Option<Reference> {
        let names = self.definitions[level].keys().cloned().chain([HERO.to_owned()]).map(Some);
        self.pick(Vec::from_iter(names.chain([None]))).flatten().map(|name| (name, 0))
    }

    fn define_thing(&mut self, level: &str) {
        let ((name, thing), link) = (self.new_thing(), self.defined_link(level));
        self.definitions.get_mut(level).unwrap().insert(name, Thing { link, ..thing });
    }

    fn define_all(&mut self) {
        for (name, things) in &self.definitions {
            let entities =
                things.iter().map(|(name, Thing { health, speed, b, link, respawns })| {
                    let mut values = vec![format!(
                        r#""monster stats": {{"health": {health}, "speed": {speed}}}"#
                    )];
                    values.extend(b.map(|b| format!(r#""b": {b}"#)));
                    values.extend(
                        link.as_ref()
                            .map(|(to, _)| format!(r#""link": {:?}"#, to.replace(HERO, "player"))),
                    );
                    values.extend(respawns.then(|| r#""venus:not-remembered": null"#.to_owned()));
                    format!(r#"{{"id": "{name}", "components": {{{}}}}}"#, values.join(", "))
                });
            let mut entities = Vec::from_iter(entities);
            self.random.shuffle(&mut entities);
            self.game.engine.define_level(name, &level(&entities.join(","))).unwrap();
        }
    }

    fn patch(&mut self, level: &str) {
        let name =
            self.pick(Vec::from_iter(self.definitions[level].keys().cloned())).unwrap_or_default();
        let (new, link, kind) =
            (self.new_thing().1, self.defined_link(level), self.random.int(0..6));
        let things = self.definitions.get_mut(level).unwrap();
        match (kind, things.get_mut(&name)) {
            (0, Some(thing)) => thing.health = new.health,
            (1, Some(thing)) => (thing.speed, thing.b) = (new.speed, new.b),
            (2, Some(thing)) => thing.link = link,
            (3, Some(_)) => {
                things.remove(&name);
                things.values_mut().for_each(|thing| _ = thing.link.take_if(|link| link.0 == name));
            }
            _ => self.define_thing(level),
        }
        self.define_all();
    }

    fn edit(&mut self) {
        let names = Vec::from_iter(self.model.world.keys().cloned());
        let (name, other) = (self.pick(names.clone()).unwrap(), self.pick(names).unwrap());
        let ((new_name, new), kind) = (self.new_thing(), self.random.int(0..9));
        let (id, target, reference) =
            (self.game.id(&name), self.game.id(&other), self.model.reference(&other));
        let (Game { engine, player }, model) = (&mut self.game, &mut self.model);
        let thing = model.world.get_mut(&name).unwrap();
        match kind {
            0 => thing.health = new.health,
            1 => (thing.speed, thing.b) = (new.speed, new.b),
            2 | 3 => {
                thing.link = Some(reference);
                engine.add(id, Link(target)).unwrap();
            }
            4 => {
                thing.link = None;
                let _ = engine.remove::<Link>(id);
            }
            5 if name != HERO => {
                model.world.remove(&name);
                model.carried.remove(&name);
                model.dead.insert(name);
                engine.despawn(id);
                return;
            }
            6 | 7 if name != HERO => {
                let is_carried = !model.carried.remove(&name) && model.carried.insert(name.clone());
                engine.set_parent(id, is_carried.then_some(*player)).unwrap();
            }
            _ => {
                let id = engine.spawn(Entity::new().named(&new_name));
                if new.respawns {
                    engine.add(id, venus_ecs::NotRemembered).unwrap();
                }
                model.world.insert(new_name.clone(), new);
                return self.write(&new_name);
            }
        }
        self.write(&name);
    }

    fn write(&mut self, name: &str) {
        let (id, Thing { health, speed, b, .. }) =
            (self.game.id(name), self.model.world[name].clone());
        self.game.engine.add(id, Stats { health, speed }).unwrap();
        match b {
            Some(b) => _ = self.game.engine.add(id, B(b)).unwrap(),
            None => _ = self.game.engine.remove::<B>(id),
        }
    }

    fn compare_entry(&mut self, level: &'static str, entered: LevelEntered) {
        let lost = self.model.enter(level, &self.definitions[level]);
        // The engine also tells of a removed entity that something refers to.
        let changes = entered.conflicts.iter().filter(|it| !it.reason.contains("references"));
        assert_eq!(BTreeSet::from_iter(changes.map(|it| it.entity.clone().unwrap())), lost);
        self.conflicts += lost.len();
    }

    fn change_level(&mut self, level: &'static str) {
        self.model.leave(&self.model.present.clone(), true);
        let entered = self.game.go(level);
        self.compare_entry(level, entered);
    }

    fn step(&mut self) {
        let level = self.pick(LEVELS).unwrap();
        let is_present = self.model.present.contains(&level);
        match self.random.int(0..24) {
            0..12 => self.edit(),
            12..15 => self.change_level(level),
            15 | 16 if !is_present => {
                let entered = self.game.engine.enter_level(level, &self.game.options()).unwrap();
                self.compare_entry(level, entered);
            }
            15 | 16 if self.model.present.len() > 1 => {
                self.game.engine.leave_level(level).unwrap();
                self.model.leave(&[level], false);
            }
            17 if is_present => {
                let (entered, order) = (
                    self.game.engine.reload_level(level).unwrap().unwrap(),
                    self.model.present.clone(),
                );
                self.model.leave(&[level], false);
                self.compare_entry(level, entered);
                self.model.present = order;
            }
            18 if self.can_forget(level) => {
                self.game.engine.forget_level(level).unwrap();
                self.model.forget(level);
                if is_present {
                    self.change_level(level);
                }
            }
            19..22 => self.patch(level),
            22 => {
                let save = self.game.engine.serialize().unwrap();
                self.game.engine = Engine::new();
                self.define_all();
                self.game.engine.deserialize(&save).unwrap();
                let Model { present, entered_as, .. } = &self.model;
                for level in present.iter().filter(|&it| entered_as[it] == self.definitions[it]) {
                    assert_eq!(self.game.engine.patch_level(level).unwrap(), None);
                }
                assert_eq!(self.game.engine.serialize().unwrap(), save);
            }
            _ => {
                let (save, model) = (self.game.engine.serialize().unwrap(), self.model.clone());
                self.game.engine.start_history(usize::MAX);
                self.change_level(level);
                assert!(self.game.engine.undo());
                self.game.engine.stop_history();
                assert_eq!(self.game.engine.serialize().unwrap(), save);
                self.model = model;
            }
        }
    }

    /// A forgotten level respawns the entities that lie in another, and two would then have one name.
    fn can_forget(&self, level: &str) -> bool {
        let Some(visit) = self.model.visits.get(level) else { return true };
        let is_present = self.model.present.contains(&level);
        let is_home = |name: &String| match is_present {
            true => self.model.homes.get(name) == Some(&level),
            false => visit.left.contains_key(name),
        };
        visit.defined.keys().all(|name| is_home(name) || self.model.dead.contains(name))
    }

    fn compare(&self) {
        let (Game { engine, .. }, model) = (&self.game, &self.model);
        engine.__validate().unwrap();
        assert_eq!(Vec::from_iter(self.game.levels().present()), model.present);
        assert_eq!(self.game.names(), Vec::from_iter(model.world.keys().cloned()).join(" "));
        for (name, thing) in &model.world {
            let id = self.game.id(name);
            assert_eq!(
                engine.get(id),
                Some(&Stats { health: thing.health, speed: thing.speed }),
                "{name}"
            );
            assert_eq!(engine.get::<B>(id).map(|b| b.0), thing.b, "{name}");
            assert_eq!(engine.parent(id).is_some(), model.carried.contains(name), "{name}");
            let target = thing.link.as_ref().map(|link| {
                (model.world.contains_key(&link.0) && model.reference(&link.0) == *link)
                    .then_some(&*link.0)
            });
            assert_eq!(
                engine.get::<Link>(id).map(|link| self.game.name_of(link.0)),
                target,
                "{name}"
            );
        }
    }
}

#[test]
fn random_visits_edits_saves_and_patches_match_a_plain_model() {
    let seeds = std::env::var("VENUS_LEVEL_SEEDS").map_or(24, |count| count.parse().unwrap());
    let mut conflicts = 0;
    for seed in 0..seeds {
        println!("seed {seed}");
        let mut run = Run::new(seed);
        for _ in 0..300 {
            run.step();
            run.compare();
        }
        conflicts += run.conflicts;
    }
    assert!(conflicts > 10, "only {conflicts} patches met a change that no longer fits");
}
