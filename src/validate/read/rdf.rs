//! Triples in N-Triples and Turtle. An IRI goes by its local name, and a literal by its text.

use oxrdf::Term;
use oxttl::{NTriplesParser, TurtleParser};

use super::triple::{Name, Triple, TripleFile, local_name};

pub(super) fn read_n_triples(text: &str) -> TripleFile {
    let mut file = TripleFile::default();
    for (content, line) in text.lines().zip(1..) {
        match NTriplesParser::new().lenient().for_slice(content).collect::<Result<Vec<_>, _>>() {
            Ok(triples) => file.triples.extend(triples.into_iter().map(|triple| spelt(triple, line))),
            Err(error) => file.refuse(line, error.message()),
        }
    }
    file
}

/// The parser gives no positions for triples, so it is fed a line at a time. A triple's line is its object's.
pub(super) fn read_turtle(text: &str) -> TripleFile {
    let mut file = TripleFile::default();
    let mut parser = TurtleParser::new().lenient().low_level();
    let (mut fed, mut line_end) = (0, 0);
    for (content, line) in text.split_inclusive('\n').zip(1..) {
        line_end += content.len();
        if fed < line_end {
            let end = line_end + closing_mark(&text[line_end..]);
            parser.extend_from_slice(&text.as_bytes()[fed..end]);
            fed = end;
        }
        if line_end == text.len() {
            parser.end();
        }
        while let Some(parsed) = parser.parse_next() {
            match parsed {
                Ok(triple) => file.triples.push(spelt(triple, line)),
                Err(error) => file.refuse(error.location().start.line as usize + 1, error.message()),
            }
        }
    }
    file.faults.dedup_by(|later, earlier| later.lines == earlier.lines);
    file
}

/// How far on the mark stands that ends the last line's triple, if one comes next. A string's triple waits for it.
fn closing_mark(rest: &str) -> usize {
    let blank = rest.len() - rest.trim_start().len();
    match rest.as_bytes()[blank..] {
        [b';' | b',' | b']', ..] => blank + 1,
        [b'.', b' ' | b'\n', ..] => blank + 2,
        _ => 0,
    }
}

fn spelt(triple: oxrdf::Triple, line: usize) -> Triple {
    let (subject, object) = (name(triple.subject.into()), name(triple.object));
    Triple { subject, relation: local_name(triple.predicate.as_str()).to_owned(), object, line }
}

fn name(term: Term) -> Name {
    let identity = term.to_string();
    let text = match &term {
        Term::NamedNode(node) => local_name(node.as_str()).to_owned(),
        Term::Literal(literal) => literal.value().to_owned(),
        Term::BlankNode(_) => identity.clone(),
    };
    Name { text, identity: Some(identity) }
}
