//! Tests of model clients, workers and embedding.

mod batch;
mod cache;
mod client;
mod commands;
mod failures;
mod installed;
mod protocols;
mod real_ollama;
#[cfg(target_os = "linux")]
mod streams;
mod thinking;
mod workers;

const TWO_SLOTS: &str = "([Ines, Omar], is_a, speaker)\n(each speaker, slot, one of 1..2)\n(slot, is, distinct)\n";

/// A graph whose answer is 2.
fn provable() -> String {
    format!("{TWO_SLOTS}s1: Omar.slot < Ines.slot\nask Ines.slot\n")
}

fn batch_line(id: impl serde::Serialize, graph: &str) -> String {
    format!("{}\n", serde_json::json!({"id": id, "graph": graph}))
}
