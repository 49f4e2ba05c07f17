//! Checks a file's timers against the events and states that this build knows.

use super::{Document, LoadResult};
use crate::component::Component;
use crate::error::LoadProblem;
use crate::json::{ids_in, locate};
use crate::serialize::{codec_of, from_json};
use crate::world::{Catalog, StateKey, Timers};

/// Refuses a timer that could never fire, and cancels those of dropped events.
pub fn check_timers(document: &Document, catalog: &Catalog, timers: &mut Timers) -> LoadResult<()> {
    let Some(problem) = timers_problem(document, catalog, timers) else {
        return Ok(());
    };
    let name = Timers::__describe().name();
    let part = locate(document.start(), &["resources", name]).unwrap_or(document.start());
    Err(document.value_error(part, name, LoadProblem::Invalid(problem)))
}

pub fn timers_problem(
    document: &Document,
    catalog: &Catalog,
    timers: &mut Timers,
) -> Option<String> {
    let Catalog { settings, events, .. } = catalog;
    timers.retain(|timer| !settings.dropped.contains(&*timer.event));
    let unreadable = timers.iter().find_map(|timer| {
        let is_kept = settings.keep_unknown && events.named(&timer.event).is_none();
        if document.outline.ids.is_none() && ids_in(&timer.value.0).any(|id| !id.is_dangling()) {
            return Some(
                "a timer's event holds an id, which only a file with \"ids\" keeps".into(),
            );
        }
        let error = events.read(&timer.event, &timer.value.0, settings.max_depth).err();
        error.filter(|_| !is_kept).map(|error| {
            format!(
                "a timer's event can't be read: {error} (register events before the load, and add \
                 the name of one that is gone to `dropped`)"
            )
        })
    });
    let mut states = timers.clocks.iter().filter_map(|clock| clock.runs_with.state.as_ref());
    let unknown_state = states.find_map(|StateKey(name, state)| {
        let read = |codec| from_json(&codec, &format!("{{\"current\": {}}}", state.0)).map(drop);
        let error = match codec_of(catalog, name) {
            Err(_) if settings.keep_unknown => None,
            codec => codec.and_then(read).err(),
        };
        Some(format!("a timer's state can't be read: {}", error?))
    });
    timers.validate().err().or(unreadable).or(unknown_state)
}
