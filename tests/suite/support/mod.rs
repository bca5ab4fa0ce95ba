//! What the tests share: the binary and a scripted model server.

mod binary;
mod server;

pub use binary::{Outcome, finish, run, run_with_input, triplecheck};
pub use server::{Received, Response, Server, fenced};
