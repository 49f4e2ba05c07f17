//! Proves that a value just written would load as it is.

use crate::component::Component;
use crate::json::{Reader, Style, Writer, after_key, path_at};
use crate::serialize::Codec;

/// A path within the value, and what is wrong there.
pub type Refusal = (String, String);

pub struct ReadBack {
    max_depth: usize,
    again: Writer,
}

impl ReadBack {
    pub fn new(max_depth: usize) -> Self {
        Self { max_depth, again: Writer::new(Style::Json, max_depth) }
    }

    /// Equal JSON isn't proof: an untagged enum can come back as another variant that looks alike.
    /// So the two values are compared with their types.
    pub fn check(
        &mut self,
        codec: &Codec,
        value: &dyn Component,
        written: &[u8],
        types: u64,
    ) -> Result<(), Refusal> {
        let json = after_key(written);
        let text = str::from_utf8(json).expect("the writer writes UTF-8");
        let mut reader = Reader::new(text, self.max_depth);
        let back = codec.read(&mut reader).map_err(|fault| {
            (path_at(&json[..reader.blamed]), format!("it wouldn't load again: {fault}"))
        })?;
        self.again.out.clear();
        self.again.types = 0;
        if codec.write(&*back, &mut self.again).is_ok()
            && self.again.out == written
            && self.again.types == types
        {
            return Ok(());
        }
        let compare = |style| {
            compare(codec, [value, &*back], [(); 2].map(|()| Writer::new(style, self.max_depth)))
        };
        compare(Style::Typed).or_else(|refusal| compare(Style::TypedUnordered).map_err(|_| refusal))
    }
}

fn compare(
    codec: &Codec,
    values: [&dyn Component; 2],
    mut writers: [Writer; 2],
) -> Result<(), Refusal> {
    for (value, writer) in values.into_iter().zip(&mut writers) {
        let written = codec.write(value, writer);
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
