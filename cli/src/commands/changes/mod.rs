//! `localize changes`: the fewest hunks between two revisions that cause a failure.
//!
//! 1. Run the bad revision and learn how it fails.
//! 2. Run the good revision with the bad one's test code. If that gives no verdict, find the hunks
//!    that the test needs in order to give one.
//! 3. With those always applied, shrink the other hunks.

mod change_set;
mod copies;
mod repository;
mod tries;

use std::collections::HashMap;
use std::ffi::OsString;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use globset::{Glob, GlobSet};
use mergelens_reduce::{FailedTests, Outcome, Selection, TestCode};
use mergelens_reports::terminal::counted;
use mergelens_reports::{printable, shrinking};

use crate::console::Console;
use crate::exit::Status;
use crate::flags::{Format, Running};
use crate::reducing::{AlgorithmName, Judging, last_lines, observed, time_limit_after};
use change_set::ChangeSet;
use copies::Copies;
use repository::Repository;
use tries::{Goal, Target, Tries};

/// After this long, a first run with no `--timeout` is taken to hang. It includes a whole build.
const FIRST_LIMIT: Duration = Duration::from_secs(30 * 60);

#[derive(clap::Args, Debug)]
#[command(
    mut_arg("jobs", |jobs| jobs.help("How many tries to run at once, each with a copy and a build of its own [default: 1]")),
    after_help = "Examples:
  localize changes HEAD                     # what in my uncommitted work broke the tests?
  localize changes v1.2 v1.3 -- cargo test parses_dates
  localize changes main --keep 'fixtures/**' -- make check"
)]
pub(crate) struct Changes {
    /// A revision without the failure
    good: String,
    /// A revision with it [default: the working tree]
    bad: Option<String>,
    /// Always apply the hunks in these files, as is done for test code
    #[arg(long, value_name = "GLOB")]
    keep: Vec<Glob>,
    /// An ignored file or folder that the command needs, such as node_modules
    #[arg(long, value_name = "PATH")]
    copy: Vec<PathBuf>,
    /// How to search
    #[arg(long, value_name = "NAME", default_value = "adaptive")]
    algorithm: AlgorithmName,
    /// How to print the result; `table` is the patch
    #[arg(long, default_value = "table", help_heading = "Printing")]
    format: Format,
    /// The failing command, which runs in a copy of the project [default: cargo test]
    #[arg(last = true, value_name = "CMD")]
    command: Vec<OsString>,
    #[command(flatten)]
    judging: Judging,
    #[command(flatten)]
    running: Running,
}

