//! What the engine asks of any source of tests. A test is named by its index there.

use super::Code;
use mergelens_coverage_data::{Example, Failure, Outcome, Place};
use mergelens_harness::process::Limits;
use mergelens_harness::{Trial, Visit};
use std::time::Duration;

/// Cargo's tests, or cases that we generate.
pub(crate) trait Tests: Sync {
    /// Builds `code` for all tests, or for `only` some. The first build must be for all.
    fn build<'e>(
        &'e self,
        code: &mut Code<'e>,
        only: Option<&[usize]>,
        limits: Limits,
        progress: &dyn Fn(&str),
    ) -> anyhow::Result<Box<dyn Bench + 'e>>;

    /// The tests as they are reported, known once they have been built. Equal cases share an index.
    fn listed(&self) -> Vec<Listed>;

    /// Whether these are the project's own tests: a process each, able to be flaky or to depend on how
    /// they were built. Generated cases are many, quick and plain functions of their input.
    fn are_the_projects(&self) -> bool;

    /// Whether a failure means that the project is broken. A fuzzer's finds are meant to fail.
    fn should_all_pass(&self) -> bool {
        self.are_the_projects()
    }

    fn default_timeout(&self) -> Duration;

    /// Whether a test does so much work outside the counted steps, in the standard library for one,
    /// that even the ranking's capped experiments pay for optimizing.
    fn are_heavy(&self) -> bool {
        false
    }

    /// Whether there will be enough work to pay for optimizing the project, if each is run `times`.
    fn repay_optimizing(&self, _times: usize) -> bool {
        false
    }

    /// Whether building this test takes a compiler run of its own.
    fn is_slow_to_build(&self, _test: usize) -> bool {
        false
    }
}

pub(crate) struct Listed {
    pub(crate) name: String,
    /// None for a test that is ignored.
    pub(crate) index: Option<usize>,
}

pub(crate) struct Shrunk {
    pub(crate) smallest: usize,
    pub(crate) tries: Vec<usize>,
}

/// One build of the tests.
pub(crate) trait Bench: Sync {
    /// Something for one thread to run tests with, all under `trial`.
    fn runner<'b>(&'b self, trial: Trial<'b>) -> anyhow::Result<Box<dyn Runner + 'b>>;

    /// Shrinks a failing test's input; none if it has no input. Each try becomes a test with an index.
    fn shrink(&self, _test: usize) -> anyhow::Result<Option<Shrunk>> {
        Ok(None)
    }

    /// A failing test's input and what went wrong with it, with a measure of its size.
    fn example(&self, _test: usize) -> anyhow::Result<Option<(usize, Example)>> {
        Ok(None)
    }
}

pub(crate) trait Runner {
    /// Runs the jobs in order, giving each one's result to `each` until that returns false.
    fn run(
        &mut self,
        jobs: &mut dyn Iterator<Item = Job>,
        each: &mut dyn FnMut(Ran) -> bool,
    ) -> anyhow::Result<()>;

    fn run_one(&mut self, job: Job) -> anyhow::Result<Ran> {
        let mut result = None;
        self.run(&mut std::iter::once(job), &mut |ran| {
            result.replace(ran).is_none()
        })?;
        Ok(result.expect("a runner gives a result for each job or an error"))
    }
}

/// A test to run, with limits in place of the usual ones.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Job {
    pub(crate) test: usize,
    pub(crate) steps: Option<u64>,
    pub(crate) time: Option<Duration>,
}

impl From<usize> for Job {
    fn from(test: usize) -> Job {
        Job {
            test,
            steps: None,
            time: None,
        }
    }
}

/// One run of one test.
#[derive(Clone, Debug)]
pub(crate) struct Ran {
    /// Passed, failed or inconclusive.
    pub(crate) outcome: Outcome,
    /// Whether it failed by passing its step budget or time limit.
    pub(crate) hung: bool,
    /// Whether it passed alone, after failing beside other tests.
    pub(crate) failed_in_company: bool,
    /// Whether a failure has been seen twice running.
    pub(crate) repeated: bool,
    pub(crate) failure: Option<Failure>,
    /// Where its last panic was.
    pub(crate) panicked_at: Option<Place>,
    /// For a failure, a hash of what the test said or the code gave.
    pub(crate) digest: u64,
    pub(crate) steps: u64,
    pub(crate) elapsed: Duration,
    pub(crate) visits: Vec<Visit>,
}

impl Ran {
    pub(crate) fn failed(&self) -> bool {
        self.outcome == Outcome::Failed
    }
}

pub(super) fn digest(value: impl std::hash::Hash) -> u64 {
    use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}
