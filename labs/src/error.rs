//! What keeps a lab from being started or graded. A flaw in a submission is a result, not an error.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Why a lab could not be started, graded or bundled.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A name, seed or folder cannot be used. The text says why, and what to do.
    #[error("{0}")]
    Refused(String),
    /// A file or folder cannot be read or written.
    #[error("cannot use {}", path.display())]
    File {
        /// Which.
        path: PathBuf,
        /// The system's reason.
        source: Arc<io::Error>,
    },
    /// The compiler or another program that grading needs does not work.
    #[error("cannot grade on this machine: {0}")]
    Tool(String),
    /// Ctrl-C or a termination signal arrived.
    #[error("interrupted")]
    Interrupted,
}

impl Error {
    pub(crate) fn at(path: &Path) -> impl Fn(io::Error) -> Error {
        move |source| Error::File {
            path: path.to_owned(),
            source: Arc::new(source),
        }
    }
}
