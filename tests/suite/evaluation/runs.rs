//! Run folders under interruption, resumed, divided and replayed.

use std::io::Write;
use std::process::{Child, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::json;

use super::{Desk, assert_says, box_number, mostly_right};
use crate::support::{Response, Server, finish};

const COT: &str = "boxes.jsonl --method cot";

fn spawn(desk: &Desk, server: &Server, line: &str) -> Child {
    desk.eval_command(server, line).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

#[test]
fn a_run_killed_at_random_amid_faults_resumes_to_the_same_report() {
    let desk = Desk::with_boxes(60);
    let line = "boxes.jsonl --method structure --input-price 1 --output-price 3 --timeout 0.5 --retries 1 --out";
    desk.eval(&Server::start(mostly_right), &format!("{line} calm").replace("0.5", "60")).exits(0);

    let (arrived, arrivals) = mpsc::channel();
    let faults = Mutex::new(ChaCha8Rng::seed_from_u64(1));
    let server = Server::start(move |request| {
        arrived.send(()).ok();
        match faults.lock().unwrap().random_range(0..40) {
            0 | 1 => Response::error(429, "slow down"),
            2 | 3 => Response::error(500, "broken"),
            4 => Response::Hang,
            5 => Response::raw(200, "{\"choices\": [{\"mess"),
            _ => mostly_right(request),
        }
    });
    let line = format!("{line} rough");
    let mut random = ChaCha8Rng::seed_from_u64(2);
    let mut recorded = String::new();
    for _ in 0..6 {
        while arrivals.try_recv().is_ok() {}
        let mut child = spawn(&desk, &server, &line);
        (0..random.random_range(1..30)).for_each(|_| arrivals.recv_timeout(Duration::from_secs(60)).unwrap());
        child.kill().unwrap();
        child.wait().unwrap();
        let now = desk.read("rough/items.jsonl");
        assert!(now.starts_with(&recorded), "a recorded item was lost");
        recorded = now[..now.rfind('\n').map_or(0, |end| end + 1)].to_owned();
    }
    assert!(!recorded.is_empty());
    assert!((0..20).any(|_| desk.eval(&server, &line).code == 0));
    assert_eq!(desk.report("rough"), desk.report("calm"));
}

#[test]
fn resuming_repeats_only_the_item_whose_line_was_torn() {
    let (desk, server) = (Desk::with_boxes(5), Server::start(mostly_right));
    desk.eval(&server, &format!("{COT} --out run")).exits(0);
    let (report, lines) = (desk.report("run"), desk.read("run/items.jsonl"));
    desk.write("run/items.jsonl", &lines[..lines.len() - 30]);
    assert_says(&desk.run("report run").exits(0).stdout, "4 of 5 items (unfinished)");

    desk.eval(&server, &format!("{COT} --out run")).exits(0);
    desk.eval(&server, &format!("{COT} --out run --concurrency 2")).exits(0);
    assert_eq!((desk.report("run"), server.request_count()), (report, 6));
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_stops_the_run_and_keeps_what_was_recorded() {
    let (desk, server) = (Desk::with_boxes(30), Server::start(mostly_right));
    let eval = desk.eval_command(&server, &format!("{COT} --out run"));
    let mut limited = std::process::Command::new("sh");
    limited.args(["-c", "trap '' XFSZ; ulimit -f 16; exec \"$@\"", "sh"]).arg(eval.get_program()).args(eval.get_args());
    for (name, value) in eval.get_envs() {
        match value {
            Some(value) => limited.env(name, value),
            None => limited.env_remove(name),
        };
    }
    assert_says(&finish(limited.current_dir(desk.path("")), "").exits(2).stderr, "recorded so far are safe");
    assert!((1..30).contains(&desk.report("run")["items"].as_u64().unwrap()));
    assert_eq!(desk.eval(&server, &format!("{COT} --out run --json")).exits(0).json()["correct"], 20);
}

#[cfg(unix)]
#[test]
fn a_second_writer_is_refused_and_ctrl_c_keeps_finished_items() {
    let desk = Desk::with_boxes(4);
    let (stuck, is_stuck) = mpsc::channel();
    let server = Server::start(move |request| match request.index {
        2 => stuck.send(()).map(|()| Response::Hang).unwrap(),
        _ => mostly_right(request),
    });
    let line = format!("{COT} --concurrency 1 --out run");
    let mut first = spawn(&desk, &server, &line);
    is_stuck.recv_timeout(Duration::from_secs(60)).unwrap();
    let (second, rescore) = (desk.eval(&server, &line), desk.run("rescore run"));
    std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", first.id())]).status().unwrap();
    assert_eq!(first.wait().unwrap().code(), Some(130));
    assert_says(&second.exits(2).stderr, "another triplecheck is writing");
    assert_says(&rescore.exits(2).stderr, "another triplecheck is writing");
    assert_eq!(desk.report("run")["items"], 2);
    desk.eval(&server, &line).exits(0);
}

#[test]
fn changed_settings_are_refused_by_name() {
    let (desk, server) = (Desk::with_boxes(2), Server::start(mostly_right));
    desk.eval(&server, &format!("{COT} --out run")).exits(0);
    let refusal = |line: &str| desk.eval(&server, &format!("{line} --out run")).exits(2).stderr;
    assert_says(&refusal("boxes.jsonl --method vanilla"), "method was \"cot\" and is now \"vanilla\"");
    assert_says(&refusal(&format!("{COT} --temperature 1")), "temperature was null and is now 1.0");
    std::fs::create_dir_all(desk.path("mine/baselines")).unwrap();
    desk.write("mine/baselines/cot.j2", "{{ problem.question }}");
    assert_says(&refusal(&format!("{COT} --prompts mine")), "the prompts changed");
    desk.write("boxes.jsonl", desk.read("boxes.jsonl").replace("eggs", "hats"));
    assert_says(&refusal(COT), "the data changed");
    assert_eq!(desk.records("run").len(), 2);
}

#[test]
fn a_damaged_or_newer_folder_is_refused() {
    let desk = Desk::with_boxes(2);
    desk.eval(&Server::start(mostly_right), &format!("{COT} --out run")).exits(0);
    let mut items = std::fs::OpenOptions::new().append(true).open(desk.path("run/items.jsonl")).unwrap();
    writeln!(items, "nonsense").unwrap();
    assert_says(&desk.run("report run").exits(2).stderr, "line 3 is damaged");
    desk.write("run/manifest.json", "{\"format\": 2}");
    assert_says(&desk.run("report run").exits(2).stderr, "run format 2");
    assert_says(&desk.run("report nowhere").exits(2).stderr, "not a run folder");
}

#[test]
fn a_spent_quota_stops_the_run_and_failed_items_can_be_retried_alone() {
    let desk = Desk::with_boxes(5);
    let mended = Arc::new(AtomicBool::new(false));
    let is_mended = mended.clone();
    let server = Server::start(move |request| match box_number(request) {
        _ if is_mended.load(Ordering::SeqCst) => mostly_right(request),
        1 => Response::error(500, "broken"),
        3 => Response::json(429, json!({"error": {"code": "insufficient_quota", "message": "no credit"}})),
        _ => mostly_right(request),
    });
    let line = format!("{COT} --concurrency 1 --retries 0 --out run");
    assert_says(&desk.eval(&server, &line).exits(2).stderr, "2 of 5 items are finished");
    assert_eq!(desk.report("run")["outcomes"]["failed"], 1);

    mended.store(true, Ordering::SeqCst);
    desk.eval(&server, &format!("{line} --retry-failed")).exits(0);
    assert_eq!(server.requests().iter().map(box_number).collect::<Vec<_>>(), [0, 1, 2, 3, 1]);
    assert_eq!(desk.report("run")["outcomes"]["failed"], 0);
}

#[test]
fn a_server_that_fails_every_item_stops_the_run() {
    let (desk, server) = (Desk::with_boxes(100), Server::replying([Response::error(500, "broken")]));
    let outcome = desk.eval(&server, &format!("{COT} --concurrency 1 --retries 0 --out run")).exits(2);
    assert_says(&outcome.stderr, "20 items in a row failed");
    assert_eq!(server.request_count(), 20);

    let line = format!("{COT} --retry-failed --json --out run");
    assert_eq!(desk.eval(&Server::start(mostly_right), &line).exits(0).json()["items"], 20);
}

#[test]
fn limits_on_tokens_and_cost_hold_over_sittings() {
    let (desk, server) = (Desk::with_boxes(10), Server::start(mostly_right));
    // Each scripted call reads 10 tokens and writes 5, and so costs 0.2.
    let line = format!("{COT} --concurrency 1 --input-price 10000 --output-price 20000 --json --out run");
    for (limit, items) in [("--max-total-tokens 45", 3), ("--max-total-tokens 45", 3), ("--max-cost 0.9", 5)] {
        assert_eq!(desk.eval(&server, &format!("{line} {limit}")).exits(1).json()["items"], items);
    }
    assert_eq!(server.request_count(), 5);
    assert!((desk.eval(&server, &line).exits(0).json()["spend"]["cost"].as_f64().unwrap() - 2.0).abs() < 1e-9);
}

#[test]
fn a_run_resumes_with_the_prices_that_it_has() {
    let (desk, server) = (Desk::with_boxes(4), Server::start(mostly_right));
    let line = format!("{COT} --concurrency 1 --json --out run");
    let prices = "--input-price 10000 --output-price 20000";
    desk.eval(&server, &format!("{line} --max-total-tokens 15")).exits(1);
    assert_says(&desk.eval(&server, &format!("{line} {prices}")).exits(2).stderr, "rescore");
    desk.run(&format!("rescore run {prices}")).exits(0);
    assert!((desk.eval(&server, &line).exits(0).json()["spend"]["cost"].as_f64().unwrap() - 0.8).abs() < 1e-9);
}

#[test]
fn shards_merge_into_the_undivided_run() {
    let (desk, server) = (Desk::with_boxes(10), Server::start(mostly_right));
    desk.eval(&server, &format!("{COT} --out whole")).exits(0);
    for part in 1..=3 {
        desk.eval(&server, &format!("{COT} --shard {part}/3 --out part{part}")).exits(0);
    }
    desk.eval(&server, &format!("{COT} --seed 9 --shard 3/3 --out other")).exits(0);
    assert_says(&desk.run("merge part1 part3 --out merged").exits(2).stderr, "shard 2/3 is missing");
    assert_says(&desk.run("merge part1 part2 other --out merged").exits(2).stderr, "seed was 0 and is now 9");
    desk.run("merge part3 part1 part2 --out merged").exits(0);
    assert_eq!(desk.report("merged"), desk.report("whole"));

    let requests = server.request_count();
    desk.eval(&server, &format!("{COT} --out merged")).exits(0);
    assert_eq!(server.request_count(), requests);
}

#[test]
fn replay_and_rescore_call_no_model() {
    let (desk, server) = (Desk::with_boxes(6), Server::start(mostly_right));
    desk.eval(&server, "boxes.jsonl --method rwg --samples 2 --out run").exits(0);
    let (report, requests) = (desk.report("run"), server.request_count());
    desk.run("replay run --out again").exits(0);
    assert_eq!(desk.report("again"), report);

    desk.write("run/items.jsonl", desk.read("run/items.jsonl").replace("Answer: 999", "Answer: 2"));
    desk.write("errata.toml", "[[erratum]]\nids = [\"box-5\"]\nfault = \"wrong\"\nanswer = \"2\"\n[[erratum]]\nids = [\"box-0\"]\nfault = \"unclear\"");
    assert_says(&desk.run("rescore run --errata errata.toml").exits(0).stderr, "changed for 1 of 6");
    let report = desk.report("run");
    assert_eq!([&report["correct"], &report["corrected"]["count"], &report["corrected"]["of"]], [5, 5, 5]);
    assert_eq!(server.request_count(), requests);
}
