//! Why solving can fail.

use crate::model::ModelError;

/// Why a problem got no [`Solution`](super::Solution).
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SolveError {
    /// The model gave no reply.
    #[error(transparent)]
    Model(#[from] ModelError),
    /// A prompt, a pack or a setting cannot be used.
    #[error("{0}")]
    Setup(String),
}
