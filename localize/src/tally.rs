//! Counts how many failing and passing tests ran each element.

use crate::Counts;
use mergelens_coverage_data::{Outcome, Run, TestId};

/// The counts of every element over two sets of tests.
pub(crate) struct Tally<'a> {
    pub(crate) failed: Vec<u32>,
    failing: u32,
    passed: &'a Passing,
}

/// The passing side of a [`Tally`], which all groups share.
pub(crate) struct Passing {
    counts: Vec<u32>,
    pub(crate) total: u32,
}

impl Passing {
    pub(crate) fn of(run: &Run, only_derived: bool) -> Passing {
        let passed = || {
            run.tests.iter().filter(|test| {
                test.outcome == Outcome::Passed && (!only_derived || test.derived_from.is_some())
            })
        };
        Passing {
            counts: run
                .spectrum
                .count(run.elements.len(), passed().map(|test| test.row)),
            total: passed().count() as u32,
        }
    }
}

impl<'a> Tally<'a> {
    pub(crate) fn new(run: &Run, failures: &[TestId], passed: &'a Passing) -> Tally<'a> {
        let failed = run.spectrum.count(
            run.elements.len(),
            failures.iter().map(|&id| run.test(id).row),
        );
        Tally {
            failed,
            failing: failures.len() as u32,
            passed,
        }
    }

    pub(crate) fn counts(&self, element: usize) -> Counts {
        Counts {
            ef: self.failed[element],
            ep: self.passed.counts[element],
            failing: self.failing,
            passing: self.passed.total,
        }
    }
}
