//! Decides whether a stretch of a reply asserts one number or option, rather than denying it or hedging.

use super::pieces::{BOLD, Options, Piece, with_numbers};
use crate::english::{Words, lower_words, stem};
use crate::problem::Problem;

/// Words that join an answer to a sentence, and say nothing of their own.
const LINKS: &[&str] = &[
    "'s",
    "a",
    "all",
    "altogether",
    "an",
    "and",
    "answer",
    "are",
    "at",
    "be",
    "best",
    "choice",
    "choose",
    "clearly",
    "correct",
    "definitely",
    "does",
    "exactly",
    "has",
    "have",
    "he",
    "hence",
    "her",
    "his",
    "i",
    "in",
    "is",
    "it",
    "leaves",
    "likely",
    "must",
    "my",
    "of",
    "one",
    "only",
    "option",
    "pick",
    "probably",
    "right",
    "select",
    "she",
    "so",
    "that",
    "the",
    "then",
    "there",
    "therefore",
    "they",
    "think",
    "this",
    "thus",
    "total",
    "was",
    "we",
    "who",
    "would",
];
const NEGATIONS: &[&str] = &["cannot", "except", "false", "neither", "never", "no", "nobody", "none", "nor", "not"];
const REJECTIONS: &[&str] = &[
    "breaks",
    "contradicts",
    "depends",
    "eliminate",
    "eliminated",
    "excluded",
    "fail",
    "fails",
    "impossible",
    "incorrect",
    "insufficient",
    "invalid",
    "out",
    "rejected",
    "tempting",
    "unclear",
    "undetermined",
    "unknown",
    "violates",
    "wrong",
];
const SUPPOSITIONS: &[&str] = &["assume", "assuming", "if", "otherwise", "suppose", "unless", "whether"];
/// These offer a second answer.
const HEDGES: &[&str] =
    &["also", "alternatively", "between", "either", "maybe", "might", "or", "perhaps", "possible", "possibly", "too"];
/// Beside these, a number is not the whole answer.
const QUALIFIERS: &[&str] = &["half", "least", "most", "over", "quarter", "than", "third", "under", "up"];
/// "At most 3" answers a question for the largest number, and no other.
const EXTREMES: [(&str, [&str; 4]); 2] = [
    ("most", ["greatest", "largest", "maximum", "the most"]),
    ("least", ["fewest", "minimum", "smallest", "the least"]),
];
const REASONS: &[&str] = &["as", "because", "since", "which"];

pub(super) enum Reading {
    Asserts(String),
    /// It denies or hedges.
    Refuses,
    /// It does not bear on the answer.
    Silent,
}

impl Reading {
    pub fn value(self) -> Option<String> {
        if let Self::Asserts(value) = self { Some(value) } else { None }
    }
}

pub(super) fn supposes(text: &str) -> bool {
    lower_words(text).iter().any(|word| SUPPOSITIONS.contains(&word.as_str()))
}

pub(super) fn denies(text: &str) -> bool {
    lower_words(text).iter().any(|word| word == "t" || is_negation(word) || REJECTIONS.contains(&word.as_str()))
}

fn is_negation(word: &str) -> bool {
    NEGATIONS.contains(&word) || word.ends_with("n't")
}

/// Reads the answers to one problem: its options, or numbers if it has none.
pub(super) struct Reader<'a> {
    words: &'a Words,
    options: Options,
    /// The stems of the question's words.
    asked: Vec<String>,
    asks_what_is_not: bool,
    extreme: Option<&'static str>,
}

impl<'a> Reader<'a> {
    pub fn new(problem: &Problem, words: &'a Words) -> Self {
        let question = lower_words(&problem.question);
        // A supposition before the question may be negative without the question being so.
        let last_clause = with_numbers(problem.question.rsplit([',', '\n']).next().unwrap_or_default(), words);
        let text = question.join(" ");
        let extreme =
            EXTREMES.iter().find(|(_, cues)| cues.iter().any(|cue| text.contains(cue))).map(|&(word, _)| word);
        Self {
            words,
            options: Options::new(&problem.options, words),
            asked: question.iter().map(String::as_str).chain(extreme).map(stem).collect(),
            asks_what_is_not: last_clause.iter().filter_map(Piece::word).any(is_negation),
            extreme,
        }
    }

    /// What a line that is marked as the answer asserts. Working may come before the value, and reasons after it.
    pub fn line(&self, text: &str) -> Reading {
        let pieces = self.pieces(text, false);
        let clauses = clauses(&pieces);
        let Some(at) = clauses.iter().position(|clause| first_value(clause).is_some()) else {
            return if pieces.iter().any(is_doubt) { Reading::Refuses } else { Reading::Silent };
        };
        let head = result_of(clauses[at]);
        let Some(value) = self.sole_value(head) else { return Reading::Refuses };
        let is_led_up_to = clauses[..at].iter().all(|clause| self.foreign_words(clause) == 0);
        let is_plain = self.options.is_empty() || has_label(head) || self.answers_question(head);
        let mut remarks = clauses[at + 1..]
            .iter()
            .take_while(|clause| !clause[0].is_among(REASONS) && !clause[0].is_among(SUPPOSITIONS));
        if is_led_up_to && is_plain && !remarks.any(|clause| self.takes_back(clause, value)) {
            Reading::Asserts(value.to_owned())
        } else {
            Reading::Refuses
        }
    }

