//! Sentences that no line cites, and names that a line and its sentence do not share.

use indexmap::IndexSet;

use super::line::{IS_A, Line, is_denial};
use super::pairing::{Pairing, SHORTEST_LIST};
use super::spelling::name_parts;
use crate::diagnostic::{Code, Diagnostic};
use crate::syntax::ast::{Expr, ExprKind, StatementKind};
use crate::text::{join_words, nearest};

impl Pairing<'_> {
    pub fn unknown_labels(&self) -> Vec<Diagnostic> {
        let is_unknown = |label: &&String| {
            let number = label.strip_prefix(['s', 'S']).and_then(|digits| digits.parse::<usize>().ok());
            number.is_some_and(|number| number == 0 || number > self.sentence_count)
        };
        let warn = |line: &Line<'_>| {
            let label = line.statement.labels.iter().find(is_unknown)?;
            let message = format!("there is no sentence {label}; the last is s{}", self.sentence_count);
            Some(Diagnostic::new(Code::NoSuchSentence, message).on_lines([line.number]))
        };
        self.lines.iter().filter_map(warn).collect()
    }

    pub fn uncited_sentences(&self) -> Vec<Diagnostic> {
        let uncited = (0..self.question.start).filter(|&index| !self.is_translated(index) && self.states_rule(index));
        uncited
            .map(|index| {
                let (label, text) = (&self.sources[index].label, self.sources[index].text);
                Diagnostic::new(Code::UncitedSentence, format!("no line cites {label}: \"{text}\""))
                    .with_fix(format!("if it bears on the question, translate it in a line that starts `{label}:`"))
            })
            .collect()
    }

    fn states_rule(&self, index: usize) -> bool {
        let (source, rules) = (&self.sources[index], &self.english.rules);
        let places = 0..source.words.len();
        let constrains = source.negates(places.clone(), self.english)
            || rules.lesser.occur_in(&source.words)
            || rules.greater.occur_in(&source.words);
        let (known, new): (Vec<usize>, Vec<usize>) =
            places.filter(|&at| self.is_thing_at((index, at))).partition(|&at| !self.is_first_mention((index, at)));
        let has_term = self
            .lines
            .iter()
            .flat_map(|line| &line.mentions.terms)
            .any(|term| term.len() > 3 && self.is_in(term, index));
        let has_concept = !self.vocabulary.find_in(source).is_empty();
        let is_definite = constrains || !source.numbers.is_empty() || rules.cues.occur_in(&source.words);
        // A name of several words is one item of a list.
        let is_new = |thing: &&&str| new.iter().any(|&at| self.spelling(thing).is_at((index, at)));
        let items = self.things.iter().filter(is_new).count().min(new.len());
        if source.text.ends_with(':') && !constrains || items >= SHORTEST_LIST && !constrains && !has_concept {
            return false;
        }
        let has_unlabelled_declarations =
            self.lines.iter().any(|line| line.declares && line.cites.is_empty() && line.mentions.things.is_empty());
        if has_unlabelled_declarations
            && !has_concept
            && self.sets_the_scene(index)
            && self
                .lines
                .iter()
                .all(|line| line.declares || line.is_loose || line.cites.iter().all(|&cited| cited > index))
        {
            return false;
        }
        let things = known.len() + new.len();
        // With a pack's nouns but no count and no second party, a sentence mostly restates the pack's conventions.
        if has_concept && things < 2 {
            return self.says_a_fact(index);
        }
        // What declarations say is spread over the opening sentences in no fixed way.
        let may_be_declared = things == 0
            && !constrains
            && self.lines.iter().any(|line| line.declares && line.cites.last().is_none_or(|&cited| cited + 1 >= index));
        things >= 2 || (things == 1 && (has_term || is_definite)) || (has_term && is_definite && !may_be_declared)
    }

    fn is_first_mention(&self, (source, at): (usize, usize)) -> bool {
        let stem = &self.sources[source].stems[at];
        self.sources[..source.min(self.sentence_count)].iter().all(|earlier| !earlier.stems.contains(stem))
    }

    /// Names that look like a person's or a place's, but that the text does not have at all.
    pub fn invented_names(&self) -> Vec<Diagnostic> {
        let is_in_series = |part: &str| {
            let is_used = |series: &&Vec<String>| {
                series.len() <= 2
                    || self.sources.iter().any(|source| source.words.iter().any(|word| series.contains(word)))
            };
            self.english
                .names
                .series
                .iter()
                .filter(is_used)
                .flatten()
                .any(|member| member.starts_with(&part.to_lowercase()))
        };
        let is_invented = |thing: &&&str| {
            let spelling = self.spelling(thing);
            let looks_proper = |part: &String| {
                part.starts_with(char::is_uppercase) && part.chars().count() >= 3 && !is_in_series(part)
            };
            spelling.parts.is_empty()
                && spelling.numbers.is_empty()
                && spelling.absent.iter().any(looks_proper)
                && !self.vocabulary.is_role(thing)
        };
        let warn = |thing: &&str| {
            let lines = self.lines.iter().filter(|line| line.mentions.things.contains(thing)).map(|line| line.number);
            let warning = Diagnostic::new(Code::NameNotInText, format!("the text has no \"{thing}\"")).on_lines(lines);
            match nearest(thing, self.sources.iter().flat_map(|source| source.written.iter().copied())) {
                Some(word) => warning.with_fix(format!("the text has \"{word}\"")),
                None => warning.with_fix("use the text's own names"),
            }
        };
        self.things.iter().filter(is_invented).map(warn).collect()
    }

    /// Things that a line takes from elsewhere in the text than its own sentence.
    pub fn stray_names(&self) -> Vec<Diagnostic> {
        let mut findings = Vec::new();
        for line in self.lines.iter().filter(|line| !line.declares && !line.is_loose && !line.cites.is_empty()) {
            let context = self.context(line);
            let strays: IndexSet<&str> =
                line.mentions.things.iter().copied().filter(|thing| !self.may_mention(line, &context, thing)).collect();
            if strays.is_empty() {
                continue;
            }
            let quoted: Vec<String> = strays.iter().map(|thing| format!("\"{thing}\"")).collect();
            let message = format!("{} does not mention {}", self.cited(line), join_words(&quoted, "or"));
            let named = || line.mentions.things.iter().filter(|thing| self.is_named(thing));
            let fitting = (0..self.question.start)
                .rfind(|&index| !self.is_translated(index) && named().all(|thing| self.is_in(thing, index)));
            let fix = match fitting {
                Some(index) => format!("if the line translates {}, label it so", self.sources[index].label),
                None => "state only what the sentence says, and leave conclusions to the checker".to_owned(),
            };
            findings.push(Diagnostic::new(Code::NameNotInSentence, message).on_lines([line.number]).with_fix(fix));
        }
        findings
    }

    fn may_mention(&self, line: &Line<'_>, context: &[usize], thing: &str) -> bool {
        if let Some(&(introduction, _, relation)) = self.aliases.get(thing) {
            let introduced_in = &self.lines[introduction].cites;
            let follows = |source: usize| {
                let mut earlier =
                    self.lines.iter().filter(|other| other.cites.iter().any(|&cited| cited + 1 == source));
                self.sources[source].has_pronoun && earlier.any(|other| other.mentions.things.contains(&thing))
            };
            return introduced_in.is_empty()
                || context.iter().any(|&source| {
                    introduced_in.contains(&source)
                        || (introduced_in[0] <= source
                            && (self.is_in(thing, source) || self.vocabulary.has(&self.sources[source], relation)))
                        || follows(source)
                });
        }
        let spelling = self.spelling(thing);
        let is_checkable = self.is_named(thing) || (!spelling.numbers.is_empty() && self.vocabulary.is_empty());
        // A question that names nobody has to be asked from somebody's point of view.
        let names_nobody =
            |source: usize| (0..self.sources[source].words.len()).all(|at| !self.is_thing_at((source, at)));
        let is_vantage =
            matches!(line.statement.kind, StatementKind::Ask(_)) && context.iter().copied().all(names_nobody);
        let is_referred_to =
            |source: usize| self.sources[source].has_pronoun && (0..source).any(|earlier| self.is_in(thing, earlier));
        !is_checkable
            || is_vantage
            || context.iter().any(|&source| self.is_in(thing, source) || is_referred_to(source))
            || self.is_sole_subject(thing)
            || self.is_spelt_out(line, context, thing)
    }

    /// The `team` of `(team, member, any of player)` is understood in every rule.
    pub fn is_sole_subject(&self, thing: &str) -> bool {
        let declarations =
            self.lines.iter().filter(|line| line.declares).filter_map(Line::claim).flat_map(Expr::conjuncts);
        declarations.into_iter().any(|part| {
            matches!(&part.kind, ExprKind::Triple(subject, relation, _) if subject.as_name() == Some(thing) && relation.text != IS_A)
        })
    }

    /// A line may list the members of a type that its sentence names, or say which value is left when one is denied.
    fn is_spelt_out(&self, line: &Line<'_>, context: &[usize], thing: &str) -> bool {
        let fellows = self.lines.iter().filter(|other| other.declares && other.mentions.things.contains(&thing));
        fellows.into_iter().any(|declaration| {
            let members = &declaration.mentions.things;
            context.iter().any(|&index| {
                let source = &self.sources[index];
                let mut siblings = self.citing(index).flat_map(|other| &other.mentions.things).collect::<IndexSet<_>>();
                siblings.retain(|used| members.contains(used));
                let covers_the_rest = members.len() > 1
                    && members.iter().all(|member| siblings.contains(member) || self.is_in(member, index));
                let is_complement = source.negates(0..source.words.len(), self.english) != line.has(is_denial);
                let is_worked_out = self.english.rules.arithmetic.occur_in(&source.words)
                    || source.numbers.iter().any(|stated| stated.is_ordinal);
                let is_ordered =
                    self.english.names.series.iter().flatten().any(|member| member.starts_with(&thing.to_lowercase()));
                (covers_the_rest && (members.len() > 2 || is_complement || siblings.len() == members.len()))
                    || (is_worked_out && is_ordered)
            })
        })
    }

    /// A thing listed twice, or set against itself, has usually taken another's place.
    pub fn repeated_names(&self) -> Vec<Diagnostic> {
        let mut findings = Vec::new();
        for (line, expr) in self.lines.iter().filter_map(|line| Some((line, line.claim()?))) {
            let mut repeated = None;
            expr.walk(&mut |part| {
                let members = match &part.kind {
                    ExprKind::List(_) => part.children(),
                    ExprKind::Triple(_, relation, _) if self.vocabulary.defines(&relation.text) => part.children(),
                    _ => return,
                };
                let mut seen = IndexSet::new();
                let mut names =
                    members.into_iter().filter_map(Expr::as_name).filter(|name| !line.variables.contains(name));
                repeated = repeated.or(names.find(|&name| !seen.insert(name)));
            });
            let warn = |name| {
                Diagnostic::new(
                    Code::RepeatedName,
                    format!("\"{name}\" stands twice where two things would be expected"),
                )
            };
            findings.extend(repeated.map(|name| warn(name).on_lines([line.number])));
        }
        findings
    }

    /// Things that a sentence names and its lines leave out.
    pub fn missing_names(&self) -> Vec<Diagnostic> {
        let mut findings = Vec::new();
        for index in self.substantive().filter(|&index| self.is_translated(index)) {
            let (source, lines) = (&self.sources[index], self.translating(index));
            if self.question.contains(&index) && self.is_about_a_rule() {
                continue;
            }
            let names: IndexSet<&str> = lines
                .iter()
                .flat_map(|line| line.mentions.things.iter().chain(&line.mentions.terms).copied().chain(line.defines()))
                .collect();
            let roots: Vec<&str> =
                names.iter().filter_map(|name| self.route(self.aliases.get(name)?.1)).map(|(root, _)| root).collect();
            let is_used = |at: usize| names.iter().chain(&roots).any(|name| self.spelling(name).is_at((index, at)));
            let is_declared = |at: usize| {
                let mut declared = self
                    .lines
                    .iter()
                    .filter(|line| line.declares || self.is_first_mention((index, at)))
                    .flat_map(|line| &line.mentions.things);
                declared.any(|thing| self.spelling(thing).is_at((index, at)))
            };
            let places = 0..source.words.len();
            let introduced =
                places.clone().filter(|&at| self.is_thing_at((index, at)) && self.is_first_mention((index, at)));
            let is_list = lines.iter().any(|line| line.declares)
                && (introduced.count() >= SHORTEST_LIST || lines.iter().all(|line| line.declares));
            let is_complement =
                source.negates(places.clone(), self.english) && !lines.iter().any(|line| line.has(is_denial));
            let is_missing = |&at: &usize| match self.is_thing_at((index, at)) {
                true => !(is_used(at) || is_complement || (is_list && is_declared(at))),
                false => self.is_listed_with_things((index, at)) && !is_used(at),
            };
            let missing: IndexSet<String> =
                places.filter(is_missing).map(|at| format!("\"{}\"", source.written[at])).collect();
            if !missing.is_empty() {
                let missing = join_words(&Vec::from_iter(missing), "and");
                let message = format!("{} mentions {missing}, but its lines do not: \"{}\"", source.label, source.text);
                findings.push(Diagnostic::new(Code::NameNotInGraph, message).on_lines(self.labelled_lines(index)));
            }
        }
        findings
    }

    pub fn labelled_lines(&self, source: usize) -> impl Iterator<Item = usize> {
        self.citing(source).filter(|line| !line.is_loose).map(|line| line.number)
    }

    /// Whether a word that the graph lacks is a proper name in a list of the graph's things: the Di of "Bo, Cy and Di".
    fn is_listed_with_things(&self, (index, at): (usize, usize)) -> bool {
        let source = &self.sources[index];
        let is_joined = |later: usize| source.after_pause[later];
        let is_name = |place: usize| {
            place < source.words.len() && self.is_thing_at((index, place)) && source.is_capitalised(place)
        };
        let is_and = |place: usize| source.words.get(place).is_some_and(|word| word == "and" || word == "or");
        let follows_one =
            at >= 2 && (is_name(at - 1) && is_joined(at) && is_name(at - 2) || is_and(at - 1) && is_name(at - 2));
        let leads_two = at > 0
            && is_name(at + 1)
            && is_joined(at + 1)
            && (is_name(at + 2) && is_joined(at + 2) || is_and(at + 2) && is_name(at + 3));
        let stands_alone = source.after_pause.get(at + 1).is_none_or(|&pause| pause) || !source.is_capitalised(at + 1);
        let is_in_series = self.english.names.series.iter().any(|series| series.contains(&source.words[at]));
        source.is_capitalised(at)
            && (follows_one || leads_two)
            && stands_alone
            && !is_in_series
            && !self.english.names.pronouns.contains(&source.words[at])
    }

    /// For questions over documents: each entity and value must stand in the paragraph cited.
    pub fn unsupported_values(&self) -> Vec<Diagnostic> {
        let mut findings = Vec::new();
        for line in self.lines.iter().filter(|line| line.claim().is_some() && !line.cites.is_empty()) {
            let states = |number: i64| {
                line.cites.iter().map(|&index| &self.sources[index]).any(|source| {
                    let place = |word: &String| {
                        self.english
                            .names
                            .series
                            .iter()
                            .find_map(|series| series.iter().position(|member| member == word))
                    };
                    source.states(number)
                        || source.words.iter().any(|word| {
                            place(word).is_some_and(|place| place as i64 + 1 == number)
                                || name_parts(word).contains(&number.to_string().as_str())
                        })
                })
            };
            let is_supported = |thing: &&str| {
                let spelling = self.spelling(thing);
                let is_cited = |places: &rustc_hash::FxHashSet<(usize, usize)>| {
                    places.iter().any(|(source, _)| line.cites.contains(source))
                };
                let found = spelling.parts.iter().filter(|places| is_cited(places)).count();
                let words = spelling.parts.len() + spelling.absent.len();
                // A paragraph may shorten a name that another gives in full, but a date or a quantity must be whole.
                let has_words =
                    found == words || (spelling.absent.is_empty() && spelling.numbers.is_empty() && found * 2 > words);
                has_words && spelling.numbers.iter().all(|&number| states(number))
            };
            let things = line
                .mentions
                .things
                .iter()
                .copied()
                .filter(|thing| !is_supported(thing))
                .map(|thing| format!("\"{thing}\""));
            let numbers = line.mentions.numbers.iter().filter(|&&number| !states(number)).map(i64::to_string);
            let absent: Vec<String> = things.chain(numbers).collect();
            if !absent.is_empty() {
                let message = format!("{} does not have {}", self.cited(line), join_words(&absent, "or"));
                let fix = "copy names and values from the paragraph, and cite the one that states them";
                findings.push(Diagnostic::new(Code::NotInParagraph, message).on_lines([line.number]).with_fix(fix));
            }
        }
        findings
    }
}
