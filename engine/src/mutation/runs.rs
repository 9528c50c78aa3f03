//! Runs tests on one mutant, until it is known whether they kill it.

use super::findings::Findings;
use super::planner::Entries;
use super::slots::{SlotBaseline, Slots};
use crate::code::{Code, SlotId};
use crate::context::Context;
use crate::error::Error;
use crate::sources::{Job, TestBuild, TestIndex, TestRun};
use crate::threads::{locked, unless_cancelled};
use mergelens_coverage_data::TestId;
use mergelens_harness::Trial;
use mergelens_mutate::{Budget, Effort, Patience, Reliability, TrialOutcome, Version};
use rayon::prelude::*;
use std::collections::{BTreeSet, HashSet};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// How many characters of a killer's message are kept.
const MESSAGE: usize = 2_000;
/// How many times as long a test may take when it is not optimized.
const UNOPTIMIZED: u32 = 20;

/// A program to run tests on: a build, perhaps with one switch on.
#[derive(Clone, Copy)]
pub(super) struct Program<'a> {
    pub(super) build: &'a dyn TestBuild,
    pub(super) switch: Option<SlotId>,
    pub(super) is_optimized: bool,
    /// Whether it holds a plain edit beside probes.
    pub(super) is_edited: bool,
}

pub(super) struct Runs<'a> {
    context: &'a Context<'a>,
    baseline: &'a SlotBaseline<'a>,
    entries: &'a Entries,
    /// By `TestId`.
    used: &'a [TestIndex],
    matrix: bool,
    reliability: Reliability,
    /// The switches under which a stack overflowed that the plain edit's frames might have fitted.
    overflowed: Mutex<HashSet<SlotId>>,
    /// The tests that have been seen to kill.
    killers: Mutex<BTreeSet<TestId>>,
    count: AtomicUsize,
}

impl<'a> Runs<'a> {
    pub(super) fn new(
        context: &'a Context<'a>,
        baseline: &'a SlotBaseline<'a>,
        entries: &'a Entries,
        used: &'a [TestIndex],
        matrix: bool,
    ) -> Self {
        Runs {
            context,
            baseline,
            entries,
            used,
            matrix,
            reliability: Reliability::new(used.len()),
            overflowed: Mutex::default(),
            killers: Mutex::default(),
            count: 0.into(),
        }
    }

    pub(super) fn index(&self, test: TestId) -> TestIndex {
        self.used[test.index()]
    }

    pub(super) fn effort(&self, test: TestId) -> Effort {
        self.baseline.records[&self.index(test)].effort
    }

    /// Whether a test reaches a slot with no switch on.
    pub(super) fn reaches(&self, test: TestId, slot: SlotId) -> bool {
        let row = self.baseline.records[&self.index(test)].row;
        self.baseline.spectrum.covers(row, Slots::element(slot))
    }

    /// How many runs of a test there have been.
    pub(super) fn count(&self) -> usize {
        self.count.load(Relaxed)
    }

    pub(super) fn has_overflowed(&self, switch: SlotId) -> bool {
        locked(&self.overflowed).contains(&switch)
    }

