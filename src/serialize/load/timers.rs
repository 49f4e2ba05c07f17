//! Checks a file's timers against the events that this build knows.

use super::{Document, LoadResult};
use crate::component::Component;
use crate::error::LoadProblem;
use crate::json::locate;
use crate::world::{Catalog, Timers};

/// Refuses a timer that could never fire, and cancels those of dropped events.
pub fn check_timers(document: &Document, catalog: &Catalog, timers: &mut Timers) -> LoadResult<()> {
    let Catalog { settings, events, .. } = catalog;
    timers.retain(|timer| !settings.dropped.contains(&*timer.event));
    let unreadable = timers.iter().find_map(|timer| {
        let is_kept = settings.keep_unknown && events.named(&timer.event).is_none();
        let error = events.read(&timer.event, &timer.value.0, settings.max_depth).err();
        error.filter(|_| !is_kept).map(|error| {
            format!(
                "a timer's event can't be read: {error} (register events before the load, and add \
                 the name of one that is gone to `dropped`)"
            )
        })
    });
    let Some(problem) = timers.validate().err().or(unreadable) else { return Ok(()) };
    let name = Timers::__describe().name();
    let part = locate(document.start(), &["resources", name]).unwrap_or(document.start());
    Err(document.value_error(part, name, LoadProblem::Invalid(problem)))
}
