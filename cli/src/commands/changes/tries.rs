//! Judging a selection of hunks, and the searches over them.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Mutex;

use indicatif::ProgressBar;
use mergelens_harness::process::{Finished, Limits, interrupted};
use mergelens_reduce::{
    Algorithm, FailedTests, Failure, Judge, Outcome, Selection, Step, minimize,
};
use mergelens_reports::terminal::counted;

use super::change_set::ChangeSet;
use super::copies::Copies;
use crate::console::Console;
use crate::reducing::{Judging, observed};

/// The failure to keep: that of these tests if the command is a Rust test run, else any command's.
pub(super) struct Target {
    pub(super) tests: Option<FailedTests>,
    pub(super) failure: Failure,
}

#[derive(Clone, Copy)]
pub(super) struct Verdict {
    pub(super) outcome: Outcome,
    /// The run got as far as testing.
    pub(super) is_reached: bool,
}

impl Target {
    pub(super) fn judge(&self, run: &Finished) -> Verdict {
        let seen = observed(run);
        let outcome = self
            .tests
            .as_ref()
            .map_or_else(|| self.failure.judge(&seen), |tests| tests.judge(&seen));
        let tests_ran = self.tests.is_some() && FailedTests::learn(&seen).is_some();
        Verdict {
            outcome,
            is_reached: outcome != Outcome::Unresolved || tests_ran,
        }
    }
}

impl std::fmt::Display for Target {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match &self.tests {
            Some(tests) => tests.fmt(f),
            None => self.failure.fmt(f),
        }
    }
}

pub(super) struct Tries<'a> {
    pub(super) judging: &'a Judging,
    pub(super) algorithm: Algorithm,
    pub(super) jobs: usize,
    pub(super) changes: &'a ChangeSet<'a>,
    pub(super) copies: &'a Copies<'a>,
    pub(super) target: Target,
    pub(super) limits: Limits,
    pub(super) bar: ProgressBar,
    /// Shared by both searches.
    pub(super) known: Mutex<HashMap<Selection, Verdict>>,
    pub(super) console: &'a Console,
}

impl Tries<'_> {
    pub(super) fn run(&self, hunks: &Selection, job: usize) -> anyhow::Result<Verdict> {
        let tree = self
            .changes
            .tree(&hunks.with(&self.changes.always()), job)?;
        let mut is_reached = false;
        let outcome = self.judging.repeated(|| {
            let verdict = self
                .target
                .judge(&self.copies.run(&tree, job, &self.limits)?);
            is_reached |= verdict.is_reached;
            Ok(verdict.outcome)
        })?;
        self.console
            .detail(format!("{}: {outcome}", counted(hunks.len(), "hunk")));
        Ok(Verdict {
            outcome,
            is_reached,
        })
    }

    pub(super) fn verdict(&self, hunks: &Selection, job: usize) -> anyhow::Result<Verdict> {
        let known = || self.known.lock().expect("a panic ends the search");
        if let Some(verdict) = known().get(hunks) {
            return Ok(*verdict);
        }
        let verdict = self.run(hunks, job)?;
        known().insert(hunks.clone(), verdict);
        Ok(verdict)
    }

    /// The fewest of `hunks` that reach `goal` together with `base`. If it is interrupted, it leaves
    /// the best so far in a file.
    pub(super) fn search(
        &self,
        goal: Goal,
        hunks: Selection,
        base: &Selection,
    ) -> anyhow::Result<Selection> {
        let file = tempfile::Builder::new()
            .prefix("mergelens-changes-")
            .suffix(".patch")
            .tempfile()?;
        let search = Search {
            tries: self,
            goal,
            base,
            saved: file.path(),
        };
        search.save(&hunks)?;
        let result = minimize(hunks, &self.changes.related(), self.algorithm, &search);
        if interrupted() && goal == Goal::Failure {
            self.console.warn(format!(
                "the fewest failing hunks so far are in {}",
                file.keep()?.1.display()
            ));
        }
        result
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Goal {
    /// The test runs, whether it passes or fails.
    Verdict,
    Failure,
}

struct Search<'a> {
    tries: &'a Tries<'a>,
    goal: Goal,
    base: &'a Selection,
    saved: &'a Path,
}

impl Search<'_> {
    fn save(&self, hunks: &Selection) -> anyhow::Result<()> {
        let doing = if self.goal == Goal::Failure {
            "that fail"
        } else {
            "that let the test run"
        };
        self.tries.bar.set_message(format!(
            "{} {doing} after {} tries",
            counted(hunks.len(), "hunk"),
            self.tries.copies.runs()
        ));
        if self.goal == Goal::Failure {
            std::fs::write(self.saved, self.tries.changes.patch(hunks)?)?;
        }
        Ok(())
    }
}

impl Judge<Selection> for Search<'_> {
    type Error = anyhow::Error;

    fn run(&self, hunks: &Selection, job: usize) -> anyhow::Result<Outcome> {
        let verdict = self.tries.verdict(&hunks.with(self.base), job)?;
        Ok(match self.goal {
            Goal::Failure => verdict.outcome,
            Goal::Verdict if verdict.is_reached => Outcome::Fail,
            Goal::Verdict => Outcome::Unresolved,
        })
    }

    fn jobs(&self) -> usize {
        self.tries.jobs
    }

    fn observe(&self, hunks: &Selection, step: &Step) -> anyhow::Result<()> {
        if step.outcome == Outcome::Fail {
            self.save(hunks)
        } else {
            Ok(())
        }
    }
}
