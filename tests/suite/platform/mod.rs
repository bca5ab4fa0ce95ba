//! Tests of model clients, workers and embedding.

mod cache;
mod client;
mod failures;
mod protocols;
mod real_ollama;
