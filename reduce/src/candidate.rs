//! An input to try: some files, each a selection of a shared text's bytes.

use std::sync::Arc;

use crate::Selection;
use crate::search::{Key, Keyed};

/// A version of the input. It shares its bytes with the version it was cut from, so a clone is
/// cheap, and many tries at once need no more memory than one.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub(crate) files: Vec<Option<Content>>,
}

/// The bytes of one file.
#[derive(Clone, Debug)]
pub struct Content {
    pub(crate) text: Arc<Vec<u8>>,
    pub(crate) kept: Selection,
}

impl Candidate {
    /// A candidate with these files, whole.
    pub fn new(files: impl IntoIterator<Item = Vec<u8>>) -> Self {
        Self {
            files: files
                .into_iter()
                .map(|text| Some(Content::new(text)))
                .collect(),
        }
    }

    /// The files that have not been deleted, each with its position in the input.
    pub fn files(&self) -> impl Iterator<Item = (usize, &Content)> {
        self.files
            .iter()
            .enumerate()
            .filter_map(|(index, file)| Some((index, file.as_ref()?)))
    }

    /// The bytes in all files.
    pub fn size(&self) -> usize {
        self.files().map(|(_, content)| content.kept.len()).sum()
    }

    /// The files one after another; for an input of one file, that file.
    pub fn to_vec(&self) -> Vec<u8> {
        self.files()
            .flat_map(|(_, content)| content.pieces())
            .collect::<Vec<_>>()
            .concat()
    }
}

impl Content {
    pub(crate) fn new(text: Vec<u8>) -> Self {
        Self {
            kept: Selection::all(text.len()),
            text: Arc::new(text),
        }
    }

    /// The bytes, in pieces.
    pub fn pieces(&self) -> impl Iterator<Item = &[u8]> {
        self.kept.runs().iter().map(|run| &self.text[run.clone()])
    }

    /// The bytes, copied together.
    pub fn to_vec(&self) -> Vec<u8> {
        self.pieces().collect::<Vec<_>>().concat()
    }
}

impl Keyed for Candidate {
    fn key(&self) -> Key {
        let mut hasher = blake3::Hasher::new();
        for (index, content) in self.files() {
            hasher
                .update(&index.to_le_bytes())
                .update(&content.kept.len().to_le_bytes());
            for piece in content.pieces() {
                hasher.update(piece);
            }
        }
        hasher.finalize()
    }
}
