use crate::common::*;

#[derive(Serialize, Deserialize)]
enum Edit {
    Add(i32),
    Wrap,
    Give(i32),
    Strip,
}

#[change("rules-edit")]
impl EntityChange for Edit {
    fn apply(&self, entity: &mut ChangeTarget) -> Result<()> {
        match *self {
            Self::Add(more) => entity.get_mut::<A>()?.0 += more,
            Self::Wrap => entity.get_mut::<A>()?.0 %= 1000,
            Self::Give(value) => entity.add(B(value)),
            Self::Strip => entity.remove::<B>(),
        }
        Ok(())
    }

    fn combine(&self, next: &Self) -> Option<Self> {
        match (self, next) {
            (Self::Add(a), Self::Add(b)) => Some(Self::Add(a + b)),
            (Self::Give(_), &Self::Give(last)) => Some(Self::Give(last)),
            _ => None,
        }
    }
}

#[derive(Serialize, Deserialize)]
struct BumpB(f32);

#[change("rules-bump")]
impl EntityChange for BumpB {
    fn apply(&self, entity: &mut ChangeTarget) -> Result<()> {
        entity.get_mut::<B>()?.0 += 1;
        Ok(())
    }

    /// Wrong, on purpose.
    fn combine(&self, _: &Self) -> Option<Self> {
        Some(Self(0.0))
    }
}

#[derive(Serialize, Deserialize)]
enum Life {
    Birth(i32),
    Death(EntityId),
    Score(i32),
}

#[change("rules-life")]
impl WorldChange for Life {
    fn apply(&self, tick: &mut Tick) -> Result<()> {
        match *self {
            Self::Birth(value) => _ = tick.spawn_on(value % 3, A(value)),
            Self::Death(id) => _ = tick.despawn(id),
            Self::Score(value) => _ = tick.insert_resource(Score(value)),
        }
        Ok(())
    }
}

fn once(changes: impl Fn(&Before) -> Changes + Send + Sync + 'static) -> Rules {
    Rules::new("set").rule("once", Requirements::none(), move |before| Ok(changes(before)))
}

#[test]
fn all_rules_of_a_set_see_the_world_as_it_was() {
    let mut engine = Engine::new();
    let (first, second) = (engine.spawn(A(1)), engine.spawn_on(1, A(10)));
    let take = |from, to| {
        move |before: &Before| {
            Ok(Changes::from_iter([(to, Edit::Add(before.get::<A>(from).unwrap().0))]))
        }
    };
    let rules = Rules::new("swap").rule("up", Requirements::none(), take(first, second));
    engine.add_subsystem(rules.rule("down", Requirements::none(), take(second, first))).unwrap();
    engine.step(0.1).unwrap();
    assert_eq!(values_of_a(&engine), [11, 11]);
}

#[test]
fn rules_are_called_by_layer_and_group_and_joined_in_that_order() {
    let mut engine = Engine::new();
    engine.spawn_on(1, (A(0), B(0)));
    engine.spawn_batch([B(0), B(0)]);
    engine.spawn_on(9, A(0));
    let report = |rule: i32| {
        move |before: &Before| {
            let mut changes = Changes::new();
            let (round, len) = (before.round() as i32, before.ids().count() as i32);
            changes.push_world(Life::Score(rule * 1000 + before.layer() * 100 + round * 10 + len));
            Ok(changes)
        }
    };
    let rules = Rules::new("set")
        .rule("groups", Requirements::group::<A>().then::<B>(), report(1))
        .rule("once", Requirements::none(), report(2))
        .rule("b", Requirements::group::<B>(), report(3));
    engine.add_subsystem_with(rules, Options::new().layers(0..5)).unwrap();
    let applied = engine.subscribe::<Changes>();
    engine.step(0.1).unwrap();
    let json = applied.try_recv().unwrap().to_json().unwrap();
    let numbers =
        json.split(|character: char| !character.is_ascii_digit()).filter(|part| !part.is_empty());
    assert_eq!(numbers.collect::<Vec<_>>(), ["1012", "1101", "1111", "2000", "3002", "3101"]);
}

#[test]
fn entity_changes_come_first_and_each_takes_effect_before_the_next() {
    let mut engine = Engine::new();
    let (kept, doomed) = (engine.spawn(A(1)), engine.spawn(A(2)));
    let rules = once(move |_| {
        let mut changes = Changes::new();
        changes.push_world(Life::Score(1));
        changes.push_world(Life::Death(doomed));
        changes.push(kept, Edit::Give(5));
        changes.push(kept, BumpB(0.0));
        changes.push(doomed, Edit::Add(40));
        changes.push(EntityId::NONE, Edit::Add(1));
        changes
    });
    // The first change makes this false, which must not drop the others.
    let options = Options::new().run_if(|resources| resources.resource::<Score>().is_err());
    engine.add_subsystem_with(rules, options).unwrap();
    struct Obituary(Log);
    impl Subsystem for Obituary {
        fn init(&mut self, init: &mut Init<Self>) -> Result<()> {
            init.on_exit(Requirements::group::<A>(), |own, id, all, _| {
                own.0.add(all.get::<A>(id).unwrap().0)
            });
            Ok(())
        }
    }
    let log = Log::default();
    engine.add_subsystem(Obituary(log.clone())).unwrap();
    engine.step(0.1).unwrap();
    assert_eq!((engine.get::<B>(kept), log.take().as_str()), (Some(&B(6)), "42"));
}

