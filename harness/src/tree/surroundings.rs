//! Makes `../x` mean the same in the mirror as in the original.
//!
//! The mirror lies at the project's full path below a folder of ours, and each folder on the way gets
//! links to its original's other entries. The links exist only while we work, so that nothing which
//! later archives the target directory follows them out into the whole disk.

use crate::error::Error;
use crate::paths;
use camino::Utf8Path;
use std::path::PathBuf;

/// A folder with more entries than this, such as a crowded `/tmp`, is linked only in part.
const MOST_LINKS: usize = 10_000;

pub(crate) struct Surroundings {
    folders: Vec<PathBuf>,
}

impl Surroundings {
    /// `copy` ends with the whole of `original`.
    pub(crate) fn link(original: &Utf8Path, copy: &Utf8Path) -> Result<Surroundings, Error> {
        let surroundings = Surroundings {
            folders: copy
                .ancestors()
                .zip(original.ancestors())
                .skip(1)
                .map(|(copy, _)| copy.into())
                .collect(),
        };
        // From the top, so that no link which a killed run left is followed.
        surroundings.unlink();
        paths::create_folder(copy)?;
        for (original, copy) in original.ancestors().skip(1).zip(&surroundings.folders) {
            // A repository above us stays out of reach of the tests.
            let entries = original
                .read_dir()
                .into_iter()
                .flatten()
                .flatten()
                .filter(|entry| entry.file_name() != ".git");
            for entry in entries.take(MOST_LINKS) {
                let link = copy.join(entry.file_name());
                if !link.exists() {
                    paths::link(entry.path(), link)?;
                }
            }
        }
        Ok(surroundings)
    }

    fn unlink(&self) {
        for entry in self
            .folders
            .iter()
            .rev()
            .flat_map(|folder| folder.read_dir().into_iter().flatten().flatten())
        {
            if entry.file_type().is_ok_and(|kind| kind.is_symlink()) {
                let _ = std::fs::remove_file(entry.path());
            }
        }
    }
}

impl Drop for Surroundings {
    fn drop(&mut self) {
        self.unlink();
    }
}
