//! Every integration test, in one binary so that it links once.

mod answers;
mod checker;
mod evaluation;
mod fidelity;
mod guided;
mod layers;
mod platform;
mod problems;
mod reasoning;
mod released;
mod support;
mod viewer;
