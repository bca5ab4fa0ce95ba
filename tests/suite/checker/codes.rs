//! Every diagnostic code is listed in the manual, and provoked by a case of `cases/codes.toml`.

// The enum is no part of the public API, so its file is compiled here too.
#[path = "../../../src/diagnostic/code.rs"]
mod code;

use std::collections::BTreeSet;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;
use triplecheck::{Severity, Status};

use self::code::Code;
use crate::support::{Outcome, Server, finish, triplecheck};

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Case {
    errors: Vec<String>,
    warnings: Vec<String>,
    notes: Vec<String>,
    graph: String,
    text: String,
    repeat_text: Option<usize>,
    pack: Option<String>,
    flags: Vec<String>,
    replies: Vec<String>,
    tested_in: Option<String>,
}

fn cases() -> Vec<Case> {
    let mut file: toml::Table = toml::from_str(include_str!("cases/codes.toml")).unwrap();
    file.remove("case").unwrap().try_into().unwrap()
}

impl Case {
    fn codes(&self) -> Vec<Code> {
        let named =
            [(Severity::Error, &self.errors), (Severity::Warning, &self.warnings), (Severity::Note, &self.notes)];
        let mut codes = Vec::new();
        for (severity, names) in named {
            for name in names {
                let code = Code::ALL.iter().find(|code| code.as_str() == name && code.severity() == severity);
                codes.push(*code.unwrap_or_else(|| panic!("there is no {severity:?} `{name}`")));
            }
        }
        codes
    }

    fn run(&self) -> Outcome {
        let folder = tempfile::tempdir().unwrap();
        let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
        write("case.graph", &self.graph);
        write("problem.txt", &self.text.repeat(self.repeat_text.unwrap_or(1)));
        if let Some(pack) = &self.pack {
            std::fs::create_dir(folder.path().join("garden")).unwrap();
            write("garden/pack.toml", pack);
        }
        let mut command = triplecheck();
        command.current_dir(folder.path());
        if !self.replies.is_empty() {
            let server = Server::replying(self.replies.clone());
            command.args(["solve", "problem.txt", "--json", "--strict"]).args(server.args("openai"));
            return finish(command.args(&self.flags), "");
        }
        command.args(["check", "--json"]);
        if !self.text.is_empty() {
            command.args(["--problem", "problem.txt"]);
        }
        finish(command.args(&self.flags).arg("case.graph"), "")
    }
}

/// Whether a verdict, or that of any round of a solution, has the finding, and the status that goes with it.
fn draws(output: &Value, code: Code) -> bool {
    if let Some(rounds) = output["rounds"].as_array() {
        return rounds.iter().any(|round| draws(&round["verdict"], code));
    }
    let severity = serde_json::to_value(code.severity()).unwrap();
    let mut findings = output["diagnostics"].as_array().unwrap().iter();
    findings.any(|finding| finding["code"] == code.as_str() && finding["severity"] == severity)
        && code.status().is_none_or(|status| output["status"] == status.as_str())
}

#[test]
fn every_code_has_a_case() {
    let covered: Vec<Code> = cases().iter().flat_map(Case::codes).collect();
    let missing: Vec<&Code> = Code::ALL.iter().filter(|code| !covered.contains(code)).collect();
    assert!(missing.is_empty(), "cases/codes.toml has no case for {missing:?}");
}

#[test]
fn every_case_provokes_its_codes() {
    let mut failures = Vec::new();
    for case in cases() {
        let mut missing = case.codes();
        let seen = if let Some(file) = &case.tested_in {
            let test = std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(file)).unwrap();
            missing.retain(|code| !test.contains(&format!("\"{}\"", code.as_str())));
            file.clone()
        } else {
            let outcome = case.run();
            missing.retain(|&code| !outcome.json_lines().iter().any(|output| draws(output, code)));
            outcome.stdout + &outcome.stderr
        };
        failures.extend((!missing.is_empty()).then(|| format!("no {missing:?} in {seen}")));
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

#[test]
fn the_manual_lists_every_code_with_its_meaning() {
    let row = |code: &Code| {
        let heading = code.status().map_or(format!("{:?}s", code.severity()), |status| format!("Errors: `{status}`"));
        (heading, format!("| `{}` | {} |", code.as_str(), code.meaning()))
    };
    let wanted: BTreeSet<(String, String)> = Code::ALL.iter().map(row).collect();
    let mut listed = BTreeSet::new();
    for section in include_str!("../../../docs/diagnostics.md").split("\n## ") {
        let heading = section.lines().next().unwrap();
        let rows = section.lines().filter(|line| line.starts_with("| `"));
        listed.extend(rows.map(|line| (heading.to_owned(), line.to_owned())));
    }
    let (missing, stale): (Vec<_>, Vec<_>) =
        (wanted.difference(&listed).collect(), listed.difference(&wanted).collect());
    assert!(missing.is_empty() && stale.is_empty(), "add to docs/diagnostics.md: {missing:#?}\nremove: {stale:#?}");
}
