use std::panic::{AssertUnwindSafe, catch_unwind};

use venus_ecs::Filtered;

use crate::common::*;

type Tagged<Q> = Filtered<Q, With<Tag>>;
type Untagged<Q> = Filtered<Q, Without<Tag>>;

fn world() -> (Engine, [EntityId; 4]) {
    let mut engine = Engine::new();
    let ids = [
        engine.spawn((A(1), B(10))),
        engine.spawn((A(2), Tag, Sparse(0))),
        engine.spawn_on(1, (A(3), Sparse(0))),
        engine.spawn_on(2, (A(4), Tag)),
    ];
    (engine, ids)
}

fn panic_message(engine: &mut Engine, call: impl FnOnce(&mut Engine) -> Result<()>) -> String {
    let before = engine.serialize().unwrap();
    let panic = catch_unwind(AssertUnwindSafe(|| call(engine))).unwrap_err();
    engine.__validate().unwrap();
    assert_eq!(engine.serialize().unwrap(), before);
    *panic.downcast::<String>().unwrap()
}

#[test]
fn single_says_whether_there_were_none_or_many() {
    let (mut engine, ids) = world();
    assert_says(engine.single::<&C>(), &["no entity matches `&C`"]);
    assert_says(engine.single_mut::<&mut A>(), &["4 entities match `&mut A`"]);
    engine.single_mut::<Filtered<&mut A, With<B>>>().unwrap().0 = 7;
    assert_eq!(engine.single::<(EntityId, &A, &B)>().unwrap(), (ids[0], &A(7), &B(10)));
}

#[test]
fn a_filtered_query_yields_slices_too() {
    let (engine, _) = world();
    assert_eq!(engine.slices::<Tagged<&A>>().collect::<Vec<_>>(), [[A(2)], [A(4)]]);
}

#[test]
fn on_a_group_the_first_view_covers_the_group_and_the_others_the_world() {
    let (mut engine, _) = world();
    let add = steps("add", Requirements::group::<(A, Tag)>(), |group, _| {
        group.queries::<(&mut A, &B)>(|(mut own, all)| {
            for a in own.iter_mut() {
                a.0 += all.single()?.0;
            }
            Ok(())
        })
    });
    engine.add_subsystem(add).unwrap();
    engine.step(0.1).unwrap();
    assert_eq!(values_of_a(&engine), [1, 12, 3, 14]);
}

#[test]
fn one_type_is_read_on_some_entities_while_it_is_changed_on_others() {
    let (mut engine, ids) = world();
    let moved = engine.queries::<(Untagged<&mut A>, Tagged<(&A, Option<&Sparse>)>, &B)>(|views| {
        let (mut untagged, tagged, b) = views;
        assert!(tagged.get(ids[0]).is_none() && untagged.get_mut(ids[1]).is_none());
        assert_eq!(tagged.get(ids[1]), Some((&A(2), Some(&Sparse(0)))));
        for a in untagged.iter_mut() {
            a.0 += tagged.iter().map(|(a, _)| a.0).sum::<i32>() * b.single()?.0;
        }
        Ok(())
    });
    moved.unwrap();
    engine.__validate().unwrap();
    assert_eq!(values_of_a(&engine), [61, 2, 63, 4]);
}

#[test]
fn both_sides_can_write_and_undo_knows_of_both() {
    let (mut engine, _) = world();
    engine.start_history(1 << 20);
    let swapped =
        engine.queries::<((&mut A, &mut Tag), Untagged<&mut A>)>(|(mut tagged, mut rest)| {
            for ((first, _), second) in tagged.iter_mut().zip(rest.iter_mut()) {
                std::mem::swap(first, second);
            }
            Ok(())
        });
    swapped.unwrap();
    assert_eq!(values_of_a(&engine), [2, 1, 4, 3]);
    assert!(engine.undo());
    assert_eq!(values_of_a(&engine), [1, 2, 3, 4]);
}

#[test]
fn queries_that_may_overlap_panic_with_the_fix_even_in_an_empty_world() {
    for mut engine in [world().0, Engine::new()] {
        let message =
            panic_message(&mut engine, |engine| engine.queries::<(&mut A, Tagged<&A>)>(|_| Ok(())));
        assert!(message.contains("both match an entity's `A`") && message.contains("Without<T>"));
        let message = panic_message(&mut engine, |engine| {
            engine.queries::<(Untagged<&mut Managed>, Tagged<&Managed>)>(|_| Ok(()))
        });
        assert!(message.contains("`Managed` has a manager"), "{message}");
    }
}

#[test]
fn a_panic_in_the_closure_loses_no_values() {
    panic_message(&mut world().0, |engine| {
        engine.queries::<(Untagged<&mut A>, Tagged<&A>)>(|(_, tagged)| {
            panic!("{:?}", tagged.single())
        })
    });
}
