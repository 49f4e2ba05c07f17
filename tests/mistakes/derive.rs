use venus_ecs::prelude::*;

//~ `save` needs a name: write `save = "name"`
#[derive(Clone, Component)]
#[component(save)]
struct Nameless;

//~ either saved or `transient`
#[derive(Clone, Component)]
#[component(save = "both", transient)]
struct Both;

//~ unknown option: expected `save = "name"`
#[derive(Clone, Component)]
#[component(saved = "typo")]
struct Typo;

//~ a save name can't be empty, or hold a dot
#[derive(Clone, Component)]
#[component(save = "a.b")]
struct Dotted;

//~ a component owns its data
#[derive(Clone, Component)]
struct Borrowed<'a>(&'a str);

//~ one save name can't stand for every instance of a generic type
#[derive(Clone, Component)]
#[component(save = "holder")]
struct Holder<T>(T);

fn main() {}

//~ saves of version 2 need exactly one migration to version 3: add `migrate(2 = function)`
#[derive(Clone, Component)]
#[component(save = "gap", version = 3, migrate(1 = step))]
struct Gap;

//~ version 1 is the current one: raise `version`
#[derive(Clone, Component)]
#[component(save = "ahead", migrate(1 = step))]
struct Ahead;

//~ a relation is a struct with exactly one `EntityId` field
#[derive(Clone, Component)]
#[component(relation)]
struct Between(EntityId, EntityId);

//~ write `relation`, or `relation(despawn_source)`
#[derive(Clone, Component)]
#[component(relation(cascade))]
struct OwnedBy(EntityId);
