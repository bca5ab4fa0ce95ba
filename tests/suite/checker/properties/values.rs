//! Amounts against big rationals, and dates and times against a calendar that is walked a day at a time.
//!
//! Each unknown is a fact, a short range, or a wide range that bounds cut short. So the oracle can list every world,
//! while the checker meets constants, Booleans and integers in turn.

use num_bigint::BigInt;
use rand::Rng;
use triplecheck::Status;

use super::{Case, Random, holds_for_seeds, holds_unless_stalled, pick, require};

type Big = num_rational::Ratio<BigInt>;
/// A term's value, given those of the two unknowns. None is a missing value.
type Meaning<T> = Box<dyn Fn(&[T; 2]) -> Option<T>>;

fn big(numerator: i64, denominator: i64) -> Big {
    Big::new(numerator.into(), denominator.into())
}

fn fixed(ticks: i64, places: u32) -> String {
    let (sign, unit) = (if ticks < 0 { "-" } else { "" }, 10i64.pow(places));
    let decimals = format!(".{:01$}", ticks.abs() % unit, places as usize);
    format!("{sign}{}{}", ticks.abs() / unit, if places > 0 { &decimals } else { "" })
}

fn printed(number: &Big) -> String {
    let shifted = |places: u32| number * Big::from(BigInt::from(10).pow(places));
    let Some(places) = (0..64).find(|&places| shifted(places).is_integer()) else {
        return format!("{}/{}", number.numer(), number.denom());
    };
    let digits = format!("{:01$}", shifted(places).numer().magnitude(), places as usize + 1);
    let (whole, decimals) = digits.split_at(digits.len() - places as usize);
    format!("{}{whole}{}{decimals}", if *number < big(0, 1) { "-" } else { "" }, if places > 0 { "." } else { "" })
}

/// Lines that give a subject one of some neighbouring values, and how many of them that allows.
fn declared(random: &mut Random, subject: &str, values: &[String], wide: [&str; 2]) -> (String, usize) {
    let (first, last) = (&values[0], &values[values.len() - 1]);
    match random.random_range(0..4) {
        0 => (format!("({subject}, v, one of [{first}])\n"), 1),
        1 => (format!("({subject}, v, one of {first}..{last})\n"), values.len()),
        _ => (
            format!("({subject}, v, one of {}..{})\n{first} <= {subject}.v <= {last}\n", wide[0], wide[1]),
            values.len(),
        ),
    }
}

/// Asks for a term's value, a bound, or a comparison with a value that it has somewhere.
fn question<T: Ord + Clone>(
    random: &mut Random,
    lines: String,
    [first, second]: [&[T]; 2],
    (term, meaning): (String, Meaning<T>),
    show: impl Fn(&T) -> String,
) -> Case {
    let worlds = first.iter().flat_map(|one| second.iter().map(move |other| [one.clone(), other.clone()]));
    let results: Vec<Option<T>> = worlds.map(|world| meaning(&world)).collect();
    let (ask, answer) = match (random.random_range(0..5), pick(random, &results)) {
        (0, _) => (format!("min({term})"), results.iter().flatten().min().map(&show)),
        (1, _) => (format!("max({term})"), results.iter().flatten().max().map(&show)),
        (2 | 3, Some(value)) => {
            let (sign, orders) =
                pick(random, &[("<", "<"), ("<=", "<="), ("=", "="), ("!=", "<>"), (">", ">"), (">=", ">=")]);
            let holds = |result: &T| orders.contains(['<', '=', '>'][(result.cmp(&value) as i8 + 1) as usize]);
            let count = results.iter().flatten().filter(|result| holds(result)).count();
            let truth = if count == results.len() {
                "yes"
            } else if count == 0 {
                "no"
            } else {
                "unknown"
            };
            (format!("truth({term} {sign} {})", show(&value)), Some(truth.to_owned()))
        }
        (_, value) => (term, value.filter(|_| results.iter().all(|result| *result == results[0])).as_ref().map(&show)),
    };
    let status = if answer.is_some() { Status::Proved } else { Status::Open };
    let oracle = move |verdict: &triplecheck::Verdict| {
        require((verdict.status, &verdict.answer) == (status, &answer), format!("{status} {answer:?}"))
    };
    Case { graph: format!("{lines}ask {ask}"), oracle: Box::new(oracle) }
}

