//! Terminal and HTML views of graphs, rounds and runs.
