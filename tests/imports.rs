//! Imports run one way: in each crate, no module depends on itself through others.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// The code of a file, or of all files in a folder, without comments.
fn code(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| code(&entry.unwrap().path())).collect(),
        Err(_) if path.extension().is_none_or(|extension| extension != "rs") => String::new(),
        Err(_) => {
            let text = fs::read_to_string(path).unwrap();
            text.lines().flat_map(|line| [line.split("//").next().unwrap(), "\n"]).collect()
        }
    }
}

#[test]
fn no_crate_has_a_cycle_of_modules() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let others = fs::read_dir(root.join("crates")).unwrap().map(|entry| entry.unwrap().path());
    for folder in others.chain([root.to_owned()]) {
        let mut imports = BTreeMap::<String, BTreeSet<String>>::new();
        for entry in fs::read_dir(folder.join("src")).unwrap() {
            let path = entry.unwrap().path();
            let (module, code) = (path.file_stem().unwrap().to_str().unwrap(), code(&path));
            if module == "lib" {
                continue;
            }
            // Macros name types through the root, but import nothing where they are written.
            let code = code.replace("$crate::", "");
            // The one exception: a queued closure takes the engine, which holds the queue.
            let code = match module {
                "commands" => code.replacen("use crate::engine::Engine;", "", 1),
                _ => code,
            };
            let names = code.split("crate::").skip(1);
            // Only `crate::module` can be followed, so the other ways out of a module are refused.
            let is_indirect = names.clone().any(|path| !path.starts_with(char::is_lowercase))
                || code.contains(if path.is_dir() { "super::super" } else { "super::" });
            assert!(!is_indirect, "{path:?} must import others as `crate::module::..`");
            let names = names
                .filter_map(|path| path.split(|c: char| !c.is_alphanumeric() && c != '_').next());
            let others = names.filter(|&name| name != module).map(str::to_owned);
            imports.entry(module.to_owned()).or_default().extend(others);
        }
        let is_library = folder.join("src/lib.rs").exists();
        assert!(!is_library || imports.values().any(|names| !names.is_empty()), "{folder:?}");
        let root = fs::read_to_string(folder.join("src/lib.rs")).unwrap_or_default();
        if let Some((_, list)) = root.split_once("imports only from the groups above") {
            let group_of = |module: &str| {
                list.split("\n\n").position(|group| group.contains(&format!("mod {module};")))
            };
            for (module, names) in imports.iter().filter(|(module, _)| group_of(module).is_some()) {
                let later = names.iter().find(|name| group_of(name) >= group_of(module));
                assert_eq!(later, None, "{folder:?}: {module} must come after what it imports");
            }
        }
        while let Some(leaf) = imports
            .keys()
            .find(|&module| imports[module].iter().all(|name| !imports.contains_key(name)))
        {
            imports.remove(&leaf.clone());
        }
        assert!(imports.is_empty(), "{folder:?} has a cycle among {imports:#?}");
    }
}
