//! Takes apart the name of a frame, such as `hero 12.aseprite` or `walk/0003.png`.

const SEPARATORS: [char; 8] = [' ', '_', '-', '.', ':', '/', '#', '('];

#[derive(Clone, Copy)]
pub struct FrameName<'a> {
    /// The name without its extension.
    pub stem: &'a str,
    /// What comes before the number, without the separators at its end.
    pub label: &'a str,
    /// The number at the end of the stem.
    pub number: Option<usize>,
    /// Whether the name has Aseprite's own extension, as it does by default in an export.
    pub is_aseprite: bool,
}

impl<'a> FrameName<'a> {
    pub fn new(name: &'a str) -> Self {
        const EXTENSIONS: [&str; 12] = [
            "ase", "aseprite", "bmp", "gif", "jpeg", "jpg", "png", "psd", "svg", "tga", "tif",
            "webp",
        ];
        let is_known = |text: &str| EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(text));
        let (stem, extension) = name
            .rsplit_once('.')
            .filter(|(_, extension)| is_known(extension))
            .unwrap_or((name, ""));
        // Some tools write `Walk (3).png`.
        let numbered = stem.strip_suffix(')').unwrap_or(stem);
        let before = numbered.trim_end_matches(|letter: char| letter.is_ascii_digit());
        let is_enclosed = numbered.len() == stem.len() || before.ends_with('(');
        let number = numbered[before.len()..].parse::<u32>().ok().filter(|_| is_enclosed);
        Self {
            stem,
            label: if number.is_some() { before } else { stem }.trim_end_matches(SEPARATORS),
            number: number.map(|number| number as usize),
            is_aseprite: extension.starts_with("ase"),
        }
    }

    /// Reads the name as one whose number comes first, such as `3_hero`.
    pub fn with_leading_number(self) -> Option<Self> {
        let (number, label) = self.stem.split_once(SEPARATORS).filter(|_| self.number.is_none())?;
        Some(Self { label, number: Some(number.parse::<u32>().ok()? as usize), ..self })
    }
}

/// Returns whether `text` is `word`, or ends with a separator and `word`.
pub fn ends_with_word(text: &str, word: &str) -> bool {
    text.strip_suffix(word).is_some_and(|rest| rest.is_empty() || rest.ends_with(SEPARATORS))
}

/// Returns whether `text` is `word`, or begins with `word` and a separator.
pub fn starts_with_word(text: &str, word: &str) -> bool {
    text.strip_prefix(word).is_some_and(|rest| rest.is_empty() || rest.starts_with(SEPARATORS))
}

/// Returns whether `word` is in `text` with no letter beside it.
pub fn has_word(text: &str, word: &str) -> bool {
    text.match_indices(word).any(|(at, _)| {
        !text[..at].ends_with(char::is_alphabetic)
            && !text[at + word.len()..].starts_with(char::is_alphabetic)
    })
}
