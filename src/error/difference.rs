//! One way in which two saves differ.

use std::fmt;

/// One way in which two saves differ, from [`compare`](crate::compare).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Difference {
    /// The entity's id as the files spell it, or `#3` for the third without one. `None` for a
    /// resource, or a key of the file.
    pub entity: Option<String>,
    /// The component's or resource's save name. `None` if the difference is in `key`.
    pub component: Option<String>,
    /// The path to the first field that differs. Without a `component`: a key such as `layer` or
    /// `tick`, `order`, or nothing for a whole entity.
    pub key: String,
    /// The JSON there in the first save, and in the second. `None` where a save has none.
    pub values: [Option<String>; 2],
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = if self.entity.is_some() { "component" } else { "resource" };
        let places = [
            self.entity.as_ref().map(|entity| format!("entity {}", entity.escape_debug())),
            self.component.as_ref().map(|name| format!("{kind} {name:?}")),
            (!self.key.is_empty()).then(|| format!("`{}`", self.key)),
        ];
        let [first, second] = self.values.each_ref().map(|value| {
            let value = value.as_deref().unwrap_or("nothing");
            match value.char_indices().nth(80) {
                Some((end, _)) => format!("{}…", &value[..end]),
                None => value.to_owned(),
            }
        });
        let places: Vec<_> = places.into_iter().flatten().collect();
        write!(f, "{}: {first} against {second}", places.join(", "))
    }
}

/// The first few, a line each.
pub fn list(f: &mut fmt::Formatter<'_>, differences: &[Difference]) -> fmt::Result {
    const SHOWN: usize = 5;
    differences.iter().take(SHOWN).try_for_each(|difference| write!(f, "\n  {difference}"))?;
    match differences.len().saturating_sub(SHOWN) {
        0 => Ok(()),
        more => write!(f, "\n  and {more} more"),
    }
}
