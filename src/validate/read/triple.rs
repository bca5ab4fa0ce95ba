//! Triples as a file spells them.

use crate::diagnostic::{Code, Diagnostic};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::validate) struct Name {
    pub text: String,
    /// In RDF, the whole term, which tells two things with the same text apart.
    pub identity: Option<String>,
}

impl From<&str> for Name {
    fn from(text: &str) -> Self {
        Self { text: text.to_owned(), identity: None }
    }
}

pub(in crate::validate) struct Triple {
    pub subject: Name,
    pub relation: String,
    pub object: Name,
    pub line: usize,
}

impl Triple {
    pub fn words(&self) -> [String; 3] {
        [self.subject.text.clone(), self.relation.clone(), self.object.text.clone()]
    }
}

#[derive(Default)]
pub(in crate::validate) struct TripleFile {
    pub triples: Vec<Triple>,
    /// The lines that should hold a triple and do not.
    pub faults: Vec<Diagnostic>,
}

/// What a column or a field holds. It indexes a [`Record`].
pub(super) type Role = usize;
/// The subject, the relation, the object, and the types of the two ends. An empty one is missing.
pub(super) type Record<'a> = [&'a str; 5];

/// The names of each role, the best first.
const ROLES: [&[&str]; 5] = [
    &["subject", "head", "subj", "s", "h", "source", "from"],
    &["predicate", "relation", "relationship", "property", "pred", "rel", "p", "r", "type"],
    &["object", "tail", "obj", "o", "t", "target", "to"],
    &["subject_type", "head_type", "source_type"],
    &["object_type", "tail_type", "target_type"],
];

/// For each role, which of these fields has it.
pub(super) fn roles(fields: &[String]) -> [Option<usize>; 5] {
    ROLES.map(|names| names.iter().find_map(|name| fields.iter().position(|field| field == name)))
}

pub(super) fn role_name(role: Role) -> &'static str {
    ROLES[role][0]
}

/// What follows the namespace of an IRI or a prefixed name.
pub(in crate::validate) fn local_name(name: &str) -> &str {
    name.trim_end_matches('>').rsplit(['#', '/', ':']).find(|part| !part.is_empty()).unwrap_or(name)
}

impl TripleFile {
    pub(super) fn add(&mut self, record: Record, line: usize) {
        let record = record.map(str::trim);
        if let Some(role) = record[..3].iter().position(|part| part.is_empty()) {
            return self.refuse(line, format!("the triple has no {}", role_name(role)));
        }
        let [subject, relation, object, subject_type, object_type] = record;
        let all = [(subject, relation, object), (subject, "is_a", subject_type), (object, "is_a", object_type)];
        for (subject, relation, object) in all.into_iter().filter(|(.., object)| !object.is_empty()) {
            self.triples.push(Triple {
                subject: subject.into(),
                relation: relation.into(),
                object: object.into(),
                line,
            });
        }
    }

    pub(super) fn refuse(&mut self, line: usize, reason: impl Into<String>) {
        self.faults.push(Diagnostic::new(Code::BadTriple, reason).on_lines([line]));
    }
}
