//! Replaces, adds and removes parts of a typed file, in the style of what is around them.

use std::collections::HashSet;
use std::ops::Range;

use super::json::{self, Item};

/// The changes to a text. Each names its place with a slice of `json`, and none may lie within another.
pub struct Splices<'t> {
    text: &'t str,
    /// The text without its comments, from [`json::blank`].
    json: &'t str,
    line_end: &'static str,
    all: Vec<(Range<usize>, String)>,
}

/// The items to add to one object or list, and to remove from it.
#[derive(Default)]
pub struct ItemChanges {
    removed: HashSet<String>,
    /// Each has the key of the item that it goes before. Without such an item, it goes last.
    added: Vec<(Option<String>, String)>,
    /// Whether the items of a container that was empty get a line each.
    prefers_lines: bool,
}

impl ItemChanges {
    pub fn lines() -> Self {
        Self { prefers_lines: true, ..Self::default() }
    }

    pub fn remove(&mut self, key: &str) {
        self.removed.insert(key.to_owned());
    }

    pub fn append(&mut self, item: String) {
        self.added.push((None, item));
    }

    pub fn insert_before(&mut self, key: &str, item: String) {
        self.added.push((Some(key.to_owned()), item));
    }

    pub fn is_empty(&self) -> bool {
        self.removed.is_empty() && self.added.is_empty()
    }
}

impl<'t> Splices<'t> {
    pub fn new(text: &'t str, json: &'t str) -> Self {
        let line_end = ["\r\n", "\r"].into_iter().find(|end| text.contains(end)).unwrap_or("\n");
        Self { text, json, line_end, all: Vec::new() }
    }

    fn span(&self, part: &str) -> Range<usize> {
        let start = part.as_ptr().addr() - self.json.as_ptr().addr();
        start..start + part.len()
    }

    /// Returns how many line ends a part has.
    pub fn lines_in(&self, part: &str) -> usize {
        self.text[self.span(part)].matches(self.line_end).count()
    }

    pub fn replace(&mut self, part: &str, new: &str) {
        if part != new {
            self.all.push((self.span(part), new.to_owned()));
        }
    }

    pub fn change_items(&mut self, container: &str, changes: ItemChanges) {
        if changes.is_empty() {
            return;
        }
        let (items, close) = (json::items(container), self.span(container).end - 1);
        let is_kept = |item: &&Item| !changes.removed.contains(&item.key);
        let mut appended = Vec::new();
        for (before, new) in &changes.added {
            match before
                .as_ref()
                .and_then(|key| items.iter().filter(is_kept).find(|item| item.key == *key))
            {
                Some(next) => self.insert_before(next, new),
                None => appended.push(new.as_str()),
            }
        }
        let Some(last) = items.last() else {
            return self.fill(container, &appended, changes.prefers_lines);
        };
        // A container without items or comments is closed up.
        let is_emptied = appended.is_empty() && !items.iter().any(|item| is_kept(&item));
        if is_emptied && self.text[self.span(container)].replace('\r', "\n") == container {
            return self.replace(&container[1..container.len() - 1], "");
        }
        let has_trailing_comma = self.comma_after(last, close).is_some();
        let last_kept = items.iter().rposition(|item| is_kept(&item));
        for (index, item) in items.iter().enumerate() {
            let next = items.get(index + 1).map_or(close, |next| self.span(next.start).start);
            if !is_kept(&item) {
                self.remove(item, next);
            } else if Some(index) == last_kept {
                let end = self.span(item.value).end;
                match (self.comma_after(item, next), has_trailing_comma || !appended.is_empty()) {
                    (None, true) => self.all.push((end..end, ",".to_owned())),
                    (Some(comma), false) => {
                        let is_adjacent =
                            self.text[comma + 1..next].trim_start_matches(' ').is_empty();
                        self.all.push((
                            comma..if is_adjacent { next } else { comma + 1 },
                            String::new(),
                        ));
                    }
                    _ => {}
                }
            }
        }
        if appended.is_empty() {
            return;
        }
        let comma = if has_trailing_comma { "," } else { "" };
        let indent = self.indent(self.span(last.start).start);
        if let (Some(indent), Some(outer)) = (indent, self.indent(close)) {
            let lines = appended.join(&format!(",{}{indent}", self.line_end));
            let at = close - outer.len();
            return self.all.push((at..at, format!("{indent}{lines}{comma}{}", self.line_end)));
        }
        let gap = indent.map_or(" ".to_owned(), |indent| format!("{}{indent}", self.line_end));
        let (first_gap, at) = match is_kept(&last) {
            true => {
                let after_comma = self.comma_after(last, close).map(|comma| comma + 1);
                (&*gap, after_comma.unwrap_or(self.span(last.value).end))
            }
            false => ("", close),
        };
        self.all.push((at..at, format!("{first_gap}{}{comma}", appended.join(&format!(",{gap}")))));
    }

