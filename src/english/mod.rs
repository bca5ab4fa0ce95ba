//! Words, numbers and sentences of English text.

pub(crate) mod tokens;
mod words;

pub(crate) use words::Words;
