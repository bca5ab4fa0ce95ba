//! `verify` and `pack draft`, on a small policy.

mod draft;
mod verify;

const POLICY: &str = "Bicycle hire
1. A bicycle costs $12.50 a day. Students pay $8 a day instead.
2. The price is the daily rate times the days.
3. A deposit is needed for more than 5 days, and otherwise none is.
4. Please ride with care.";

const PACK: &str = r#"format = 2
name = "bikes"

[fact.days]
of = "hire"
values = "1..60"
[fact.student]
of = "hire"
values = "yes/no"
[value.rate]
of = "hire"
values = "$0.00..$20.00"
[value.price]
of = "hire"
values = "$0.00..$1,200.00"
[value.deposit]
of = "hire"
values = "yes/no"

[[clause]]
id = "1"
text = "A bicycle costs $12.50 a day. Students pay $8 a day instead."
if = "student"
then = "rate = $8"
else = "rate = $12.50"

[[clause]]
id = "2"
text = "The price is the daily rate times the days."
then = "price = rate * days"

[[clause]]
id = "3"
text = "A deposit is needed for more than 5 days, and otherwise none is."
then = "deposit iff days > 5"
"#;

fn texts<'a>(list: &'a serde_json::Value, field: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|entry| entry[field].as_str().unwrap()).collect()
}
