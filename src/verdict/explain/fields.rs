//! Puts the facts and values of a policy into words, with their units.

use crate::graph::Graph;
use crate::packs::schema::Values;
use crate::packs::template;
use crate::values::{RelationId, Value};

/// "$1,250.50", "70 lb", or the value's own name.
pub fn amount(graph: &Graph, relation: RelationId, value: Value) -> String {
    let name = graph.name(value);
    let Some(field) = graph.schema.fields.get(&relation).filter(|_| value.thing().is_none()) else { return name };
    let figure = field.currency.map_or(name.clone(), |sign| money(sign, &name));
    field.unit.as_ref().map_or(figure.clone(), |unit| format!("{figure} {unit}"))
}

fn money(sign: char, number: &str) -> String {
    let (minus, number) = number.strip_prefix('-').map_or(("", number), |rest| ("-", rest));
    if number.contains('/') {
        return format!("{minus}{sign}{number}");
    }
    let (whole, cents) =
        number.split_once('.').map_or((number, String::new()), |(whole, cents)| (whole, format!(".{cents:0<2}")));
    let thousands: Vec<_> = whole.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    format!("{minus}{sign}{}{cents}", thousands.join(","))
}

pub fn is_yes_or_no(graph: &Graph, relation: RelationId) -> bool {
    graph.schema.fields.get(&relation).is_some_and(|field| matches!(field.values, Values::YesOrNo))
}

/// "Ann's hours", or "whether Ann is a veteran".
pub fn noun(graph: &Graph, subject: Value, relation: RelationId) -> String {
    match is_yes_or_no(graph, relation) {
        true => format!("whether {}", filled(graph, subject, relation, "")),
        false => format!("{}'s {}", graph.name(subject), graph.spec(relation).name.replace('_', " ")),
    }
}

/// "Ann's fee is $20", or "Ann is not a veteran".
pub fn sentence(graph: &Graph, subject: Value, relation: RelationId, value: Value) -> String {
    let said = filled(graph, subject, relation, &amount(graph, relation, value));
    if is_yes_or_no(graph, relation) && graph.name(value) != "yes" { denial(&said) } else { said }
}

pub fn denial(sentence: &str) -> String {
    match sentence.matches(" is ").count() {
        1 => sentence.replace(" is ", " is not "),
        _ => format!("it is not so that {sentence}"),
    }
}

fn filled(graph: &Graph, subject: Value, relation: RelationId, object: &str) -> String {
    let reading = graph.schema.fields.get(&relation).map_or(&graph.spec(relation).reading, |field| &field.reading);
    template::fill(reading, |name| Some(if name == "x" { graph.name(subject) } else { object.to_owned() }))
}