    fn insert_before(&mut self, next: &Item, new: &str) {
        let at = self.span(next.start).start;
        let gap =
            self.indent(at).map_or(" ".to_owned(), |indent| format!("{}{indent}", self.line_end));
        self.all.push((at..at, format!("{new},{gap}")));
    }

    /// Adds the first items to an empty container.
    fn fill(&mut self, container: &str, items: &[&str], prefers_lines: bool) {
        let Range { start, end } = self.span(container);
        let (close, line_end) = (end - 1, self.line_end);
        let line = &self.text[self.line_start(start)..];
        let outer = &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
        let lines = format!("{outer}  {}{line_end}", items.join(&format!(",{line_end}{outer}  ")));
        let (at, new) = match self.indent(close) {
            Some(indent) => (close - indent.len(), lines),
            None if prefers_lines => (close, format!("{line_end}{lines}{outer}")),
            None => (close, items.join(", ")),
        };
        self.all.push((at..at, new));
    }

    /// Removes an item with its comma. If it has its lines to itself, they go too, with a comment at
    /// their end. `next` is where the next item or the closing bracket is.
    fn remove(&mut self, item: &Item, next: usize) {
        let (start, end) = (self.span(item.start).start, self.span(item.value).end);
        let comma = self.comma_after(item, next);
        // A comment before the comma is the next item's, as where commas begin the lines.
        let comma = comma.filter(|&comma| {
            let is_adjacent = self.text[end..comma].trim().is_empty();
            if !is_adjacent {
                self.all.push((comma..comma + 1, String::new()));
            }
            is_adjacent
        });
        let after = comma.map_or(end, |comma| comma + 1);
        let line =
            self.json[after..next].find('\n').map(|length| &self.text[after..after + length]);
        // A block comment that goes on to the next line must not be cut.
        let line = line.filter(|line| line.matches("/*").count() == line.matches("*/").count());
        let span = match (self.indent(start), line) {
            (Some(indent), Some(line)) => {
                let line_end = after + line.len();
                let is_pair = self.text[line_end..].starts_with("\r\n");
                start - indent.len()..line_end + 1 + usize::from(is_pair)
            }
            _ => start..next - self.text[after..next].trim_start_matches(' ').len(),
        };
        self.all.push((span, String::new()));
    }

    fn comma_after(&self, item: &Item, next: usize) -> Option<usize> {
        let end = self.span(item.value).end;
        // With a value after it, a trailing comma isn't blanked with the comments.
        json::blank(&format!("{}0", &self.text[end..next])).find(',').map(|offset| end + offset)
    }

    fn line_start(&self, at: usize) -> usize {
        self.text[..at].rfind(['\n', '\r']).map_or(0, |end| end + 1)
    }

    /// Returns the white space before `at`, if nothing else precedes it on its line.
    fn indent(&self, at: usize) -> Option<&'t str> {
        let before = self.text[..at].trim_end_matches([' ', '\t']);
        before.ends_with(['\n', '\r']).then(|| &self.text[before.len()..at])
    }

    pub fn finish(mut self) -> String {
        self.all.sort_by_key(|(span, _)| (span.start, span.end));
        let (mut result, mut done) = (String::with_capacity(self.text.len()), 0);
        for (span, new) in &self.all {
            result.extend([&self.text[done..span.start.max(done)], new]);
            done = done.max(span.end);
        }
        result + &self.text[done..]
    }
}
