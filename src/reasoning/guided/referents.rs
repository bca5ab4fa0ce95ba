//! Whom a mention speaks of: what a pronoun stands for, who holds a role, and whose role it is.

use std::iter::once;
use std::ops::Range;

use super::choices::{Choice, Query, Step, Topic};
use super::mentions::{Kind, Role};
use super::reader::Reader;
use super::tokens::{Amount, Tag};
use super::triples::{Referent, denied_if, has};

/// The doubt in an antecedent that is not the first party of its clause.
const DOUBT_IN_NON_SUBJECT: f64 = 0.7;
/// The doubt in one that the search takes from beyond the nearest clause that has any.
const DOUBT_IN_DISTANT: f64 = 2.5;
/// The doubt that the holder of a role is named outside its clause, where nobody in it will do.
const DOUBT_IN_REACH: f64 = 0.7;

/// Those whom a mention may stand for.
#[derive(Default)]
struct Candidates {
    /// Offered to the model, each with the doubt that its place in the sentence casts on it.
    near: Vec<(Referent, f64)>,
    /// Kept for the search.
    far: Vec<Referent>,
    /// Where the text that the model needs begins and ends.
    context: Range<usize>,
}

impl Candidates {
    fn add(&mut self, referent: Referent, doubt: f64) {
        match self.near.iter_mut().find(|(earlier, _)| *earlier == referent) {
            Some((_, earlier)) => *earlier = earlier.min(doubt),
            None => self.near.push((referent, doubt)),
        }
    }
}

