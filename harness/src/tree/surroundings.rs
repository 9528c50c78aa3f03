//! Makes `../x` mean the same in the mirror as in the original.
//!
//! The mirror lies at the project's full path below a folder of ours, and each folder on the way gets
//! links to its original's other entries. The links exist only while we work, so that nothing which
//! later archives the target directory follows them out into the whole disk.

use super::overlay::PREFIX as OVERLAY;
use super::survey::is_version_control;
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
        for (inner, copy) in original.ancestors().zip(&surroundings.folders) {
            // The user's repository stays out of reach, and our overlays stay ours.
            let is_linked = |path: &PathBuf| {
                let name = path.file_name().unwrap_or_default();
                path != inner
                    && !is_version_control(name)
                    && !name.as_encoded_bytes().starts_with(OVERLAY.as_bytes())
            };
            let entries = inner.parent().into_iter().flat_map(paths::entries);
            for path in entries.filter(is_linked).take(MOST_LINKS) {
                paths::link(&path, copy.join(path.file_name().unwrap_or_default()))?;
            }
        }
        Ok(surroundings)
    }

    /// The links that something has gone through. The system stamps a link at its first use, unless the
    /// file system is mounted `noatime`.
    pub(crate) fn followed(&self) -> impl Iterator<Item = PathBuf> {
        let was_used = |link: &PathBuf| {
            let found = link.symlink_metadata();
            found.is_ok_and(|it| it.is_symlink() && it.accessed().ok() > it.modified().ok())
        };
        self.folders
            .iter()
            .flat_map(paths::entries)
            .filter(was_used)
    }

    fn unlink(&self) {
        for path in self.folders.iter().rev().flat_map(paths::entries) {
            if path.is_symlink() {
                let _ = std::fs::remove_file(path);
            }
        }
    }
}

impl Drop for Surroundings {
    fn drop(&mut self) {
        self.unlink();
    }
}
