//! A minimal XML tree, which can be parsed, edited and written again.

use std::collections::BTreeMap;

use quick_xml::escape::escape;
use quick_xml::events::{BytesStart, Event};
use venus_ecs::prelude::*;

/// The `tiled` crate recurses for each level, so deeper nesting could overflow the stack.
pub const MAX_DEPTH: usize = 48;

#[derive(Default)]
pub struct Node {
    pub tag: String,
    pub attributes: BTreeMap<String, String>,
    pub text: String,
    pub children: Vec<Node>,
}

pub fn parse(text: &str) -> Result<Node> {
    let mut reader = quick_xml::Reader::from_str(text);
    // The elements that have started but not ended, below a root that collects the top level.
    let mut open = vec![Node::default()];
    read_elements(&mut reader, &mut open).with_context(|| {
        let read = text.bytes().take(reader.buffer_position());
        format!("line {}", read.filter(|&byte| byte == b'\n').count() + 1)
    })?;
    ensure!(open.len() == 1, "the file is cut short: an element has no end tag");
    open.remove(0).children.pop().context("the file is neither XML nor JSON")
}

fn read_elements(reader: &mut quick_xml::Reader<&[u8]>, open: &mut Vec<Node>) -> Result<()> {
    loop {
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
                if let Some(node) = open.last_mut() {
                    node.text += &text;
                }
                continue;
            }
        };
        if let Some(start) = start {
            open.push(Node::from_start_tag(&start)?);
        }
        ensure!(open.len() <= MAX_DEPTH, "the file is nested more than {MAX_DEPTH} levels deep");
        if closes && let Some(node) = open.pop() {
            open.last_mut().context("an end tag has no start tag")?.children.push(node);
        }
    }
}

impl Node {
    pub fn new(tag: &str) -> Self {
        Self { tag: tag.to_owned(), ..Self::default() }
    }

    fn from_start_tag(start: &BytesStart) -> Result<Self> {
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
        *xml += &format!("<{}", self.tag);
        for (name, value) in &self.attributes {
            *xml += &format!(" {name}=\"{}\"", escape(value));
        }
        if self.children.is_empty() && self.text.trim().is_empty() && self.tag != "property" {
            // The `tiled` crate would mistake the end tag of an external tileset for that of the
            // map.
            xml.push_str("/>");
            return;
        }
        xml.push('>');
        if self.children.is_empty() {
            *xml += &escape(&self.text);
        }
        for child in &self.children {
            child.write(xml);
        }
        *xml += &format!("</{}>", self.tag);
    }
}
