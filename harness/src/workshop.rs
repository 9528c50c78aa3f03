//! Our folder in the target directory, which one run holds at a time.

use crate::error::{Error, Trying};
use crate::process::{ProcessError, interrupted};
use crate::toolchain::Toolchain;
use crate::tree::{Mirror, Surroundings};
use crate::wrapper::Unit;
use crate::{Project, paths};
use camino::{Utf8Path, Utf8PathBuf};
use std::fs::{self, File, TryLockError};
use std::sync::{OnceLock, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};
use std::time::Duration;

const CACHE_TAG: &str =
    "Signature: 8a477f597d28d172789f06886806bc55\n# Build output, which backups may leave out.\n";

/// A private copy of a project, in which it can be built and tested without harm.
pub struct Workshop {
    pub(crate) project: Project,
    pub(crate) toolchain: Toolchain,
    pub(crate) folder: Utf8PathBuf,
    /// What the mirror's paths have in front of the original's.
    prefix: Utf8PathBuf,
    /// Tests that run side by side hold this for reading; one that runs alone, for writing.
    mirror: RwLock<Mirror>,
    fingerprint: String,
    /// By package.
    pub(crate) plain_macros: OnceLock<Vec<Vec<String>>>,
    /// The tests' temporary files.
    pub(crate) scratch: tempfile::TempDir,
    _surroundings: Surroundings,
    _lock: File,
}

impl Workshop {
    /// Copies what has changed since the last run. If another run is at work here, calls `waiting` and waits.
    pub fn open(project: Project, waiting: impl FnOnce()) -> Result<Workshop, Error> {
        let (folder, lock) = enter(&project, waiting)?;
        // Cargo's search for a workspace stops at `target/package`, and so never reaches the real one.
        let prefix = folder.join("target/package");
        let copy = Utf8PathBuf::from(format!("{prefix}{}", project.base));
        let surroundings = Surroundings::link(&project.base, &copy)?;

        let mirror = Mirror::sync(&project, &copy, &folder)?;
        Ok(Workshop {
            toolchain: Toolchain::of(&project)?,
            scratch: scratch(&folder)?,
            fingerprint: mirror.fingerprint(),
            mirror: RwLock::new(mirror),
            plain_macros: OnceLock::new(),
            project,
            folder,
            prefix,
            _surroundings: surroundings,
            _lock: lock,
        })
    }

    /// Removes the copy and every build of it, leaving the user's own builds as they are.
    pub fn clear(project: &Project, waiting: impl FnOnce()) -> Result<(), Error> {
        let (folder, _lock) = enter(project, waiting)?;
        drop(scratch(&folder)?);
        for build in folder
            .join("builds")
            .read_dir_utf8()
            .into_iter()
            .flatten()
            .flatten()
        {
            Unit::all(build.path())
                .iter()
                .try_for_each(Unit::remove_output)?;
        }
        paths::remove(folder)
    }

    /// The project that this is a copy of.
    pub fn project(&self) -> &Project {
        &self.project
    }

    /// A hash of the project's files, as they were copied.
    pub fn fingerprint(&self) -> &str {
        &self.fingerprint
    }

    /// Takes the copy's place out of the paths in a message, so that they name the user's files.
    pub fn unmirror(&self, message: &str) -> String {
        message.replace(self.prefix.as_str(), "")
    }

    /// Where one of the project's absolute paths lies in the copy.
    pub(crate) fn mirrored(&self, original: &Utf8Path) -> Utf8PathBuf {
        format!("{}{original}", self.prefix).into()
    }

    pub(crate) fn share_mirror(&self) -> RwLockReadGuard<'_, Mirror> {
        self.mirror.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits until no test is running, and undoes what any have written.
    pub(crate) fn own_mirror(&self) -> Result<RwLockWriteGuard<'_, Mirror>, Error> {
        let mut mirror = self.mirror.write().unwrap_or_else(PoisonError::into_inner);
        if mirror.is_disturbed() {
            mirror.restore()?;
        }
        Ok(mirror)
    }
}

/// Workspaces can share a target directory, so each has a folder named after its root.
fn enter(project: &Project, waiting: impl FnOnce()) -> Result<(Utf8PathBuf, File), Error> {
    if !project.target_dir.exists() {
        // Cargo tags the target directory only if it is the one to make it.
        paths::create_folder(&project.target_dir)?;
        paths::replace(project.target_dir.join("CACHEDIR.TAG"), CACHE_TAG)?;
    }
    let folder = project
        .target_dir
        .join("mergelens-work")
        .join(&paths::short_hash(project.root.as_str())[..8]);
    let lock_path = folder.with_extension("lock");
    paths::create_folder(project.target_dir.join("mergelens-work"))?;
    let lock = File::create(&lock_path).to("create", &lock_path)?;
    let mut waiting = Some(waiting);
    loop {
        match lock.try_lock() {
            Ok(()) => break,
            Err(TryLockError::Error(error)) => return Err(error).to("lock", &lock_path),
            Err(TryLockError::WouldBlock) if interrupted() => {
                return Err(ProcessError::Interrupted.into());
            }
            Err(TryLockError::WouldBlock) => waiting.take().map_or_else(
                || std::thread::sleep(Duration::from_millis(100)),
                |tell| tell(),
            ),
        }
    }
    paths::create_folder(&folder)?;
    Ok((folder.canonicalize_utf8().to("find", &folder)?, lock))
}

/// A new temporary folder, in place of any that a killed run left. It is not in the target directory:
/// tests expect theirs to have a short path and to be outside any workspace or repository.
fn scratch(folder: &Utf8Path) -> Result<tempfile::TempDir, Error> {
    const PREFIX: &str = "mergelens-";
    let pointer = folder.join("scratch");
    if let Ok(old) = fs::read_to_string(&pointer)
        && Utf8Path::new(&old)
            .file_name()
            .is_some_and(|name| name.starts_with(PREFIX))
    {
        let _ = paths::remove(old);
    }
    let scratch = tempfile::Builder::new()
        .prefix(PREFIX)
        .tempdir()
        .to("create a folder in", std::env::temp_dir())?;
    paths::replace(pointer, scratch.path().as_os_str().as_encoded_bytes())?;
    Ok(scratch)
}
