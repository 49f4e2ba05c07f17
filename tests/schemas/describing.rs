//! What a schema says about each kind of type.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroU32;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::atomic::{AtomicUsize, Ordering};

use serde::{Deserialize, Deserializer, Serialize};
use venus_ecs::prelude::*;
use venus_ecs::serde_json::{self, Value};
use venus_ecs::{Schema, SchemaKind, TypeInfo};

use crate::{Code, saved, schema, schema_in};

/// Writes a schema on one line. `?` marks an optional field, and `!` a value that is refused.
fn outline(schema: &Schema) -> String {
    let join = |parts: Vec<String>| parts.join(", ");
    let names = |name: &String, aliases: &[String]| {
        [std::slice::from_ref(name), aliases].concat().join("|")
    };
    let kind = match &schema.kind {
        SchemaKind::Option { content, .. } => format!("Option<{}>", outline(content)),
        SchemaKind::List { element, unique: false, .. } => format!("[{}]", outline(element)),
        SchemaKind::List { element, .. } => format!("Set<{}>", outline(element)),
        SchemaKind::Tuple { elements, .. } => {
            format!("({})", join(elements.iter().map(outline).collect()))
        }
        SchemaKind::Map { key, value, .. } => format!("Map<{}, {}>", outline(key), outline(value)),
        SchemaKind::Struct { fields, partial, .. } => {
            let fields = fields.iter().map(|field| {
                let mark = if field.optional { "?" } else { "" };
                format!("{}{mark}: {}", names(&field.name, &field.aliases), outline(&field.schema))
            });
            format!("{{{}}}", join(fields.chain(partial.then(|| "..".into())).collect()))
        }
        SchemaKind::Enum { tag, content, variants, .. } => {
            let variants = variants.iter().map(|variant| {
                let content =
                    variant.content.as_ref().map(|schema| format!(" {}", outline(schema)));
                names(&variant.name, &variant.aliases) + &content.unwrap_or_default()
            });
            let keys: String = tag.iter().chain(content).map(|key| format!("{key}:")).collect();
            format!("{keys}<{}>", join(variants.collect()))
        }
        SchemaKind::Recursive { up, .. } => format!("^{up}"),
        SchemaKind::Unknown { reason, .. } => format!("Unknown({reason})"),
        scalar => format!("{scalar:?}"),
    };
    kind + &schema.refuses.iter().map(|value| format!("!{value}")).collect::<String>()
}

/// Also checks that the schema's example loads, and that the schema survives as JSON.
#[track_caller]
fn assert_outline(name: &str, expected: &str) {
    let schema = schema(name);
    assert_eq!(outline(&schema), expected);
    assert_eq!(serde_json::from_value::<Schema>(serde_json::json!(schema)).unwrap(), schema);
    if let Some(example) = &schema.example {
        let mut engine = Engine::new();
        let id = engine.spawn(());
        engine.add_json(id, name, example).unwrap();
    }
}