fn amount(random: &mut Random, depth: usize) -> (String, Meaning<Big>) {
    if depth == 0 {
        let (ticks, places) = (random.random_range(-40..=250), random.random_range(0..=2));
        let (text, value) = match random.random_range(0..8) {
            0 => (format!("({}%)", fixed(ticks, places % 2)), big(ticks, 10i64.pow(places % 2 + 2))),
            1 => (format!("({ticks} / 7)"), big(ticks, 7)),
            2 => (fixed(ticks, places), big(ticks, 10i64.pow(places))),
            unknown => {
                return (["A.v", "B.v"][unknown % 2].into(), Box::new(move |world| Some(world[unknown % 2].clone())));
            }
        };
        return (text, Box::new(move |_| Some(value.clone())));
    }
    let (text, left) = amount(random, depth - 1);
    let (zero, half) = (big(0, 1), big(1, 2));
    if random.random_bool(0.35) {
        let (function, places) = (pick(random, &["abs", "floor", "ceil", "round"]), random.random_range(0..=2));
        let unit = big(10i64.pow(places), 1);
        let meaning = move |world: &[Big; 2]| {
            let steps = left(world)? * &unit;
            let steps = match function {
                "abs" => steps.clone().max(-steps),
                "floor" => steps.floor(),
                "ceil" => steps.ceil(),
                _ if steps < zero => (steps - &half).ceil(),
                _ => (steps + &half).floor(),
            };
            Some(steps / &unit)
        };
        let places = if function == "abs" || places == 0 { String::new() } else { format!(", {places}") };
        return (format!("{function}({text}{places})"), Box::new(meaning));
    }
    let (operator, (other, right)) = (pick(random, &["+", "-", "*", "/", "mod", "sum", "min"]), amount(random, 0));
    let meaning = move |world: &[Big; 2]| {
        let (left, right) = (left(world)?, right(world)?);
        Some(match operator {
            "+" | "sum" => left + right,
            "-" => left - right,
            "*" => left * right,
            "min" => left.min(right),
            _ if right == zero => return None,
            "/" => left / right,
            _ => {
                let size = right.clone().max(-right);
                &left - (&left / &size).floor() * size
            }
        })
    };
    let is_call = ["sum", "min"].contains(&operator);
    (
        if is_call { format!("{operator}({text}, {other})") } else { format!("({text} {operator} {other})") },
        Box::new(meaning),
    )
}

#[test]
fn arithmetic_agrees_with_big_rationals() {
    holds_for_seeds(150, &[Status::Proved, Status::Open], |random| {
        let mut lines = String::new();
        let [first, second] = ["A", "B"].map(|subject| {
            let (places, spread) = (random.random_range(0..=2), pick(random, &[3, 300]));
            let start: i64 = random.random_range(-spread..=spread);
            let ticks: Vec<i64> = (start..start + random.random_range(2..=4)).collect();
            let written: Vec<String> = ticks.iter().map(|&ticks| fixed(ticks, places)).collect();
            let (own, count) = declared(random, subject, &written, [&fixed(-90_000, places), &fixed(90_000, places)]);
            lines += &own;
            ticks[..count].iter().map(|&ticks| big(ticks, 10i64.pow(places))).collect::<Vec<_>>()
        });
        let depth = random.random_range(1..=2);
        let term = amount(random, depth);
        question(random, lines, [&first, &second], term, printed)
    });
}

/// A year, a month and a day; or else a plain number, as `(0, 0, n)`.
type Day = (i64, i64, i64);