    pub(super) fn original(&self) -> Program<'a> {
        Program {
            build: &*self.baseline.build,
            switch: None,
            is_optimized: self.baseline.code.is_optimized(),
            is_edited: false,
        }
    }

    /// The sources of the build that holds the switches.
    pub(super) fn code(&self) -> &'a Code<'a> {
        &self.baseline.code
    }

    /// Runs `tests` in order and adds their results to `findings`, up to the first kill or for a matrix
    /// to the end. Gives up when the run `is_stopped`.
    pub(super) fn run(
        &self,
        mutant: Program,
        tests: &[TestId],
        findings: &mut Findings,
        is_stopped: &dyn Fn() -> bool,
    ) -> Result<(), Error> {
        let mut rest = tests;
        let mut is_settled = false;
        while !rest.is_empty() && !is_settled && !is_stopped() {
            // A second run of a test that seems to hang costs much, and another test may simply fail.
            let mut put_off: Vec<(TestId, TestRun)> = Vec::new();
            let mut patience = Patience::default();
            let mut outcome = Ok(());
            let wanted = rest.iter().take_while(|_| !is_stopped());
            let mut jobs = wanted.map(|&test| self.job(mutant, test));
            let mut report = |run: TestRun| {
                let test = *rest.split_off_first().expect("one result for each job");
                let mut effort = run.effort;
                let budget = self.job(mutant, test).budget.steps.unwrap_or_default();
                let may_run_again = budget < effort.steps || self.context.timeout.is_none();
                // A plain build counts no steps, and the clock would make the order vary.
                if run.hung() {
                    effort.steps = effort.steps.max(budget);
                } else if mutant.switch.is_none() {
                    effort.steps = self.effort(test).steps;
                }
                if !self.matrix && run.hung() && may_run_again {
                    put_off.push((test, run));
                } else {
                    outcome = self
                        .settle(mutant, test, run, findings)
                        .map(|it| is_settled = it);
                }
                outcome.is_ok() && !is_settled && (put_off.is_empty() || patience.outlasts(effort))
            };
            let ran = self
                .run_jobs(mutant, &mut jobs, &mut report)
                .and(outcome)
                .and_then(|()| {
                    for (test, run) in put_off {
                        is_settled = is_settled || self.settle(mutant, test, run, findings)?;
                    }
                    Ok(())
                });
            if unless_cancelled(ran)?.is_none() {
                break;
            }
        }
        Ok(())
    }

    /// Makes sure of one test's result, and adds it. Says whether no further test need be run.
    fn settle(
        &self,
        mutant: Program,
        test: TestId,
        mut run: TestRun,
        findings: &mut Findings,
    ) -> Result<bool, Error> {
        let mut job = self.job(mutant, test);
        // One test that surely hangs settles the outcome, so the rest need no second run.
        let is_known_to_hang = run.hung() && findings.hangs() > 0;
        let mut note_entries = |run: &TestRun| {
            let slots = run.visits.iter().map(|visit| visit.slot);
            let is_new = |&slot: &u32| !self.reaches(test, SlotId(slot));
            findings
                .entered
                .extend(self.entries.of(slots.filter(is_new)));
        };
        note_entries(&run);
        let user_limit = self.context.timeout.is_some();
        if run.hung()
            && !is_known_to_hang
            && let Some(budget) =
                Budget::for_slow_mutant(self.expected(mutant, test), run.effort, user_limit)
        {
            job.budget = budget;
            run = self.run_one(mutant, job)?;
            run.repeated |= run.hung();
            note_entries(&run);
        }
        let again = |version| {
            let program = match version {
                Version::Mutant => mutant,
                Version::Original => self.original(),
            };
            self.run_one(program, job).map(|run| outcome(&run))
        };
        let result = match self.context.tests.kind().can_be_unstable() {
            true => self
                .reliability
                .weigh(test, outcome(&run), run.repeated, again)?,
            false => outcome(&run),
        };
        findings.results.insert(test, result);
        if result == TrialOutcome::Passed {
            return Ok(false);
        }
        locked(&self.killers).insert(test);
        if let Some(failure) = run.failure.filter(|_| findings.failure.is_none()) {
            findings.failure = Some((test, failure.message.chars().take(MESSAGE).collect()));
        }
        Ok(!self.matrix)
    }

    /// Runs the tests that have killed, and `earlier` killers, on the original. Gives all that have
    /// failed there.
    pub(super) fn vet_killers(&self, earlier: BTreeSet<TestId>) -> Result<Vec<TestIndex>, Error> {
        if self.context.tests.kind().can_be_unstable() {
            let killers = &earlier | &locked(&self.killers);
            let original = self.original();
            let on_original =
                |test| Ok::<_, Error>(outcome(&self.run_one(original, self.job(original, test))?));
            let vet = |test| self.reliability.vet(test, || on_original(test));
            unless_cancelled(killers.into_par_iter().try_for_each(vet))?;
        }
        let flaky = self.reliability.unsteady().into_iter();
        Ok(flaky.map(|test| self.index(test)).collect())
    }

    fn run_one(&self, program: Program, job: Job) -> Result<TestRun, Error> {
        let mut result = None;
        self.run_jobs(program, &mut std::iter::once(job), &mut |run| {
            result = Some(run);
            true
        })?;
        Ok(result.expect("a runner gives a result for each job or an error"))
    }

    fn run_jobs(
        &self,
        program: Program,
        jobs: &mut dyn Iterator<Item = Job>,
        each: &mut dyn FnMut(TestRun) -> bool,
    ) -> Result<(), Error> {
        let switch = program.switch.map(|slot| slot.0);
        let trial = Trial {
            switches: switch.as_slice(),
            ..self.context.trial()
        };
        let mut runner = match switch.is_some() || program.is_edited {
            true => program.build.runner_with_entries(trial),
            false => program.build.runner(trial),
        };
        runner.run(jobs, &mut |run| {
            self.count.fetch_add(1, Relaxed);
            if run.overflow_may_be_ours {
                locked(&self.overflowed).extend(program.switch);
            }
            each(run)
        })
    }

    /// What the test would take on the original, if that were built like `program`.
    fn expected(&self, program: Program, test: TestId) -> Effort {
        let mut effort = self.effort(test);
        if self.baseline.code.is_optimized() && !program.is_optimized {
            effort.time *= UNOPTIMIZED;
        }
        effort
    }

    fn job(&self, program: Program, test: TestId) -> Job {
        let mut budget = Budget::for_mutant(self.expected(program, test));
        budget.time = self.context.timeout.or(budget.time);
        let test = self.index(test);
        Job { test, budget }
    }
}

fn outcome(run: &TestRun) -> TrialOutcome {
    match run.failed() {
        true if run.hung() => TrialOutcome::Hung,
        true => TrialOutcome::Failed,
        false => TrialOutcome::Passed,
    }
}
