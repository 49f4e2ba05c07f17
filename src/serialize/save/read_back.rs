//! Checks that a value that was just written would load unchanged.

use crate::component::Component;
use crate::json::{Reader, Style, Writer, after_key, path_at};
use crate::serialize::Codec;

/// A path within the value, and what is wrong there.
pub type Mismatch = (String, String);

pub struct ReadBack {
    max_depth: usize,
    writer: Writer,
}

impl ReadBack {
    pub fn new(max_depth: usize) -> Self {
        Self { max_depth, writer: Writer::new(Style::Json, max_depth) }
    }

    /// Reads `written` back, and compares the result with `value`. Equal JSON is not enough,
    /// because an untagged enum can load as another variant with the same JSON. So the types are
    /// compared too.
    pub fn check(
        &mut self,
        codec: &Codec,
        value: &dyn Component,
        written: &[u8],
        types: u64,
    ) -> Result<(), Mismatch> {
        let json = after_key(written);
        let text = str::from_utf8(json).expect("the writer writes UTF-8");
        let mut reader = Reader::new(text, self.max_depth);
        let loaded = codec.read(&mut reader).map_err(|error| {
            (path_at(&json[..reader.blamed]), format!("it wouldn't load again: {error}"))
        })?;
        self.writer.out.clear();
        self.writer.types = 0;
        if codec.write(&*loaded, &mut self.writer).is_ok()
            && self.writer.out == written
            && self.writer.types == types
        {
            return Ok(());
        }
        let compare = |style| {
            compare(codec, [value, &*loaded], [(); 2].map(|()| Writer::new(style, self.max_depth)))
        };
        compare(Style::Typed)
            .or_else(|mismatch| compare(Style::TypedUnordered).map_err(|_| mismatch))
    }
}

fn compare(
    codec: &Codec,
    values: [&dyn Component; 2],
    mut writers: [Writer; 2],
) -> Result<(), Mismatch> {
    for (value, writer) in values.into_iter().zip(&mut writers) {
        let written = codec.write(value, writer);
        written.map_err(|error| (String::new(), format!("it wouldn't save again: {error}")))?;
    }
    let [before, after] = [&writers[0].out, &writers[1].out];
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
