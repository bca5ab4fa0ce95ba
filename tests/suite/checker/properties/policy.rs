//! The policy of `examples/travel`, against a plain program written from its text.

use std::collections::{BTreeSet, HashMap};

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use triplecheck::{Checker, Detail, Packs, Status};

use super::{Random, pick};

const YES_NO: &[&str] = &["no", "yes"];

/// Each fact with its owner. The first have these names for values; the rest are days from 2025-01-01, cents and miles.
const FACTS: [(&str, &str, &[&str]); 13] = [
    ("Ines", "grade", &["staff", "manager", "director"]),
    ("Ines", "contractor", YES_NO),
    ("Ines", "on_leave", YES_NO),
    ("Trip", "approved", YES_NO),
    ("Trip", "place", &["town", "city", "capital"]),
    ("Trip", "conference_hotel", YES_NO),
    ("Trip", "hosted", YES_NO),
    ("Trip", "company_car", YES_NO),
    ("Trip", "start", &[]),
    ("Trip", "end", &[]),
    ("Trip", "filed", &[]),
    ("Trip", "hotel_bill", &[]),
    ("Trip", "miles", &[]),
];
const START: usize = 8;
const END: usize = 9;
const FILED: usize = 10;
const BILL: usize = 11;
const LAST_DAY: i64 = 729;
const QUESTIONS: [&str; 6] = ["payment", "payable", "approver", "lodging", "mileage", "deadline"];

type Claim = [i64; 13];

/// The days in a month, counted from January 2025. No leap year is in reach.
fn days_in(month: i64) -> i64 {
    [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month as usize % 12]
}

fn month_and_day(mut day: i64) -> (i64, i64) {
    let mut month = 0;
    while day >= days_in(month) {
        (day, month) = (day - days_in(month), month + 1);
    }
    (month, day)
}

fn day_of(month: i64, day: i64) -> i64 {
    (0..month).map(days_in).sum::<i64>() + day.min(days_in(month) - 1)
}

fn date(day: i64) -> String {
    let (month, day) = month_and_day(day);
    format!("{}-{:02}-{:02}", 2025 + month / 12, month % 12 + 1, day + 1)
}

