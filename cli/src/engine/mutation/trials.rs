//! Runs tests on mutants, and writes down what they find.

use super::ledger::Ledger;
use super::route::{Entry, Route};
use super::{Settings, Slots};
use crate::engine::baseline::{BATCHES, Baseline, Record};
use crate::engine::{Bench, Engine, Job, Ran, unless_interrupted};
use indicatif::ProgressBar;
use mergelens_coverage_data::{ElementId, TestId};
use mergelens_harness::Trial;
use mergelens_harness::process::interrupted;
use mergelens_mutate::{Fate, Reach, Verdict, Version, Witnesses, judge};
use mergelens_reports::terminal::counted;
use rayon::prelude::*;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// A mutant has hung once a test takes this many times the original's steps or time, and a margin more.
const FACTOR: u32 = 5;
/// A short test can grow by far more and still end, so up to this many steps count fourfold.
const SHORT: u64 = 5_000_000;
const STEP_MARGIN: u64 = 2_000_000;
/// The clock only has to catch what takes no steps: deadlocks, sleeps, and loops inside dependencies.
const TIME_MARGIN: Duration = Duration::from_secs(1);
/// CI services end a job that says nothing for long.
const SILENCE: Duration = Duration::from_secs(60);

pub(super) struct Trials<'a, 'e> {
    pub(super) engine: &'e Engine<'e>,
    pub(super) settings: &'a Settings<'a>,
    baseline: &'a Baseline<'a, Slots>,
    entries: &'a [Entry<'a>],
    /// By `TestId`: the test's index.
    pub(super) used: &'a [usize],
    witnesses: Witnesses,
    ledger: Mutex<&'a mut Ledger<'e>>,
    /// How many mutants can count in the score, at most.
    scorable: usize,
    survivors: AtomicUsize,
    runs: AtomicUsize,
    bar: ProgressBar,
    /// When progress was last told in words, where no bar is drawn.
    told: Mutex<Instant>,
}

