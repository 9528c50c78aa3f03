//! Scripts and settings on disk, and the folder of a scenario's three views.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail, ensure};
use mergelens_reports::scenario::{Listed, diagram, index};
use mergelens_reports::terminal::counted;
use mergelens_scenario::{Coverage, Script, Settings};
use rayon::prelude::*;

use crate::console::Console;
use crate::exit::check_interrupt;

const EXTENSION: &str = "acdate";

/// The largest script or settings file.
const MAX_BYTES: u64 = 64 << 20;

/// Reads UTF-8, or the UTF-16 that some Windows editors save.
fn read_text(path: &Path) -> anyhow::Result<String> {
    let mut bytes = Vec::new();
    let read =
        fs::File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes));
    let size = read.with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(
        size as u64 <= MAX_BYTES,
        "{} is larger than {} MiB",
        path.display(),
        MAX_BYTES >> 20
    );
    let unit = match bytes[..] {
        [0xff, 0xfe, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] => u16::from_be_bytes,
        _ => {
            return String::from_utf8(bytes).map_err(|error| {
                let good = &error.as_bytes()[..error.utf8_error().valid_up_to()];
                let line = good.split(|byte| *byte == b'\n').count();
                anyhow!(
                    "{}:{line}: this is not UTF-8; save the file as UTF-8",
                    path.display()
                )
            });
        }
    };
    let units: Vec<u16> = bytes.as_chunks().0.iter().copied().map(unit).collect();
    String::from_utf16(&units)
        .with_context(|| format!("cannot read {}; save it as UTF-8", path.display()))
}

pub(crate) fn read_settings(path: Option<&Path>) -> anyhow::Result<Option<Settings>> {
    let read = |path: &Path| {
        Settings::parse(&read_text(path)?)
            .with_context(|| format!("cannot use the settings in {}", path.display()))
    };
    path.map(read).transpose()
}

pub(super) fn read_script(path: &Path) -> anyhow::Result<Script> {
    Script::parse(&read_text(path)?).map_err(|error| anyhow!("{}:{error}", path.display()))
}

fn is_script(path: &Path) -> bool {
    let hidden = path
        .file_name()
        .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    !hidden
        && path
            .extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case(EXTENSION))
}

/// Files as they are, and the scripts below each folder in order of name.
pub(super) fn script_paths(paths: &[PathBuf]) -> anyhow::Result<Vec<PathBuf>> {
    let mut scripts = Vec::new();
    for path in paths {
        if !path.is_dir() {
            scripts.push(path.clone());
            continue;
        }
        let before = scripts.len();
        for entry in walkdir::WalkDir::new(path).sort_by_file_name() {
            let entry = entry.with_context(|| format!("cannot list {}", path.display()))?;
            if is_script(entry.path()) && !entry.file_type().is_dir() {
                scripts.push(entry.into_path());
            }
        }
        ensure!(
            scripts.len() > before,
            "there is no .{EXTENSION} file in {}; `localize scenario generate --out DIR` writes some",
            path.display()
        );
    }
    Ok(scripts)
}

pub(super) fn create_folder(path: &Path) -> anyhow::Result<()> {
    fs::create_dir_all(path).with_context(|| format!("cannot create the folder {}", path.display()))
}

pub(super) fn write(path: &Path, text: &str) -> anyhow::Result<()> {
    fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
}

pub(super) fn stem(path: &Path) -> String {
    path.file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

/// A folder that is being filled with views.
pub(super) struct Folder<'a> {
    path: &'a Path,
    listed: Vec<Listed>,
}

impl<'a> Folder<'a> {
    pub(super) fn create(path: &'a Path) -> anyhow::Result<Self> {
        create_folder(path)?;
        Ok(Self {
            path,
            listed: Vec::new(),
        })
    }

    fn file(&self, stem: &str, extension: &str) -> PathBuf {
        self.path.join(format!("{stem}.{extension}"))
    }

    /// Writes the views that follow from a script.
    fn draw(&self, stem: &str, script: &Script) -> anyhow::Result<Listed> {
        check_interrupt()?;
        write(&self.file(stem, "txt"), &script.to_prose())?;
        write(&self.file(stem, "svg"), &diagram(script, &[]))?;
        Ok(Listed::new(stem.to_owned(), script))
    }

    pub(super) fn write(&mut self, scripts: &[(String, Script)]) -> anyhow::Result<()> {
        let written = scripts.par_iter().map(|(stem, script)| {
            write(&self.file(stem, EXTENSION), &script.to_string())?;
            self.draw(stem, script)
        });
        let written: Vec<Listed> = written.collect::<anyhow::Result<_>>()?;
        self.listed.extend(written);
        Ok(())
    }

    /// A script that is not in the folder is copied there as it is, comments and all.
    pub(super) fn redraw(&mut self, paths: &[PathBuf]) -> anyhow::Result<()> {
        let mut stems = BTreeMap::new();
        for path in paths {
            if let Some(other) = stems.insert(stem(path), path) {
                bail!(
                    "{} and {} have the same name; draw them into different folders",
                    other.display(),
                    path.display()
                );
            }
        }
        let drawn = paths.par_iter().map(|path| {
            let (stem, script) = (stem(path), read_script(path)?);
            let copy = self.file(&stem, EXTENSION);
            if copy.exists() {
                ensure!(
                    read_text(&copy)? == read_text(path)?,
                    "{} is in the way of a copy of {}; remove it, or choose another folder",
                    copy.display(),
                    path.display()
                );
            } else {
                write(&copy, &read_text(path)?)?;
            }
            self.draw(&stem, &script)
        });
        self.listed = drawn.collect::<anyhow::Result<_>>()?;
        Ok(())
    }

    /// Writes the index page, and returns its path.
    pub(super) fn finish(
        self,
        settings: &Settings,
        coverage: Option<&Coverage>,
        console: &Console,
    ) -> anyhow::Result<PathBuf> {
        let page = self.file("index", "html");
        write(&page, &index(&self.listed, settings, coverage))?;
        let listed: BTreeSet<&str> = self
            .listed
            .iter()
            .map(|entry| entry.stem.as_str())
            .collect();
        let entries = fs::read_dir(self.path)
            .with_context(|| format!("cannot list {}", self.path.display()))?;
        let others = entries
            .flatten()
            .map(|entry| entry.path())
            .filter(|path| is_script(path) && !listed.contains(stem(path).as_str()))
            .count();
        if others > 0 {
            console.warn(format_args!(
                "{0} also holds {1} that the index leaves out; `localize scenario draw {0} --out {0}` lists them all",
                self.path.display(),
                counted(others, "script")
            ));
        }
        Ok(page)
    }
}
