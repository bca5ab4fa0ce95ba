//! Checks a graph. This needs none of the crate's features.

use triplecheck::{Checker, Status};

const GRAPH: &str = "
use ordering
([Ines, Omar, Pia], is_a, speaker)
(each speaker, position, one of 1..3)
(position, is, distinct)
s1: (Omar, before, Ines)
s2: (Pia, immediately_after, Ines)
ask (?, position, 1)
";

fn main() {
    let verdict = Checker::new().check(GRAPH);
    for reason in &verdict.reasons {
        println!("{} (lines {:?})", reason.text, reason.lines);
    }
    assert_eq!(verdict.status, Status::Proved);
    assert_eq!(verdict.answer.as_deref(), Some("Omar"));
}
