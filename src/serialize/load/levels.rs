//! Checks the values that a save's levels hold, which stay as text until they are needed.

use std::rc::Rc;

use hashbrown::HashSet;

use super::timers::timers_problem;
use super::{Document, LoadResult};
use crate::component::Component;
use crate::error::{Error, LoadProblem};
use crate::json::locate;
use crate::serialize::{StoredValues, bad_value, path_and_reason, read_records, split_path};
use crate::world::{
    Catalog, Changes, LeftLevel, Levels, PresentLevel, TimerId, Timers, ValueTexts,
};

/// Refuses a value that couldn't be read, or migrated, when its level is entered or left.
pub fn check_levels(document: &Document, catalog: &Catalog, levels: &Levels) -> LoadResult<()> {
    let fail = |list, level: &str, error| {
        let (path, reason) = path_and_reason(error);
        let (name, (first, rest)) = (Levels::__describe().name(), split_path(&path));
        let steps = [&["resources", name, list, level, first], &rest[..]].concat();
        let part = locate(document.start(), &steps).unwrap_or_else(|(deepest, _)| deepest);
        let mut error = document.value_error(part, name, LoadProblem::Invalid(reason));
        error.field = format!("{list}.{level}.{path}");
        error
    };
    let mut names = HashSet::new();
    for (index, level) in levels.present.iter().enumerate() {
        let checked = if !names.insert(&level.name) || levels.left.contains_key(&level.name) {
            Err(bad_value("name", "this level is listed twice: keep one"))
        } else {
            check_present(level, catalog)
        };
        checked.map_err(|error| fail("present", &index.to_string(), error))?;
    }
    for (name, level) in levels.left.iter() {
        check_left(level, document, catalog).map_err(|error| fail("left", name, error))?;
    }
    Ok(())
}

/// Puts `prefix` before the error's path.
fn within(prefix: &str, error: Error) -> Error {
    let (path, reason) = path_and_reason(error);
    bad_value(&format!("{prefix}.{path}"), reason)
}

fn check_texts(values: &mut StoredValues, texts: &ValueTexts) -> Result<(), Error> {
    texts.iter().try_for_each(|(name, json)| values.read(name, &json.0).map(drop))
}

fn check_present(level: &PresentLevel, catalog: &Catalog) -> Result<(), Error> {
    let mut values = StoredValues::new(catalog, &level.versions, Rc::default());
    for (key, texts) in
        [("resources", &level.resources), ("replaced_resources", &level.replaced_resources)]
    {
        check_texts(&mut values, texts).map_err(|error| within(key, error))?;
    }
    for (index, entity) in level.defined.iter().enumerate() {
        let checked = check_texts(&mut values, &entity.components);
        checked.map_err(|error| within(&format!("defined.{index}.components"), error))?;
    }
    Ok(())
}

fn check_left(level: &LeftLevel, document: &Document, catalog: &Catalog) -> Result<(), Error> {
    let mut values = StoredValues::new(catalog, &level.versions, Rc::default());
    let check = |values: &mut StoredValues, changes: &Changes| {
        changes
            .iter()
            .try_for_each(|(name, change)| values.read_change(name, change, None).map(drop))
    };
    check(&mut values, &level.resources).map_err(|error| within("resources", error))?;
    for (index, record) in read_records(level, catalog)?.iter().enumerate() {
        let within = |key, error| within(&format!("entities.{index}.{key}"), error);
        check(&mut values, &record.components).map_err(|error| within("components", error))?;
        check_texts(&mut values, &record.defined).map_err(|error| within("defined", error))?;
        for name in &record.without {
            values.current_name(name).map_err(|error| within("without", error))?;
        }
    }
    let mut timers = Timers { next_id: TimerId::MAX, clocks: level.timers.clone() };
    timers_problem(document, catalog, &mut timers)
        .map_or(Ok(()), |problem| Err(bad_value("timers", problem)))
}
