//! The outcomes so far, written down as they come, so that a later run need not find them again.
//!
//! The file is a cache, not a result. It starts with a hash of this program and of all else that the
//! outcomes depend on, and is thrown away if that differs. Entries follow, each with its length and a
//! checksum, so that a run which was killed leaves every finished one.

use crate::console::Console;
use crate::engine::Engine;
use camino::Utf8Path;
use mergelens_coverage_data::{MutantOutcome, Skipped, TestId};
use mergelens_harness::content_hash;
use mergelens_mutate::{Fate, Mutant};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::PathBuf;

/// Its name in the folder for results.
const FILE: &str = "outcomes.mergelens";
const CHECKSUM: usize = 8;

/// What a run knows before it tries any mutant.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Setting {
    /// The tests that can kill, by `TestId`.
    pub(super) tests: Vec<String>,
    pub(super) left_out: Vec<String>,
    pub(super) skipped: Vec<Skipped>,
}

#[derive(Serialize, Deserialize)]
enum Entry {
    /// Something outside the project that was used, and its hash at that time if it has one.
    Outside(PathBuf, Option<String>),
    Setting(Setting),
    /// A mutant's key, outcome and killers, and how many tests reach it.
    Fate(String, MutantOutcome, Vec<TestId>, u32),
    /// The killers so far have all passed again on the original.
    Vetted,
}

#[derive(Default)]
struct Known {
    outside: HashMap<PathBuf, Option<String>>,
    setting: Setting,
    fates: HashMap<String, Fate>,
    is_vetted: bool,
}

pub(super) struct Ledger<'a> {
    known: Known,
    /// None once writing has failed: an entry may rest on any before it.
    file: Option<File>,
    console: &'a Console,
}

impl<'a> Ledger<'a> {
    /// `flags` are those of `mutate`'s own that can change an outcome. With `fresh`, forgets all.
    pub(super) fn open(engine: &Engine<'a>, flags: &str, fresh: bool) -> anyhow::Result<Self> {
        let (origin, console) = (&engine.origin, engine.console);
        let mut choice = origin.arguments.clone();
        choice.retain(|word| !word.starts_with("--shard="));
        let program = std::env::current_exe().ok();
        let basis = (
            program.and_then(|path| content_hash(&path)),
            engine.workshop.circumstances()?,
            (&origin.folder, choice, flags),
        );
        let header = format!("{}\n", blake3::hash(format!("{basis:?}").as_bytes()));
        let (known, file) = match Known::read(&engine.out, &header, fresh, console) {
            Ok((known, file)) => (known, Some(file)),
            Err(error) => (Known::default(), gave_up(console, &error)),
        };
        Ok(Ledger {
            known,
            file,
            console,
        })
    }

    pub(super) fn setting(&self) -> &Setting {
        &self.known.setting
    }

    pub(super) fn fate(&self, mutant: &Mutant) -> Option<&Fate> {
        self.known.fates.get(&key(mutant))
    }

    pub(super) fn set(&mut self, setting: Setting) {
        if setting != self.known.setting {
            self.add(Entry::Setting(setting));
        }
    }

    pub(super) fn record(&mut self, mutant: &Mutant, fate: &Fate) {
        if fate.outcome != MutantOutcome::NotRun {
            let killers = fate.killed_by.clone();
            self.add(Entry::Fate(
                key(mutant),
                fate.outcome,
                killers,
                fate.reached_by,
            ));
        }
    }

    /// Whether the last run came to its end, so that its kills can stand without further checks.
    pub(super) fn is_vetted(&self) -> bool {
        self.known.is_vetted
    }

    pub(super) fn close(&mut self) {
        self.add(Entry::Vetted);
    }

    /// Every test that has killed a mutant.
    pub(super) fn killers(&self) -> BTreeSet<TestId> {
        let fates = self.known.fates.values();
        fates
            .flat_map(|fate| fate.killed_by.iter().copied())
            .collect()
    }

    /// Notes what the run has used outside the project so far.
    pub(super) fn depend_on(&mut self, paths: impl IntoIterator<Item = PathBuf>) {
        for path in paths {
            if !self.known.outside.contains_key(&path) {
                let hash = content_hash(&path);
                self.add(Entry::Outside(path, hash));
            }
        }
    }

