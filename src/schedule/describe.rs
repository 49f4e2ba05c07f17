//! Describes a schedule as text.

use std::fmt::Write;

use super::{Schedule, Scheduled};

impl<S: ?Sized> Schedule<S> {
    /// Appends a line for each phase and each entry.
    pub fn describe(&self, kind: &str, text: &mut String) {
        for entries in self.entries.chunk_by(|a, b| a.phase == b.phase) {
            let _ = writeln!(text, "{:?} {kind}", entries[0].phase);
            for entry in entries {
                let notes = self.notes(entry).join("; ");
                let separator = if notes.is_empty() { "" } else { ": " };
                let _ = writeln!(text, "  {}{separator}{notes}", entry.name);
            }
        }
    }

    fn notes(&self, entry: &Scheduled<S>) -> Vec<String> {
        let mut notes = Vec::new();
        notes.extend((!entry.enabled).then(|| "disabled".to_owned()));
        notes.extend(entry.placement.plugin.iter().map(|plugin| format!("from {plugin}")));
        notes.extend(entry.conditions.iter().map(|condition| condition.label.clone()));
        for (word, constraints) in
            [("after", &entry.placement.after), ("before", &entry.placement.before)]
        {
            notes.extend(constraints.iter().map(|other| match self.position(&other.name) {
                Some(_) => format!("{word} {:?}", other.name),
                None => format!("{word} {:?}, which is absent", other.name),
            }));
        }
        let handlers = entry.handlers.iter().map(|handler| match &handler.name {
            Some(name) if *name != entry.name => format!("{} ({name:?})", handler.what),
            _ => handler.what.clone(),
        });
        let handlers = handlers.collect::<Vec<_>>().join(", ");
        notes.extend((!handlers.is_empty()).then(|| format!("handles {handlers}")));
        notes
    }
}
