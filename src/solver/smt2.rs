//! Writes a session's problem as SMT-LIB. Symbols are numbered, and names appear only in comments.

use std::fmt::Write;

use super::circuit::{Gate, Int, Lit};
use super::session::Session;
use crate::graph::ir::Formula;
use crate::limits::Halt;
use crate::values::{Dimension, Edge, Scale};

fn literal(literal: Lit) -> String {
    if literal.is_negated() { format!("(not g{})", literal.gate()) } else { format!("g{}", literal.gate()) }
}

fn number(number: i64) -> String {
    if number < 0 { format!("(- {})", number.unsigned_abs()) } else { number.to_string() }
}

fn comment(text: &str) -> String {
    format!(
        "; {}\n",
        text.replace(|character: char| character.is_control() || matches!(character, '\u{2028}' | '\u{2029}'), " ")
    )
}

fn definition(index: usize, gate: &Gate) -> String {
    let int = |int: &Int| format!("g{}", int.0);
    let (sort, body) = match gate {
        Gate::Flag => return format!("(declare-const g{index} Bool)\n"),
        Gate::Unknown => return format!("(declare-const g{index} Int)\n"),
        Gate::True => ("Bool", "true".to_owned()),
        Gate::And(inputs) => {
            ("Bool", format!("(and {})", inputs.iter().copied().map(literal).collect::<Vec<_>>().join(" ")))
        }
        Gate::AtMostZero(input) => ("Bool", format!("(<= {} 0)", int(input))),
        Gate::Sum(constant, terms) => {
            let terms: String =
                terms.iter().map(|(weight, input)| format!(" (* {} {})", number(*weight), int(input))).collect();
            ("Int", if terms.is_empty() { number(*constant) } else { format!("(+ {}{terms})", number(*constant)) })
        }
        Gate::Gated(condition, input) => ("Int", format!("(ite {} {} 0)", literal(*condition), int(input))),
        Gate::Product(left, right) => ("Int", format!("(* {} {})", int(left), int(right))),
        Gate::Quotient(left, right) => ("Int", format!("(div {} {})", int(left), int(right))),
        Gate::Modulo(left, right) => ("Int", format!("(mod {} {})", int(left), int(right))),
    };
    format!("(define-fun g{index} () {sort} {body})\n")
}

impl Session<'_> {
    /// The premises with one `check-sat`, then one more for each goal, under its title.
    pub fn smt2(&mut self, goals: &[(String, Formula)]) -> Result<String, Halt> {
        if self.graph().is_open_world() {
            return Ok(self.quantified_smt2(goals));
        }
        let literals = goals.iter().map(|(_, goal)| self.grounder.formula(goal)).collect::<Result<Vec<_>, _>>()?;
        let super::Grounder { graph, circuit, edges, .. } = &self.grounder;
        let describe = |edge: Edge| match graph.spec(edge.relation) {
            spec if spec.is_type() => format!("({}, is_a, {})", graph.name(edge.subject), spec.name),
            spec => format!("({}, {}, {})", graph.name(edge.subject), spec.name, graph.name(edge.object)),
        };
        let mut text = String::new();
        for &(edge, condition) in edges.given.iter().filter(|(_, condition)| condition.gate() > 0) {
            text += &comment(&format!("{}: {}", literal(condition), describe(edge)));
        }
        for (&(relation, subject), number) in &edges.numbers {
            let unit = match number.scale {
                Scale::WHOLE => String::new(),
                Scale { dimension: Dimension::Date, .. } => ", in days since 1970-01-01".to_owned(),
                Scale { dimension: Dimension::Time, .. } => ", in minutes since midnight".to_owned(),
                Scale { per, .. } => format!(", times {per}"),
            };
            text +=
                &comment(&format!("g{}: {}.{}{unit}", number.value.0, graph.name(subject), graph.spec(relation).name));
        }
        circuit.gates.iter().enumerate().for_each(|(index, gate)| text += &definition(index, gate));
        circuit.laws.iter().for_each(|&law| _ = writeln!(text, "(assert {})", literal(law)));
        text += &(comment("Is there a world?") + "(check-sat)\n");
        for ((title, _), goal) in goals.iter().zip(literals) {
            _ = writeln!(text, "{}(push 1)\n(assert {})\n(check-sat)\n(pop 1)", comment(title), literal(goal));
        }
        Ok(text)
    }

    fn quantified_smt2(&mut self, goals: &[(String, Formula)]) -> String {
        let (graph, mut prover) = (self.graph(), self.prover());
        let things = graph.named_values().enumerate().map(|(index, value)| format!("n{index}: {}", graph.name(value)));
        let relations =
            graph.relations.iter().enumerate().map(|(id, relation)| format!("r{id}: {}", relation.spec.name));
        let mut text: String = things.chain(relations).map(|line| comment(&line)).collect();
        text += &(comment("Is there a world?") + &prover.smt2(&[], &mut self.grounder.environment));
        for (title, goal) in goals {
            _ = write!(text, "(reset)\n{}{}", comment(title), prover.smt2(&[goal], &mut self.grounder.environment));
        }
        text
    }
}
