//! Which tests to run on each mutant, in what order, and when to stop.

use mergelens_coverage_data::{ElementId, MutantOutcome, RowId, Spectrum, TestId};
use rayon::prelude::*;
use std::collections::HashMap;

/// Neighbouring mutants are tried one after another, in runs of at most this many, so that each can
/// start with the tests that killed the last. Runs share nothing, so results never depend on timing.
const NEIGHBOURS: usize = 16;

/// Up to this many steps, what a test costs is mostly its start.
const CHEAP_STEPS: u64 = 200_000;

/// What the passing tests reached when no mutant was on.
pub struct Reach {
    spectrum: Spectrum,
    /// Likeliest killers first.
    tests: Vec<(TestId, RowId)>,
}

impl Reach {
    /// `tests` gives each test's row in `spectrum`, whose elements are the places that mutants are at,
    /// and the steps that it took.
    pub fn new(spectrum: Spectrum, tests: impl IntoIterator<Item = (TestId, RowId, u64)>) -> Reach {
        let mut rows: HashMap<RowId, (usize, usize)> = HashMap::new();
        let mut keyed = Vec::new();
        for (test, row, steps) in tests {
            let (breadth, earlier) = rows
                .entry(row)
                .or_insert_with(|| (spectrum.elements(row).count(), 0));
            // Cheap before costly; a new path before one already tried; then the test that runs the
            // least, since it is aimed most directly at what it does run.
            keyed.push((
                ((steps / CHEAP_STEPS).checked_ilog2(), *earlier, *breadth),
                test,
                row,
            ));
            *earlier += 1;
        }
        keyed.sort();
        Reach {
            spectrum,
            tests: keyed
                .into_iter()
                .map(|(_, test, row)| (test, row))
                .collect(),
        }
    }

    /// The tests that reach a place, or with none given all tests, likeliest killer first.
    pub fn tests(&self, place: Option<ElementId>) -> Vec<TestId> {
        let reaches = |row| place.is_none_or(|place| self.spectrum.covers(row, place));
        self.tests
            .iter()
            .filter(|(_, row)| reaches(*row))
            .map(|(test, _)| *test)
            .collect()
    }
}

/// How a test ended on a mutant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It did not notice.
    Passed,
    /// It failed or crashed.
    Failed,
    /// It passed its step budget or time limit.
    Hung,
}

/// Runs tests on mutants.
pub trait Lab: Sync {
    /// Why a test could not be run.
    type Error: Send;

    /// Runs the tests in order on a mutant, giving each verdict to `each` until that returns false. A
    /// lab that has been told to stop returns sooner.
    fn run(
        &self,
        mutant: usize,
        tests: &[TestId],
        each: &mut dyn FnMut(TestId, Verdict) -> bool,
    ) -> Result<(), Self::Error>;

    /// Hears each mutant's fate as soon as it is known.
    fn judged(&self, _mutant: usize, _fate: &Fate) {}
}

/// What the tests made of one mutant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fate {
    /// Caught, timeout, missed, uncovered, or not run if the lab stopped early.
    pub outcome: MutantOutcome,
    /// The tests that killed it.
    pub killed_by: Vec<TestId>,
    /// How many tests reach it.
    pub reached_by: u32,
}

/// A mutant to be judged.
#[derive(Clone, Copy, Debug)]
pub struct Suspect<'a> {
    /// The lab's number for it.
    pub mutant: usize,
    /// The element that tests must reach to notice it; none if any test might.
    pub place: Option<ElementId>,
    /// Mutants in a row with the same function are neighbours.
    pub function: &'a str,
}

/// Judges the mutants, on all of rayon's threads. With `matrix` every reaching test is run, and
/// otherwise none after the first kill.
pub fn judge<L: Lab>(
    suspects: &[Suspect],
    reach: &Reach,
    matrix: bool,
    lab: &L,
) -> Result<Vec<Fate>, L::Error> {
    let runs: Vec<_> = suspects
        .chunk_by(|a, b| a.function == b.function)
        .flat_map(|same| same.chunks(NEIGHBOURS))
        .collect();
    let judge_run = |neighbours: &[Suspect]| {
        let mut killers: Vec<TestId> = Vec::new();
        let judge_next = |suspect: &Suspect| {
            let mut tests = reach.tests(suspect.place);
            for killer in &killers {
                if let Some(position) = tests.iter().position(|test| test == killer) {
                    tests[..=position].rotate_right(1);
                }
            }
            let fate = judge_one(suspect.mutant, &tests, matrix, lab)?;
            killers.extend(fate.killed_by.first().filter(|_| !matrix));
            lab.judged(suspect.mutant, &fate);
            Ok(fate)
        };
        neighbours
            .iter()
            .map(judge_next)
            .collect::<Result<Vec<_>, _>>()
    };
    Ok(runs
        .into_par_iter()
        .with_max_len(1)
        .map(judge_run)
        .collect::<Result<Vec<_>, _>>()?
        .concat())
}

