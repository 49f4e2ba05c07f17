//! Every save name, event, field and variant of the libraries is in a pinned file. This check is here
//! because the kit links all libraries that have saved types.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use venus_ecs::serde_json::{self, Value};

use crate::common::*;

/// These defaults are never written, so there is nothing to pin.
const UNWRITTEN: [&str; 2] = ["orthogonal", "right_down"];

/// Returns the files in one folder of each library, at any depth, with their paths from the root.
fn files(folder: &str) -> Vec<(String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap();
    let list = |folder: &Path| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let libraries = list(&root.join("crates"))
        .filter(|it| it.file_name().unwrap().to_string_lossy().starts_with("venus-"));
    let mut paths: Vec<PathBuf> =
        libraries.chain([root.into()]).map(|it| it.join(folder)).collect();
    let mut files = Vec::new();
    while let Some(path) = paths.pop() {
        if path.is_dir() {
            paths.extend(list(&path));
        } else if let Ok(text) = fs::read_to_string(&path) {
            files.push((path.strip_prefix(root).unwrap().display().to_string(), text));
        }
    }
    files
}

/// Returns the names that the source gives to types and events. An engine knows only the events of its
/// own plugins.
fn names_in_source() -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for (_, text) in files("src").iter().filter(|(path, _)| !path.ends_with("tests.rs")) {
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines().map(str::trim);
        for line in code.filter(|line| !line.starts_with("//") && !line.contains("\\\"")) {
            let marks = ["save = \"", "register_event::<", "register_as::<"];
            let rest = marks.iter().find_map(|mark| Some(&line[line.find(mark)?..]));
            names.extend(rest.and_then(|rest| rest.split('"').nth(1)).map(str::to_owned));
        }
    }
    names
}

/// Notes the value of every key, at any depth.
fn index(value: &Value, values: &mut BTreeMap<String, Vec<Value>>) {
    for (key, part) in value.as_object().into_iter().flatten() {
        values.entry(key.clone()).or_default().push(part.clone());
        index(part, values);
    }
    for part in items(value) {
        index(part, values);
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// For each field and variant, a place where it may stand, or `None` once a value has had it. A type is
/// known by the names of all its members, so one that is used in several places is pinned once.
type Gaps = BTreeMap<(Vec<String>, String), Option<String>>;

fn find_gaps(schema: &Value, values: &[&Value], path: &str, gaps: &mut Gaps) {
    let mut descend = |schema, parts: Vec<&Value>| find_gaps(schema, &parts, path, gaps);
    let values = values.iter().copied();
    match schema["type"].as_str().unwrap_or_default() {
        "option" => descend(&schema["content"], values.collect()),
        "list" => descend(&schema["element"], values.flat_map(items).collect()),
        "map" => descend(
            &schema["value"],
            values.filter_map(Value::as_object).flat_map(|map| map.values()).collect(),
        ),
        "tuple" => {
            for (at, element) in items(&schema["elements"]).enumerate() {
                descend(element, values.clone().filter_map(|value| value.get(at)).collect());
            }
        }
        kind @ ("struct" | "enum") => {
            let members = &schema[if kind == "enum" { "variants" } else { "fields" }];
            let names: Vec<String> =
                items(members).map(|it| it["name"].as_str().unwrap().into()).collect();
            for (member, name) in items(members).zip(&names) {
                let part = |value: &'_ Value| {
                    value.get(name).or((value == name).then_some(value)).cloned()
                };
                let parts: Vec<_> = values.clone().filter_map(part).collect();
                let path = format!("{path}.{name}");
                let gap = gaps.entry((names.clone(), name.clone())).or_insert(Some(path.clone()));
                gap.take_if(|_| !parts.is_empty() || UNWRITTEN.contains(&name.as_str()));
                let content = if kind == "enum" { &member["content"] } else { member };
                find_gaps(content, &Vec::from_iter(&parts), &path, gaps);
            }
        }
        _ => {}
    }
}

#[test]
fn every_saved_name_field_and_variant_is_in_a_pinned_file() -> Result<()> {
    let mut values = BTreeMap::new();
    for (path, text) in files("tests") {
        if ["format_1", "release_"].iter().any(|it| path.contains(it)) && !path.ends_with(".rs") {
            // These two files are each the value of one resource.
            let text = match path.rsplit(['/', '\\']).next().unwrap() {
                "conversations.json" => format!(r#"{{"kit:conversations": {text}}}"#),
                "effects.json" => format!(r#"{{"kit:effects": {text}}}"#),
                _ => text,
            };
            for line in serde_json::Deserializer::from_str(&text).into_iter().map_while(Result::ok)
            {
                index(&line, &mut values);
            }
        }
    }
    // A timer holds its event's name and value apart.
    for timer in values["timers"].clone().iter().flat_map(items) {
        let name = timer["event"].as_str().unwrap_or_default();
        values.entry(name.into()).or_default().push(timer["value"].clone());
    }

    let mut engine = crate::release_2::game()?;
    engine.add_plugin(Sounds::new())?;
    // This setting has no save name, and only gets a schema in this way.
    engine.register_event::<WindowSettings>("window")?;
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("schemas.json");
    engine.check_schemas(&path).expect_err("it creates the file");
    let schemas = serde_json::from_str::<Value>(&fs::read_to_string(path)?)?["types"].take();

    let (mut gaps, mut missing) = (Gaps::new(), Vec::new());
    for name in names_in_source().into_iter().chain(["window".into()]) {
        let schema = schemas.get(&name).or(schemas.get(format!("event.{name}")));
        let schema = schema.with_context(|| format!("add the plugin of {name:?} to this test"))?;
        match values.get(&name) {
            Some(values) => find_gaps(&schema[0], &Vec::from_iter(values), &name, &mut gaps),
            None => missing.push(name),
        }
    }
    missing.extend(gaps.into_values().flatten());
    assert!(
        missing.is_empty(),
        "no pinned file holds {missing:#?}\nIf one was renamed, restore its name. If it is new, save it \
         with a value that isn't its default, in its crate's `tests/release_N` for the coming release, \
         and load that file in a test like those of `release_2.rs`. Never edit a released file."
    );
    Ok(())
}
