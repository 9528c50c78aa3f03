//! Why spectra could not be read or written.

use crate::StoreError;
use std::io;
use std::path::PathBuf;

/// Why [`import`](crate::import) gave no run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ImportError {
    /// Reading failed.
    #[error("cannot read {}", .0.display())]
    Read(PathBuf, #[source] io::Error),
    /// One line of a file is wrong.
    #[error("{}:{line}: {cause}", .path.display())]
    Malformed {
        /// The file.
        path: PathBuf,
        /// From 1.
        line: usize,
        /// What was expected and what was found.
        cause: String,
    },
    /// A file or folder is wrong as a whole.
    #[error("{}: {cause}", .path.display())]
    Unusable {
        /// The file or folder.
        path: PathBuf,
        /// What is wrong, and the way out.
        cause: String,
    },
    /// The data says what tests ran, but not how they ended.
    #[error("{} does not say which tests failed; give their JUnit XML with --results", .0.display())]
    NeedsResults(PathBuf),
    /// Results were given for data that has its own.
    #[error("{} already says which tests failed; leave out --results", .0.display())]
    HasResults(PathBuf),
    /// A stored run could not be loaded.
    #[error(transparent)]
    Stored(#[from] StoreError),
}

impl ImportError {
    pub(super) fn unusable(path: impl Into<PathBuf>, cause: impl Into<String>) -> ImportError {
        ImportError::Unusable {
            path: path.into(),
            cause: cause.into(),
        }
    }
}

/// A file of an export could not be written.
#[derive(Debug, thiserror::Error)]
#[error("cannot write {}", .path.display())]
pub struct ExportError {
    pub(super) path: PathBuf,
    pub(super) source: io::Error,
}
