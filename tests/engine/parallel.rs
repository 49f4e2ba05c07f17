use crate::common::*;

fn decide(id: EntityId, a: &mut A, queue: &mut impl FnMut(u8, EntityId, i32)) -> Result<()> {
    a.0 = a.0 * 7 % 1009;
    queue((a.0 % 9) as u8, id, a.0);
    ensure!(a.0 % 500 != 0, "entity {id}");
    Ok(())
}

/// The `Tick` and the `Worker` have the same methods.
macro_rules! queue_on {
    ($queue:ident) => {
        &mut |choice, id, number| match choice {
            0 => $queue.emit(Ping(number)),
            1 => _ = $queue.spawn(A(number + 1)),
            2 => _ = $queue.spawn_on(1, B(number)),
            3 => _ = $queue.despawn(id),
            4 => _ = $queue.despawn_with(id, Ping(-number)),
            5 => $queue.add(id, Glow(0)),
            6 => $queue.remove::<B>(id),
            7 => $queue.set_layer(id, number % 3),
            _ => {}
        }
    };
}

fn outcome(step: fn(&mut Group, &mut Tick) -> Result<()>) -> (String, String) {
    let (mut engine, log) = (Engine::new(), Log::default());
    engine.add_subsystem(logs::<Ping>("", &log)).unwrap();
    let requirements = Requirements::group::<A>().without::<Glow>();
    engine.add_subsystem(steps("decide", requirements, step)).unwrap();
    engine.spawn_batch((1..700).map(|n| (A(n), B(n))));
    engine.spawn_batch((1..700).map(A));
    (0..6).for_each(|_| {
        log.add(format!("{:?}", engine.step(0.0).map_err(|e| e.to_string()))).unwrap()
    });
    (log.take(), engine.serialize().unwrap())
}

#[test]
fn a_parallel_query_has_the_serial_outcome_on_any_number_of_threads() {
    let serial = outcome(|group, tick| {
        let all = group.query_mut::<(EntityId, &mut A)>();
        all.map(|(id, a)| decide(id, a, queue_on!(tick))).fold(Ok(()), Result::and)
    });
    assert!(serial.0.contains("Ok") && serial.0.contains("entity") && serial.0.contains("Ping(-"));
    for threads in [1, 3, 8] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let parallel = pool.install(|| {
            outcome(|group, tick| {
                group.par_for_each_mut::<(EntityId, &mut A)>(tick, |(id, a), worker| {
                    decide(id, a, queue_on!(worker))
                })
            })
        });
        assert!(parallel == serial, "{threads} threads");
    }
}

#[test]
fn a_read_only_parallel_query_can_read_other_entities_and_resources() {
    let (mut engine, log) = (Engine::new(), Log::default());
    engine.insert_resource(Score(100));
    let target = engine.spawn_on(1, A(5));
    engine.spawn_batch([Link(target); 2]);
    let look = steps("look", Requirements::group::<Link>(), |group, tick| {
        group.par_for_each::<&Link>(tick, |link, worker| {
            worker.emit(Ping(group.get::<A>(link.0).unwrap().0 + worker.resource::<Score>()?.0));
            Ok(())
        })
    });
    engine.add_subsystem(look).unwrap();
    engine.add_subsystem(logs::<Ping>("saw", &log)).unwrap();
    engine.step(0.0).unwrap();
    assert_eq!(log.take(), "saw Ping(105), saw Ping(105)");
}