    fn add(&mut self, entry: Entry) {
        let write = |mut file: &File| {
            let body = postcard::to_stdvec(&entry).map_err(io::Error::other)?;
            let length = (body.len() as u64).to_le_bytes();
            file.write_all(&[&length, &blake3::hash(&body).as_bytes()[..CHECKSUM], &body].concat())
        };
        if let Some(Err(error)) = self.file.as_ref().map(write) {
            self.file = gave_up(self.console, &error);
        }
        self.known.apply(entry);
    }
}

impl Known {
    /// Leaves the file locked, and cut to what still holds.
    fn read(
        folder: &Utf8Path,
        header: &str,
        fresh: bool,
        console: &Console,
    ) -> io::Result<(Known, File)> {
        std::fs::create_dir_all(folder)?;
        let mut options = File::options();
        let mut file = (options.read(true).append(true).create(true)).open(folder.join(FILE))?;
        file.try_lock()?;
        let (mut bytes, mut known) = (Vec::new(), Known::default());
        file.read_to_end(&mut bytes)?;
        if let Some(mut rest) = bytes.strip_prefix(header.as_bytes()).filter(|_| !fresh) {
            while let Some((entry, after)) = split_entry(rest) {
                known.apply(entry);
                rest = after;
            }
            let mut outside = known.outside.iter();
            match outside.find(|(path, hash)| hash.is_none() || **hash != content_hash(path)) {
                None => {
                    file.set_len((bytes.len() - rest.len()) as u64)?;
                    return Ok((known, file));
                }
                Some((path, _)) => console.detail(format!(
                    "reusing nothing: {} has changed, or is too large to tell",
                    path.display()
                )),
            }
        } else if !bytes.is_empty() && !fresh {
            console.detail("reusing nothing: files, flags, tools or the environment have changed");
        }
        file.set_len(0)?;
        file.write_all(header.as_bytes())?;
        Ok((Known::default(), file))
    }

    fn apply(&mut self, entry: Entry) {
        self.is_vetted = matches!(entry, Entry::Vetted);
        match entry {
            Entry::Vetted => {}
            Entry::Outside(path, hash) => drop(self.outside.insert(path, hash)),
            Entry::Setting(setting) => {
                self.carry_over_to(&setting.tests);
                self.setting = setting;
            }
            Entry::Fate(key, outcome, killed_by, reached_by) => {
                let fate = Fate {
                    outcome,
                    killed_by,
                    reached_by,
                };
                self.fates.insert(key, fate);
            }
        }
    }

    /// Forgets the kills of tests that are gone, and everything if a test is new.
    fn carry_over_to(&mut self, tests: &[String]) {
        let old = &self.setting.tests;
        if old == tests {
            return;
        }
        let (was, now) = (
            old.iter().collect::<HashSet<_>>(),
            (tests.iter().zip((0..).map(TestId))).collect::<HashMap<_, _>>(),
        );
        let none_is_new = tests.iter().all(|test| was.contains(test));
        self.fates.retain(|_, fate| {
            let mut killers = fate.killed_by.iter_mut();
            none_is_new
                && killers.all(|test| now.get(&old[test.index()]).map(|id| *test = *id).is_some())
        });
    }
}

fn split_entry(bytes: &[u8]) -> Option<(Entry, &[u8])> {
    let (length, rest) = bytes.split_first_chunk()?;
    let (checksum, rest) = rest.split_at_checked(CHECKSUM)?;
    let (body, rest) = rest.split_at_checked(u64::from_le_bytes(*length).try_into().ok()?)?;
    blake3::hash(body)
        .as_bytes()
        .starts_with(checksum)
        .then_some(())?;
    Some((postcard::from_bytes(body).ok()?, rest))
}

fn key(mutant: &Mutant) -> String {
    format!("{} {}", mutant.id, mutant.name)
}

fn gave_up(console: &Console, error: &io::Error) -> Option<File> {
    console.warn(format!(
        "cannot keep outcomes for a later run to reuse: {error}"
    ));
    None
}