    /// What a reply with no marked answer concludes.
    pub fn conclusion(&self, sentences: &[&str]) -> Option<String> {
        let (&last, _) = sentences.split_last()?;
        let read: Vec<Vec<Piece>> = sentences.iter().map(|sentence| self.pieces(sentence, true)).collect();
        let is_bare = |pieces: &[Piece]| pieces.iter().all(|piece| piece.word().is_none_or(|word| word == "option"));
        let closing = &read[read.len() - 1];
        if self.options.is_empty() {
            let stressed = BOLD.find(last).filter(|_| BOLD.find_iter(last).count() == 1 && !denies(last));
            return stressed.and_then(|bold| self.line(bold.as_str()).value()).or_else(|| {
                let opening = Some(&read[0]).filter(|opening| is_bare(opening));
                self.asserted_by(closing).or_else(|| self.asserted_by(opening?))
            });
        }
        // A reply that goes through the options begins a sentence with each.
        let is_heading = |pieces: &[Piece]| {
            let mut said =
                pieces.iter().filter(|piece| !matches!(piece, Piece::Mark(_)) && !piece.is_among(&["option"]));
            matches!(said.next(), Some(Piece::Label(_)))
        };
        if !is_heading(closing)
            && let Some(value) = self.asserted_by(closing)
        {
            return Some(value);
        }
        let is_verdict = |pieces: &[Piece]| {
            has_label(pieces) && pieces.iter().any(|piece| piece.is_among(&["answer", "best", "correct", "right"]))
        };
        let verdicts: Vec<String> =
            read.iter().filter(|pieces| is_verdict(pieces)).filter_map(|pieces| self.asserted_by(pieces)).collect();
        if !verdicts.is_empty() {
            return sole(verdicts);
        }
        let value =
            self.asserted_by(closing).or_else(|| self.asserted_by(Some(&read[0]).filter(|first| is_bare(first))?))?;
        let mut headings = read.iter().filter(|pieces| is_heading(pieces) && !pieces.iter().any(is_doubt));
        headings.all(|pieces| first_value(pieces) == Some(value.as_str())).then_some(value)
    }

    fn pieces(&self, text: &str, prose: bool) -> Vec<Piece> {
        if !self.options.is_empty() {
            return self.options.find_in(text, prose, self.words);
        }
        let mut pieces = with_numbers(text, self.words);
        for at in 0..pieces.len() {
            let is_zero = match pieces.get(at + 1).and_then(Piece::word) {
                None => pieces[at].is_among(&["none", "nobody"]),
                Some(next) => pieces[at].is_among(&["no"]) && !LINKS.contains(&next) && self.is_asked(next),
            };
            if is_zero {
                pieces[at] = Piece::Value("0".to_owned());
            }
        }
        pieces
    }

    /// The value of an unmarked sentence that answers the question.
    fn asserted_by(&self, sentence: &[Piece]) -> Option<String> {
        let is_supposed = sentence.iter().any(|piece| piece.is_among(SUPPOSITIONS) || *piece == Piece::Mark('?'));
        let clauses = clauses(sentence);
        let has_reason = |clause: &&[Piece]| clause[0].is_among(REASONS);
        let claim: Vec<Piece> =
            clauses.into_iter().skip_while(has_reason).take_while(|c| !has_reason(c)).flatten().cloned().collect();
        let claim = result_of(&claim);
        let value = self.sole_value(claim)?;
        let follows_colon = matches!(without_brackets(sentence)[..], [.., Piece::Mark(':'), Piece::Label(_)]);
        (!is_supposed && (follows_colon || self.answers_question(claim))).then(|| value.to_owned())
    }