impl Reader<'_> {
    pub fn referent(&mut self, mention: usize) -> Step<Option<Referent>> {
        if let Some(known) = self.referents.get(&mention) {
            return Ok(known.clone());
        }
        // A mention that is being resolved is no candidate for the pronouns inside it.
        self.referents.insert(mention, None);
        let passage = self.passage;
        let referent = match &passage.mentions[mention].kind {
            Kind::Name(name) => Some(Referent::named(name)),
            Kind::Pronoun(_) => self.resolve_pronoun(mention, None, None)?,
            Kind::Relative => {
                let at = passage.head(mention);
                let is_second =
                    passage.text.has_word(passage.text.clause_of(at).start..at, &passage.lexicon.conjunctions);
                match if is_second { passage.inherited_subject(at) } else { passage.parties_in(0..at).pop() } {
                    Some(antecedent) => self.individual(antecedent, at)?,
                    None => None,
                }
            }
            Kind::Role(role) => self.resolve_role(mention, role)?,
        };
        self.referents.insert(mention, referent.clone());
        Ok(referent)
    }

    /// The referent of a mention that stands for one individual in the clause of the token `at`.
    pub fn individual(&mut self, mention: usize, at: usize) -> Step<Option<Referent>> {
        let is_several = self.passage.mentions[mention].role().is_some_and(|role| role.plural);
        if is_several && !self.passage.has_in_clause(at, &self.passage.lexicon.distributives) {
            return Ok(None);
        }
        self.referent(mention)
    }

    fn has_one_name(&self) -> bool {
        let mut names = self.passage.mentions.iter().filter_map(|mention| mention.name());
        names.next().is_some_and(|first| names.all(|name| name == first))
    }

    /// Whether the text has spoken of nobody but its only name before this mention.
    pub fn has_one_antecedent(&self, mention: usize) -> bool {
        let earlier = &self.passage.mentions[..mention];
        self.has_one_name() && earlier.iter().all(|mention| mention.role().is_none_or(|role| role.plural))
    }

    /// A stretch of the text, with the pronouns resolved so far spelt out.
    pub fn context(&self, range: Range<usize>) -> String {
        let passage = self.passage;
        passage.text.render(range, |at| {
            let index = passage.mentions_in(at..at + 1).next()?;
            let mention = &passage.mentions[index];
            let referent = self
                .referents
                .get(&index)?
                .as_ref()
                .filter(|_| matches!(mention.kind, Kind::Pronoun(_) | Kind::Relative))?;
            let possesses = passage.possesses(index) || mention.inside.is_some_and(|outer| outer > index);
            Some(referent.aloud(&passage.vocabulary) + if possesses { "'s" } else { "" })
        })
    }

    /// `holder` holds the role that the pronoun possesses, so it is not the one meant.
    fn resolve_pronoun(
        &mut self,
        mention: usize,
        holder: Option<&Referent>,
        noun: Option<&str>,
    ) -> Step<Option<Referent>> {
        let passage = self.passage;
        let at = passage.head(mention);
        let candidates = self.antecedents(mention, holder)?;
        let text = self.context(candidates.context.clone());
        let query = match holder.zip(noun) {
            Some((holder, noun)) => Query::new(Topic::Owner, text, &[&holder.aloud(&passage.vocabulary), noun]),
            None => Query::new(Topic::Pronoun, text, &[&passage.text.tokens[at].text]),
        };
        let referent = self.choose(at, query, candidates)?;
        if let (Some(referent), Some(kind)) = (&referent, self.pronoun_type(mention)) {
            self.say_type(at, referent, kind);
        }
        self.referents.insert(mention, referent.clone());
        Ok(referent)
    }

    fn choose(&mut self, at: usize, query: Query, candidates: Candidates) -> Step<Option<Referent>> {
        let choice = |referent: Referent| Choice::new(referent.label(&self.passage.vocabulary), referent);
        let near = candidates.near.into_iter().map(|(referent, doubt)| choice(referent).doubted(doubt));
        let far = candidates.far.into_iter().map(|referent| choice(referent).in_reserve(DOUBT_IN_DISTANT));
        let choices = near.chain(far).collect();
        self.chooser.decide(at, query, choices)
    }

    /// Looks back a clause at a time, then a sentence at a time, and last ahead, until someone agrees with the pronoun.
    fn antecedents(&mut self, pronoun: usize, except: Option<&Referent>) -> Step<Candidates> {
        let passage = self.passage;
        let (text, at) = (&passage.text, passage.head(pronoun));
        let (clause, sentence) = (text.clause_of(at), text.sentence_of(at));
        let kind = self.pronoun_type(pronoun);
        let clauses =
            text.clauses.iter().rev().filter(|other| sentence.start <= other.start && other.end <= clause.start);
        let sentences = text.sentences.iter().rev().filter(|other| other.end <= sentence.start);
        let windows: Vec<Range<usize>> =
            once(clause.start..at).chain(clauses.chain(sentences).cloned()).chain(once(at + 1..sentence.end)).collect();

        let mut candidates = Candidates::default();
        // The pronoun outranks what a name suggests, if that leaves nobody.
        let passes: &[bool] = if self.has_one_antecedent(pronoun) { &[false] } else { &[true, false] };
        for (&trust_guesses, window) in passes.iter().flat_map(|pass| windows.iter().map(move |window| (pass, window)))
        {
            let parties = passage.parties_in(window.clone());
            for mention in passage.mentions_in(window.clone()) {
                let clashes = self.pronoun_type(mention).zip(kind).is_some_and(|(other, kind)| other != kind);
                let is_ahead = mention > pronoun && passage.mentions[mention].name().is_none();
                let is_several = match &passage.mentions[mention].kind {
                    Kind::Pronoun(class) => passage.lexicon.pronouns[*class].plural && kind.is_some(),
                    Kind::Role(role) => role.plural,
                    _ => false,
                };
                if clashes || is_ahead || is_several {
                    continue;
                }
                let Some(referent) = self.referent(mention)?.filter(|referent| Some(referent) != except) else {
                    continue;
                };
                if if trust_guesses { self.fits(&referent, kind)? } else { self.may_be(&referent, kind, false) } {
                    let is_subject = parties.first() == Some(&mention);
                    let is_possessor = !parties.contains(&mention);
                    if is_possessor && passage.mentions[pronoun].inside.is_none() && !passage.possesses(pronoun) {
                        candidates.far.push(referent);
                    } else {
                        candidates.add(
                            referent,
                            if is_subject || is_possessor && window.end <= clause.start {
                                0.0
                            } else {
                                DOUBT_IN_NON_SUBJECT
                            },
                        );
                    }
                }
            }
            // "Ann's coach is late. She…" means the coach, and Ann only if the coach will not do.
            if candidates.near.is_empty() {
                std::mem::take(&mut candidates.far).into_iter().for_each(|referent| candidates.add(referent, 0.0));
            }
            if !candidates.near.is_empty() {
                candidates.context = window.start.min(clause.start)..window.end.max(clause.end);
                break;
            }
        }
        for mention in passage.mentions_in(0..sentence.end).rev() {
            let known = passage.mentions[mention].name().map(Referent::named);
            let is_one = passage.mentions[mention].role().is_none_or(|role| !role.plural);
            let referent = known.or_else(|| self.referents.get(&mention).cloned().flatten().filter(|_| is_one));
            candidates
                .far
                .extend(referent.filter(|referent| Some(referent) != except && self.may_be(referent, kind, true)));
        }
        Ok(candidates)
    }

    /// The earlier mention that "the coach" goes back to.
    fn first_of_kind(&self, mention: usize, role: &Role) -> Option<usize> {
        let is_same = |earlier: &usize| {
            self.passage.mentions[*earlier].role().is_some_and(|other| other.relations == role.relations)
        };
        (0..mention)
            .rfind(is_same)
            .filter(|_| role.definite && role.possessor.is_none() && !self.passage.is_lacked(mention))
    }

    /// The names that share a role, as in "Ann and Bo have a coach", "…met their coach" or "the coach of Ann and Bo".
    fn joint_owners(&self, mention: usize, role: &Role) -> Option<Vec<Referent>> {
        let passage = self.passage;
        let names = |group: &[usize]| {
            group.iter().filter_map(|&member| passage.mentions[member].name()).map(Referent::named).collect()
        };
        if let Some(later) = role.possessor.filter(|&possessor| possessor > mention) {
            let group = passage.group(later);
            return (group.len() > 1 && passage.is_predicate(mention)).then(|| names(&group));
        }
        let first = match role.possessor {
            Some(_) => *passage.parties_in(passage.text.clause_of(passage.head(mention))).first()?,
            None => passage.subject_having(mention)?,
        };
        let group = passage.group(first);
        let is_plural = |possessor: usize| matches!(passage.mentions[possessor].kind, Kind::Pronoun(class) if passage.lexicon.pronouns[class].plural);
        let is_joint =
            group.len() > 1 && group.iter().all(|&member| member < mention) && role.possessor.is_none_or(is_plural);
        is_joint.then(|| names(&group))
    }

    /// Whose role it is.
    pub fn owners(&mut self, mention: usize, role: &Role, holder: Option<&Referent>) -> Step<Vec<Referent>> {
        if let Some(known) = self.owners.get(&mention) {
            return Ok(known.clone());
        }
        let passage = self.passage;
        let noun = passage.text.quote(passage.mentions[mention].head.clone());
        let owners = if let Some(joint) = self.joint_owners(mention, role) {
            joint
        } else if let Some(earlier) = self.first_of_kind(mention, role).and_then(|earlier| self.owners.get(&earlier)) {
            earlier.clone()
        } else if let Some(possessor) = role.possessor {
            let is_new_pronoun = matches!(passage.mentions[possessor].kind, Kind::Pronoun(_))
                && !self.referents.contains_key(&possessor);
            Vec::from_iter(if is_new_pronoun {
                self.resolve_pronoun(possessor, holder, Some(&noun))?
            } else {
                self.referent(possessor)?
            })
        } else if let Some(subject) = passage.subject_having(mention) {
            Vec::from_iter(self.individual(subject, passage.head(mention))?)
        } else {
            Vec::new()
        };
        self.owners.insert(mention, owners.clone());
        Ok(owners)
    }

    /// Writes the edge of a role whose holder is named. Any other holder is known by a path.
    fn resolve_role(&mut self, mention: usize, role: &Role) -> Step<Option<Referent>> {
        let passage = self.passage;
        let at = passage.head(mention);
        let is_zero = role
            .number
            .is_some_and(|number| matches!(passage.text.tokens[number].tag, Tag::Number(Amount { value: 0, .. })));
        let (&[relation], false) = (&role.relations[..], is_zero || passage.is_lacked(mention)) else {
            return Ok(None);
        };
        let spec = &passage.vocabulary.relations[relation];
        let is_asked = self.question.clause.contains(&at);
        let is_predicate = passage.is_predicate(mention) && passage.mentions[mention].inside.is_none() && !is_asked;
        let stated = passage.stated_holder(mention).filter(|&holder| {
            !role.plural && (!is_asked || passage.head(holder) == passage.mentions[mention].span.end)
        });
        let is_claim = is_predicate || role.possessor.is_none() && stated.is_none() && !is_asked;
        if spec.is_numeric() || is_claim && passage.is_hedged(at) {
            return Ok(None);
        }
        let holder = match (stated, self.first_of_kind(mention, role)) {
            (Some(holder), _) => self.referent(holder)?,
            (None, Some(earlier)) if !role.plural => return self.referent(earlier),
            _ if role.plural || is_asked => None,
            _ => self.choose_holder(mention, role, relation)?,
        };
        let owners = self.owners(mention, role, holder.as_ref())?;
        if owners.is_empty() && !is_asked && !role.plural {
            self.leave_unread(at);
        }
        let is_denied = is_predicate && passage.is_negated(passage.mentions[mention].span.start);
        for owner in &owners {
            if let Some(holder) = &holder {
                let edge = self.edge(at, [Some(owner), Some(holder)], relation);
                self.say(at, denied_if(is_denied, edge));
            }
            if role.number.is_some() || role.plural || !spec.counts_unnamed() || is_denied {
                continue;
            }
            let is_had = role.possessor.is_none() && !role.definite && !is_predicate && !is_asked;
            if role.sole && role.possessor.is_some() && !passage.is_hedged(at) && !passage.is_qualified(mention) {
                let claim = has(self.term(owner), Some(Amount::exactly(1)), &self.counted(role, false));
                self.say(at, claim);
            } else if (holder.is_none() && is_claim || is_had && self.question.counts())
                && !self.keep_part(at, owner, role, 1)
            {
                let may_be_all = !role.narrowed && !passage.is_qualified(mention) && role.types.is_empty();
                self.say_at_least((at, Topic::Article), (owner, relation), 1, may_be_all)?;
            }
        }
        let referent = holder.or_else(|| Some(owners.first()?.then(relation))).filter(|_| !is_denied);
        if let Some(referent) = referent.as_ref().filter(|_| !owners.is_empty()) {
            self.note_type(referent, passage.vocabulary.ends(relation)[1]);
            role.types.iter().for_each(|kind| self.say_type(at, referent, kind));
        }
        Ok(referent)
    }

    /// Asks who holds a role, among the names of its clause. The search may have it look further.
    fn choose_holder(&mut self, mention: usize, role: &Role, relation: usize) -> Step<Option<Referent>> {
        let passage = self.passage;
        let (text, at) = (&passage.text, passage.head(mention));
        let has_rivals = match role.possessor {
            _ if self.joint_owners(mention, role).is_some() => false,
            Some(possessor) if matches!(passage.mentions[possessor].kind, Kind::Pronoun(_)) => {
                self.antecedents(possessor, None)?.near.len() > 1
            }
            _ => false,
        };
        // A small model tells who holds a role far better than whose it is, so that is asked first.
        let owners = if has_rivals { Vec::new() } else { self.owners(mention, role, None)? };
        let noun = text.quote(passage.mentions[mention].head.clone());
        let is_free = |name: &&str| owners.iter().all(|owner| owner.root != *name);
        // In "her coach has two pupils, Ann and Bo", neither of those is the coach.
        let is_list =
            |&other: &usize| passage.mentions[other].role().is_some_and(|role| role.plural && role.number.is_some());
        let lists = (mention + 1..passage.mentions_in(text.clause_of(at)).end).filter(is_list);
        let listed: Vec<usize> =
            lists.filter_map(|list| passage.stated_holder(list)).flat_map(|first| passage.group(first)).collect();
        let names_of = |mentions: Vec<usize>| -> Vec<(usize, &str)> {
            let named = mentions.into_iter().filter_map(|other| Some((other, passage.mentions[other].name()?)));
            let is_denied = |other: usize| passage.is_predicate(other) && passage.is_negated(passage.head(other));
            named.filter(|(other, name)| is_free(name) && !is_denied(*other) && !listed.contains(other)).collect()
        };

        let (clause, sentence) = (text.clause_of(at), text.tokens[at].sentence);
        let neighbours = text.sentences[sentence.saturating_sub(1)..].iter().take(if sentence == 0 { 2 } else { 3 });
        let around = neighbours.flat_map(|range| passage.mentions_in(range.clone()));
        let around = around.filter(|&other| !self.question.clause.contains(&passage.head(other)));
        let (close, mut wide) = (names_of(passage.parties_in(clause.clone())), names_of(around.collect()));
        // The nearest mention of each name needs the least text.
        wide.sort_by_key(|&(other, _)| passage.head(other).abs_diff(at));
        let kind = passage.vocabulary.ends(relation)[1];
        // A name beside the noun is an option whatever it suggests.
        let beside = names_of(Vec::from_iter(passage.name_after(mention)));
        let is_beside = |name: &str| beside.iter().any(|(_, other)| *other == name);
        let mut fitting = beside.clone();
        for (other, name) in close {
            if !is_beside(name) && self.fits(&Referent::named(name), kind)? {
                fitting.push((other, name));
            }
        }
        let mut reaches = vec![Choice::new("in this clause", &fitting)];
        if wide.iter().any(|(_, name)| fitting.iter().all(|(_, other)| other != name)) {
            reaches.push(Choice::new("nearby", &wide).in_reserve(if fitting.is_empty() {
                DOUBT_IN_REACH
            } else {
                DOUBT_IN_DISTANT
            }));
        }
        let names = self.chooser.decide(at, Query::new(Topic::Reach, text.quote(clause.clone()), &[&noun]), reaches)?;

        let mut context = clause;
        let (mut choices, mut offered) = (Vec::new(), Vec::new());
        for &(other, name) in names.into_iter().flatten() {
            let is_new = !offered.contains(&name);
            if is_new && (is_beside(name) || self.fits(&Referent::named(name), kind)?) {
                offered.push(name);
                choices.push(Choice::new(name, Some(Referent::named(name))));
                let around = text.clause_of(passage.head(other));
                context = context.start.min(around.start)..context.end.max(around.end);
            }
        }
        choices.push(Choice::new(&passage.lexicon.answers.unnamed, None));
        let owner = owners.first().map(|owner| owner.aloud(&passage.vocabulary)).unwrap_or_default();
        let query = Query::new(Topic::Holder, self.context(context), &[&owner, &noun]);
        Ok(self.chooser.decide(at, query, choices)?.flatten())
    }
}

impl<'a> Reader<'a> {
    fn pronoun_type(&self, mention: usize) -> Option<&'a str> {
        let Kind::Pronoun(class) = self.passage.mentions[mention].kind else { return None };
        self.passage.vocabulary.pronoun_types[class].as_deref()
    }
}
