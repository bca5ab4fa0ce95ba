//! Every integration test, in one binary so that it links once.

mod checker;
mod evaluation;
mod guided;
mod platform;
mod reasoning;
mod support;
mod viewer;
