//! Proves that a value just written would load as it is.

use super::registry::Entry;
use crate::component::Component;
use crate::json::{Reader, Style, Writer, path_at};

/// A path within the value, and what is wrong there.
pub type Refusal = (String, String);

pub struct ReadBack {
    max_depth: usize,
    ordered: [Writer; 2],
}

impl ReadBack {
    pub fn new(max_depth: usize) -> Self {
        Self { max_depth, ordered: [(); 2].map(|()| Writer::new(Style::Typed, max_depth)) }
    }

    /// Equal JSON isn't proof: an untagged enum can come back as another variant that looks alike.
    /// So the two values are compared with their types.
    pub fn check(
        &mut self,
        entry: &Entry,
        value: &dyn Component,
        json: &[u8],
    ) -> Result<(), Refusal> {
        let text = str::from_utf8(json).expect("the writer writes UTF-8");
        let mut reader = Reader::new(text, self.max_depth);
        let back = entry.read(&mut reader).map_err(|fault| {
            (path_at(&json[..reader.blamed]), format!("it wouldn't load again: {fault}"))
        })?;
        let Err(refusal) = compare(entry, [value, &*back], &mut self.ordered) else {
            return Ok(());
        };
        let mut unordered = [(); 2].map(|()| Writer::new(Style::TypedUnordered, self.max_depth));
        compare(entry, [value, &*back], &mut unordered).map_err(|_| refusal)
    }
}

fn compare(
    entry: &Entry,
    values: [&dyn Component; 2],
    writers: &mut [Writer; 2],
) -> Result<(), Refusal> {
    for (value, writer) in values.into_iter().zip(&mut *writers) {
        writer.out.clear();
        let written = entry.write(value, writer);
        written.map_err(|fault| (String::new(), format!("it wouldn't save again: {fault}")))?;
    }
    let [before, after] = [&writers[0].out, &writers[1].out];
    if before == after {
        return Ok(());
    }
    let same = before.iter().zip(after).take_while(|(a, b)| a == b).count();
    let start =
        before[..same].iter().rposition(|byte| b" [{".contains(byte)).map_or(0, |at| at + 1);
    let [was, is] = [before, after].map(|text| {
        let rest = String::from_utf8_lossy(&text[start..]);
        rest.chars().take_while(|c| !",]}".contains(*c)).take(60).collect::<String>()
    });
    let reason = format!(
        "`{was}` would come back as `{is}`: make its `Serialize` and `Deserialize` agree, \
         and give an untagged enum a tag"
    );
    Err((path_at(&before[..same]), reason))
}
