//! Checks that a value that was just written would load unchanged.
//!
//! Equal JSON is not enough, because an untagged enum can load as another variant with the same JSON.
//! So the types are compared too.

use super::Codec;
use super::direct::Destination;
use crate::component::Component;
use crate::json::{Fingerprint, JsonError, Reader, Style, Writer, path_at};

/// A path within the value, and what is wrong there.
pub type Mismatch = (String, String);

/// The buffers for checking components.
#[derive(Default)]
pub struct ReadBack {
    original: Fingerprint,
    loaded: Fingerprint,
}

impl ReadBack {
    /// Reads `json` back, and compares the result with `value`.
    #[inline]
    pub fn check(
        &mut self,
        codec: &Codec,
        value: &dyn Component,
        json: &str,
    ) -> Result<(), Mismatch> {
        // Declared and unknown values run no user's code, so they always come back.
        let Some(direct) = &codec.direct else { return Ok(()) };
        self.original.clear();
        self.loaded.clear();
        let mut reader = codec.reader(json);
        let destination = Destination::Fingerprint(&mut self.loaded);
        let is_same = (direct.read)(&mut reader, &codec.fields_in_order, destination).is_ok()
            && reader.expect_end().is_ok()
            && (direct.fingerprint)(value, &mut self.original).is_ok()
            && self.original == self.loaded;
        if is_same {
            return Ok(());
        }
        let write = |value: &dyn Component, writer: &mut Writer| codec.write(value, writer);
        check_as_text(value, json, codec.max_depth, &write, &|reader| codec.read(reader))
    }
}

type Write<'a, T> = &'a dyn Fn(&T, &mut Writer) -> Result<(), JsonError>;

/// The slower check, which ignores hash order and says what differs.
#[cold]
pub fn check_as_text<T: ?Sized>(
    value: &T,
    json: &str,
    max_depth: usize,
    write: Write<T>,
    read: &dyn Fn(&mut Reader) -> Result<Box<T>, JsonError>,
) -> Result<(), Mismatch> {
    let mut reader = Reader::new(json, max_depth);
    let loaded = read(&mut reader).map_err(|error| {
        (
            path_at(&json.as_bytes()[..reader.error_offset]),
            format!("it wouldn't load again: {error}"),
        )
    })?;
    let compare_in = |style| {
        let typed = |value| {
            let mut writer = Writer::new(style, max_depth);
            match write(value, &mut writer) {
                Ok(()) => Ok(writer.out),
                Err(error) => Err((String::new(), format!("it wouldn't save again: {error}"))),
            }
        };
        compare(&typed(value)?, &typed(&loaded)?)
    };
    compare_in(Style::Typed)
        .or_else(|mismatch| compare_in(Style::TypedUnordered).map_err(|_| mismatch))
}

fn compare(before: &[u8], after: &[u8]) -> Result<(), Mismatch> {
    if before == after {
        return Ok(());
    }
    let common_len = before.iter().zip(after).take_while(|(a, b)| a == b).count();
    let start =
        before[..common_len].iter().rposition(|byte| b" [{".contains(byte)).map_or(0, |at| at + 1);
    let [original, reloaded] = [before, after].map(|text| {
        let rest = String::from_utf8_lossy(&text[start..]);
        rest.chars().take_while(|c| !",]}".contains(*c)).take(60).collect::<String>()
    });
    let reason = format!(
        "`{original}` would come back as `{reloaded}`: make its `Serialize` and `Deserialize` agree, \
         and give an untagged enum a tag"
    );
    Err((path_at(&before[..common_len]), reason))
}
