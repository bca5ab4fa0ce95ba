//! Every finding of our own, with its public name, its severity and its meaning. Packs name their own violations.

use super::{Severity, Status};

/// How much a finding matters, and for an error, the status that it gives the graph.
#[derive(Clone, Copy)]
enum Effect {
    Error(Status),
    Warning,
    Note,
}

macro_rules! codes {
    ($($effect:expr => { $($variant:ident $name:literal $meaning:literal)* })*) => {
        /// A kind of finding. Two kinds may share a public name, if their severities differ.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum Code { $($(#[doc = $meaning] $variant,)*)* }

        impl Code {
            pub const ALL: &[Self] = &[$($(Self::$variant,)*)*];

            pub fn as_str(self) -> &'static str {
                match self { $($(Self::$variant => $name,)*)* }
            }

            #[cfg(test)]
            #[allow(dead_code, reason = "the integration tests compare it with docs/diagnostics.md")]
            pub fn meaning(self) -> &'static str {
                match self { $($(Self::$variant => $meaning,)*)* }
            }

            fn effect(self) -> Effect {
                use Effect::*;
                match self { $($(Self::$variant)|* => $effect,)* }
            }
        }
    };
}

codes! {
    Error(Status::Invalid) => {
        Syntax "syntax" "The line does not parse."
        Ambiguous "ambiguous" "The line has several readings, which the fix lists."
        UnknownName "unknown-name" "Nothing declares the name."
        UnknownType "unknown-type" "Nothing declares the type."
        UnknownRelation "unknown-relation" "Nothing declares the relation."
        UnknownLabel "unknown-label" "`drop` or `replaces` names a label that no line has."
        UnknownPack "unknown-pack" "There is no such pack."
        BadPack "bad-pack" "The pack has a fault."
        TypeMismatch "type-mismatch" "A term, a set or a formula stands where another is needed, or values do not go together, as a date and a number."
        ManyValuedPath "many-valued-path" "A path follows a relation that may have several values."
        AmbiguousPath "ambiguous-path" "Several named individuals fit a path such as `Ann.brother`."
        UnnamedIndividual "unnamed-individual" "What a line says cannot be decided for individuals who have no name."
        Redefined "redefined" "A definition repeats a name, or refers to itself."
        MisplacedModal "misplaced-modal" "`could`, `must` or the like stands outside the question."
        BadQuestion "bad-question" "Two `ask` lines, options with no `ask` or the reverse, or a repeated label."
        IntegerOverflow "integer-overflow" "A number or a calculation is too large or too fine to hold exactly."
        BadBatchLine "bad-batch-line" "A line of a batch holds no graph."
        CutOff "cut-off" "The model's reply was cut off, so its graph was not checked."
        NoGraph "no-graph" "The model's reply holds no graph."
        BadTriple "bad-triple" "A line of a file of triples holds none."
        BadValue "bad-value" "In a file of triples, a value is not of the kind that its relation takes."
        NotOfPassage "not-of-passage" "With `--together`, a line among the passage's may belong to one question only."
    }
    Error(Status::Conflict) => {
        Conflict "conflict" "These lines cannot all hold."
        SingleValued "single-valued" "They give two values to a pack's single-valued relation."
        Irreflexive "irreflexive" "They relate something to itself by a pack's irreflexive relation."
        ImpossibleFacts "impossible-facts" "They go against a policy's `always`."
        Acyclic "acyclic" "They make a loop in a pack's acyclic relation."
        Domain "domain" "Under `check_types`, a subject lacks the type that its relation needs."
        Range "range" "Under `check_types`, an object lacks the type that its relation needs."
        Disjoint "disjoint" "They give something two types that a pack keeps apart."
    }
    Error(Status::Open) => {
        Undetermined "undetermined" "The answer differs between worlds."
        NoOption "no-option" "No option answers the question."
        SeveralOptions "several-options" "More than one option answers the question."
        MissingHop "missing-hop" "The documents give no value for a step of the question."
        RivalValues "rival-values" "The documents give several values for a step of the question."
        Incomparable "incomparable" "The documents give values that cannot be ordered or calculated with."
    }
    Error(Status::Unknown) => {
        LimitInput "limit-input" "The graph is longer than `input_bytes`."
        LimitNesting "limit-nesting" "A statement nests deeper than `nesting`."
        LimitRange "limit-range" "A range has more members than `range_size`."
        LimitSize "limit-size" "The graph expands past `grounded_size`."
        LimitDerived "limit-derived" "The rules derive more than `derived_edges`."
        LimitWorlds "limit-worlds" "There are more worlds to count than `worlds_counted`."
        LimitTime "limit-time" "The check took longer than `time_ms`."
        LimitMemory "limit-memory" "The check needed more than `memory_mb`."
        LimitSolver "limit-solver" "Z3 gave up, as it may on non-linear arithmetic, or under `logic` where no small world will do."
        InternalError "internal-error" "A bug: for instance, a solver's world failed its replay. Please report the graph."
    }
    Warning => {
        OutOfRange "out-of-range" "A subject or a value lies outside what the relation was declared over."
        NearMiss "near-miss" "A line declares a new relation, type or subject that looks like a slip for a known one."
        NameOnlyInQuestion "name-only-in-question" "Under a pack with open names, no statement mentions a name that the question has."
        NotOverList "not-over-list" "`not` over a list denies it of some member, not of each."
        ExcludesOtherValues "excludes-other-values" "`one of` or `at most one of` on a many-valued relation also rules out the values outside its set."
        AmbiguousDash "ambiguous" "A leading dash was read as a minus sign, though it may be a bullet."
        CountedByPlace "counted-by-place" "A listed name counts by its place, and the number that it spells would give another result."
        AlwaysTrue "always-true" "A rule holds in every world that the declarations allow."
        SaysNothing "says-nothing" "A rule mentions no relation."
        RestsOnAbsence "rests-on-absence" "A `no` rests only on a type or a plain relation having no edges but the stated ones."
        UnstatedNumber "missing-fact" "A pack's rule gives `no` only because no line states a number that it reads."
        UndecidedCase "undecided-case" "No clause of a policy decides a value in some case."
        ClashingClauses "clashing-clauses" "Two clauses give a value different results, and neither overrides the other."
        ClauseNeverApplies "clause-never-applies" "A clause, or a row of its table, decides in no case. Only `pack test` looks for this."
        VacuousOption "vacuous-option" "An option is true only because its condition never holds, or because it cannot be false."
        EquivalentOptions "equivalent-options" "Two options say the same."
        UncitedSentence "uncited-sentence" "A sentence seems to state a rule, and no line cites it."
        NoSuchSentence "no-such-sentence" "A label is past the last sentence."
        NameNotInText "name-not-in-text" "A proper name is nowhere in the text."
        NameNotInSentence "name-not-in-sentence" "A line has a thing that its sentence does not mention, by name or by pronoun."
        NameNotInGraph "name-not-in-graph" "A sentence or option mentions a thing that its lines leave out."
        RepeatedName "repeated-name" "A thing is listed twice, or related to itself."
        NumberNotInSentence "number-not-in-sentence" "A line has a number that its sentence does not."
        NumberNotInGraph "number-not-in-graph" "A sentence or option has a number that its lines leave out."
        CountMismatch "count-mismatch" "A count in the sentence is not in its lines, or the reverse."
        WrongOwner "wrong-owner" "A count is given to someone other than the sentence's subject."
        RelationNotInSentence "relation-not-in-sentence" "An edge has one of a pack's relations, and the sentence has another."
        TypeAgainstText "type-mismatch" "A type disagrees with the sentence's word for the thing."
        ReversedRule "reversed-rule" "An order, a bound, an `if … then` or an edge runs the other way than in the sentence."
        NegationMismatch "negation-mismatch" "Only one of the line and the sentence is negated."
        ConditionDropped "condition-dropped" "A line states outright what its sentence gives only under a condition, or as one alternative."
        MissingOption "missing-option" "The problem has an option that the graph lacks."
        InventedOption "invented-option" "The graph has an option that the problem lacks."
        MissingAssume "missing-assume" "The question supposes something, and nothing is assumed."
        MissingAsk "missing-ask" "The text asks a question, and the graph does not."
        AskMismatch "ask-mismatch" "The `ask` disagrees with the question's words, or counts something else."
        NotInParagraph "not-in-paragraph" "A name, date or number is not in the paragraph cited."
        NotRead "not-read" "Guided mode left a clause of the text out of the graph."
        ReviewMismatch "review-mismatch" "The model, shown a rule read back, says that it is not what the sentence says."
        BreaksOtherQuestions "breaks-other-questions" "A revised passage would break more proofs than it gains, so it is not shared."
        PassageSuspect "passage-suspect" "This question has a proof, but another of its passage ended `open` or in `conflict`."
    }
    Note => {
        DefaultUsed "default-used" "An `assumed` answer rests on this default."
        MissingFact "missing-fact" "These facts would settle the answer, and none of them is idle."
        UndeclaredOption "undeclared-option" "An option is only a name that nothing declares, so it is wrong."
        ExplanationCutShort "explanation-cut-short" "A limit ended the search for reasons. The status and the answer stand."
        NotCompared "not-compared" "The graph or the text is too large to compare them."
        NotReviewed "not-reviewed" "The model gave no readable opinion on these rules."
        PassageRevised "passage-revised" "The round was decided again, with a passage that another question revised."
    }
}

impl Code {
    pub fn severity(self) -> Severity {
        match self.effect() {
            Effect::Error(_) => Severity::Error,
            Effect::Warning => Severity::Warning,
            Effect::Note => Severity::Note,
        }
    }

    pub fn status(self) -> Option<Status> {
        match self.effect() {
            Effect::Error(status) => Some(status),
            Effect::Warning | Effect::Note => None,
        }
    }
}
