//! Triples in JSON and JSON Lines. `serde_json` keeps no positions, so it reads through a counter of lines.

use std::cell::Cell;
use std::io::Read;

use serde::de::{DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::triple::{TripleFile, role_name, roles};
use crate::table::field_name;
use crate::text::join_words;

/// The fields under which an object may keep its triples.
const LISTS: [&str; 6] = ["triples", "triplets", "relations", "relationships", "edges", "facts"];

/// One value or several in a row.
pub(super) fn read(text: &str) -> Result<TripleFile, String> {
    let mut file = TripleFile::default();
    for node in parse(text, 1).map_err(|error| format!("it is not JSON: {error}"))? {
        file.add_node(&node);
    }
    Ok(file)
}

pub(super) fn read_lines(text: &str) -> TripleFile {
    let mut file = TripleFile::default();
    for (content, line) in text.lines().zip(1..) {
        match parse(content, line) {
            Ok(nodes) => nodes.iter().for_each(|node| file.add_node(node)),
            Err(error) => {
                let reason = error.to_string().replace(" at line 1 ", " at ");
                file.refuse(line, format!("the line is not JSON: {reason}"));
            }
        }
    }
    file
}

impl TripleFile {
    fn add_node(&mut self, node: &Node) {
        match &node.content {
            Content::List(items) if !items.is_empty() && items.iter().all(|item| item.text().is_some()) => {
                match items.iter().filter_map(Node::text).collect::<Vec<_>>()[..] {
                    [subject, relation, object] => self.add([subject, relation, object, "", ""], node.line),
                    _ => self.refuse(node.line, format!("a triple has 3 parts, and this list has {}", items.len())),
                }
            }
            Content::List(items) => items.iter().for_each(|item| self.add_node(item)),
            Content::Fields(names, values) => self.add_fields(names, values, node.line),
            Content::Text(text) => self.refuse(node.line, format!("expected a triple, and found {text:?}")),
        }
    }

    fn add_fields(&mut self, names: &[String], values: &[Node], line: usize) {
        let places = roles(names);
        let lists =
            names.iter().zip(values).filter(|(name, value)| LISTS.contains(&name.as_str()) && value.text().is_none());
        let lists: Vec<&Node> = lists.map(|(_, value)| value).collect();
        if !lists.is_empty() && places[..3].contains(&None) {
            return lists.into_iter().for_each(|list| self.add_node(list));
        }
        if let Some(role) = places[..3].iter().position(Option::is_none) {
            let found = if names.is_empty() { "none".to_owned() } else { join_words(names, "and") };
            return self.refuse(line, format!("there is no field `{}`; the fields are {found}", role_name(role)));
        }
        let record = places.map(|place| place.map_or(Some(""), |place| values[place].text()));
        match record.iter().position(Option::is_none) {
            Some(role) => self.refuse(line, format!("the {} is not one text or number", role_name(role))),
            None => self.add(record.map(Option::unwrap_or_default), line),
        }
    }
}

struct Node {
    line: usize,
    content: Content,
}

enum Content {
    /// A string, a number or a truth value. It is empty for `null`.
    Text(String),
    List(Vec<Node>),
    Fields(Vec<String>, Vec<Node>),
}

impl Node {
    fn text(&self) -> Option<&str> {
        if let Content::Text(text) = &self.content { Some(text) } else { None }
    }
}

fn parse(text: &str, first_line: usize) -> serde_json::Result<Vec<Node>> {
    let line = Cell::new(first_line);
    let mut parser = serde_json::Deserializer::from_reader(LineCounter { rest: text.as_bytes(), line: &line });
    let mut nodes = Vec::new();
    while parser.end().is_err() {
        nodes.push(OnLine(&line).deserialize(&mut parser)?);
    }
    Ok(nodes)
}

/// Hands out one byte at a time, so that the count is where the parser is.
struct LineCounter<'a> {
    rest: &'a [u8],
    line: &'a Cell<usize>,
}

impl Read for LineCounter<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let (Some((&byte, rest)), Some(place)) = (self.rest.split_first(), buffer.first_mut()) else { return Ok(0) };
        (*place, self.rest) = (byte, rest);
        self.line.set(self.line.get() + usize::from(byte == b'\n'));
        Ok(1)
    }
}

#[derive(Clone, Copy)]
struct OnLine<'a>(&'a Cell<usize>);

impl OnLine<'_> {
    fn text<E>(self, value: impl ToString) -> Result<Node, E> {
        Ok(Node { line: self.0.get(), content: Content::Text(value.to_string()) })
    }
}

impl<'de> DeserializeSeed<'de> for OnLine<'_> {
    type Value = Node;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<Node, D::Error> {
        parser.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for OnLine<'_> {
    type Value = Node;

    fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Node, E> {
        self.text("")
    }

    fn visit_bool<E>(self, value: bool) -> Result<Node, E> {
        self.text(value)
    }

    fn visit_i64<E>(self, value: i64) -> Result<Node, E> {
        self.text(value)
    }

    fn visit_u64<E>(self, value: u64) -> Result<Node, E> {
        self.text(value)
    }

    fn visit_f64<E>(self, value: f64) -> Result<Node, E> {
        self.text(value)
    }

    fn visit_str<E>(self, value: &str) -> Result<Node, E> {
        self.text(value)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Node, A::Error> {
        let (line, mut items) = (self.0.get(), Vec::new());
        while let Some(item) = list.next_element_seed(self)? {
            items.push(item);
        }
        Ok(Node { line, content: Content::List(items) })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Node, A::Error> {
        let (line, mut names, mut values) = (self.0.get(), Vec::new(), Vec::new());
        while let Some(name) = fields.next_key::<String>()? {
            names.push(field_name(&name));
            values.push(fields.next_value_seed(self)?);
        }
        Ok(Node { line, content: Content::Fields(names, values) })
    }
}