fn length_of(year: i64, month: i64) -> i64 {
    let is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    [31, 28 + i64::from(is_leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month as usize - 1]
}

fn months_on((year, month, day): Day, months: i64) -> Day {
    let count = 12 * year + month - 1 + months;
    (count / 12, count % 12 + 1, day.min(length_of(count / 12, count % 12 + 1)))
}

fn days_on(start: Day, days: i64) -> Day {
    (0..days.abs()).fold(start, |(year, month, day), _| match days > 0 {
        true if day == length_of(year, month) => months_on((year, month, 1), 1),
        true => (year, month, day + 1),
        false if day == 1 => months_on((year, month, 31), -1),
        false => (year, month, day - 1),
    })
}

fn days_between(mut from: Day, to: Day) -> i64 {
    let (step, mut days) = (if from < to { 1 } else { -1 }, 0);
    while from != to {
        (from, days) = (days_on(from, step), days + step);
    }
    days
}

fn iso(&(year, month, day): &Day) -> String {
    if month == 0 { day.to_string() } else { format!("{year}-{month:02}-{day:02}") }
}

fn some_day(random: &mut Random, year: i64) -> Day {
    let (month, day) =
        (pick(random, &[1, 1, 2, 2, 3, 5, 7, 8, 11, 12, 12]), pick(random, &[1, 14, 27, 28, 29, 30, 31]));
    months_on((year + random.random_range(-1..=1), month, day), 0)
}

#[test]
fn dates_agree_with_a_calendar() {
    holds_unless_stalled(60, &[Status::Proved, Status::Open], |random| {
        let (year, mut lines) = (pick(random, &[1900, 1970, 2000, 2023, 2024, 2100]), String::new());
        let [first, second] = ["A", "B"].map(|subject| {
            let start = some_day(random, year);
            let days: Vec<Day> = (0..random.random_range(2..=5)).map(|days| days_on(start, days)).collect();
            // The wider the range, the more often Z3 stalls on adding months.
            let (first, last) = (format!("{}-01-01", year - 5), format!("{}-12-31", year + 5));
            let (own, count) = declared(random, subject, &days.iter().map(iso).collect::<Vec<_>>(), [&first, &last]);
            lines += &own;
            days[..count].to_vec()
        });
        let (mut text, mut meaning): (String, Meaning<Day>) = ("A.v".into(), Box::new(|world| Some(world[0])));
        if random.random_bool(0.2) {
            let count: i64 = random.random_range(-50..=50);
            lines += &format!("(A, n, one of -900..900)\nA.n = {count}\n");
            text += " + A.n months";
            meaning = Box::new(move |world| Some(months_on(world[0], count)));
        }
        for _ in 0..pick(random, &[1, 1, 1, 2]) - usize::from(text != "A.v") {
            let (unit, on, size): (_, fn(Day, i64) -> Day, _) = match random.random_range(0..5) {
                0 => ("days", days_on, 1),
                1 => ("weeks", days_on, 7),
                2 => ("years", months_on, 12),
                _ => ("months", months_on, 1),
            };
            let count: i64 = random.random_range(-13..=13);
            text += &format!(" {} {} {unit}", if count < 0 { '-' } else { '+' }, count.abs());
            meaning = Box::new(move |world| Some(on(meaning(world)?, count * size)));
        }
        let term: (String, Meaning<Day>) = match random.random_range(0..4) {
            0 => {
                (format!("{text} - B.v"), Box::new(move |world| Some((0, 0, days_between(world[1], meaning(world)?)))))
            }
            1 => (format!("year({text})"), Box::new(move |world| Some((0, 0, meaning(world)?.0)))),
            _ => (text, meaning),
        };
        question(random, lines, [&first, &second], term, iso)
    });
}

#[test]
fn times_agree_with_a_clock() {
    holds_for_seeds(40, &[Status::Proved, Status::Open], |random| {
        let clock = |minutes: &i64| format!("{:02}:{:02}", minutes / 60, minutes % 60);
        let spoken = |minutes: &i64| {
            format!("{}:{:02} {}", (minutes / 60 + 11) % 12 + 1, minutes % 60, if *minutes < 720 { "am" } else { "pm" })
        };
        let mut lines = String::new();
        let [first, second] = ["A", "B"].map(|subject| {
            let start = 60 * random.random_range(0..20) + pick(random, &[0, 29, 58]);
            let minutes: Vec<i64> = (start..start + 4).collect();
            let written: Vec<String> = minutes.iter().map(pick(random, &[clock, spoken])).collect();
            let (own, count) = declared(random, subject, &written, ["0:00", "23:59"]);
            lines += &own;
            minutes[..count].to_vec()
        });
        let halves = random.random_range(0..7);
        let text = format!("A.v + {} hours", fixed(5 * halves, 1));
        if random.random_bool(0.5) {
            let term: Meaning<i64> = Box::new(move |world| Some(world[0] + 30 * halves));
            return question(random, lines, [&first, &second], (text, term), clock);
        }
        let term: Meaning<i64> = Box::new(move |world| Some(world[0] + 30 * halves - world[1]));
        question(random, lines, [&first, &second], (text + " - B.v", term), i64::to_string)
    });
}

/// The answers to `<`, `=` and `>`, or else a refusal.
fn ordered_by_documents(names: [String; 2], order: Option<std::cmp::Ordering>) -> Case {
    let graph =
        format!("use facts\n(A, v, \"{}\")\n(B, v, \"{}\")\nask [A.v < B.v, A.v = B.v, A.v > B.v]", names[0], names[1]);
    let answer = order.map(|order| ["yes, no, no", "no, yes, no", "no, no, yes"][(order as i8 + 1) as usize]);
    Case { graph, oracle: Box::new(move |verdict| require(verdict.answer.as_deref() == answer, format!("{answer:?}"))) }
}

#[test]
fn documents_convert_units_exactly() {
    // Each spelling, with its kind and its size in ten-thousandths.
    let units = [
        (" mm", 0, 10),
        (" ft", 0, 3_048),
        (" miles", 0, 16_093_440),
        (" km", 0, 10_000_000),
        (" hours", 1, 36_000_000),
        (" minutes", 1, 600_000),
        ("", 2, 10_000),
        (" million", 2, 10_000_000_000),
        (" hundred", 2, 1_000_000),
    ];
    holds_for_seeds(150, &[Status::Proved, Status::Open], |random| {
        let (one, other) = (pick(random, &units), pick(random, &units));
        let first = big(random.random_range(-99..9_999), 100);
        let alike = (&first * big(one.2, other.2) * big(10_000, 1)).round() / big(10_000, 1);
        let second = alike + big(pick(random, &[-1, 0, 0, 1]), 10_000);
        let is_zero = first == big(0, 1) || second == big(0, 1);
        let other = if is_zero { one } else { other };
        let order = (&first * big(one.2, 1)).cmp(&(&second * big(other.2, 1)));
        ordered_by_documents([printed(&first) + one.0, printed(&second) + other.0], (one.1 == other.1).then_some(order))
    });
}

#[test]
fn documents_order_dates_only_where_every_reading_agrees() {
    let months =
        ["Jan", "February", "Mar.", "April", "May", "June", "July", "Aug", "Sept", "October", "Nov", "December"];
    holds_for_seeds(150, &[Status::Proved, Status::Open], |random| {
        // Each spelling, with the first and the last day that it may mean, and whether it has two readings.
        let [one, other] = [(); 2].map(|()| {
            let date @ (year, month, day) =
                (random.random_range(1999..=2000), random.random_range(1..=3), pick(random, &[1, 2, 3, 20]));
            let (name, swapped) = (months[month as usize - 1], if day <= 12 { (year, day, month) } else { date });
            match random.random_range(0..5) {
                0 => (iso(&date), date, date, false),
                1 => (format!("{name} {day}, {year}"), date, date, false),
                2 => (format!("{name} {year}"), (year, month, 1), (year, month, length_of(year, month)), false),
                _ => (format!("{day:02}/{month:02}/{year}"), date.min(swapped), date.max(swapped), date != swapped),
            }
        });
        let is_same = one.0 == other.0 || ((one.1, one.2) == (other.1, other.2) && !one.3 && !other.3);
        let order = (is_same || one.2 < other.1 || one.1 > other.2).then(|| one.1.cmp(&other.1));
        ordered_by_documents([one.0, other.0], order)
    });
}
