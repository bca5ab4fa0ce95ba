//! Counts that the text implies without giving them: "a coach", "her pupils Ann and Bo", "2 new and 3 old pupils".

use super::choices::{Choice, Query, Step, Topic};
use super::mentions::Role;
use super::reader::Reader;
use super::tokens::Amount;
use super::triples::{Referent, has};

/// The doubt that those whom the text mentions are all that there are.
const DOUBT_IN_COMPLETENESS: f64 = 0.7;

impl<'a> Reader<'a> {
    /// What a count counts: the words of each of its nouns.
    pub fn counted<'r>(&self, role: &'r Role, plural: bool) -> Vec<Vec<&'r str>>
    where
        'a: 'r,
    {
        let mut types: Vec<&str> = role.types.iter().map(String::as_str).collect();
        let mut nouns = Vec::new();
        for &relation in &role.relations {
            let spec = &self.passage.vocabulary.relations[relation];
            let mut words = std::mem::take(&mut types);
            words.push(if plural { &spec.plural } else { &spec.name });
            nouns.push(words);
        }
        nouns
    }

    /// The same, as a query says it.
    pub fn counted_aloud(&self, role: &Role) -> String {
        let nouns: Vec<String> = self.counted(role, true).iter().map(|words| words.join(" ")).collect();
        nouns.join(" or ").replace('_', " ")
    }

    /// States a lower bound, which the search may make exact if it `may_be_all` and the question counts.
    pub fn say_at_least(
        &mut self,
        key: (usize, Topic),
        counted: (&Referent, usize),
        amount: i64,
        may_be_all: bool,
    ) -> Step<()> {
        let ((at, topic), (owner, relation)) = (key, counted);
        let vocabulary = &self.passage.vocabulary;
        let spec = &vocabulary.relations[relation];
        let mut amounts = vec![Choice::new(format!("at least {amount}"), Amount::at_least(amount))];
        if may_be_all && self.question.counts() {
            amounts.push(
                Choice::new(format!("exactly {amount}"), Amount::exactly(amount)).in_reserve(DOUBT_IN_COMPLETENESS),
            );
        }
        let word = if topic == Topic::Article { vocabulary.word(relation) } else { spec.plural.replace('_', " ") };
        let chosen = self.chooser.decide(at, Query::new(topic, String::new(), &[&word]), amounts)?;
        let noun = if amount == 1 { &spec.name } else { &spec.plural };
        let claim = has(self.term(owner), chosen, &[vec![noun]]);
        self.say(at, claim);
        Ok(())
    }

    /// Keeps a count for later if its adjective makes it one of the pack's parts of a whole, and says whether it did.
    pub fn keep_part(&mut self, at: usize, owner: &Referent, role: &Role, amount: i64) -> bool {
        let passage = self.passage;
        let adjective = role.adjective.map(|at| &passage.text.tokens[at].lower).filter(|_| role.narrowed);
        let part = adjective.and_then(|word| passage.vocabulary.parts.iter().position(|part| part.contains(word)));
        let (Some(part), &[relation], true) = (part, &role.relations[..], role.types.is_empty()) else { return false };
        let (last, sizes) = self.parts.entry((owner.clone(), relation)).or_default();
        *last = at;
        sizes.entry(part).and_modify(|size| *size = amount.max(*size)).or_insert(amount);
        true
    }

    pub fn add_up_parts(&mut self) -> Step<()> {
        for ((owner, relation), (at, sizes)) in std::mem::take(&mut self.parts) {
            let total = sizes.values().fold(0, |total: i64, &size| total.saturating_add(size));
            self.say_at_least((at, Topic::Total), (&owner, relation), total, true)?;
        }
        Ok(())
    }
}
