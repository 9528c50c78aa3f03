//! Telling a kill from a test that fails by itself.
//!
//! A failure counts once it has happened twice running. A test that failed once only is examined, on
//! the original and on the mutant. At the end each killer must also pass on the original, which shows
//! up a test that something left behind has spoilt for good.

use crate::Verdict;
use mergelens_coverage_data::TestId;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

/// How often a test that wavered is run on the original.
const CONTROLS: u32 = 20;
/// If it is steady there, the mutant may be what fails by chance, as a race would. It is killed if it
/// fails this often in so many further runs.
const FURTHER_FAILURES: u32 = 2;
const FURTHER_RUNS: u32 = 10;
/// How many times a killer must have passed, on the original or on other mutants, to be believed.
const PASSES: u32 = 5;

/// What a test is to be run on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Version {
    /// The mutant that it failed on.
    Mutant,
    /// The code as it is.
    Original,
}

#[derive(Default)]
struct Witness {
    passes: AtomicU32,
    unsteady: AtomicBool,
}

/// How far each test can be believed.
pub struct Witnesses(Vec<Witness>);

impl Witnesses {
    /// For this many tests.
    pub fn new(tests: usize) -> Witnesses {
        Witnesses((0..tests).map(|_| Witness::default()).collect())
    }

    /// What to make of a test's `verdict` on a mutant, which is `repeated` if two runs have given it
    /// already. An unsteady test's failures count as passes.
    pub fn weigh<E>(
        &self,
        test: TestId,
        verdict: Verdict,
        repeated: bool,
        mut run: impl FnMut(Version) -> Result<Verdict, E>,
    ) -> Result<Verdict, E> {
        let witness = &self.0[test.index()];
        if verdict == Verdict::Passed || witness.unsteady.load(Relaxed) {
            witness.passes.fetch_add(1, Relaxed);
            return Ok(Verdict::Passed);
        }
        if repeated || run(Version::Mutant)? != Verdict::Passed {
            return Ok(verdict);
        }
        if !witness.holds(CONTROLS, || run(Version::Original))? {
            return Ok(Verdict::Passed);
        }
        let mut failures = 0;
        for _ in 0..FURTHER_RUNS {
            failures += u32::from(run(Version::Mutant)? != Verdict::Passed);
            if failures == FURTHER_FAILURES {
                return Ok(verdict);
            }
        }
        Ok(Verdict::Passed)
    }

    /// Runs a killer on the original, once all mutants have had their turn.
    pub fn vet<E>(&self, test: TestId, run: impl FnMut() -> Result<Verdict, E>) -> Result<(), E> {
        let witness = &self.0[test.index()];
        let wanting = PASSES.saturating_sub(witness.passes.load(Relaxed));
        witness.holds(wanting.max(1), run).map(drop)
    }

    /// The tests that have failed on the original.
    pub fn unsteady(&self) -> Vec<TestId> {
        let tests = (0..).map(TestId).zip(&self.0);
        let unsteady = tests.filter(|(_, witness)| witness.unsteady.load(Relaxed));
        unsteady.map(|(test, _)| test).collect()
    }
}

impl Witness {
    /// Whether it passes on the original so many `times` running.
    fn holds<E>(&self, times: u32, mut run: impl FnMut() -> Result<Verdict, E>) -> Result<bool, E> {
        for _ in 0..times {
            if run()? != Verdict::Passed {
                self.unsteady.store(true, Relaxed);
                return Ok(false);
            }
            self.passes.fetch_add(1, Relaxed);
        }
        Ok(true)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Verdict::*;

    const TEST: TestId = TestId(1);

    /// Plays `x` as a failure and `.` as a pass, and fails if it is asked for more.
    fn script(runs: &str) -> impl Iterator<Item = Verdict> + '_ {
        runs.chars()
            .map(|run| if run == 'x' { Failed } else { Passed })
    }

    /// The verdict on a test that hung, and whether it is found unsteady. Both scripts must be used up.
    fn weighed(on_mutant: &str, on_original: &str) -> (Verdict, bool) {
        let (witnesses, mut mutant, mut original) =
            (Witnesses::new(2), script(on_mutant), script(on_original));
        let verdict = witnesses.weigh(TEST, Hung, false, |version| match version {
            Version::Mutant => mutant.next().ok_or(()),
            Version::Original => original.next().ok_or(()),
        });
        assert_eq!((mutant.count(), original.count()), (0, 0));
        (verdict.unwrap(), witnesses.unsteady() == [TEST])
    }

    #[test]
    fn a_failure_counts_only_if_the_mutant_is_its_cause() {
        let steady = ".".repeat(20);
        assert_eq!(weighed("x", ""), (Hung, false));
        assert_eq!(weighed(".", "..x"), (Passed, true));
        assert_eq!(weighed("..x..x", &steady), (Hung, false));
        assert_eq!(weighed("..x........", &steady), (Passed, false));
    }

    #[test]
    fn passes_and_repeated_failures_need_no_more_runs() {
        let witnesses = Witnesses::new(2);
        let weigh = |verdict, repeated| witnesses.weigh(TEST, verdict, repeated, |_| Err(()));
        assert_eq!(weigh(Passed, false), Ok(Passed));
        assert_eq!(weigh(Failed, true), Ok(Failed));
        witnesses.vet(TEST, || Ok::<_, ()>(Failed)).unwrap();
        assert_eq!(weigh(Failed, true), Ok(Passed));
    }

    #[test]
    fn a_killer_makes_up_its_passes_and_always_runs_once_more() {
        let witnesses = Witnesses::new(2);
        witnesses.weigh(TEST, Passed, false, |_| Err(())).unwrap();
        for runs in ["....", "."] {
            let mut original = script(runs);
            witnesses.vet(TEST, || original.next().ok_or(())).unwrap();
            assert_eq!(original.count(), 0);
        }
        assert_eq!(witnesses.unsteady(), []);
    }
}
