//! Reads a file of prefab definitions.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{Prefabs, define};
use crate::error::LoadProblem;
use crate::json::{locate, members};
use crate::serialize::load::{Document, LoadResult, with_json};
use crate::serialize::migrate::listed_version;
use crate::serialize::{codec_of, split_path};
use crate::world::{Catalog, Prefab, PrefabPart};

#[derive(Deserialize)]
struct File {
    /// These two keys mean what they do in a level.
    venus: Option<u32>,
    #[serde(default)]
    versions: BTreeMap<String, Option<u32>>,
    prefabs: BTreeMap<String, RawPrefab>,
}

#[derive(Deserialize)]
#[serde(expecting = "a prefab, in braces")]
struct RawPrefab {
    extends: Option<String>,
    layer: Option<i32>,
    #[serde(default)]
    components: BTreeMap<String, IgnoredAny>,
}

pub fn define_from_text(catalog: &mut Catalog, text: &str) -> LoadResult<()> {
    let settings = catalog.settings.clone();
    with_json(text, &settings, |document| {
        let key = |key| locate(document.start(), &[key]).ok();
        document.check_format(key("venus"))?;
        let file: File = document.read_all()?;
        for name in file.versions.keys().filter(|name| !settings.dropped.contains(*name)) {
            let place = key("versions").unwrap_or(document.start());
            codec_of(catalog, name).map_err(|error| document.invalid(place, None, error))?;
        }
        let listed = key("prefabs").unwrap_or(document.start());
        let texts: hashbrown::HashMap<_, _> = members(listed).into_iter().collect();
        let text_of = |name: &str| texts.get(name).copied().unwrap_or(listed);

        let mut new = Prefabs::new();
        for (name, RawPrefab { extends, layer, components }) in &file.prefabs {
            let values = locate(text_of(name), &["components"]).map(members).unwrap_or_default();
            if values.len() != components.len() {
                return Err(document.invalid(
                    text_of(name),
                    None,
                    "write a prefab as an object, in { }",
                ));
            }
            let mut parts = Vec::new();
            for (path, json) in values {
                let component = split_path(&path).0;
                if !settings.dropped.contains(component) {
                    let version = file.old_version(document, catalog, component, json)?;
                    parts.push(PrefabPart::Json {
                        path: path.into_owned(),
                        json: json.to_owned(),
                        version,
                    });
                }
            }
            new.insert(name.clone(), Prefab { extends: extends.clone(), layer: *layer, parts });
        }
        define(catalog, new).map_err(|(name, error)| document.invalid(text_of(&name), None, error))
    })
}

impl File {
    /// Returns the version of a component's value `json`, or `None` if that is the current one.
    fn old_version(
        &self,
        document: &Document,
        catalog: &Catalog,
        name: &str,
        json: &str,
    ) -> LoadResult<Option<u32>> {
        // `define` reports an unknown name.
        let Ok(codec) = codec_of(catalog, name) else { return Ok(None) };
        let supported = codec.descriptor.versions.version();
        let problem = match listed_version(&self.versions, name, &codec.descriptor)
            .unwrap_or(self.venus.map(|_| 1))
        {
            Some(0) => LoadProblem::Invalid("versions start at 1".into()),
            Some(found) if found > supported => LoadProblem::TooNew { found, supported },
            version => return Ok(version.filter(|&version| version < supported)),
        };
        let mut error = document.error(json, None, problem);
        error.component = Some(name.to_owned());
        Err(error)
    }
}
