//! Text to a tree with spans, and back. Knows nothing of types or packs.

pub(crate) mod ast;
mod builder;
mod document;
mod lexer;
mod numerals;
#[cfg(feature = "reasoning")]
pub(crate) mod office;
mod opening;
mod phrases;
mod print;
mod statement;
#[cfg(test)]
mod tests;
mod token;
mod tree;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all, private_interfaces)]
    grammar,
    "/graph.rs"
);

use lalrpop_util::ParseError;

use self::ast::{Expr, Statement, StatementKind};
use self::builder::Builder;
use self::lexer::{Lexed, Lexeme};
use self::token::Token;
use self::tree::Tree;
use crate::diagnostic::{Code, Diagnostic, Severity, Span};
use crate::limits::Limits;

pub(crate) use self::document::{Document, Entry};
pub(crate) use self::opening::Role;
pub(crate) use self::print::quote;

/// How many lines one statement may run over while a bracket is open.
const CONTINUATION_LINES: usize = 64;

/// The statements that parsed, and a diagnostic for each line that did not.
#[derive(Clone, Debug, Default)]
pub(crate) struct Parsed {
    pub statements: Vec<Statement>,
    pub diagnostics: Vec<Diagnostic>,
    /// Each comment with its line.
    pub comments: Vec<(usize, String)>,
    dashes_are_bullets: bool,
}

impl Parsed {
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
    }

    /// The canonical text: one statement a line, with comments and single blank lines kept.
    pub fn canonical(&self, source: &str) -> String {
        let blank: Vec<bool> = lines(source).map(|(_, line)| line.trim().is_empty()).collect();
        let mut rows: Vec<(usize, String)> = self.statements.iter().map(|own| (own.line(), own.to_string())).collect();
        rows.extend(self.comments.iter().map(|(line, comment)| (*line, format!("# {comment}").trim_end().to_owned())));
        rows.sort_by_key(|&(line, _)| line);
        let mut text = String::new();
        let mut previous = None;
        for (line, row) in rows {
            text += match previous {
                None => "",
                Some(same) if same == line && row.starts_with('#') => "  ",
                Some(earlier) if earlier < line && blank[line - 2] => "\n\n",
                Some(_) => "\n",
            };
            text += &row;
            previous = Some(line);
        }
        previous.map_or(String::new(), |_| text + "\n")
    }
}

#[derive(Clone, Debug, PartialEq)]
struct Located<T> {
    start: usize,
    item: T,
    end: usize,
}

/// A syntax error that does not know its line yet.
#[derive(Clone, Debug)]
struct Fault(Box<Diagnostic>);

impl Fault {
    fn new(code: Code, start: usize, end: usize, message: impl Into<String>) -> Self {
        let mut diagnostic = Diagnostic::new(code, message);
        diagnostic.span = Some(Span { line: 0, start, end: end.max(start) });
        Self(Box::new(diagnostic))
    }

    fn over(trees: &[Tree], code: Code, message: impl Into<String>) -> Self {
        let (start, end) = tree::extent(trees);
        Self::new(code, start, end, message)
    }

    fn too_deep(start: usize, end: usize, limit: usize) -> Self {
        Self::new(
            Code::LimitNesting,
            start,
            end,
            format!("this statement nests deeper than the limit `nesting`, {limit}"),
        )
    }

    fn with_fix(self, fix: impl Into<String>) -> Self {
        Self(Box::new(self.0.with_fix(fix)))
    }

    fn start(&self) -> usize {
        self.0.span.unwrap_or_default().start
    }

    fn on_line(self, line: usize) -> Diagnostic {
        let span = Span { line, ..self.0.span.unwrap_or_default() };
        self.0.at(span)
    }
}

/// Each line with its byte offset. A line ends at LF or CRLF, or at CR in a text that has no LF.
pub(crate) fn lines(source: &str) -> impl Iterator<Item = (usize, &str)> {
    let ending = if source.contains('\n') { '\n' } else { '\r' };
    source.split(ending).scan(0, |offset, line| {
        let start = std::mem::replace(offset, *offset + line.len() + 1);
        Some((start, line.trim_end_matches('\r')))
    })
}

fn is_fence(line: &str) -> bool {
    ["```", "~~~"].iter().any(|fence| line.trim_start_matches(['\u{feff}', ' ', '\t']).starts_with(fence))
}

/// Parses a graph under the default limits.
pub(crate) fn parse(source: &str) -> Parsed {
    parse_within(source, Limits::default().nesting)
}

