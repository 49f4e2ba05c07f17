use venus_ecs::prelude::*;

#[derive(Clone, Component)]
struct Body;

#[derive(Clone, Component)]
#[component(transient)]
struct Flash;

fn main() {
    let mut engine = Engine::new();
    //~ `Body` is not a query
    //~ is an `&` missing?
    engine.query_mut::<(EntityId, Body)>();
    //~ `&mut Body` is not a read-only query
    //~ call the `_mut` form, such as `query_mut`
    engine.query::<(EntityId, &mut Body)>();
    //~ `&Flash` can't be fetched as slices
    engine.slices::<&Flash>();
    //~ `&Body` is neither a component nor a tuple of components
    Requirements::group::<&Body>();
    //~ the changes of `Body` are not tracked
    //~ add `#[component(tracked)]` to the type
    engine.query::<venus_ecs::Changed<Body>>();
    //~ `Body` is not a relation
    engine.sources::<Body>(EntityId::NONE);
}
