//! Fuzzes reply extraction.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| triplecheck::reasoning::read_reply(text));