pub(crate) fn parse_within(source: &str, nesting_limit: usize) -> Parsed {
    let lex = |(offset, line): (usize, &str)| {
        let lexed = lexer::lex(if is_fence(line) { "" } else { line }, offset)?;
        match lexed.slashes.filter(|slashes| could_divide(line, slashes - offset, nesting_limit)) {
            Some(slashes) => {
                Err(Fault::new(Code::Ambiguous, slashes, slashes + 2, "`//` may divide, or start a comment")
                    .with_fix("write floor(a / b) for a whole quotient, or start the comment with #"))
            }
            None => Ok(lexed),
        }
    };
    let mut lexed: Vec<Result<Lexed, Fault>> = lines(source).map(lex).collect();
    let dashes_are_bullets = lexed.iter().flatten().any(|line| statement::starts_with_sure_bullet(&line.lexemes));

    let mut parsed = Parsed { dashes_are_bullets, ..Parsed::default() };
    let mut resume_at = 0;
    for index in 0..lexed.len() {
        // Each line's lexemes make room for the statements that follow.
        let line = &std::mem::replace(&mut lexed[index], Ok(Lexed::default()));
        let builder = Builder { line: index + 1, nesting_limit };
        let lexemes = match line {
            Ok(Lexed { lexemes, comment, .. }) => {
                parsed.comments.extend(comment.clone().map(|comment| (builder.line, comment)));
                &lexemes[statement::bullet_length(lexemes, dashes_are_bullets)..]
            }
            Err(fault) => {
                parsed.diagnostics.push(fault.clone().on_line(builder.line));
                continue;
            }
        };
        if index < resume_at || lexemes.is_empty() {
            continue;
        }
        parsed.diagnostics.extend(doubtful_dash(lexemes, &builder));
        let outcome = parse_line(source, lexemes.to_vec(), &builder).or_else(|fault| {
            let Some((joined, extra_lines)) = continued(lexemes, &lexed[index + 1..]) else { return Err(fault) };
            let statements = parse_line(source, joined, &builder).map_err(|_| fault)?;
            resume_at = index + 1 + extra_lines;
            Ok(statements)
        });
        match outcome {
            Ok(statements) => parsed.statements.extend(statements),
            Err(fault) => parsed.diagnostics.push(fault.on_line(builder.line)),
        }
    }
    parsed
}

/// Parses one formula or term, which may run over several lines, as if it stood on `line`.
pub(crate) fn parse_expr(source: &str, line: usize) -> Result<Expr, Box<Diagnostic>> {
    let builder = Builder { line, nesting_limit: Limits::default().nesting };
    let statements = lexer::lex(source, 0).and_then(|lexed| parse_line(source, lexed.lexemes, &builder));
    match <[Statement; 1]>::try_from(statements.map_err(|fault| fault.on_line(line))?) {
        Ok([Statement { kind: StatementKind::Claim(expr), .. }]) => Ok(expr),
        _ => Err(Box::new(Diagnostic::new(Code::Syntax, "expected one formula"))),
    }
}

/// Whether a line also parses with the `//` at this place as a division.
fn could_divide(line: &str, place: usize, nesting_limit: usize) -> bool {
    let divided = format!("{}/ {}", &line[..place], line[place + 2..].replace("//", "/ "));
    let Ok(Lexed { lexemes, .. }) = lexer::lex(&divided, 0) else { return false };
    let lexemes = &lexemes[statement::bullet_length(&lexemes, true)..];
    numerals::is_wordless(&lexemes[lexemes.partition_point(|lexeme| lexeme.start <= place)..], &divided)
        && parse_line(&divided, lexemes.to_vec(), &Builder { line: 0, nesting_limit })
            .is_ok_and(|parsed| parsed.iter().filter_map(Statement::expr).any(|expr| numerals::divides_at(expr, place)))
}

fn doubtful_dash(lexemes: &[Located<Lexeme>], builder: &Builder) -> Option<Diagnostic> {
    let [dash, next, ..] = lexemes else { return None };
    (dash.item == Lexeme::Minus && dash.end < next.start).then(|| {
        Diagnostic::new(Code::AmbiguousDash, "this dash is read as a minus sign, but it may be a bullet")
            .at(builder.span(dash.start, dash.end))
            .with_fix("remove a bullet; write a minus sign with no space after it")
    })
}

