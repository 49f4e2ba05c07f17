//! Reads from rustdoc's JSON what `public-api` doesn't list, and removes what is private from it.

use serde_json::{Value, json};

/// How the line of each name in a prelude starts.
pub const PRELUDE: &str = "prelude: ";

/// The traits that users can't implement by hand, and that may therefore gain required items.
const SEALED: &[&str] = &[
    "Bundle",
    "Component",
    "ComponentSet",
    "Query",
    "ReadEntities",
    "ReadOnlyQuery",
    "ReadResources",
    "ResourceQuery",
    "SliceQuery",
];

/// The JSON of one library, with its hidden items.
pub struct Library(pub Value);

impl Library {
    pub fn item(&self, id: impl ToString) -> &Value {
        &self.0["index"][id.to_string()]
    }

    /// Returns the items that an array of ids refers to.
    fn items(&self, ids: &Value) -> impl Iterator<Item = &Value> {
        ids.as_array().into_iter().flatten().map(|id| self.item(id))
    }

    fn prelude(&self) -> Option<&Value> {
        let root = &self.item(&self.0["root"])["inner"]["module"];
        self.items(&root["items"]).find(|item| item["name"] == "prelude")
    }

    /// Returns a line for each name in the prelude. A glob is one line, so a new one always fails,
    /// and the only released one imports another prelude, which has its own listing.
    pub fn prelude_lines(&self) -> Vec<String> {
        let Some(prelude) = self.prelude() else { return Vec::new() };
        let lines = self.items(&prelude["inner"]["module"]["items"]).map(|item| {
            let Some(import) = item["inner"].get("use") else {
                return format!("{PRELUDE}{}", text(&item["name"]));
            };
            let target = &self.0["paths"][import["id"].to_string()];
            let name = if import["is_glob"] == true { "*" } else { text(&import["name"]) };
            let path = short_path(&target["path"]).join("::");
            format!("{PRELUDE}{name} from {} {path}", text(&target["kind"]))
        });
        lines.collect()
    }

    /// Returns what programs rely on beyond an item's signature. Each list of names is one line, so
    /// that an addition to it counts as a change.
    pub fn guarantees(&self, item: &Value) -> Vec<String> {
        let inner = &item["inner"];
        let mut found = Vec::new();
        if let Some(definition) = inner.get("trait") {
            if definition["is_dyn_compatible"] == true {
                found.push("is dyn compatible".to_owned());
            }
            if !is_sealed(item) {
                let required = self.items(&definition["items"]).filter(|item| is_required(item));
                found.push(format!("requires only {}", names(required)));
            }
        }
        if has_attribute(item, "non_exhaustive") {
            return found;
        }
        if let Some(definition) = inner.get("enum") {
            found.push(format!("has only {}", names(self.items(&definition["variants"]))));
        }
        let kind = &inner["struct"]["kind"];
        if kind == "unit" {
            found.push("is a unit struct".to_owned());
        }
        for fields in [&kind["plain"], &inner["variant"]["kind"]["struct"]] {
            if fields["has_stripped_fields"] == false {
                found.push(format!("has only {}", names(self.items(&fields["fields"]))));
            }
        }
        found
    }

    /// Returns the JSON without the prelude, hidden items and private names. A private type or trait
    /// in a public signature becomes `_`.
    pub fn public_part(&self) -> Value {
        let mut json = self.0.clone();
        let prelude = self.prelude().map(|item| &item["id"]);
        if let Some(index) = json["index"].as_object_mut() {
            index.retain(|_, item| {
                let is_hidden =
                    has_attribute(item, "#[doc(hidden)]") || text(&item["name"]).starts_with("__");
                !is_hidden && Some(&item["id"]) != prelude
            });
        }
        if let Some(paths) = json["paths"].as_object_mut() {
            // public-api finds the public path of the library's own items by itself.
            paths.retain(|_, summary| summary["crate_id"] != 0);
            for summary in paths.values_mut() {
                summary["path"] = json!(short_path(&summary["path"]));
            }
        }
        erase_private_details(&mut json["index"]);
        json
    }
}

pub fn is_sealed(item: &Value) -> bool {
    item["inner"]["trait"].is_object() && SEALED.contains(&text(&item["name"]))
}

fn is_required(item: &Value) -> bool {
    let inner = &item["inner"];
    inner["function"]["has_body"] == false
        || inner.get("assoc_type").is_some_and(|item| item["type"].is_null())
        || inner.get("assoc_const").is_some_and(|item| item["value"].is_null())
}

fn has_attribute(item: &Value, wanted: &str) -> bool {
    let mut attributes = item["attrs"].as_array().into_iter().flatten();
    attributes.any(|attribute| attribute == wanted || attribute["other"] == wanted)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or("?")
}

fn names<'a>(items: impl Iterator<Item = &'a Value>) -> String {
    let mut names: Vec<_> = items.map(|item| text(&item["name"])).collect();
    names.sort_unstable();
    format!("[{}]", names.join(", "))
}

/// Returns the path of a definition without its modules, which may be private. The standard library
/// keeps its first one, to tell `fmt::Error` from `io::Error`.
fn short_path(path: &Value) -> Vec<&str> {
    let parts: Vec<_> = path.as_array().into_iter().flatten().map(text).collect();
    match parts[..] {
        ["core" | "alloc" | "std", module, .., name] => vec!["std", module, name],
        [library, .., name] => vec![library, name],
        _ => parts,
    }
}

fn erase_private_details(json: &mut Value) {
    // A path as the source spells it, which public-api prints only if it finds no public one.
    if json["id"].is_number() && json["path"].as_str().is_some_and(|path| !path.is_empty()) {
        json["path"] = json!("_");
    }
    // Nobody can tell a tuple struct whose fields are all private from one with named fields.
    let fields = json["struct"]["kind"]["tuple"].as_array();
    if fields.is_some_and(|fields| !fields.is_empty() && fields.iter().all(Value::is_null)) {
        json["struct"]["kind"] = json!({"plain": {"fields": [], "has_stripped_fields": true}});
    }
    match json {
        Value::Array(values) => values.iter_mut().for_each(erase_private_details),
        Value::Object(values) => values.values_mut().for_each(erase_private_details),
        _ => {}
    }
}