fn dollars(cents: i64) -> String {
    format!("{}.{:02}", cents / 100, cents % 100).trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// The answer to each of the questions.
fn decide(claim: &Claim) -> [i64; 6] {
    let [grade, contractor, on_leave, approved, place, conference, hosted, company_car, start, end, filed, bill, miles] =
        *claim;
    let (month, day) = month_and_day(end);
    let deadline = if on_leave == 1 { day_of(month + 3, day) } else { end + 30 };
    let nights = end - start;
    let limit = match (place, grade) {
        (0, _) => 110,
        (1, 0) => 160,
        (1, _) => 190,
        _ if start >= day_of(14, 0) => 265,
        (_, 0) => 210,
        _ => 240,
    };
    let lodging = if conference == 1 && approved == 1 { bill } else { bill.min(nights * limit * 100) };
    let meals = match (hosted, nights) {
        (1, _) => 0,
        (_, 0) => 1800,
        _ => 4550 * (nights + 1),
    };
    let tenths_of_a_cent = match miles {
        ..=100 => 670,
        101..=500 => 555,
        _ => 400,
    };
    let mileage = if company_car == 1 { 0 } else { (miles * tenths_of_a_cent + 5) / 10 };
    let costs = lodging + meals + mileage;
    let payable = (filed <= deadline || costs <= 7500) && (contractor == 0 || approved == 1);
    let cap = if grade == 2 && approved == 1 { costs } else { 300_000 };
    let payment = if payable { costs.min(cap) } else { 0 };
    let approver = if grade == 2 { 2 } else { i64::from(payment > 50_000) + i64::from(payment > 200_000) };
    [payment, payable.into(), approver, lodging, mileage, deadline]
}

fn printed(question: usize, answer: i64) -> String {
    match QUESTIONS[question] {
        "payable" => YES_NO[answer as usize].to_owned(),
        "approver" => ["supervisor", "department_head", "finance"][answer as usize].to_owned(),
        "deadline" => date(answer),
        _ => dollars(answer),
    }
}

fn triple(fact: usize, value: i64) -> String {
    let (owner, name, names) = FACTS[fact];
    let value = match fact {
        ..START => names[value as usize].to_owned(),
        START..=FILED => date(value),
        BILL => format!("${}", dollars(value)),
        _ => value.to_string(),
    };
    format!("({owner}, {name}, {value})\n")
}

/// Many of them lie on or beside a limit of the policy.
fn random_claim(random: &mut Random) -> Claim {
    let mut claim = [0; 13];
    (0..START).for_each(|fact| claim[fact] = random.random_range(0..FACTS[fact].2.len() as i64));
    let [day, delay, bill, miles] = [580, 120, 500_000, 1500].map(|most| random.random_range(0..=most));
    let start = pick(random, &[day, day, day, day_of(14, 0), day_of(13, 27), day_of(10, 28)]);
    let end = start + pick(random, &[0, 0, 1, 2, 3, 7, 14]);
    let filed = end + pick(random, &[delay, delay / 4, delay / 4, 30, 31, 90, 92]);
    let bill = pick(random, &[0, 5700, 50_000, bill, bill / 5]);
    claim[START..].copy_from_slice(&[
        start,
        end,
        filed,
        bill,
        pick(random, &[0, 100, 101, 500, 501, miles, miles / 10]),
    ]);
    claim
}

/// Every value that a fact may have beside the others; for the bill, every two dollars and fifty cents.
fn values_of(fact: usize, claim: &Claim) -> Vec<i64> {
    match fact {
        ..START => (0..FACTS[fact].2.len() as i64).collect(),
        START => (0..=claim[END]).collect(),
        END => (claim[START]..=claim[FILED]).collect(),
        FILED => (claim[END]..=LAST_DAY).collect(),
        BILL => (0..=900_000).step_by(250).collect(),
        _ => (0..=1500).collect(),
    }
}

/// The answer for each way of filling in the facts that are left out.
fn completions(claim: &Claim, left_out: &[usize], question: usize) -> Vec<(Claim, i64)> {
    let mut claims = vec![*claim];
    for &fact in left_out {
        let with = |mut claim: Claim, value| {
            claim[fact] = value;
            claim
        };
        let values = values_of(fact, claim);
        claims = claims.iter().flat_map(|&claim| values.iter().map(move |&value| with(claim, value))).collect();
    }
    claims.into_iter().map(|claim| (claim, decide(&claim)[question])).collect()
}

/// Whether two claims differ in this fact alone, and in their answers.
fn matters(fact: usize, completions: &[(Claim, i64)]) -> bool {
    let mut answers = HashMap::new();
    completions.iter().any(|&(mut others, answer)| {
        others[fact] = 0;
        *answers.entry(others).or_insert(answer) != answer
    })
}

/// Gives the status, if the verdict is right.
fn run(checker: &Checker, seed: u64) -> Result<Status, String> {
    let random = &mut Random::seed_from_u64(seed);
    let (claim, question) = (random_claim(random), pick(random, &[0, 0, 0, 1, 1, 2, 2, 3, 4, 5]));
    let mut left_out = Vec::new();
    if seed.is_multiple_of(3) {
        let amount = random.random_range(1..=3);
        left_out.extend(Vec::from_iter(0..START).choose_multiple(random, amount));
        left_out.extend(random.random_bool(0.5).then(|| random.random_range(START..FACTS.len())));
    }
    let given: String =
        (0..FACTS.len()).filter(|fact| !left_out.contains(fact)).map(|fact| triple(fact, claim[fact])).collect();
    let graph = format!("use travel\n(Trip, claimant, Ines)\n{given}ask Trip.{}\n", QUESTIONS[question]);

    let completions = completions(&claim, &left_out, question);
    let mattering: BTreeSet<&str> =
        left_out.iter().filter(|&&fact| matters(fact, &completions)).map(|&fact| FACTS[fact].1).collect();
    let answer = mattering.is_empty().then(|| printed(question, completions[0].1));
    let is_explained = answer.is_none() || seed.is_multiple_of(25);
    let verdict = checker.check_in(&graph, if is_explained { Detail::Explained } else { Detail::Brief });
    let named: BTreeSet<&str> = verdict.missing_facts.iter().map(|fact| fact.relation.as_str()).collect();
    let status = if answer.is_some() { Status::Proved } else { Status::Open };
    let is_cited = verdict.clauses.last().is_some_and(|last| last.value == QUESTIONS[question]);
    if (verdict.status, &verdict.answer, &named, is_cited) != (status, &answer, &mattering, is_explained) {
        return Err(format!("seed {seed}: expected {answer:?} and {mattering:?}, got {verdict:#?}\n{graph}"));
    }
    for point in verdict.turning_points.iter().take(2) {
        let supposed = checker.check_in(&format!("{graph}assume {}", point.condition), Detail::Brief);
        if supposed.answer.as_ref() != Some(&point.answer) {
            return Err(format!("seed {seed}: {point:?} gives {supposed:#?}\n{graph}"));
        }
    }
    Ok(status)
}

#[test]
fn a_policy_agrees_with_a_plain_program_and_names_just_the_facts_that_matter() {
    let mut packs = Packs::new();
    packs.add_text(include_str!("../../../../examples/travel/pack.toml")).unwrap();
    let checker = Checker::new().with_packs(packs).with_limits(super::unhurried());
    let seeds = super::seed_count(500);
    let statuses: Vec<Status> =
        (0..seeds).map(|seed| run(&checker, seed).unwrap_or_else(|fault| panic!("{fault}"))).collect();
    assert!(statuses.iter().filter(|&&status| status == Status::Open).count() as u64 >= seeds / 10);
}
