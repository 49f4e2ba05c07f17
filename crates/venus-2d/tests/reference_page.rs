//! Checks docs/components-2d.md against the registered types and against what a save writes.
#![cfg(feature = "tiled")]

use std::collections::BTreeSet;

use venus_2d::prelude::*;
use venus_ecs::serde_json::{self, Value};

const PAGE: &str = include_str!("../../../docs/components-2d.md");

/// One type's section of the page.
struct Section {
    name: &'static str,
    is_resource: bool,
    /// The example, on one line.
    json: String,
    /// The rows of its table: each field's path, and its default as JSON.
    defaults: Vec<(&'static str, &'static str)>,
}

fn sections() -> Vec<Section> {
    let (components, resources) = PAGE.split_once("\n## Resources").unwrap();
    let mut sections = Vec::new();
    for (part, is_resource) in [(components, false), (resources, true)] {
        for text in part.split("\n### `").skip(1) {
            let rows = text.lines().filter(|line| line.starts_with("| `"));
            let defaults = rows.map(|row| {
                let cells: Vec<_> =
                    row.split('|').map(|cell| cell.trim_matches([' ', '`'])).collect();
                (cells[1], cells[2])
            });
            sections.push(Section {
                name: text.split_once('`').unwrap().0,
                is_resource,
                json: first_json_block(text),
                defaults: defaults.collect(),
            });
        }
    }
    sections
}

fn first_json_block(text: &str) -> String {
    let lines = text.lines().skip_while(|&line| line != "```json").skip(1);
    lines.take_while(|&line| line != "```").map(str::trim).collect::<Vec<_>>().join(" ")
}

fn game() -> Engine {
    let mut engine = Engine::new();
    engine.add_plugin(Controls::new().action("fire", [Key::Space])).unwrap();
    engine.add_plugin(Physics::new().rigid_bodies()).unwrap();
    engine.add_plugin(Sprites::default()).unwrap();
    engine.add_plugin(TileMaps::new()).unwrap();
    engine.add_plugin(venus_2d::Sounds::new()).unwrap();
    engine
}

fn parse(json: &str) -> Value {
    serde_json::from_str(json).unwrap_or_else(|error| panic!("{json}: {error}"))
}

impl Section {
    /// Loads `json` as a value of this type, and returns the save and the value in it.
    fn load_and_save(&self, json: &str) -> (String, Value) {
        let entry = format!(r#""{}": {json}"#, self.name);
        let (resource, component) = if self.is_resource { (&*entry, "") } else { ("", &*entry) };
        // There are two entities for the examples to refer to.
        let level = format!(
            r#"{{"resources": {{{resource}}},
                "entities": [{{"id": "0v1", "components": {{{component}}}}}, {{"id": "1v1"}}]}}"#
        );
        let mut engine = game();
        engine.deserialize(&level).unwrap_or_else(|error| panic!("{}: {error}", self.name));
        let save = engine.serialize().unwrap();
        let file = parse(&save);
        let values = if self.is_resource {
            &file["resources"]
        } else {
            let entities = file["entities"].as_array().unwrap();
            &entities.iter().find(|entity| entity["id"] == "0v1").unwrap()["components"]
        };
        (save, values[self.name].clone())
    }
}

#[test]
fn the_page_has_one_section_for_each_registered_type_and_names_no_other() {
    let mut registered: Vec<_> = game().types().into_iter().map(|info| info.name).collect();
    registered.retain(|name| name.starts_with("2d:"));
    let mut listed: Vec<_> = sections().iter().map(|section| section.name).collect();
    listed.sort_unstable();
    assert_eq!(listed, registered);

    for (start, _) in PAGE.match_indices("2d:") {
        let name = PAGE[start..].split(['`', '"', '.', ' ']).next().unwrap();
        assert!(listed.contains(&name), "the page mentions {name}, which isn't registered");
    }
}

#[test]
fn the_resources_are_those_that_the_plugins_insert() {
    let engine = game();
    for Section { name, is_resource, .. } in sections() {
        assert_eq!(engine.resource_json(name).is_ok(), is_resource, "{name}");
    }
}

#[test]
fn each_example_loads_and_is_what_a_save_writes() {
    for section in sections() {
        let Section { name, json, .. } = &section;
        let (save, value) = section.load_and_save(json);
        assert_eq!(value, parse(json), "{name}");
        // Equal values can still differ in the order of their keys.
        assert!(save.contains(&format!(r#""{name}": {json}"#)), "{name} is written as in {save}");
    }
}

#[test]
fn each_table_lists_every_field_with_the_value_that_it_has_when_left_out() {
    for section in sections().iter().filter(|section| !section.defaults.is_empty()) {
        let (name, example) = (section.name, parse(&section.json));
        let pointer = |path: &str| format!("/{}", path.replace('.', "/"));
        let listed: BTreeSet<_> = section.defaults.iter().map(|(path, _)| pointer(path)).collect();
        for (path, default) in &section.defaults {
            let pointer = pointer(path);
            let (parent, field) = pointer.rsplit_once('/').unwrap();
            let mut partial = example.clone();
            let fields = partial.pointer_mut(parent).and_then(Value::as_object_mut).unwrap();
            assert!(fields.remove(field).is_some(), "{name} has no field {path}");
            for sibling in fields.keys() {
                assert!(listed.contains(&format!("{parent}/{sibling}")), "{name}: list {sibling}");
            }
            let (_, value) = section.load_and_save(&partial.to_string());
            assert_eq!(value.pointer(&pointer), Some(&parse(default)), "{name}.{path}");
        }
    }
}

#[test]
fn the_level_at_the_top_plays() {
    let mut engine = game();
    engine.deserialize(&first_json_block(PAGE)).unwrap();
    for _ in 0..60 {
        engine.step(1.0 / 60.0).unwrap();
    }
    let (hero, floor) = (engine.find("hero").unwrap(), engine.find("floor").unwrap());
    assert_eq!(engine.get::<Body>(hero).unwrap().ground, Some(floor));
}