#[test]
fn plain_types_are_described_without_a_value() {
    saved! {
        #[derive(Component)]
        #[component(save = "plain")]
        struct Plain {
            target: Option<EntityId>,
            bag: Vec<Item>,
            #[serde(default)]
            seen: BTreeMap<(i16, i16), BTreeSet<EntityId>>,
            pair: (char, [u128; 2], ()),
            #[serde(skip)]
            cache: u8,
            label: Label,
        }
        struct Label(String);
        #[serde(rename_all = "snake_case")]
        enum Item { OldKey, Gold(u64), Potion(f32, bool), Scroll { spell: String, #[serde(default)] uses: i8 } }
    }
    assert_outline(
        "plain",
        "{target?: Option<Entity>, \
         bag: [<old_key, gold U64, potion (F32, Bool), scroll {spell: String, uses?: I8}>], \
         seen?: Map<(I16, I16), Set<Entity>>, pair: (Char, (U128, U128), Unit), label: String}",
    );
    assert!(schema("plain").example.is_some());
}

#[test]
fn aliases_are_told_from_names() {
    saved! {
        #[derive(Component)]
        #[component(save = "aliased")]
        struct Aliased { first: u8, inner: Vec<Inner> }
        struct Inner {
            #[serde(default, alias = "a", alias = "z")]
            m: u8,
            kinds: BTreeMap<u8, (bool, Option<Kind>)>,
        }
        enum Kind { #[serde(alias = "Ant", alias = "Zebra")] Mouse, #[serde(alias = "Bee")] Wasp(u8) }
    }
    assert_outline(
        "aliased",
        "{first: U8, inner: [{m|a|z?: U8, kinds: Map<U8, (Bool, Option<<Mouse|Ant|Zebra, Wasp|Bee U8>>)>}]}",
    );
}

#[test]
fn a_validating_type_hides_nothing_after_it() {
    saved! {
        #[derive(Component)]
        #[component(save = "validated")]
        struct Validated {
            pair: (NonZeroU32, u8),
            code: Code,
            #[serde(default)]
            after: u8,
            inner: Inner,
            stuck: (Code, u8),
        }
        struct Inner { #[serde(default)] before: u8, code: Code, note: Option<u8>, #[serde(default)] unseen: u8 }
    }
    let code = r#"String!""!"?""#;
    assert_outline(
        "validated",
        &format!(
            "{{pair: (U32!0, U8), code: {code}, after?: U8, \
             inner: {{before?: U8, code: {code}, note?: Option<U8>, unseen: U8}}, \
             stuck: ({code}, Unknown(no value was found for an earlier element))}}"
        ),
    );
}

#[test]
fn another_types_default_supplies_a_sample() {
    saved! {
        #[serde(try_from = "String")]
        struct Tint(String);
        #[derive(Component)]
        #[component(save = "lamp")]
        struct Lamp { tint: Tint }
        #[derive(Component)]
        #[component(save = "gradient")]
        struct Gradient(Vec<(Tint, f32)>);
    }
    impl TryFrom<String> for Tint {
        type Error = &'static str;
        fn try_from(text: String) -> Result<Self, Self::Error> {
            if text.starts_with('#') { Ok(Self(text)) } else { Err("not a tint") }
        }
    }
    impl Default for Lamp {
        fn default() -> Self {
            Self { tint: Tint("#fff".into()) }
        }
    }
    assert_outline("gradient", r#"[(String!""!"?", F32)]"#);
}

#[test]
fn recursive_and_generic_types_are_told_apart() {
    saved! {
        #[derive(Component)]
        #[component(save = "expression")]
        enum Expression {
            Add(Box<Expression>, Box<Expression>),
            Call { callee: Box<Expression>, #[serde(default)] arguments: Vec<Expression> },
            Number(f64),
        }
        #[derive(Component)]
        struct Wrapper<T> { inner: T }
    }
    assert_outline("expression", "<Add (^2, ^2), Call {callee: ^2, arguments?: [^3]}, Number F64>");
    venus_ecs::register_as::<Wrapper<Wrapper<u8>>>("wrapped").unwrap();
    assert_outline("wrapped", "{inner: {inner: U8}}");
}

#[test]
fn tagged_and_flattened_types_are_described_as_far_as_serde_shows() {
    saved! {
        #[derive(Component)]
        #[component(save = "internal")]
        #[serde(tag = "kind")]
        enum Internal {
            #[serde(alias = "Asleep")]
            Idle,
            Chase { path: Vec<u8>, target: EntityId, tries: NonZeroU32, speed: Option<f32> },
        }
        #[derive(Component)]
        #[component(save = "adjacent")]
        #[serde(tag = "t", content = "c")]
        enum Adjacent { Idle, Go(Vec<Adjacent>), At(u8, u8), Say { words: Vec<String>, #[serde(default)] loud: bool } }
        #[derive(Component)]
        #[component(save = "flat")]
        struct Flat { ids: Vec<EntityId>, #[serde(flatten)] rest: Rest }
        struct Rest { name: String }
        #[derive(Component)]
        #[component(save = "not adjacent")]
        struct NotAdjacent { t: Side, c: u8 }
        enum Side { Left }
    }
    assert_outline(
        "internal",
        "kind:<Idle|Asleep {..}, Chase {\
         path: Unknown(serde hides the types within a tagged or flattened type), \
         target: Entity, tries: U32!0, speed?: Option<F32>, ..}>",
    );
    assert_outline(
        "adjacent",
        "t:c:<Idle, Go [^2], At (U8, U8), Say {words: [String], loud?: Bool, ..}>",
    );
    assert_outline("flat", "{ids: [Entity], name: String, ..}");
    assert_outline("not adjacent", "{t: <Left>, c: U8}");
}

#[typetag::serde]
trait Spell: Send + Sync {}

#[derive(Serialize, Deserialize)]
struct Fire;

#[typetag::serde]
impl Spell for Fire {}

#[test]
fn what_cannot_be_described_says_so_and_still_saves() {
    saved! {
        #[serde(untagged)]
        enum Either { Number(u8), Text(String) }
    }
    fn touchy<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u8, D::Error> {
        assert!(std::any::type_name::<D>().contains("Reader"), "only real values, please");
        u8::deserialize(deserializer)
    }
    fn parsed<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
        Ok(String::deserialize(deserializer)?.parse::<u8>().unwrap().to_string())
    }
    #[derive(Clone, Serialize, Deserialize, Component)]
    #[component(save = "opaque")]
    struct Opaque {
        either: Either,
        json: Value,
        spell: std::sync::Arc<Box<dyn Spell>>,
        #[serde(deserialize_with = "touchy")]
        touchy: u8,
        #[serde(deserialize_with = "parsed")]
        parsed: String,
        last: u8,
    }
    assert_outline(
        "opaque",
        "{either: Unknown(it is untagged, or its `Deserialize` asks for any value), \
         json: Unknown(it is a `serde_json::Value`), spell: Unknown(it is a trait object), \
         touchy: Unknown(its `Deserialize` panics), parsed: String!\"\"!\"?\", last: U8}",
    );
    let mut engine = Engine::new();
    let (either, json, parsed) = (Either::Number(1), Value::Null, "7".into());
    let spell = std::sync::Arc::new(Box::new(Fire) as _);
    engine.spawn(Opaque { either, json, spell, touchy: 2, parsed, last: 3 });
    engine.deserialize(&engine.serialize().unwrap()).unwrap();
    assert_eq!(engine.query::<&Opaque>().next().unwrap().last, 3);
}

#[test]
fn declared_components_have_schemas() {
    let mut engine = Engine::new();
    engine.declare(r#"{"Components": {"Place": ["x", "y"], "Boss": []}}"#).unwrap();
    assert_eq!(outline(&schema_in(&engine, "Place")), "{x?: F64, y?: F64}");
    assert_eq!(outline(&schema_in(&engine, "Boss")), "Unit");
}

#[test]
fn listing_the_types_deserializes_nothing() {
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    thread_local!(static IS_COUNTING: std::cell::Cell<bool> = const { std::cell::Cell::new(false) });
    #[derive(Clone, Serialize, Component)]
    #[component(save = "counted")]
    struct Counted;
    impl<'de> Deserialize<'de> for Counted {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            CALLS.fetch_add(usize::from(IS_COUNTING.get()), Ordering::Relaxed);
            <()>::deserialize(deserializer).map(|()| Self)
        }
    }
    fn shareable<T: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe>(value: T) -> T {
        value
    }
    IS_COUNTING.set(true);
    let types = Engine::new().types();
    let info: &TypeInfo = types.iter().find(|info| info.name == "counted").unwrap();
    assert_eq!(shareable(info.clone()), *info);
    assert_eq!(CALLS.load(Ordering::Relaxed), 0);
    assert_eq!(info.schema().kind, SchemaKind::Unit);
    assert!(CALLS.load(Ordering::Relaxed) > 0);
}
