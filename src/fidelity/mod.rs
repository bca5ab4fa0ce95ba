//! Checks a graph against the text that it was written from, with no model.
