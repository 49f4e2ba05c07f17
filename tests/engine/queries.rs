use crate::common::*;

fn world() -> (Engine, [EntityId; 5]) {
    let mut engine = Engine::new();
    let ids = [
        engine.spawn(A(0)),
        engine.spawn((A(1), Glow(1))),
        engine.spawn(A(2)),
        engine.spawn((A(3), B(3), Tag)),
        engine.spawn_on(1, (A(4), B(4), Glow(4))),
    ];
    (engine, ids)
}

/// The values of `A` that match, which `next` and `fold` must agree on.
fn matching<Q: venus_ecs::Query>(engine: &mut Engine) -> Vec<i32> {
    let mut folded = Vec::new();
    engine.query_mut::<(&A, Q)>().for_each(|(a, _)| folded.push(a.0));
    let mut query = engine.query_mut::<(&A, Q)>();
    assert!(std::iter::from_fn(|| query.next()).map(|(a, _)| a.0).eq(folded.iter().copied()));
    folded
}

#[test]
fn each_term_matches_what_it_names() {
    let (mut engine, _) = world();
    assert_eq!(matching::<&mut B>(&mut engine), [3, 4]);
    assert_eq!(matching::<&Tag>(&mut engine), [3]);
    assert_eq!(matching::<(With<B>, Without<Tag>)>(&mut engine), [4]);
    assert_eq!(matching::<&mut Glow>(&mut engine), [1, 4]);
    assert_eq!(matching::<With<Glow>>(&mut engine), [1, 4]);
    assert_eq!(matching::<Without<Glow>>(&mut engine), [0, 2, 3]);
    assert_eq!(matching::<(Without<C>, Option<&mut B>, &A)>(&mut engine), [0, 1, 2, 3, 4]);
    assert_eq!(matching::<&C>(&mut engine), [0; 0]);
}

#[test]
fn an_option_is_some_where_its_query_matches() {
    let (mut engine, ids) = world();
    let found: Vec<_> = engine
        .query_mut::<(EntityId, Option<&mut Glow>, Option<(&B, &Tag)>)>()
        .map(|(id, glow, tagged)| (id, glow.map(|glow| glow.0), tagged.is_some()))
        .collect();
    let expected = [(None, false), (Some(1), false), (None, false), (None, true), (Some(4), false)];
    assert!(found.into_iter().eq(ids.into_iter().zip(expected).map(|(id, (g, t))| (id, g, t))));
}

#[test]
fn a_query_can_have_twelve_terms_and_nest() {
    #[derive(Clone, Component)]
    struct N<const INDEX: usize>(usize);
    macro_rules! check {
        ($($index:literal $name:ident)*) => {
            let mut engine = Engine::new();
            let id = engine.spawn(($(N::<$index>($index),)*));
            for ($($name,)*) in engine.query_mut::<($(&mut N<$index>,)*)>() {
                $($name.0 += 100;)*
            }
            type All<'a> = ($(&'a N<$index>,)*);
            let (_, ($($name,)*)) = engine.query_one_mut::<(All, All)>(id).unwrap();
            assert!([$($name.0),*].into_iter().eq(100..112));
        };
    }
    check!(0 a 1 b 2 c 3 d 4 e 5 f 6 g 7 h 8 i 9 j 10 k 11 l);
}

#[test]
#[should_panic(expected = "names `A` twice, once mutably")]
fn a_type_named_twice_and_once_mutably_panics_even_in_an_empty_world() {
    let _ = Engine::new().query_mut::<(&A, &B, Option<&mut A>)>();
}

#[test]
#[should_panic(expected = "names `B` twice, once mutably")]
fn the_mutable_term_may_come_first() {
    let _ = world().0.query_mut::<(&mut B, &B)>();
}

#[test]
fn all_items_of_a_mutable_query_can_be_held_at_once() {
    let (mut engine, _) = world();
    let mut all: Vec<&mut A> = engine.query_mut::<&mut A>().collect();
    let [first, .., last] = &mut all[..] else { panic!("there are five") };
    std::mem::swap(*first, *last);
    assert_eq!(values_of_a(&engine), [4, 1, 2, 3, 0]);
}

#[test]
fn a_query_can_be_limited_to_a_layer() {
    let (engine, _) = world();
    assert!(engine.query::<&A>().on_layer(1).eq([&A(4)]));
    assert_eq!(engine.query::<&A>().on_layer(2).count(), 0);
    for (layer, left) in [(0, 3), (1, 1)] {
        let mut begun = engine.query::<&A>();
        begun.next();
        assert_eq!(begun.on_layer(layer).count(), left);
    }
}

