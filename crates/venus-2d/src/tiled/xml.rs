//! Reads the XML form of a Tiled file.

use quick_xml::XmlVersion;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};
use venus_ecs::prelude::*;

use super::node::{MAX_DEPTH, Node};

pub fn parse(text: &str) -> Result<Node> {
    // XML 1.0, section 2.11.
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let mut reader = quick_xml::Reader::from_str(&text);
    // The elements that have started but not ended, below a root that collects the top level.
    let mut open = vec![Node::default()];
    read_elements(&mut reader, &mut open).with_context(|| {
        let read = text.bytes().take(reader.buffer_position() as usize);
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
                    Event::Text(text) => text.decode()?.into_owned(),
                    Event::CData(text) => text.decode()?.into_owned(),
                    Event::GeneralRef(name) => unescape(&format!("&{};", name.decode()?))?.into(),
                    _ => continue,
                };
                if let Some(node) = open.last_mut() {
                    node.text += &text;
                }
                continue;
            }
        };
        if let Some(start) = start {
            open.push(element(&start)?);
        }
        ensure!(open.len() <= MAX_DEPTH, "the file is nested more than {MAX_DEPTH} levels deep");
        if closes && let Some(node) = open.pop() {
            open.last_mut().context("an end tag has no start tag")?.children.push(node);
        }
    }
}

fn element(start: &BytesStart) -> Result<Node> {
    let mut node = Node::new(str::from_utf8(start.name().as_ref())?);
    for attribute in start.attributes() {
        let attribute = attribute?;
        let value = attribute.normalized_value(XmlVersion::Implicit1_0)?;
        node.set(str::from_utf8(attribute.key.as_ref())?, &value);
    }
    Ok(node)
}
