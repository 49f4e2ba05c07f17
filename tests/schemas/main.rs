//! Schemas and their check. The check looks at every saved type in its program, so these tests are
//! not in `engine`, where some types clash or misbehave on purpose.

mod annotations;
mod describing;
mod events;
mod file;
mod release_2;
mod verdicts;

use std::path::Path;

use venus_ecs::prelude::*;
use venus_ecs::serde_json::{self, Value};
use venus_ecs::{Error, Schema};

fn schema_in(engine: &Engine, name: &str) -> Schema {
    engine.types().iter().find(|info| info.name == name).unwrap().schema()
}

fn schema(name: &str) -> Schema {
    schema_in(&Engine::new(), name)
}

/// Returns what a new file of schemas holds for each save name.
fn recorded(engine: &Engine) -> Value {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("schemas.json");
    engine.check_schemas(&path).unwrap_err();
    read_types(&path)
}

fn read_types(path: &Path) -> Value {
    serde_json::from_str::<Value>(&std::fs::read_to_string(path).unwrap()).unwrap()["types"].take()
}

fn write_types(path: &Path, types: Value) {
    let file = serde_json::json!({"venus_schemas": 1, "types": types});
    std::fs::write(path, file.to_string()).unwrap();
}

fn problems(engine: &Engine, path: &Path) -> Vec<String> {
    match engine.check_schemas(path) {
        Ok(()) => Vec::new(),
        Err(Error::Schemas { problems, .. }) => problems,
        Err(other) => panic!("{other}"),
    }
}

/// Returns the problems of a check against a file that holds these types.
fn problems_with(engine: &Engine, types: Value) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("schemas.json");
    write_types(&path, types);
    problems(engine, &path)
}

/// Derives what a part of a saved type needs.
macro_rules! saved {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        $item
    )*};
}
use saved;

saved! {
    /// Accepts no value that could be guessed.
    #[serde(try_from = "String")]
    struct Code(String);
}

impl TryFrom<String> for Code {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        if text.starts_with("code-") { Ok(Self(text)) } else { Err("not a code") }
    }
}