fn judge_one<L: Lab>(
    mutant: usize,
    tests: &[TestId],
    matrix: bool,
    lab: &L,
) -> Result<Fate, L::Error> {
    let (mut killed_by, mut failed, mut ran) = (Vec::new(), false, 0);
    if !tests.is_empty() {
        lab.run(mutant, tests, &mut |test, verdict| {
            ran += 1;
            failed |= verdict == Verdict::Failed;
            killed_by.extend((verdict != Verdict::Passed).then_some(test));
            matrix || killed_by.is_empty()
        })?;
    }
    killed_by.sort();
    let outcome = match () {
        () if tests.is_empty() => MutantOutcome::Uncovered,
        () if ran < tests.len() && (matrix || killed_by.is_empty()) => MutantOutcome::NotRun,
        () if failed => MutantOutcome::Caught,
        () if killed_by.is_empty() => MutantOutcome::Missed,
        () => MutantOutcome::Timeout,
    };
    Ok(Fate {
        outcome,
        killed_by,
        reached_by: tests.len() as u32,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use MutantOutcome::*;
    use std::sync::Mutex;

    /// Test 2 fails on mutants 0 and 1, and test 1 hangs on mutants 1 and 2. It stops early on mutant 5.
    #[derive(Default)]
    struct Script(Mutex<Vec<(usize, u32)>>);

    impl Lab for Script {
        type Error = ();

        fn run(
            &self,
            mutant: usize,
            tests: &[TestId],
            each: &mut dyn FnMut(TestId, Verdict) -> bool,
        ) -> Result<(), ()> {
            for &test in tests.iter().take(if mutant == 5 { 1 } else { usize::MAX }) {
                self.0.lock().unwrap().push((mutant, test.0));
                let verdict = match (mutant, test.0) {
                    (0 | 1, 2) => Verdict::Failed,
                    (1 | 2, 1) => Verdict::Hung,
                    _ => Verdict::Passed,
                };
                if !each(test, verdict) {
                    break;
                }
            }
            Ok(())
        }
    }

    fn reach(rows: &[(&[u32], u64)]) -> Reach {
        let mut spectrum = Spectrum::default();
        let row = |(test, (places, steps)): (u32, &(&[u32], u64))| {
            (
                TestId(test),
                spectrum.intern(places.iter().copied().map(ElementId)),
                *steps,
            )
        };
        let tests: Vec<_> = (0..).zip(rows).map(row).collect();
        Reach::new(spectrum, tests)
    }

    fn judge_six(matrix: bool) -> (Vec<Fate>, Vec<(usize, u32)>) {
        let reach = reach(&[(&[0], 1), (&[0, 1], 1), (&[0, 1, 2], 1)]);
        let suspect = |mutant| Suspect {
            mutant,
            place: Some(ElementId(if mutant == 4 { 9 } else { 0 })),
            function: "f",
        };
        let lab = Script::default();
        (
            judge(
                &(0..6).map(suspect).collect::<Vec<_>>(),
                &reach,
                matrix,
                &lab,
            )
            .unwrap(),
            lab.0.into_inner().unwrap(),
        )
    }

    #[test]
    fn stops_at_the_first_kill_and_starts_with_the_last_killer() {
        let (fates, ran) = judge_six(false);
        assert_eq!(
            fates.iter().map(|fate| fate.outcome).collect::<Vec<_>>(),
            [Caught, Caught, Timeout, Missed, Uncovered, NotRun]
        );
        assert_eq!(
            ran[..8],
            [
                (0, 0),
                (0, 1),
                (0, 2),
                (1, 2),
                (2, 2),
                (2, 0),
                (2, 1),
                (3, 1)
            ]
        );
    }

    #[test]
    fn a_matrix_has_every_killer() {
        let fate = Fate {
            outcome: Caught,
            killed_by: vec![TestId(1), TestId(2)],
            reached_by: 3,
        };
        assert_eq!(judge_six(true).0[1], fate);
    }

    #[test]
    fn cheap_new_and_narrow_tests_come_first() {
        let reach = reach(&[
            (&[0], 9_000_000),
            (&[0, 1, 2], 5),
            (&[0, 1], 5),
            (&[0, 1], 5),
            (&[3], 5),
        ]);
        assert_eq!(reach.tests(Some(ElementId(0))), [2, 1, 3, 0].map(TestId));
        assert_eq!(reach.tests(None).len(), 5);
    }
}
