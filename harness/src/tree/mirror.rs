//! A plain copy of the project. Cargo may write a lock file in it, build scripts may generate code in
//! it, and a mutant's tests may wreck it; the original sees none of that.

use crate::error::{Error, Trying};
use crate::process::FileWatcher;
use crate::{Project, paths};
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

const VERSION_CONTROL: [&str; 5] = [".git", ".hg", ".jj", ".svn", ".pijul"];

/// Enough to tell that a file has not changed. The change time cannot be set back, as the other can.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
struct Stamp {
    length: u64,
    modified: (i64, i64),
    changed: (i64, i64),
}

impl Stamp {
    fn of(path: &Path) -> Option<Stamp> {
        let file: Metadata = fs::symlink_metadata(path).ok()?;
        Some(Stamp {
            length: file.len(),
            modified: (file.mtime(), file.mtime_nsec()),
            changed: (file.ctime(), file.ctime_nsec()),
        })
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Entry {
    /// None for a file that a build made.
    original: Option<Stamp>,
    copy: Option<Stamp>,
    content: [u8; 32],
    /// Whether a build wrote it, so that it is restored from our backup and not from the original.
    built: bool,
}

#[derive(Default, Serialize, Deserialize)]
struct Index {
    /// By the bytes of the path from the base, since not every name is UTF-8.
    files: BTreeMap<Vec<u8>, Entry>,
    folders: BTreeSet<Vec<u8>>,
    /// Build output and the like: present but empty at first, and then left alone.
    opaque: BTreeSet<Vec<u8>>,
}

pub(crate) struct Mirror {
    original: Utf8PathBuf,
    copy: Utf8PathBuf,
    index: Index,
    state: Utf8PathBuf,
    /// None where the system has too few watches; every check then compares stamps.
    watcher: Option<FileWatcher>,
}

impl Mirror {
    /// Brings `copy`, which must be a real folder, up to date, touching only what changed. `state` is a
    /// folder for our own records.
    pub(crate) fn sync(
        project: &Project,
        copy: &Utf8Path,
        state: &Utf8Path,
    ) -> Result<Mirror, Error> {
        let mut mirror = Mirror {
            original: project.base.clone(),
            copy: copy.to_owned(),
            index: Index::default(),
            state: state.to_owned(),
            watcher: None,
        };
        let mut known = paths::load::<Index>(state.join("index"))
            .unwrap_or_default()
            .files;
        mirror.sync_folder(project, project.base.as_std_path(), &mut known)?;
        // What a build script made stays, since cargo will not run it again.
        for (name, made) in known
            .into_iter()
            .filter(|(_, entry)| entry.original.is_none())
        {
            let path = at(Utf8Path::new(""), &name);
            let folders: Vec<_> = path
                .ancestors()
                .skip(1)
                .map(|folder| key(folder, Utf8Path::new("")))
                .collect();
            if !folders
                .iter()
                .any(|folder| mirror.index.files.contains_key(folder))
            {
                mirror.index.folders.extend(folders);
                mirror.index.files.insert(name, made);
            }
        }
        mirror.restore()?;
        Ok(mirror)
    }

    /// Takes what it meets out of `known`.
    fn sync_folder(
        &mut self,
        project: &Project,
        folder: &Path,
        known: &mut BTreeMap<Vec<u8>, Entry>,
    ) -> Result<(), Error> {
        let name = key(folder, &self.original);
        self.make_folder(&name)?;
        self.index.folders.insert(name);
        // What we may not read, cargo and the tests may not read either.
        for entry in WalkDir::new(folder)
            .min_depth(1)
            .max_depth(1)
            .into_iter()
            .flatten()
        {
            let (path, kind, name) = (
                entry.path(),
                entry.file_type(),
                key(entry.path(), &self.original),
            );
            let holds_members = || {
                project
                    .packages
                    .iter()
                    .any(|package| package.folder().as_std_path().starts_with(path))
            };
            let is_output = || {
                [&project.target_dir, &project.build_dir]
                    .iter()
                    .any(|output| *output == path)
            };
            // A member behind a link is copied too: we write to its manifest, and tests run in it.
            if (!kind.is_file() && holds_members())
                || (kind.is_dir() && !is_opaque(&entry) && !is_output())
            {
                self.sync_folder(project, path, known)?;
            } else if kind.is_dir() {
                self.make_folder(&name)?;
                self.index.opaque.insert(name);
            } else if !is_version_control(&entry) && (kind.is_file() || kind.is_symlink()) {
                let copied = match known
                    .remove(&name)
                    .filter(|old| old.original == Stamp::of(path))
                {
                    Some(old) => old,
                    None => self.copy_file(&name)?,
                };
                self.index.files.insert(name, copied);
            }
        }
        Ok(())
    }

    /// A hash of the content of the user's files, apart from what looks like our own output: saving a
    /// report must not make the run that it reports look out of date.
    pub(crate) fn fingerprint(&self) -> String {
        const REPORTS: [&str; 9] = [
            "json", "html", "sarif", "xml", "csv", "info", "log", "diff", "patch",
        ];
        let is_report = |name: &[u8]| {
            let path = at(Utf8Path::new(""), name);
            let extension = path
                .extension()
                .and_then(|extension| extension.to_str())
                .unwrap_or_default();
            (!name.contains(&b'/') && REPORTS.contains(&extension))
                || extension == "mergelens"
                || path.ends_with("report.html")
                || path.ends_with("mutants.html")
        };
        let mut hasher = blake3::Hasher::new();
        for (name, entry) in self
            .index
            .files
            .iter()
            .filter(|(name, entry)| entry.original.is_some() && !is_report(name))
        {
            hasher.update(name).update(&[0]).update(&entry.content);
        }
        hasher.finalize().to_hex().to_string()
    }

    /// Whether anything may have been written since the copy was last known to be right.
    pub(crate) fn is_disturbed(&self) -> bool {
        match &self.watcher {
            Some(watcher) => watcher.saw_change(),
            None => {
                self.damaged().next().is_some()
                    || self.walk_copy().any(|(name, _)| !self.knows(&name))
            }
        }
    }

    /// Takes what a build wrote as part of the project.
    pub(crate) fn adopt(&mut self) -> Result<(), Error> {
        if !self.is_disturbed() {
            return Ok(());
        }
        for (name, entry) in self.walk_copy().collect::<Vec<_>>() {
            if entry.file_type().is_dir() {
                self.index.folders.insert(name);
            } else if self
                .index
                .files
                .get(&name)
                .is_none_or(|known| known.copy != Stamp::of(entry.path()))
            {
                paths::create_folder(self.state.join("built"))?;
                duplicate(entry.path(), &self.backup(&name))?;
                let known = self.index.files.entry(name).or_default();
                (known.copy, known.built) = (Stamp::of(entry.path()), true);
            }
        }
        self.index.files.retain(|name, entry| {
            entry.original.is_some() || Stamp::of(&at(&self.copy, name)).is_some()
        });
        self.settle()
    }

    /// Changes a file for this run only: the next sync copies it anew, however this run ends.
    pub(crate) fn write_for_now(&mut self, path: &Utf8Path, content: &[u8]) -> Result<(), Error> {
        if let Some(entry) = self
            .index
            .files
            .get_mut(&key(path.as_std_path(), &self.copy))
        {
            entry.original = entry.original.map(|stamp| Stamp {
                length: u64::MAX,
                ..stamp
            });
        }
        paths::replace(
            self.writable(&key(path.as_std_path(), &self.copy))?,
            content,
        )?;
        self.adopt()
    }

    /// Undoes what tests wrote.
    pub(crate) fn restore(&mut self) -> Result<(), Error> {
        for name in self.index.folders.iter().chain(&self.index.opaque) {
            self.make_folder(name)?;
        }
        for name in self.damaged().cloned().collect::<Vec<_>>() {
            let entry = match self.index.files.remove(&name).filter(|entry| entry.built) {
                Some(entry) => {
                    let path = self.writable(&name)?;
                    duplicate(&self.backup(&name), &path)?;
                    Entry {
                        copy: Stamp::of(&path),
                        ..entry
                    }
                }
                None => self.copy_file(&name)?,
            };
            self.index.files.insert(name, entry);
        }
        self.remove_strangers()?;
        self.settle()
    }

    fn damaged(&self) -> impl Iterator<Item = &Vec<u8>> {
        let differs = |name, entry: &Entry| entry.copy != Stamp::of(&at(&self.copy, name));
        self.index
            .files
            .iter()
            .filter(move |(name, entry)| differs(name, entry))
            .map(|(name, _)| name)
    }

    fn settle(&mut self) -> Result<(), Error> {
        let folders: Vec<PathBuf> = self
            .index
            .folders
            .iter()
            .map(|name| at(&self.copy, name))
            .collect();
        self.watcher = FileWatcher::new(
            folders
                .iter()
                .map(PathBuf::as_path)
                .filter(|folder| folder.is_dir()),
        )
        .ok();
        paths::save(self.state.join("index"), &self.index)
    }

    fn knows(&self, name: &[u8]) -> bool {
        self.index.files.contains_key(name) || self.index.folders.contains(name)
    }

    /// Everything in the copy but the opaque folders.
    fn walk_copy(&self) -> impl Iterator<Item = (Vec<u8>, DirEntry)> + '_ {
        let walk = WalkDir::new(&self.copy).into_iter();
        let walk =
            walk.filter_entry(|entry| !self.index.opaque.contains(&key(entry.path(), &self.copy)));
        walk.flatten()
            .map(|entry| (key(entry.path(), &self.copy), entry))
    }

    fn remove_strangers(&self) -> Result<(), Error> {
        let strangers: Vec<_> = self
            .walk_copy()
            .filter(|(name, _)| !self.knows(name))
            .collect();
        strangers
            .iter()
            .try_for_each(|(_, entry)| paths::remove(entry.path()))
    }

    fn backup(&self, name: &[u8]) -> PathBuf {
        self.state
            .join("built")
            .join(paths::short_hash(name))
            .into()
    }

    /// The place of `name` in the copy, provided that no link on the way leads out of it, to the user's files.
    fn writable(&self, name: &[u8]) -> Result<PathBuf, Error> {
        let path = at(&self.copy, name);
        let folder = path.parent().unwrap_or(&path);
        match fs::canonicalize(folder).to("find", folder)? == folder {
            true => Ok(path),
            false => Err(Error::Unexpected(format!(
                "why a link leads out of the project's copy at {}",
                folder.display()
            ))),
        }
    }

    fn make_folder(&self, name: &[u8]) -> Result<(), Error> {
        let folder = self.writable(name)?;
        if !fs::symlink_metadata(&folder).is_ok_and(|found| found.is_dir()) {
            paths::remove(&folder)?;
            paths::create_folder(&folder)?;
        }
        Ok(())
    }

    /// The copy gets the present time, not the original's, so that cargo notices even an older file.
    fn copy_file(&self, name: &[u8]) -> Result<Entry, Error> {
        let (from, to) = (at(&self.original, name), self.writable(name)?);
        let original = Stamp::of(&from);
        let mut content = blake3::Hasher::new();
        paths::remove(&to)?;
        if let Ok(target) = fs::read_link(&from) {
            content.update(target.as_os_str().as_encoded_bytes());
            let inside = target
                .strip_prefix(&self.original)
                .map(|rest| self.copy.as_std_path().join(rest));
            paths::link(inside.as_ref().unwrap_or(&target), &to)?;
        } else if let Ok(file) = fs::File::open(&from) {
            content.update_reader(file).to("read", &from)?;
            fs::copy(&from, &to).to("copy", &from)?;
            if to.ends_with("Cargo.toml") {
                self.redirect_absolute_paths(&to)?;
            }
        }
        Ok(Entry {
            original,
            copy: Stamp::of(&to),
            content: content.finalize().into(),
            built: false,
        })
    }

    /// A member that is named by its absolute path must be the copy's, or cargo sees two of it.
    fn redirect_absolute_paths(&self, manifest: &Path) -> Result<(), Error> {
        let Ok(text) = fs::read_to_string(manifest) else {
            return Ok(());
        };
        let redirect = |text: String, quote| {
            text.replace(
                &format!("{quote}{}/", self.original),
                &format!("{quote}{}/", self.copy),
            )
        };
        paths::update(manifest, ['"', '\''].into_iter().fold(text, redirect))
    }
}

/// Copies a file, or a link as a link.
fn duplicate(from: &Path, to: &Path) -> Result<(), Error> {
    paths::remove(to)?;
    match fs::read_link(from) {
        Ok(target) => paths::link(target, to),
        Err(_) if from.is_file() => fs::copy(from, to).map(drop).to("copy", from),
        Err(_) => Ok(()),
    }
}

fn is_version_control(entry: &DirEntry) -> bool {
    VERSION_CONTROL
        .iter()
        .any(|name| entry.file_name() == *name)
}

fn is_opaque(folder: &DirEntry) -> bool {
    is_version_control(folder) || folder.path().join("CACHEDIR.TAG").exists()
}

fn key(path: &Path, base: &Utf8Path) -> Vec<u8> {
    path.strip_prefix(base)
        .unwrap_or(path)
        .as_os_str()
        .as_encoded_bytes()
        .to_vec()
}

fn at(base: &Utf8Path, name: &[u8]) -> PathBuf {
    use std::os::unix::ffi::OsStrExt;
    base.as_std_path()
        .iter()
        .chain(Path::new(std::ffi::OsStr::from_bytes(name)))
        .collect()
}
