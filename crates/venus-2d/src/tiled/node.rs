//! XML as a tree.

use std::collections::BTreeMap;

use quick_xml::escape::escape;
use quick_xml::events::{BytesStart, Event};
use venus_ecs::prelude::*;

/// The crate recurses for each level.
pub const MOST_LEVELS: usize = 48;

#[derive(Default)]
pub struct Node {
    pub tag: String,
    pub attributes: BTreeMap<String, String>,
    pub text: String,
    pub children: Vec<Node>,
}

pub fn parse(text: &str) -> Result<Node> {
    let mut reader = quick_xml::Reader::from_str(text);
    let mut open = vec![Node::default()];
    let outcome = (|| loop {
        let (start, closes) = match reader.read_event()? {
            Event::Start(start) => (Some(start), false),
            Event::Empty(start) => (Some(start), true),
            Event::End(_) => (None, true),
            Event::Eof => return Ok(()),
            event => {
                let text = match event {
                    Event::Text(text) => text.unescape()?.into_owned(),
                    Event::CData(text) => String::from_utf8_lossy(&text).into_owned(),
                    _ => continue,
                };
                open.last_mut().into_iter().for_each(|node| node.text += &text);
                continue;
            }
        };
        open.extend(start.as_ref().map(Node::of).transpose()?);
        ensure!(open.len() <= MOST_LEVELS, "it is nested more than {MOST_LEVELS} deep");
        if let Some(node) = open.pop_if(|_| closes) {
            open.last_mut().context("an end tag has no start")?.children.push(node);
        }
    })();
    let line = || {
        text.as_bytes().iter().take(reader.buffer_position()).filter(|&&byte| byte == b'\n').count()
            + 1
    };
    outcome.with_context(|| format!("line {}", line()))?;
    ensure!(open.len() == 1, "it is cut short");
    open.remove(0).children.pop().context("it is neither XML nor JSON")
}

impl Node {
    pub fn new(tag: &str) -> Self {
        Self { tag: tag.to_owned(), ..Self::default() }
    }

    fn of(start: &BytesStart) -> Result<Self> {
        let mut node = Self::new(str::from_utf8(start.name().as_ref())?);
        for attribute in start.attributes() {
            let attribute = attribute?;
            node.set(str::from_utf8(attribute.key.as_ref())?, &attribute.unescape_value()?);
        }
        Ok(node)
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.attributes.get(name).map(String::as_str)
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.attributes.insert(name.to_owned(), value.to_owned());
    }

    pub fn write(&self, xml: &mut String) {
        let attributes =
            self.attributes.iter().map(|(name, value)| format!(" {name}=\"{}\"", escape(value)));
        xml.extend([format!("<{}", self.tag)].into_iter().chain(attributes));
        if self.children.is_empty() && self.text.trim().is_empty() && self.tag != "property" {
            // The crate takes the end tag of an external tileset for the map's.
            return xml.push_str("/>");
        }
        xml.push('>');
        if self.children.is_empty() {
            *xml += &escape(&self.text);
        }
        self.children.iter().for_each(|child| child.write(xml));
        *xml += &format!("</{}>", self.tag);
    }
}
