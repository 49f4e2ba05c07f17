//! Doc comments and hints reach the right places in a schema.

use venus_ecs::prelude::*;
use venus_ecs::serde_json::{Value, json};

use crate::{saved, schema};

/// Returns the value under `key` in each of the schema's fields, variants or elements.
fn each(schema: &Value, parts: &str, key: &str) -> Value {
    schema[parts].as_array().unwrap().iter().map(|part| part[key].clone()).collect()
}

#[test]
fn doc_comments_follow_serdes_names() {
    saved! {
        /// A torch.
        ///
        /// It burns.
        ///
        /// # Examples
        /// This is left out.
        #[derive(Component)]
        #[component(save = "torch")]
        #[serde(rename_all = "camelCase")]
        #[doc(alias = "lamp")]
        struct Torch {
            /// Skipped.
            #[serde(skip)]
            fuel: u8,
            /// Renamed.
            #[serde(rename = "fuel")]
            oil: u8,
            /** In camel case. */
            time_left: u8,
            /// In one word.
            timeleft: u8,
            #[doc = concat!("From ", stringify!(macros), ".")]
            r#type: u8,
            #[cfg_attr(all(), doc = "Both ways.", serde(rename(serialize = "x", deserialize = "x")))]
            y: u8,
            #[doc(hidden)]
            bare: u8,
        }
        #[derive(Component)]
        #[component(save = "mood")]
        #[serde(rename_all = "SCREAMING-KEBAB-CASE")]
        enum Mood {
            /// At rest.
            VeryCalm,
            /// Not at rest.
            Angry(#[serde(skip)] u8, #[doc = "At whom."] EntityId, #[doc = "How much."] u8),
        }
    }
    let torch = json!(schema("torch"));
    assert_eq!(torch["doc"], "A torch.\n\nIt burns.");
    assert_eq!(
        each(&torch, "fields", "doc"),
        json!(["Renamed.", "In camel case.", "In one word.", "From macros.", "Both ways.", null])
    );
    let mood = json!(schema("mood"));
    assert_eq!(each(&mood, "variants", "doc"), json!(["At rest.", "Not at rest."]));
    let angry = &mood["variants"][1]["content"];
    assert_eq!(each(angry, "elements", "doc"), json!(["At whom.", "How much."]));
}

#[test]
fn fields_have_hints() {
    const LIMIT: u8 = 9;
    saved! {
        #[derive(Component)]
        #[component(save = "hinted")]
        struct Hinted {
            #[component(range = -0.5..=1.0, step = 0.25)]
            a: f32,
            #[component(range = 1..LIMIT + 1)]
            b: u8,
            #[component(range = ..=5_000_000_000)]
            #[component(mask, picker = "clip")]
            c: u64,
            #[component(something(that, is = [no, hint]), other = Type)]
            d: u8,
        }
        #[derive(Component)]
        #[component(save = "volume")]
        struct Volume(#[component(range = 0..)] f32);
    }
    assert_eq!(
        each(&json!(schema("hinted")), "fields", "hints"),
        json!([
            {"range": {"min": -0.5, "max": 1.0}, "step": 0.25},
            {"range": {"min": 1.0, "below": 10.0}},
            {"range": {"max": 5e9}, "mask": true, "picker": "clip"},
            null,
        ])
    );
    assert_eq!(json!(schema("volume").hints), json!({"range": {"min": 0.0}}));
}

#[test]
fn a_nested_type_that_is_listed_brings_its_own() {
    saved! {
        #[derive(Component)]
        #[component(save = "outfit", nested(Layer))]
        struct Outfit { layers: Vec<Layer>, #[doc = "On top."] hat: Box<Layer>, spare: Option<Box<Layer>> }
        /// One layer.
        #[derive(Component)]
        #[component(nested(Outfit))]
        struct Layer { #[doc = "What it shows."] #[component(picker = "clip")] clip: String }
    }
    let fields = &json!(schema("outfit"))["fields"];
    let layers = [&fields[0]["element"], &fields[1], &fields[2]["content"]];
    assert_eq!(layers.map(|layer| &layer["doc"]), ["One layer.", "On top.", "One layer."]);
    for layer in layers {
        assert!(layer["type_name"].as_str().unwrap().ends_with("::Layer"));
        assert_eq!(each(layer, "fields", "doc"), json!(["What it shows."]));
        assert_eq!(each(layer, "fields", "hints"), json!([{"picker": "clip"}]));
    }
}

#[test]
fn a_renamed_field_that_is_left_out_is_found() {
    saved! {
        #[derive(Component)]
        #[component(save = "order")]
        #[serde(tag = "t", rename_all_fields = "camelCase")]
        enum Order { Go { #[serde(skip_serializing_if = "Option::is_none")] last_stop: Option<u8> } }
    }
    let order = venus_ecs::serde_json::to_value(schema("order")).unwrap();
    assert_eq!(order["variants"][0]["content"]["fields"][0]["name"], "lastStop");
}

#[test]
fn an_option_of_another_form_is_no_hint_and_no_error() {
    saved! {
        #[derive(Component)]
        #[component(save = "dial")]
        struct Dial(#[component(range(0, 1), range = "0..1", range = 1.0)] f32);
    }
    assert!(schema("dial").hints.is_empty());
}