    /// The one value of a clause, if nothing in the clause denies or qualifies it.
    fn sole_value<'p>(&self, clause: &'p [Piece]) -> Option<&'p str> {
        let first = clause.iter().position(|piece| piece.value().is_some())?;
        let spoils = |(at, piece): (usize, &Piece)| match piece {
            Piece::Word(word) if is_negation(word) => at < first || !self.asks_what_is_not,
            Piece::Word(word) if is_doubt(piece) || piece.is_among(HEDGES) => word == "or" || !self.is_asked(word),
            Piece::Word(_) if piece.is_among(QUALIFIERS) && !has_label(clause) => {
                piece.word() != self.extreme && at.abs_diff(first) <= 3
            }
            // Such as "5k" or "½".
            Piece::Word(word) => self.options.is_empty() && word.starts_with(char::is_numeric),
            Piece::Mark(mark) => self.options.is_empty() && "\\+^/≥≤√π½".contains(*mark) || is_comparison(clause, at),
            Piece::Value(_) | Piece::Label(_) => false,
        };
        let mut values: Vec<&str> = clause.iter().filter_map(Piece::value).collect();
        let is_sum = self.options.is_empty() && values.len() > 1;
        values.dedup();
        (values.len() == 1 && !is_sum && !clause.iter().enumerate().any(spoils)).then(|| values[0])
    }

    /// Whether a clause is of the form "… is X", or mostly repeats the question's words around its value.
    fn answers_question(&self, clause: &[Piece]) -> bool {
        let is_named_last = match without_brackets(clause)[..] {
            [.., verb, last] => verb.is_among(&["are", "be", "is"]) && last.value().is_some(),
            _ => false,
        };
        let telling = clause.iter().filter_map(Piece::word).filter(|word| !LINKS.contains(word)).count();
        let agrees = !self.asks_what_is_not || clause.iter().filter_map(Piece::word).any(is_negation);
        telling == 0 || is_named_last || (agrees && 2 * self.foreign_words(clause) < telling)
    }

    /// Whether a remark after the answer offers another one, or withdraws it.
    fn takes_back(&self, remark: &[Piece], value: &str) -> bool {
        let remark = result_of(remark);
        let Some(other) = first_value(remark) else {
            let bounds = self.options.is_empty() && self.extreme.is_none();
            return remark[0].is_among(&["or"]) || bounds && matches!(remark, [_, last] if last.is_among(QUALIFIERS));
        };
        let is_bare = remark.iter().filter_map(Piece::word).all(|word| LINKS.contains(&word));
        let is_offered = self.sole_value(remark).is_some()
            && (is_bare || !self.options.is_empty() && self.foreign_words(remark) == 0);
        let is_denied =
            remark.iter().filter_map(Piece::word).any(|word| is_negation(word) || REJECTIONS.contains(&word));
        other != value && !is_denied && (is_offered || remark.iter().any(|piece| piece.is_among(HEDGES)))
    }

    fn is_asked(&self, word: &str) -> bool {
        self.asked.contains(&stem(word))
    }

    fn foreign_words(&self, clause: &[Piece]) -> usize {
        clause.iter().filter_map(Piece::word).filter(|word| !LINKS.contains(word) && !self.is_asked(word)).count()
    }
}

fn is_doubt(piece: &Piece) -> bool {
    piece.word().is_some_and(is_negation) || piece.is_among(REJECTIONS) || piece.is_among(SUPPOSITIONS)
}

/// As in "> 3". A pair of these marks only wraps the answer.
fn is_comparison(clause: &[Piece], at: usize) -> bool {
    matches!(clause[at], Piece::Mark('<' | '>'))
        && !(clause.contains(&Piece::Mark('<')) && clause.contains(&Piece::Mark('>')))
}

/// Divides at punctuation, which is dropped, and before a word that starts a reason or a contrast. None is empty.
fn clauses(pieces: &[Piece]) -> Vec<&[Piece]> {
    let mut clauses = Vec::new();
    let mut start = 0;
    for (at, piece) in pieces.iter().enumerate() {
        let wraps_label = matches!(pieces.get(at + 1), Some(Piece::Label(_)));
        let follows_value = pieces[start..at].iter().rev().take(8).any(|piece| piece.value().is_some());
        let starts_contrast = piece.is_among(&["but", "instead", "rather", "though"])
            || piece.is_among(&["and"]) && pieces.get(at + 1).is_some_and(|next| next.is_among(&["not"]));
        if matches!(piece, Piece::Mark(',' | ';' | ':' | '.' | '!' | '—')) || *piece == Piece::Mark('(') && !wraps_label
        {
            clauses.push(&pieces[start..at]);
            start = at + 1;
        } else if piece.is_among(REASONS) || follows_value && starts_contrast {
            clauses.push(&pieces[start..at]);
            start = at;
        }
    }
    clauses.push(&pieces[start..]);
    clauses.retain(|clause| !clause.is_empty());
    clauses
}

/// A clause without the working before its last `=`.
fn result_of(clause: &[Piece]) -> &[Piece] {
    match clause.iter().rposition(|piece| *piece == Piece::Mark('=')) {
        Some(at)
            if at + 1 < clause.len() && !clause[..at].iter().any(|piece| is_doubt(piece) || piece.is_among(HEDGES)) =>
        {
            &clause[at + 1..]
        }
        _ => clause,
    }
}

fn without_brackets(pieces: &[Piece]) -> Vec<&Piece> {
    let is_kept = |piece: &&Piece| !matches!(piece, Piece::Mark(mark) if *mark != ':') && !piece.is_among(&["option"]);
    let mut kept: Vec<&Piece> = pieces.iter().filter(is_kept).collect();
    kept.dedup_by(|next, earlier| next.value().is_some() && next.value() == earlier.value());
    kept
}

fn first_value(pieces: &[Piece]) -> Option<&str> {
    pieces.iter().find_map(Piece::value)
}

fn has_label(pieces: &[Piece]) -> bool {
    pieces.iter().any(|piece| matches!(piece, Piece::Label(_)))
}

fn sole(mut values: Vec<String>) -> Option<String> {
    values.dedup();
    if values.len() == 1 { values.pop() } else { None }
}
