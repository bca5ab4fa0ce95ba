//! Tests of model clients, workers and embedding.
