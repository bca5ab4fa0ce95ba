//! Teaches the checker a domain of your own. `Packs::add_path` does the same from a folder.

use triplecheck::{Checker, PackError, Packs, Status};

const PACK: &str = r#"
format = 1
name = "builds"
about = "Build steps and what they wait for."
open_names = true

[relation.prerequisite]
properties = ["transitive", "acyclic"]
reading = "{x} waits for {y}"
"#;

const GRAPH: &str = "
use builds
s1: (link, prerequisite, compile)
s2: (compile, prerequisite, generate)
s3: (generate, prerequisite, link)
";

fn main() -> Result<(), PackError> {
    let mut packs = Packs::new();
    packs.add_text(PACK)?;
    let verdict = Checker::new().with_packs(packs).check(GRAPH);
    for diagnostic in &verdict.diagnostics {
        println!("{}", diagnostic.message);
    }
    assert_eq!(verdict.status, Status::Conflict);
    Ok(())
}
