//! One way in which two saves differ.

use super::names::place;
use std::fmt;

/// One way in which two saves differ, from [`compare`](crate::compare).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Difference {
    /// The entity's id as the files write it, or a position such as `#3` if it has none. It is
    /// `None` for a resource or a top-level key of the file.
    pub entity: Option<String>,
    /// The save name of the component or resource. It is `None` if the difference is in neither.
    pub component: Option<String>,
    /// The path to the first field that differs. Without a `component`, it is a key such as `layer`
    /// or `tick`, or `order` for the order of entities, or empty if a whole entity is missing.
    pub key: String,
    /// The JSON at that place in the first save and in the second. It is `None` for a save that has
    /// no value there.
    pub values: [Option<String>; 2],
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let key = (!self.key.is_empty()).then(|| format!("`{}`", self.key));
        let place = place(self.entity.as_deref(), self.component.as_deref(), key);
        let [first, second] = self.values.each_ref().map(|value| {
            let value = value.as_deref().unwrap_or("nothing");
            match value.char_indices().nth(80) {
                Some((end, _)) => format!("{}…", &value[..end]),
                None => value.to_owned(),
            }
        });
        write!(f, "{place}: {first} against {second}")
    }
}

/// Writes the first few differences, one on each line.
pub fn list(f: &mut fmt::Formatter<'_>, differences: &[Difference]) -> fmt::Result {
    const MAX_SHOWN: usize = 5;
    for difference in differences.iter().take(MAX_SHOWN) {
        write!(f, "\n  {difference}")?;
    }
    match differences.len().saturating_sub(MAX_SHOWN) {
        0 => Ok(()),
        more => write!(f, "\n  and {more} more"),
    }
}