impl<'a, 'e> Trials<'a, 'e> {
    pub(super) fn new(
        engine: &'e Engine<'e>,
        settings: &'a Settings<'a>,
        baseline: &'a Baseline<'a, Slots>,
        entries: &'a [Entry<'a>],
        used: &'a [usize],
        ledger: &'a mut Ledger<'e>,
    ) -> Self {
        let (mut open, mut survivors) = (0, 0);
        for entry in entries {
            match (ledger.fate(entry.mutant), entry.route) {
                (Some(fate), _) => survivors += usize::from(fate.outcome.survived()),
                (None, Route::Settled(outcome)) => ledger.record(entry.mutant, &outcome.into()),
                (None, _) => open += 1,
            }
        }
        Trials {
            engine,
            settings,
            baseline,
            entries,
            used,
            witnesses: Witnesses::new(used.len()),
            ledger: Mutex::new(ledger),
            scorable: entries
                .iter()
                .filter(|it| !matches!(it.route, Route::Settled(_)))
                .count(),
            survivors: survivors.into(),
            runs: 0.into(),
            told: Mutex::new(Instant::now()),
            bar: engine.console.progress("Mutating", Some(open)),
        }
    }

    /// The mutants that have no outcome yet.
    pub(super) fn open(&self) -> Vec<&'a Entry<'a>> {
        let ledger = self.ledger();
        let is_open = |entry: &&Entry| ledger.fate(entry.mutant).is_none();
        self.entries.iter().filter(is_open).collect()
    }

    pub(super) fn switched(&self, reach: &Reach) -> anyhow::Result<()> {
        let (started, tried) = (Instant::now(), AtomicUsize::new(0));
        let try_one = |entry: &Entry| {
            let Route::Switch {
                slot,
                at_compile_time,
            } = entry.route
            else {
                return anyhow::Ok(());
            };
            if self.is_stopped() {
                return Ok(());
            }
            let (tests, reached_by) = self.tests_for(reach, Some(slot));
            let fate = judge(&tests, self.settings.matrix, |each| {
                self.run(&*self.baseline.bench, &[slot], &tests, each)
                    .map(drop)
            })?;
            tried.fetch_add(1, Relaxed);
            if !(at_compile_time && fate.outcome.survived()) {
                self.record(entry, &Fate { reached_by, ..fate });
            }
            Ok(())
        };
        let open = self.open().into_par_iter();
        open.with_max_len(1).try_for_each(try_one)?;
        self.engine.console.detail(format!(
            "tried {} by their switches in {:.2?}, with {}",
            counted(tried.into_inner(), "mutant"),
            started.elapsed(),
            counted(self.runs.load(Relaxed), "test run")
        ));
        Ok(())
    }

    /// The tests to try on a mutant at `slot`, in order, and how many of them were seen to reach it.
    pub(super) fn tests_for(&self, reach: &Reach, slot: Option<u32>) -> (Vec<TestId>, u32) {
        let mut tests = reach.tests(slot.map(ElementId));
        let reached_by = tests.len();
        // Generated cases share processes, in which only the first to need a lazy value is seen to
        // compute it. So code that few reach may still matter to all. Crashes add processes.
        if !self.engine.tests.are_the_projects() && (1..=2 * BATCHES).contains(&reached_by) {
            let others = reach.tests(None).into_iter();
            tests.extend(
                others
                    .filter(|test| !tests.contains(test))
                    .collect::<Vec<_>>(),
            );
        }
        (tests, reached_by as u32)
    }

    /// Runs the tests that have killed on the original, and gives the indices of all that failed there.
    pub(super) fn vet_killers(self) -> anyhow::Result<Vec<usize>> {
        if self.engine.tests.are_the_projects() {
            let killers = self.ledger().killers();
            let vet = |test| {
                (self.witnesses).vet(test, || self.run_one(&*self.baseline.bench, &[], test))
            };
            unless_interrupted(killers.into_par_iter().try_for_each(vet))?;
        }
        let unsteady = self.witnesses.unsteady().into_iter();
        Ok(unsteady.map(|test| self.used[test.index()]).collect())
    }

    pub(super) fn is_stopped(&self) -> bool {
        let (survivors, all) = (self.survivors.load(Relaxed) as f64, self.scorable as f64);
        let is_out_of_reach = |least| (all - survivors) * 100.0 < least * all;
        interrupted() || self.settings.give_up_below.is_some_and(is_out_of_reach)
    }

    pub(super) fn record(&self, entry: &Entry, fate: &Fate) {
        self.ledger().record(entry.mutant, fate);
        self.bar.inc(1);
        if fate.outcome.survived() {
            let survivors = self.survivors.fetch_add(1, Relaxed) + 1;
            self.bar.set_message(format!("{survivors} survived"));
        }
        let mut told = self.told.lock().unwrap_or_else(PoisonError::into_inner);
        if self.bar.is_hidden() && told.elapsed() > SILENCE {
            *told = Instant::now();
            let (done, all) = (self.bar.position(), self.bar.length().unwrap_or_default());
            let survivors = self.survivors.load(Relaxed);
            (self.engine.console).note(format!(
                "tried {done} of {all} mutants; {survivors} survived"
            ));
        }
    }

    /// Runs `tests` until `each` has had enough, and says whether it has not.
    pub(super) fn run(
        &self,
        bench: &dyn Bench,
        switches: &[u32],
        tests: &[TestId],
        each: &mut dyn FnMut(Verdict) -> bool,
    ) -> anyhow::Result<bool> {
        let weigh = |test: TestId, ran: &Ran| {
            if !self.engine.tests.are_the_projects() {
                return Ok(verdict(ran));
            }
            let again = |version| match version {
                Version::Mutant => self.run_one(bench, switches, test),
                Version::Original => self.run_one(&*self.baseline.bench, &[], test),
            };
            (self.witnesses).weigh(test, verdict(ran), ran.repeated, again)
        };
        let (mut next, mut wants_more) = (tests.iter(), Ok(true));
        let mut report = |ran: Ran| {
            self.runs.fetch_add(1, Relaxed);
            let test = *next.next().expect("one result for each job");
            wants_more = weigh(test, &ran).map(&mut *each);
            matches!(wants_more, Ok(true))
        };
        let tests = tests.iter().take_while(|_| !self.is_stopped());
        let mut runner = bench.runner(self.trial(switches))?;
        unless_interrupted(runner.run(&mut tests.map(|&test| self.job(test)), &mut report))?;
        Ok(unless_interrupted(wants_more)?.unwrap_or(false))
    }

    fn run_one(
        &self,
        bench: &dyn Bench,
        switches: &[u32],
        test: TestId,
    ) -> anyhow::Result<Verdict> {
        self.runs.fetch_add(1, Relaxed);
        let ran = bench
            .runner(self.trial(switches))?
            .run_one(self.job(test))?;
        Ok(verdict(&ran))
    }

    fn trial<'t>(&self, switches: &'t [u32]) -> Trial<'t> {
        Trial {
            switches,
            alone: self.engine.serial,
            ..Trial::default()
        }
    }

    fn job(&self, test: TestId) -> Job {
        let test = self.used[test.index()];
        let Record { steps, elapsed, .. } = self.baseline.records[&test];
        let steps = steps.saturating_add(3 * steps.min(SHORT));
        Job {
            test,
            steps: Some(
                steps
                    .saturating_mul(FACTOR.into())
                    .saturating_add(STEP_MARGIN),
            ),
            time: match self.engine.own_timeout {
                true => self.engine.limits.time,
                false => Some((elapsed + elapsed.min(TIME_MARGIN)) * FACTOR + TIME_MARGIN),
            },
        }
    }

    fn ledger(&self) -> MutexGuard<'_, &'a mut Ledger<'e>> {
        self.ledger.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn verdict(ran: &Ran) -> Verdict {
    match ran.failed() {
        true if ran.hung => Verdict::Hung,
        true => Verdict::Failed,
        false => Verdict::Passed,
    }
}
