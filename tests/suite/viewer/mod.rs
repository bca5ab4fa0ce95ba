//! Tests of the views and exports. The page's behaviour is tested in `tests/browser/`.

mod exports;
mod show;
mod view;

use std::ffi::OsStr;
use std::path::PathBuf;
use std::sync::OnceLock;

use serde_json::json;

use crate::support::{Outcome, Received, Response, Server, fenced, finish, triplecheck};

const MARKUP: &str = "</script><b>&amp;'";
const CLEAR_SCREEN: &str = "\x1b[2J";

const QUEUE: &str = "use ordering\ns1: (Ann, before, Bo)\n";

/// A run of two items. `repaired` goes from a conflict to a proof; `stuck` never parses, and its texts are unruly.
fn scripted_run() -> &'static PathBuf {
    static RUN: OnceLock<PathBuf> = OnceLock::new();
    RUN.get_or_init(|| {
        let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("viewer");
        std::fs::remove_dir_all(&folder).ok();
        std::fs::create_dir_all(&folder).unwrap();
        let repaired = json!({
            "id": "repaired", "passage": "Ann is before Bo. Bo is before Cy.", "question": "Which must be true?",
            "options": ["Cy is before Ann.", "Ann is before Cy."], "answer": "B",
        });
        let stuck = json!({"id": "stuck", "question": format!("Who is {MARKUP}{CLEAR_SCREEN}?"), "answer": "Di"});
        std::fs::write(folder.join("data.jsonl"), format!("{repaired}\n{stuck}\n")).unwrap();

        let server = Server::start(|request: &Received| Response::text(reply(&request.prompt())));
        let mut command = triplecheck();
        command.current_dir(&folder).args(["eval", "data.jsonl", "--method", "triplecheck", "--out", "run"]);
        finish(command.args(server.args("openai")), "").exits(0);
        folder.join("run")
    })
}

fn reply(prompt: &str) -> String {
    let question = "ask must be true\noption A: (Cy, before, Ann)\noption B: (Ann, before, Cy)";
    if prompt.contains(MARKUP) {
        fenced(&format!("(Di, {CLEAR_SCREEN} {MARKUP}")) + "\nAnswer: Ed"
    } else if prompt.contains("(Bo, before, Ann)") {
        fenced(&format!("{QUEUE}s2: (Bo, before, Cy)\n{question}"))
    } else {
        fenced(&format!("{QUEUE}s2: (Bo, before, Ann)\ns2: (Bo, before, Cy)\n{question}"))
    }
}

/// Runs `triplecheck COMMAND RUN ARGS` on the scripted run.
fn on_run(command: &str, args: &[impl AsRef<OsStr>]) -> Outcome {
    finish(triplecheck().arg(command).arg(scripted_run()).args(args), "")
}

#[track_caller]
fn assert_in_order(text: &str, pieces: &[&str]) {
    let mut rest = text;
    for piece in pieces {
        rest = rest.split_once(piece).unwrap_or_else(|| panic!("{piece:?} is missing or out of order in:\n{text}")).1;
    }
}