impl Changes {
    pub(crate) fn run(self, console: &Console) -> anyhow::Result<Status> {
        let scratch = tempfile::Builder::new()
            .prefix("mergelens-changes-")
            .tempdir()
            .context("cannot create a scratch folder")?;
        let repository = Repository::open(scratch.path())?;
        let good = repository.tree_of(&self.good)?;
        let bad = self
            .bad
            .as_ref()
            .map_or_else(|| repository.working_tree(), |bad| repository.tree_of(bad))?;
        let bad_name = self.bad.as_deref().unwrap_or("the working tree");
        ensure!(good != bad, "{} and {bad_name} do not differ", self.good);
        let copies = Copies::new(
            &repository,
            scratch.path(),
            [&good, &bad],
            self.command(),
            &self.copy,
        )?;

        let bar = console.progress("Testing", None);
        bar.set_message(printable(bad_name).into_owned());
        let first_limits = self.running.limits(FIRST_LIMIT);
        let learnt = self.judging.learn(
            bad_name,
            |_| true,
            console,
            || copies.run(&bad, 0, &first_limits),
        )?;
        let mut tests =
            FailedTests::learn(&observed(&learnt.run)).filter(|_| !self.judging.is_explicit());
        let has_doctest = tests.as_ref().is_some_and(FailedTests::has_doctest);
        let in_rust = if has_doctest {
            TestCode::RustItemsAndDoctests
        } else {
            TestCode::RustItems
        };
        let changes = ChangeSet::new(
            &repository,
            [&good, &bad],
            &GlobSet::new(&self.keep)?,
            &copies.named,
            in_rust,
        )?;
        for path in changes.changed_submodules() {
            console.warn(format!(
                "the submodule {} is not searched: every try has it as it is now",
                path.display()
            ));
        }
        let suspects = changes.suspects();
        ensure!(
            !suspects.is_empty(),
            "only test code and --keep files differ between {} and {bad_name}",
            self.good
        );

        bar.set_message(printable(&self.good).into_owned());
        let limits = self.running.limits(time_limit_after(&learnt.run));
        let on_good = copies.run(&changes.tree(&changes.always(), 0)?, 0, &limits)?;
        for name in tests
            .iter_mut()
            .flat_map(|tests| tests.excuse(&observed(&on_good)))
        {
            console.warn(format!(
                "{name} fails on {} too, so it is left out",
                self.good
            ));
        }
        let target = Target {
            tests,
            failure: learnt.failure,
        };
        console.note(format!("keeping this failure: {target}"));
        let verdict = target.judge(&on_good);
        if verdict.outcome == Outcome::Fail {
            bail!(
                "{} fails in the same way once it has the test code of {bad_name}, so no other hunk is the cause. Try an \
                 older revision, or --copy if the command needs ignored files{}",
                self.good,
                last_lines(&on_good)
            );
        }

        let known = Mutex::new(HashMap::from([(Selection::default(), verdict)]));
        let tries = Tries {
            judging: &self.judging,
            algorithm: self.algorithm.into(),
            jobs: self.running.jobs.map_or(1, |jobs| jobs.get()),
            changes: &changes,
            copies: &copies,
            target,
            limits,
            bar,
            known,
            console,
        };
        let mut needed = Selection::default();
        if !verdict.is_reached {
            console.detail(format!(
                "on {} the command ends with{}",
                self.good,
                last_lines(&on_good)
            ));
            needed = tries.search(Goal::Verdict, suspects.clone(), &needed)?;
            let list: String = changes
                .describe(&needed)
                .iter()
                .map(|hunk| format!("\n  {hunk}"))
                .collect();
            console.warn(format!(
                "the test does not build or run on {} alone; it needs {}:{list}",
                self.good,
                counted(needed.len(), "hunk")
            ));
        }
        let cause = if tries.verdict(&needed, 0)?.outcome == Outcome::Fail {
            console.note(
                "the test fails as soon as it has those hunks, so the cause is in them or is older",
            );
            needed.clone()
        } else {
            tries.search(Goal::Failure, suspects.without(&needed), &needed)?
        };
        if tries.run(&cause.with(&needed), 0)?.outcome != Outcome::Fail {
            return Err(self.judging.flaky("the hunks that were found did not fail"));
        }

        let patch = changes.patch(&cause)?;
        let report = shrinking::Changes {
            failure: tries.target.to_string(),
            tries: copies.runs(),
            searched: suspects.len(),
            hunks: changes.describe(&cause),
            needed: changes.describe(&needed),
            patch: String::from_utf8_lossy(&patch).into_owned(),
        };
        drop(tries);
        console.note(report.summary());
        match self.format {
            Format::Json => console.print_raw(report.json())?,
            Format::Table if std::io::stdout().is_terminal() => {
                console.print(&printable(&report.patch))?
            }
            Format::Table => console.print_raw(patch)?,
        }
        Ok(Status::Done)
    }

    /// `cargo test` stops at the first binary with a failure, which could hide the tests that matter.
    fn command(&self) -> Vec<OsString> {
        let mut words = if self.command.is_empty() {
            vec!["cargo".into(), "test".into()]
        } else {
            self.command.clone()
        };
        let position = |text: &str| words.iter().position(|word| word == text);
        if let (true, Some(test @ (1 | 2)), None) = (
            Path::new(&words[0]).ends_with("cargo"),
            position("test"),
            position("--no-fail-fast"),
        ) && (test == 1 || words[1].as_encoded_bytes().starts_with(b"+"))
        {
            words.insert(test + 1, "--no-fail-fast".into());
        }
        words
    }
}
