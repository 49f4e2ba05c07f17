//! For each pair of an old and a new type, the check must agree with what the loader does.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;
use std::num::{NonZeroU8, NonZeroU32};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use venus_ecs::prelude::*;
use venus_ecs::serde_json::Value;

use crate::{Code, problems_with, recorded, saved};

/// A type can have only one save name, so each use of `T` gets a number.
#[derive(Clone, Serialize, Deserialize, Component)]
struct Holder<T, const NUMBER: u32>(T);

trait Part: Clone + Debug + PartialEq + Send + Sync + Serialize + DeserializeOwned + 'static {}
impl<T: Clone + Debug + PartialEq + Send + Sync + Serialize + DeserializeOwned + 'static> Part
    for T
{
}

/// Each pair's old and new save names, and what the check must say, if anything.
#[derive(Default)]
struct Pairs(Vec<(&'static str, &'static str, Option<&'static str>)>);

impl Pairs {
    /// Saves `old`, and loads it as the new type.
    fn load<Old: Part, New: Part, const A: u32, const B: u32>(
        &mut self,
        old: Old,
        problem: Option<&'static str>,
    ) -> Option<New> {
        let [old_name, new_name] = ["old", "new"].map(|age| &*format!("{age} {A}").leak());
        venus_ecs::register_as::<Holder<Old, A>>(old_name).unwrap();
        venus_ecs::register_as::<Holder<New, B>>(new_name).unwrap();
        self.0.push((old_name, new_name, problem));
        let mut engine = Engine::new();
        engine.spawn(Holder::<Old, A>(old));
        engine.deserialize(&engine.serialize().unwrap().replace(old_name, new_name)).ok()?;
        Some(engine.query::<&Holder<New, B>>().next().unwrap().0.clone())
    }

    fn assert_verdicts(self) {
        let engine = Engine::new();
        let recorded = recorded(&engine);
        let types = self.0.iter().map(|&(old, new, _)| (new, recorded[old].clone()));
        let problems = problems_with(&engine, Value::from_iter(types));
        for (_, new, expected) in self.0 {
            let own =
                problems.iter().filter_map(|problem| problem.strip_prefix(&format!("`{new}")));
            let own: Vec<_> = own.filter(|rest| rest.starts_with(['.', '`'])).collect();
            match expected {
                Some(start) => {
                    assert!(own.iter().any(|rest| rest.starts_with(start)), "{new}: {own:?}")
                }
                None => assert!(own.is_empty(), "{new}: {own:?}"),
            }
        }
    }
}

/// `old => new` loads as that value, and passes. `old => Type: problem` doesn't load, and fails.
/// `old => altered new, problem` loads as a value with another meaning, and fails.
macro_rules! pair {
    ($pairs:ident, $old:expr => altered $new:expr, $problem:literal) => {
        assert_eq!(
            $pairs.load::<_, _, { line!() }, { line!() + 9000 }>($old, Some($problem)),
            Some($new)
        )
    };
    ($pairs:ident, $old:expr => refused $New:ty, $problem:literal) => {
        assert_eq!(
            $pairs.load::<_, $New, { line!() }, { line!() + 9000 }>($old, Some($problem)),
            None
        )
    };
    ($pairs:ident, $old:expr => $new:expr) => {
        assert_eq!($pairs.load::<_, _, { line!() }, { line!() + 9000 }>($old, None), Some($new))
    };
}

#[test]
fn scalars() {
    let mut pairs = Pairs::default();
    pair!(pairs, u8::MAX => 255i16);
    pair!(pairs, u16::MAX => 65535f32);
    pair!(pairs, i32::MIN => f64::from(i32::MIN));
    pair!(pairs, 0.5f32 => 0.5f64);
    pair!(pairs, 'a' => "a".to_owned());
    pair!(pairs, NonZeroU8::MAX => NonZeroU32::new(255).unwrap());
    pair!(pairs, u8::MAX => refused i8, "`: it was `u8`, and is now `i8`: write `version = 2, migrate(1 = ");
    pair!(pairs, -1i8 => refused u64, "`: it was `i8`");
    pair!(pairs, 0.5f32 => refused i128, "`: it was `f32`");
    pair!(pairs, 0u32 => refused NonZeroU32, "`: it no longer accepts 0");
    pair!(pairs, String::new() => refused Code, "`: it no longer accepts \"\"");
    pair!(pairs, 16_777_217u32 => altered 16_777_216f32, "`: it was `u32`");
    pair!(pairs, 1e-60f64 => altered 0f32, "`: it was `f64`");
    pair!(pairs, EntityId::NONE => altered "0v0".to_owned(), "`: it was an `EntityId`, and is now a string");
    pair!(pairs, "door".to_owned() => refused EntityId, "`: it was a string");
    pairs.assert_verdicts();
}

#[test]
fn containers() {
    let mut pairs = Pairs::default();
    pair!(pairs, 3u8 => Some(3u16));
    pair!(pairs, None::<u8> => None::<Option<u8>>);
    pair!(pairs, [1u8, 2] => vec![1u16, 2]);
    pair!(pairs, BTreeSet::from([1u8]) => vec![1u8]);
    pair!(pairs, BTreeMap::from([(1u8, 2u8)]) => BTreeMap::from([(1i32, Some(2u8))]));
    pair!(pairs, () => altered None::<()>, "`: it was a unit");
    pair!(pairs, None::<u8> => refused u8, "`: it was an `Option`");
    pair!(pairs, 0u32 => refused Option<NonZeroU32>, "`: it no longer accepts 0");
    pair!(pairs, (1u8, 2u8) => refused (u8, u8, u8), "`: it was a tuple of 2, and is now a tuple of 3");
    pair!(pairs, vec![1u8] => refused [u8; 2], "`: it was a list");
    pair!(pairs, vec![(1u8, 300u16)] => refused Vec<(u8, u8)>, ".*.1`: it was `u16`");
    pair!(pairs, vec![1u8, 1] => altered BTreeSet::from([1u8]), "`: it was a list, and is now a set");
    pair!(pairs, BTreeMap::from([('a', ())]) => refused BTreeMap<u8, ()>, ".(key)`: it was `char`");
    pairs.assert_verdicts();
}

#[test]
fn structs() {
    saved! {
        struct Old { a: u8, b: u8 }
        struct Reordered { b: u8, a: u8, #[serde(default)] c: u8, d: Option<u8> }
        struct Aliased { a: u8, #[serde(alias = "b")] z: u8 }
        struct Renamed { a: u8, #[serde(default)] z: u8 }
        struct Added { a: u8, b: u8, c: u8 }
        struct Skipped { a: u8, #[serde(skip)] b: u8 }
        struct Merged { #[serde(alias = "b")] a: u8 }
        struct Sparing { a: u8, #[serde(default, skip_serializing_if = "Vec::is_empty")] b: Vec<u8> }
        struct Demanding { a: u8, b: Vec<u8> }
        struct Newtype(Old);
        struct Tag;
        struct Empty {}
        struct Grown { #[serde(default)] a: u8 }
        struct Flattened { a: u8, #[serde(flatten)] rest: Rest }
        struct Rest { b: u16 }
    }
    let (mut pairs, old) = (Pairs::default(), || Old { a: 1, b: 2 });
    pair!(pairs, old() => Reordered { a: 1, b: 2, c: 0, d: None });
    pair!(pairs, old() => Aliased { a: 1, z: 2 });
    pair!(pairs, old() => Newtype(old()));
    pair!(pairs, old() => Flattened { a: 1, rest: Rest { b: 2 } });
    pair!(pairs, (1u8, 2u8) => old());
    pair!(pairs, Tag => Empty {});
    pair!(pairs, Empty {} => Tag);
    pair!(pairs, old() => refused Renamed, ".b`: the field was removed or renamed: if it was renamed, add `#[serde(alias = \"b\")]`");
    pair!(pairs, old() => refused Added, ".c`: the field is new, and old saves lack it: add `#[serde(default)]`");
    pair!(pairs, old() => refused Skipped, ".b`: the field was removed");
    pair!(pairs, old() => refused Merged, ".a`: several old fields");
    pair!(pairs, old() => refused (u8, u8), "`: it was a struct");
    pair!(pairs, Sparing { a: 1, b: vec![] } => refused Demanding, ".b`: the field can no longer be left out");
    pair!(pairs, Tag => refused Grown, "`: it was a unit, without fields, and is now a struct");
    pairs.assert_verdicts();
}

#[test]
fn enums() {
    saved! {
        enum Old { A, B(u8) }
        enum Extended { C, B(u16), #[serde(alias = "A")] Z }
        enum Reduced { B(u8) }
        enum Filled { A(Option<u8>), B(u8) }
        enum Emptied { A, B }
        enum Lenient { B(u8), #[serde(other)] Other }
        #[serde(tag = "t", content = "c")]
        enum Adjacent { A, B(u8) }
        #[serde(tag = "t", content = "c")]
        enum AdjacentWider { B(u16), A, C }
        enum Tree { Leaf(u16), Fork(Box<Tree>, Box<Tree>) }
        enum WiderTree { Leaf(u32), Fork(Box<WiderTree>, Box<WiderTree>), Bud }
        enum Stump { Leaf(u16), Fork(Box<Stump>, Twig) }
        enum Twig { Leaf(u8) }
    }
    let mut pairs = Pairs::default();
    pair!(pairs, vec![Old::A, Old::B(1)] => vec![Extended::Z, Extended::B(1)]);
    pair!(pairs, vec![Adjacent::A, Adjacent::B(1)] => vec![AdjacentWider::A, AdjacentWider::B(1)]);
    pair!(pairs, Old::A => refused Reduced, ".A`: the variant was removed");
    pair!(pairs, Old::A => refused Filled, ".A`: the variant has gained content");
    pair!(pairs, Old::B(1) => refused Emptied, ".B`: the variant has lost its content");
    pair!(pairs, Old::A => altered Lenient::Other, ".A`: the variant was removed");
    pair!(pairs, Old::A => refused Adjacent, "`: it was an enum, and is now an enum with the tag \"t\"");
    let tree = || Tree::Fork(Tree::Leaf(1).into(), Tree::Leaf(300).into());
    pair!(pairs, tree() => WiderTree::Fork(WiderTree::Leaf(1).into(), WiderTree::Leaf(300).into()));
    pair!(pairs, tree() => refused Stump, ".Fork.1.Leaf`: it was `u16`");
    pairs.assert_verdicts();
}

#[test]
fn internally_tagged_enums() {
    saved! {
        #[serde(tag = "t")]
        enum Old { A, B { x: u16 } }
        #[serde(tag = "t")]
        enum Defaulted { A { y: Option<u8> }, B { #[serde(default)] x: u32 }, C }
        #[serde(tag = "t")]
        enum Aliased { A, B { #[serde(alias = "x")] y: u16 } }
        #[serde(tag = "t")]
        enum Narrowed { A, B { x: u8 } }
        #[serde(tag = "t")]
        enum Added { A { y: u8 }, B { x: u16 } }
        #[serde(tag = "t")]
        enum Removed { A, B }
    }
    let (mut pairs, old) = (Pairs::default(), || Old::B { x: 300 });
    pair!(pairs, [Old::A, old()] => [Defaulted::A { y: None }, Defaulted::B { x: 300 }]);
    pair!(pairs, old() => Aliased::B { y: 300 });
    pair!(pairs, old() => refused Narrowed, ".B.x`: it was `u16`");
    pair!(pairs, Old::A => refused Added, ".A.y`: the field is new");
    pair!(pairs, old() => refused Removed, ".B.x`: the field was removed");
    pairs.assert_verdicts();
}

#[test]
fn optional_fields_of_nested_tagged_enums() {
    saved! {
        #[serde(tag = "t", rename_all_fields = "camelCase")]
        enum Old { A { x: u8, my_target: Option<u32> } }
        #[serde(tag = "t", rename_all_fields = "camelCase")]
        enum Renamed { A { x: u8, my_goal: Option<u32> } }
        #[serde(tag = "t", content = "c")]
        enum Adjacent { A { x: u8, target: Option<u32> } }
        #[serde(tag = "t", content = "c")]
        enum AdjacentRenamed { A { x: u8, goal: Option<u32> } }
    }
    let (mut pairs, old) = (Pairs::default(), || Old::A { x: 1, my_target: Some(3) });
    pair!(pairs, vec![old()] => vec![old()]);
    pair!(pairs, vec![old()] => refused Vec<Renamed>, ".*.A.myTarget`: the field was removed");
    pair!(pairs, Adjacent::A { x: 1, target: Some(3) } => refused AdjacentRenamed, ".A.target`: the field was removed");
    pairs.assert_verdicts();
}

#[test]
fn flattened_and_omitted_fields() {
    saved! {
        struct Plain { x: u8 }
        struct WithMap { x: u8, #[serde(flatten)] rest: BTreeMap<String, u8> }
        struct WithEnum { x: u8, #[serde(flatten)] kind: Kind }
        struct WithMore { x: u8, y: Option<u8>, #[serde(flatten)] kind: Kind }
        enum Kind { A(u8) }
        struct Sparing { #[serde(default, skip_serializing_if = "String::is_empty")] a: String }
        struct Optional { a: Option<String> }
    }
    let mut pairs = Pairs::default();
    pair!(pairs, WithEnum { x: 1, kind: Kind::A(2) } => WithMore { x: 1, y: None, kind: Kind::A(2) });
    pair!(pairs, Plain { x: 1 } => refused WithEnum, "`: an old value such as {\"x\": 0} no longer loads");
    pair!(pairs, WithMap { x: 1, rest: [("a".into(), 2)].into() } => refused Plain, "`: it was flattened");
    pair!(pairs, Sparing { a: String::new() } => altered Optional { a: None }, ".a`: where it was left out");
    pairs.assert_verdicts();
}