#[test]
fn a_failing_rule_applies_nothing_and_a_failing_change_is_named() {
    let mut engine = Engine::new();
    let id = engine.spawn_on(2, A(1));
    let rules = once(move |_| Changes::from_iter([(id, Edit::Add(1))]));
    engine.add_subsystem(rules.each::<&A>("picky", |_, _| bail!("no"))).unwrap();
    assert_says(engine.step(0.1), &["\"set\"", "rule \"picky\" on layer 2", "no"]);
    assert_eq!(values_of_a(&engine), [1]);

    engine.remove_subsystem("set").unwrap();
    engine.add_subsystem(once(move |_| Changes::from_iter([(id, BumpB(0.0))]))).unwrap();
    assert_says(
        engine.step(0.1),
        &["\"rules-bump\" to entity 0v1 from the rules \"set\"", "no `B`"],
    );
}

#[test]
fn changes_survive_their_json() {
    let changes = Changes::from_iter([(EntityId::NONE, BumpB(f32::INFINITY))]);
    let json = changes.to_json().unwrap();
    assert_eq!(json, r#"{"entities": [["0v0", {"rules-bump": "Infinity"}]]}"#);
    assert_eq!(Changes::from_json(&json).unwrap().to_json().unwrap(), json);
    assert_says(Changes::from_json(&json.replace("bump", "bumb")), &["rules-bumb", "rules-bump"]);
}

#[test]
fn combining_never_alters_the_outcome() {
    let mut saved = 0;
    for seed in 0..200 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut engines = [(); 2].map(|()| Engine::new());
        let [ids, _] = engines.each_mut().map(|engine| engine.spawn_batch((0..4).map(A)));
        let mut changes = Changes::new();
        for _ in 0..30 {
            let (id, number) = (ids[rng.usize(..4)], rng.i32(0..900));
            match rng.u32(0..12) {
                0..4 => changes.push(id, Edit::Add(number)),
                4 => changes.push(id, Edit::Wrap),
                5..9 => changes.push(id, Edit::Give(number)),
                9 | 10 => changes.push(id, Edit::Strip),
                _ => changes.push_world(if rng.bool() {
                    Life::Birth(number)
                } else {
                    Life::Death(id)
                }),
            }
        }
        saved += changes.len() - changes.combined().len();
        engines[0].apply_changes(&changes).unwrap();
        engines[1].apply_changes(&changes.combined()).unwrap();
        assert_eq!(engines[0].serialize().unwrap(), engines[1].serialize().unwrap(), "seed {seed}");
    }
    assert!(saved > 500, "{saved}");
}

#[test]
fn a_wrong_combine_leaves_the_game_alone_and_checking_names_it() {
    let mut engine = Engine::new();
    let id = engine.spawn(B(0));
    engine
        .add_subsystem(once(move |_| Changes::from_iter([(id, BumpB(0.0)), (id, BumpB(0.0))])))
        .unwrap();
    engine.step(0.1).unwrap();
    assert_eq!(engine.get::<B>(id), Some(&B(2)));
    engine.set_checking(true);
    assert_says(engine.step(0.1), &["\"set\" isn't deterministic", "`combine`", "4 against 3"]);
    assert_eq!(engine.get::<B>(id), Some(&B(4)));
}

fn crowded_game() -> String {
    let mut engine = Engine::new();
    engine.insert_resource(Random::new(3));
    for layer in 0..3 {
        engine.spawn_batch_on(layer, (0..500).map(A));
    }
    let rules = Rules::new("set")
        .each::<(EntityId, &A)>("fate", |(id, a), before| {
            let mut random = before.random(id)?;
            let mut changes = Changes::new();
            match random.int(0..8) {
                0 => changes.push_world(Life::Birth(a.0)),
                1 => changes.push_world(Life::Death(id)),
                2 => changes.push(id, Edit::Give(a.0)),
                3 => changes.push(id, Edit::Strip),
                _ => changes.push(id, Edit::Add(random.int(0..9))),
            }
            Ok(changes)
        })
        .rule("wrap", Requirements::group::<B>(), |before| {
            Ok(before.ids().map(|id| (id, Edit::Wrap)).collect())
        });
    engine.add_subsystem(rules).unwrap();
    (0..10).for_each(|_| engine.step(0.1).unwrap());
    engine.serialize().unwrap()
}

/// The number holds with and without the `parallel` feature.
#[test]
fn the_result_is_the_same_on_1_and_on_8_threads() {
    let [one, eight] = [1, 8].map(|threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(crowded_game)
    });
    assert_eq!(one, eight);
    let mut engine = Engine::new();
    engine.deserialize(&one).unwrap();
    assert_eq!(engine.checksum().unwrap(), 7183501767164515641);
}

#[cfg(feature = "parallel")]
#[test]
fn rules_do_run_in_parallel() {
    use std::time::Duration;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    pool.install(|| {
        let (sender, receiver) = venus_ecs::crossbeam_channel::bounded(0);
        let (none, patience) = (Requirements::none, Duration::from_secs(30));
        let rules = Rules::new("meeting")
            .rule("waits", none(), move |_| {
                Ok(receiver.recv_timeout(patience).map(|()| Changes::new())?)
            })
            .rule("comes", none(), move |_| {
                Ok(sender.send_timeout((), patience).map(|()| Changes::new())?)
            });
        let mut engine = Engine::new();
        engine.add_subsystem(rules).unwrap();
        engine.step(0.1).unwrap();
    });
}
