//! Which mutants are wanted.

use super::changed::Changed;
use super::peer_config::PeerConfig;
use crate::console::Console;
use anyhow::Context;
use camino::{Utf8Path, Utf8PathBuf};
use globset::{GlobBuilder, GlobMatcher};
use mergelens_harness::SourceFile;
use mergelens_instrument::Source;
use mergelens_mutate::{Mutant, Operators, find_mutants};
use regex::Regex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

#[derive(clap::Args)]
#[command(next_help_heading = "Choosing mutants")]
pub(super) struct FilterFlags {
    /// default, basic (cargo-mutants' set), all, or operators' names with commas between
    #[arg(long, value_name = "NAMES", default_value = "default")]
    operators: Operators,
    /// Only files that match; without a slash, a name in any folder
    #[arg(short, long, value_name = "GLOB")]
    file: Vec<String>,
    /// Not files that match
    #[arg(short, long, value_name = "GLOB")]
    exclude_file: Vec<String>,
    /// Only mutants whose name matches
    #[arg(long, value_name = "REGEX")]
    re: Vec<String>,
    /// Not mutants whose name matches
    #[arg(short = 'E', long, value_name = "REGEX")]
    exclude_re: Vec<String>,
    /// Only mutants on lines that this diff changes; `-` for standard input
    #[arg(short = 'D', long, value_name = "FILE")]
    in_diff: Option<Utf8PathBuf>,
    /// Only mutants on lines changed since the working tree parted from this git revision
    #[arg(long, value_name = "REV", conflicts_with = "in_diff")]
    since: Option<String>,
    /// Also make functions that give a Result give Err of this expression
    #[arg(long, value_name = "EXPR")]
    error: Vec<String>,
    /// Leave the arguments of calls to these functions and methods alone
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    skip_calls: Vec<String>,
    /// Do not read .cargo/mutants.toml
    #[arg(long)]
    no_config: bool,
}

/// The flags and `.cargo/mutants.toml`, checked and joined.
pub(super) struct Filter {
    operators: Operators,
    files: Patterns<GlobMatcher>,
    names: Patterns<Regex>,
    changed: Option<Changed>,
    /// Whether the patterns have let any mutant through, in the diff or not.
    matched: AtomicBool,
}

struct Patterns<P> {
    only: Vec<P>,
    not: Vec<P>,
}

impl FilterFlags {
    pub(super) fn peer(&self, root: &Utf8Path) -> anyhow::Result<PeerConfig> {
        match self.no_config {
            true => Ok(PeerConfig::default()),
            false => PeerConfig::read(root),
        }
    }

    pub(super) fn check(&self, root: &Utf8Path, console: &Console) -> anyhow::Result<Filter> {
        let peer = self.peer(root)?;
        peer.settings()
            .1
            .iter()
            .for_each(|warning| console.warn(warning));
        let operators = self
            .operators
            .clone()
            .with_skipped_calls([peer.skipped_calls(), self.skip_calls.clone()].concat());
        Ok(Filter {
            operators: operators
                .with_error_values([&peer.error_values[..], &self.error].concat())
                .with_context(|| format!("in --error or {}", PeerConfig::FILE))?,
            files: Patterns::new(
                [&self.file, &peer.examine_globs],
                [&self.exclude_file, &peer.exclude_globs],
                glob,
            )?,
            names: Patterns::new(
                [&self.re, &peer.examine_re],
                [&self.exclude_re, &peer.exclude_re],
                |text| Ok(Regex::new(text)?),
            )?,
            changed: match (&self.in_diff, &self.since) {
                (Some(path), _) => Some(Changed::in_diff(path, root)?),
                (_, revision) => revision
                    .as_ref()
                    .map(|revision| Changed::since(revision, root))
                    .transpose()?,
            },
            matched: AtomicBool::new(false),
        })
    }

    /// For telling whether two shards are parts of one run.
    pub(super) fn words(&self) -> Vec<String> {
        let lists = [
            ("file", &self.file),
            ("exclude-file", &self.exclude_file),
            ("re", &self.re),
            ("exclude-re", &self.exclude_re),
            ("error", &self.error),
            ("skip-calls", &self.skip_calls),
        ];
        let patterns = lists
            .into_iter()
            .flat_map(|(flag, values)| values.iter().map(move |value| format!("--{flag}={value}")));
        let changes = self
            .in_diff
            .iter()
            .map(|path| format!("--in-diff={path}"))
            .chain(
                self.since
                    .iter()
                    .map(|revision| format!("--since={revision}")),
            );
        [format!("--operators={}", self.operators)]
            .into_iter()
            .chain(patterns)
            .chain(changes)
            .chain(self.no_config.then(|| "--no-config".to_owned()))
            .collect()
    }
}

impl Filter {
    pub(super) fn mutants(&self, file: &SourceFile, source: &Source) -> Vec<Mutant> {
        // A pattern that matches a folder takes in all below it.
        if !self
            .files
            .admit(|glob| file.path.ancestors().any(|path| glob.is_match(path)))
        {
            return Vec::new();
        }
        let mut mutants = find_mutants(
            source,
            file.path.as_str(),
            &file.module_path,
            &self.operators,
        );
        mutants.retain(|mutant| self.names.admit(|regex| regex.is_match(&mutant.name)));
        self.matched.fetch_or(!mutants.is_empty(), Relaxed);
        if let Some(changed) = &self.changed {
            let last_line = |mutant: &Mutant| {
                mutant.line as usize
                    + file.text[mutant.mutation.range.clone()]
                        .matches('\n')
                        .count()
            };
            mutants.retain(|mutant| {
                changed.touches(&file.path, mutant.line as usize..=last_line(mutant))
            });
        }
        mutants
    }

    /// To be asked once every file has been seen. A mistyped pattern must not pass a CI gate, while a
    /// change with no code in it must.
    pub(super) fn ensure_matched(&self) -> anyhow::Result<()> {
        anyhow::ensure!(
            self.matched.load(Relaxed) || (self.files.is_empty() && self.names.is_empty()),
            "no mutant matches the filters; paths start at the workspace root, and `mutate list` shows all mutants"
        );
        Ok(())
    }
}

impl<P> Patterns<P> {
    /// Each pair is from the flags and from the file. Exclusions add up; a choice by flag replaces the file's.
    fn new(
        only: [&[String]; 2],
        not: [&[String]; 2],
        compile: fn(&str) -> anyhow::Result<P>,
    ) -> anyhow::Result<Self> {
        let all = |texts: &[String]| {
            texts
                .iter()
                .map(|text| compile(text).with_context(|| format!("`{text}` is no valid pattern")))
                .collect::<anyhow::Result<_>>()
        };
        Ok(Patterns {
            only: all(if only[0].is_empty() { only[1] } else { only[0] })?,
            not: all(&not.concat())?,
        })
    }

    fn is_empty(&self) -> bool {
        self.only.is_empty() && self.not.is_empty()
    }

    fn admit(&self, matches: impl Fn(&P) -> bool) -> bool {
        (self.only.is_empty() || self.only.iter().any(&matches)) && !self.not.iter().any(&matches)
    }
}

fn glob(pattern: &str) -> anyhow::Result<GlobMatcher> {
    let trimmed = pattern.trim_start_matches("./").trim_end_matches('/');
    let anchored = if pattern.contains('/') {
        trimmed.to_owned()
    } else {
        format!("**/{trimmed}")
    };
    Ok(GlobBuilder::new(&anchored)
        .literal_separator(true)
        .build()?
        .compile_matcher())
}