#[test]
fn slices_cover_whole_tables() {
    let (mut engine, ids) = world();
    let mut tables = Vec::new();
    for (ids, a, b, ()) in engine.slices_mut::<(EntityId, &mut A, Option<&B>, Without<Tag>)>() {
        a.reverse();
        tables.push((ids.to_vec(), b.map(<[B]>::to_vec)));
    }
    assert_eq!(tables, [(ids[..3].to_vec(), None), (vec![ids[4]], Some(vec![B(4)]))]);
    assert_eq!(values_of_a(&engine), [2, 1, 0, 3, 4]);
    assert_eq!(engine.slices::<(&A, With<Tag>)>().count(), 1);
}

#[test]
fn entities_are_fetched_by_id_singly_in_pairs_and_through_views() {
    let (mut engine, ids) = world();
    for (m, &a) in (0..).zip(&ids) {
        assert_eq!(engine.view::<&B>().get(a), engine.get::<B>(a));
        assert_eq!(engine.view_mut::<&mut Glow>().get_mut(a).is_some(), m == 1 || m == 4);
        assert_eq!(engine.query_one::<(&A, Without<Glow>)>(a).is_none(), m == 1 || m == 4);
        for (n, &b) in (0..).zip(&ids) {
            let pair = engine.query_pair_mut::<(&mut A, Option<&mut Glow>)>(a, b);
            let values = pair.map(|(a, b)| (a.0.0, b.0.0, a.1.is_some(), b.1.is_some()));
            assert_eq!(values, (m != n).then_some((m, n, m % 3 == 1, n % 3 == 1)));
        }
    }
}

#[test]
fn every_pair_is_visited_once() {
    let (mut engine, _) = world();
    let mut pairs = Vec::new();
    engine.for_each_pair_mut::<(&mut A, Without<Glow>)>(|a, b| pairs.push((a.0.0, b.0.0)));
    assert_eq!(pairs, [(0, 2), (0, 3), (2, 3)]);
    engine.for_each_pair_mut::<&mut A>(|a, b| (a.0, b.0) = (a.0 + 10, b.0 + 10));
    assert_eq!(values_of_a(&engine), [40, 41, 42, 43, 44]);
}

#[test]
fn a_group_filters_every_query_even_by_a_transient_component() {
    let mut engine = Engine::new();
    let ids = engine.spawn_batch((0..7).map(A));
    for index in [1, 2, 5] {
        engine.add(ids[index], Glow(0)).unwrap();
    }
    engine.spawn_on(1, A(9));
    let log = Log::default();
    let seen = log.clone();
    let groups = Requirements::group::<Glow>().then::<A>().without::<Glow>();
    let iterate = steps("iterate", groups, move |group, _| {
        let values: Vec<_> =
            group.query_mut::<(&mut A, Option<&mut Glow>)>().map(|x| x.0.0).collect();
        assert!(group.ids().map(|id| group.get::<A>(id).unwrap().0).eq(values.clone()));
        assert!(group.slices::<&A>().flatten().map(|a| a.0).eq(values.clone()));
        let mut pairs = 0;
        group.for_each_pair_mut::<&mut A>(|_, _| pairs += 1);
        assert_eq!(pairs, group.len() * (group.len() - 1) / 2);
        assert_eq!(group.entities().query::<&A>().count(), 8);
        seen.add(format!("{values:?}"))
    });
    engine.add_subsystem(iterate).unwrap();
    engine.step(0.0).unwrap();
    assert_eq!(log.take(), "[1, 2, 5], [0, 3, 4, 6], [9]");
}

#[test]
fn a_homing_missile_reads_its_own_type_on_another_layer() {
    let mut engine = Engine::new();
    let target = engine.spawn_on(5, A(100));
    let missile = engine.spawn((A(0), Link(target)));
    let home = steps("home", Requirements::group::<(A, Link)>(), |group, tick| {
        for id in group.ids() {
            let goal = group.get::<A>(group.get::<Link>(id).unwrap().0).unwrap().0;
            let own = group.get_mut::<A>(id).unwrap();
            tick.emit(Ping(goal));
            own.0 += (goal - own.0) / 2;
        }
        Ok(())
    });
    engine.add_subsystem(home).unwrap();
    engine.step(0.0).unwrap();
    assert_eq!(engine.get::<A>(missile), Some(&A(50)));
}
