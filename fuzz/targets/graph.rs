//! Fuzzes the graph parser.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| triplecheck::fuzzing::graph(text));
