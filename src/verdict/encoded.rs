//! A compiled graph in the solver's hands, which deciding and explaining both put their questions to.

use super::Verdict;
use crate::diagnostic::{Code, Diagnostic, Status};
use crate::graph::ir::{Formula, Part, Term};
use crate::graph::written::Referent;
use crate::graph::{Compiled, Graph, Seeds, compile_seeded};
use crate::limits::{Budget, Halt, Limits};
use crate::packs::Catalog;
use crate::packs::schema::Kind;
use crate::solver::{AmbiguousPath, Minimiser, Premises, Session, bind_paths, require_names};
use crate::syntax::ast::ExprKind;
use crate::values::{Edge, Value};

pub(super) struct EncodedGraph<'g> {
    pub graph: &'g Graph,
    pub budget: &'g Budget<'g>,
    pub premises: &'g Premises<'g>,
    pub session: Session<'g>,
    minimiser: Option<Minimiser<'g>>,
}

impl From<Halt> for Box<Verdict> {
    fn from(halt: Halt) -> Self {
        Box::new(match halt {
            Halt::Mismatch(faults) => Verdict::new(Status::Invalid, faults),
            Halt::Overflow | Halt::Refused(_) => Verdict::new(Status::Invalid, vec![halt.diagnostic()]),
            _ => Verdict::new(Status::Unknown, vec![halt.diagnostic()]),
        })
    }
}

/// Refuses a graph that has errors. If one of them is a limit, the graph may be sound, and the verdict is `unknown`.
pub(super) fn accept(compiled: &Compiled) -> Result<&Graph, Box<Verdict>> {
    let is_past_a_limit = compiled.diagnostics.iter().any(|diagnostic| diagnostic.status() == Some(Status::Unknown));
    match compiled.has_errors() {
        true => Err(Verdict::new(
            if is_past_a_limit { Status::Unknown } else { Status::Invalid },
            compiled.diagnostics.clone(),
        )
        .into()),
        false => Ok(&compiled.graph),
    }
}

/// Binds a graph's paths, encodes it, and hands it to `work`. `topics` are formulas from elsewhere that it will ask about.
pub(super) fn with_encoded<T>(
    graph: &Graph,
    topics: &[&Formula],
    budget: &Budget,
    work: impl FnOnce(EncodedGraph) -> Result<T, Halt>,
) -> Result<T, Box<Verdict>> {
    let bindings = bind_paths(graph, topics, budget)?
        .map_err(|ambiguous| Verdict::new(Status::Invalid, vec![ambiguous_path(graph, &ambiguous)]))?;
    let premises = Premises { topics: topics.to_vec(), ..Premises::all(graph, &bindings) };
    let encoded = EncodedGraph::new(graph, &premises, budget)?;
    require_names(&encoded.session, &premises, budget)?;
    Ok(work(encoded)?)
}

/// The same, from text.
pub(super) fn with_encoded_text<T>(
    source: &str,
    packs: &Catalog,
    limits: &Limits,
    seeds: &Seeds,
    work: impl FnOnce(EncodedGraph) -> Result<T, Halt>,
) -> Result<T, Box<Verdict>> {
    let budget = Budget::start(limits);
    with_encoded(accept(&compile_seeded(source, packs, limits, seeds))?, &[], &budget, work)
}

fn ambiguous_path(graph: &Graph, AmbiguousPath { path, named }: &AmbiguousPath) -> Diagnostic {
    let message = format!("{} could be {}", graph.referent_name(path), graph.list_names(named.iter().copied(), "or"));
    let diagnostic = Diagnostic::new(Code::AmbiguousPath, message).with_fix("write the name of the one that is meant");
    let lines = graph.written.lines_of(path);
    let mut span = None;
    for expr in
        lines.iter().take(1).flat_map(|&line| graph.statements_on(line)).filter_map(|statement| statement.expr())
    {
        expr.walk(&mut |inner| span = span.or(matches!(inner.kind, ExprKind::Path(..)).then_some(inner.span)));
    }
    span.into_iter().fold(diagnostic, Diagnostic::at).on_lines(lines)
}

impl<'g> EncodedGraph<'g> {
    pub fn new(graph: &'g Graph, premises: &'g Premises<'g>, budget: &'g Budget<'g>) -> Result<Self, Halt> {
        Ok(Self { graph, budget, premises, session: Session::new(graph, premises, budget)?, minimiser: None })
    }

    pub fn minimiser(&mut self) -> Result<&mut Minimiser<'g>, Halt> {
        let minimiser =
            self.minimiser.take().map_or_else(|| Minimiser::new(self.graph, self.premises, self.budget), Ok)?;
        Ok(self.minimiser.insert(minimiser))
    }

    /// A minimal set of lines that forces a formula, given that all of them do.
    pub fn lines_forcing(&mut self, formula: &Formula) -> Result<Vec<usize>, Halt> {
        let mut has_unnamed = false;
        Part::Formula(formula).walk(&mut |part| {
            has_unnamed |= matches!(part, Part::Term(Term::Constant(value)) if self.graph.is_unnamed(*value))
        });
        // Unnamed individuals and modals have their meaning in this session alone.
        if has_unnamed
            || Part::Formula(formula).has_modal()
            || (self.graph.schema.units.is_some() && !self.session.suppositions.is_empty())
        {
            return Ok(self.graph.claims.iter().map(|claim| claim.line).collect());
        }
        let goals = self.session.with_suppositions(formula.clone().negated());
        self.minimiser()?.lines_against(&[&goals])
    }

    /// The premises without some lines, and those lines as one formula.
    pub fn without_lines(&self, lines: &[usize]) -> (Premises<'g>, Formula) {
        let kept: Vec<usize> = self.premises.lines.iter().copied().filter(|line| !lines.contains(line)).collect();
        let replaced: Vec<&'g Formula> =
            lines.iter().filter_map(|&line| self.graph.claim(line)).map(|claim| &claim.formula).collect();
        let premises = replaced.iter().fold(self.premises.only(&kept), |premises, formula| premises.about(formula));
        (premises, Formula::And(replaced.into_iter().cloned().collect()))
    }

    /// The edge that a formula is, if both its ends are certain.
    pub fn edge_of(&self, claim: &Formula) -> Option<Edge> {
        let Formula::Edge(subject, relation, object) = claim else { return None };
        if self.graph.spec(*relation).kind == Kind::Proposition {
            return None;
        }
        Some(Edge::new(self.identify(subject)?, *relation, self.identify(object)?))
    }

    /// The value that a name, or a path through units, certainly is.
    pub fn identify(&self, term: &Term) -> Option<Value> {
        self.session.identify(&Referent::of(term)?)
    }
}
