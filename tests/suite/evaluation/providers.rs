//! What a provider's ways mean for a whole run.

use serde_json::json;

use super::{Desk, box_number, column, mostly_right};
use crate::support::{Response, Server, fenced, finish};

#[test]
fn a_moderated_item_does_not_stop_the_run() {
    let desk = Desk::with_boxes(4);
    let server = Server::start(|request| match box_number(request) {
        0 => Response::json(403, json!({"error": {"message": "No.", "metadata": {"reasons": ["eggs"]}}})),
        _ => mostly_right(request),
    });
    desk.eval(&server, "boxes.jsonl --method cot --concurrency 1 --out run").exits(1);
    assert_eq!(column(&desk.records("run"), "/outcome"), ["failed", "correct", "wrong", "correct"]);
}

#[test]
fn each_sample_has_the_next_seed() {
    let (desk, server) = (Desk::with_boxes(1), Server::start(mostly_right));
    desk.eval(&server, "boxes.jsonl --method cot --samples 3 --seed 7 --out run").exits(0);
    let mut seeds: Vec<u64> = server.requests().iter().filter_map(|request| request.body["seed"].as_u64()).collect();
    seeds.sort();
    assert_eq!(seeds, [7, 8, 9]);
    assert_eq!(desk.records("run")[0]["solution"]["calls"][0]["reply"]["sent"]["seed"], 7);

    let as_first_released = desk.read("run/items.jsonl").replace("\"sample\":2", "\"sample\":2000");
    desk.write("run/items.jsonl", as_first_released).run("replay run --out again").exits(0);
}

#[test]
fn anthropic_caches_the_guide_and_cached_tokens_have_their_own_prices() {
    let desk = Desk::new();
    desk.write_lines("one.jsonl", [json!({"question": "Kit is 3. How old is Kit?", "answer": 3})]);
    let server = Server::start(|request| {
        let mut usage = json!({"input_tokens": 1000, "output_tokens": 100});
        if request.body["system"][0]["cache_control"] == json!({"type": "ephemeral"}) {
            (usage["cache_read_input_tokens"], usage["cache_creation_input_tokens"]) = (json!(8000), json!(2000));
        }
        let text = fenced("s1: (Kit, age, 3)\nask Kit.age");
        Response::json(
            200,
            json!({"content": [{"type": "text", "text": text}], "stop_reason": "end_turn", "usage": usage}),
        )
    });
    let prices = "--input-price 4 --output-price 20 --cached-input-price 0.5 --cache-write-price 5";
    let mut command = desk.command(&format!("eval one.jsonl --rounds 1 --strict --json {prices}"));
    let spend = &finish(command.args(server.args("anthropic")), "").exits(0).json()["spend"];
    assert_eq!([&spend["input_tokens"], &spend["cached_input_tokens"]], [11_000, 8000]);
    assert_eq!(spend["cost"], 0.02);
}
