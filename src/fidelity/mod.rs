//! Checks a graph against the text that it was written from, with no model.

pub(crate) mod tokens;
mod words;

pub(crate) use words::Words;
