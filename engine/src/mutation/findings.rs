//! What the tests have shown about one mutant so far, and which of it outlasts an edit.

use mergelens_coverage_data::{MutantOutcome, TestId};
use mergelens_mutate::{Impact, ItemId, Judgment, TrialOutcome, judge};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::convert::Infallible;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Findings {
    pub(super) results: BTreeMap<TestId, TrialOutcome>,
    /// What the first killer said.
    pub(super) failure: Option<(TestId, String)>,
    /// The functions that those runs entered, beyond what their tests do on the original. For a
    /// build of its own, also the items that use what it changes.
    pub(super) entered: BTreeSet<ItemId>,
    pub(super) is_of_own_build: bool,
    /// Whether `entered` is incomplete, as after a build with no probes.
    pub(super) lacks_entries: bool,
    /// The outcome, if that build gave no tests to run.
    pub(super) unbuilt: Option<MutantOutcome>,
    /// A test that killed it before some edit.
    last_killer: Option<TestId>,
}

impl Findings {
    pub(super) fn killer(&self) -> Option<TestId> {
        let mut results = self.results.iter();
        (results.find(|(_, it)| **it != TrialOutcome::Passed)).map(|(test, _)| *test)
    }

    pub(super) fn hangs(&self) -> usize {
        self.results
            .values()
            .filter(|it| **it == TrialOutcome::Hung)
            .count()
    }

    /// Those of the `tests` that must still be run, in order.
    pub(super) fn pending(&self, tests: &[TestId], matrix: bool) -> Vec<TestId> {
        let kills = |test| {
            self.results
                .get(test)
                .is_some_and(|it| *it != TrialOutcome::Passed)
        };
        if !matrix && tests.iter().any(kills) {
            return Vec::new();
        }
        let mut pending = tests.to_vec();
        pending.retain(|test| !self.results.contains_key(test));
        pending.sort_by_key(|test| Some(*test) != self.last_killer);
        pending
    }

    /// Not run, if results that it needs are lacking.
    pub(super) fn judgment(&self, tests: &[TestId], matrix: bool) -> Judgment {
        let mut tests = tests.to_vec();
        tests.sort_by_key(|test| !self.results.contains_key(test));
        let Ok(judgment) = judge(&tests, matrix, |each| {
            let _ = tests
                .iter()
                .map_while(|test| self.results.get(test))
                .all(|it| each(*it));
            Ok::<_, Infallible>(())
        });
        judgment
    }

    /// Leaves only the last killer.
    pub(super) fn forget(&mut self) {
        *self = Findings {
            last_killer: self.killer().or(self.last_killer),
            ..Findings::default()
        };
    }

    /// Drops what an edit may have changed. The `stale` tests may now run otherwise on the original.
    pub(super) fn undergo(&mut self, impact: &Impact, stale: impl Fn(TestId) -> bool) {
        // Of several hangs, only the first was made sure of.
        if self.hangs() > 1
            || self.entered.iter().any(|&item| impact.affects(item))
            || (self.lacks_entries && impact.reaches_product())
            || (self.unbuilt.is_some() && !impact.only_adds_tests())
        {
            return self.forget();
        }
        self.last_killer = self.killer().or(self.last_killer);
        self.results.retain(|&test, _| !stale(test));
        self.failure.take_if(|(test, _)| stale(*test));
    }

    /// Follows the tests to their `new` numbers, and drops those that have none.
    pub(super) fn renumber(&mut self, new: impl Fn(TestId) -> Option<TestId>) {
        let results = self.results.iter();
        self.results = results
            .filter_map(|(&test, &it)| Some((new(test)?, it)))
            .collect();
        self.failure = (self.failure.take()).and_then(|(test, words)| Some((new(test)?, words)));
        self.last_killer = self.last_killer.and_then(new);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use TrialOutcome::*;

    #[test]
    fn known_results_are_not_run_again_and_the_last_killer_comes_first() {
        let tests = [0, 1, 2].map(TestId);
        let mut findings = Findings::default();
        findings
            .results
            .extend([(tests[0], Passed), (tests[2], Failed)]);
        assert_eq!(findings.pending(&tests, false), []);
        assert_eq!(findings.pending(&tests, true), [tests[1]]);
        assert_eq!(findings.judgment(&tests, false).killed_by, [tests[2]]);
        assert_eq!(
            findings.judgment(&tests, true).outcome,
            MutantOutcome::NotRun
        );

        let mut without_killer = findings.clone();
        without_killer.renumber(|test| (test != tests[2]).then_some(TestId(test.0 + 1)));
        assert_eq!(without_killer.pending(&tests, false), [tests[0], tests[2]]);

        findings.forget();
        assert_eq!(findings.pending(&tests, false), [2, 0, 1].map(TestId));
    }
}