/// Joins the following lines to one that leaves a bracket open, until it closes.
fn continued(start: &[Located<Lexeme>], following: &[Result<Lexed, Fault>]) -> Option<(Vec<Located<Lexeme>>, usize)> {
    let mut open = tree::open_brackets(start);
    let mut taken = Vec::new();
    for line in following.iter().take(if open > 0 { CONTINUATION_LINES } else { 0 }) {
        taken.push(&line.as_ref().ok()?.lexemes);
        open += tree::open_brackets(taken.last()?);
        if open <= 0 {
            return Some((start.iter().chain(taken.iter().copied().flatten()).cloned().collect(), taken.len()));
        }
    }
    None
}

fn parse_line(source: &str, mut lexemes: Vec<Located<Lexeme>>, builder: &Builder) -> Result<Vec<Statement>, Fault> {
    // In `option A) …` the bracket stands for the colon.
    if let [Located { item: Lexeme::Word(word), .. }, Located { item: Lexeme::Word(_), .. }, bracket, ..] =
        lexemes.as_mut_slice()
        && word.eq_ignore_ascii_case("option")
        && bracket.item == Lexeme::CloseRound
    {
        bracket.item = Lexeme::Colon;
    }
    let trees = tree::group(numerals::join_percentages(lexemes)?, builder.nesting_limit)?;
    let (mut labels, rest) = statement::split_labels(&trees);
    let parts = statement::split_statements(rest);
    if parts.is_empty() && !labels.is_empty() {
        return Err(Fault::over(&trees, Code::Syntax, "this label has no statement")
            .with_fix("put the statement on the same line"));
    }
    let mut statements = Vec::new();
    for part in parts {
        let (own_labels, unlabelled) = statement::split_labels(part);
        let relabels = !statements.is_empty() && !own_labels.is_empty() && !unlabelled.is_empty();
        let part = if relabels { unlabelled } else { part };
        if relabels {
            labels = own_labels;
        }
        let mut tokens = phrases::Tokens::new(source);
        statement::tokenise(part, &mut tokens)?;
        let (start, end) = tree::extent(part);
        let kind = grammar::StatementParser::new()
            .parse(builder, tokens.tokens)
            .map_err(|error| describe(error, source, end))?;
        statements.push(Statement { labels: labels.clone(), kind, span: builder.span(start, end) });
    }
    Ok(statements)
}

fn describe(error: ParseError<usize, Token, Fault>, source: &str, statement_end: usize) -> Fault {
    let ((start, token, end), expected) = match error {
        ParseError::User { error } => return error,
        ParseError::UnrecognizedToken { token, expected } => (token, expected),
        ParseError::ExtraToken { token } => (token, Vec::new()),
        ParseError::UnrecognizedEof { expected, .. } => {
            let message = format!("the statement ends too soon: expected {}", expectation(&expected));
            return Fault::new(
                Code::Syntax,
                source.floor_char_boundary(statement_end.saturating_sub(1)),
                statement_end,
                message,
            );
        }
        ParseError::InvalidToken { location } => {
            return Fault::new(Code::Syntax, location, location, "unreadable text");
        }
    };
    let end = if end > start { end } else { source.ceil_char_boundary(start + 1) };
    let written: String = source.get(start..end).unwrap_or_default().chars().take(40).collect();
    let fault = Fault::new(Code::Syntax, start, end, format!("expected {}, found `{written}`", expectation(&expected)));
    match token {
        Token::If => fault.with_fix("put the inner `if … then …` in its own brackets"),
        Token::Period(_) => fault.with_fix("a span stands after `+` or `-`, as in `x.day + 30 days`"),
        Token::OpenRound => fault.with_fix("join two triples with `and`, `or` or `then`"),
        _ if token::reserved(&written).is_some() => fault.with_fix(format!(
            "`{written}` is a reserved word: put a name that has it in double quotes, and state facts as (subject, relation, object)"
        )),
        _ => fault,
    }
}

fn expectation(expected: &[String]) -> &'static str {
    let expects = |terminal: &str| expected.iter().any(|own| own.trim_matches('"') == terminal);
    let choices = [
        ("number", "a name, a number or a triple"),
        ("name", "a name"),
        ("then", "`then`"),
        ("as", "`as`"),
        ("]", "`,` or `]`"),
        (")", "an operator, `,` or `)`"),
    ];
    choices
        .into_iter()
        .find(|(terminal, _)| expects(terminal))
        .map_or("an operator or the end of the line", |(_, words)| words)
}
