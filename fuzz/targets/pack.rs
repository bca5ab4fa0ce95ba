//! Fuzzes the pack parser.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| triplecheck::fuzzing::pack(text));
