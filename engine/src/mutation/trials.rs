//! Tries the mutants that have no outcome yet, and writes down what is found.

use super::cache::Cache;
use super::findings::Findings;
use super::known::{KnownMutant, Verdict};
use super::options::MutateOptions;
use super::route::{PlannedMutant, Route, planned};
use super::runs::{Program, Runs};
use super::slots::{SlotBaseline, Slots};
use crate::baseline::BATCHES;
use crate::code::SlotId;
use crate::context::Context;
use crate::error::Error;
use crate::event::{Event, Stage};
use crate::progress::Progress;
use crate::sources::TestIndex;
use crate::threads::locked;
use mergelens_coverage_data::{MutantOutcome, TestId};
use mergelens_harness::process::interrupted;
use mergelens_mutate::{Effort, Impact, ItemId, Judgment, Outline, Reach, is_quick};
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

/// How many of the tests that reach a mutant are named in the result.
const NAMED: usize = 20;
const SAME_VALUE: &str =
    "the constant has the same value with this edit, so no test can kill it here";

pub(super) struct Trials<'a, 'c> {
    pub(super) context: &'c Context<'c>,
    pub(super) options: &'a MutateOptions,
    pub(super) runs: Runs<'a>,
    outline: &'a Outline,
    mutants: Vec<(PlannedMutant<'a>, Route)>,
    reach: Reach<'a>,
    cache: Mutex<&'a mut Cache<'c>>,
    /// How many mutants can count in the score, at most.
    scorable: usize,
    survivors: AtomicUsize,
    /// How many were settled by what was found before an edit.
    carried_over: AtomicUsize,
    progress: Progress<'c>,
}

/// The tests to try on a mutant, in order.
#[derive(Default)]
pub(super) struct Candidates {
    pub(super) tests: Vec<TestId>,
    /// The tests that were seen to reach it.
    reaching: Vec<TestId>,
    /// Why it survives, if that is known without running any.
    hint: Option<String>,
}

impl<'a, 'c> Trials<'a, 'c> {
    pub(super) fn new(
        context: &'c Context<'c>,
        options: &'a MutateOptions,
        baseline: &'a SlotBaseline<'a>,
        outline: &'a Outline,
        runs: Runs<'a>,
        cache: &'a mut Cache<'c>,
    ) -> Self {
        let project = context.sandbox.project();
        let mut mutants = Vec::new();
        let mut scorable = 0;
        let mut survivors = 0;
        let mut open = 0;
        for planned in planned(&baseline.code, context.shard) {
            let route = planned.route(project, &baseline.code, outline, options.rebuild);
            let counts = !options.accepted.contains(&planned.mutant.id);
            match cache.verdict(planned.mutant) {
                Some(verdict) => survivors += usize::from(counts && verdict.outcome.survived()),
                None => open += 1,
            }
            scorable += usize::from(counts && !matches!(route, Route::Settled(_)));
            mutants.push((planned, route));
        }
        let rows = (0..cache.tests().used.len() as u32).map(TestId).map(|id| {
            let record = &baseline.records[&runs.index(id)];
            (id, record.row, record.effort.steps)
        });
        Trials {
            context,
            options,
            outline,
            mutants,
            reach: Reach::new(&baseline.spectrum, rows),
            runs,
            cache: Mutex::new(cache),
            scorable,
            survivors: survivors.into(),
            carried_over: 0.into(),
            progress: context.reporter.start(Stage::Mutating, Some(open)),
        }
    }

    /// How many mutants there are.
    pub(super) fn len(&self) -> usize {
        self.mutants.len()
    }

    /// The mutants that have no outcome yet.
    pub(super) fn open(&self) -> Vec<(PlannedMutant<'a>, Route)> {
        let cache = locked(&self.cache);
        let mutants = self.mutants.iter().copied();
        mutants
            .filter(|(planned, _)| cache.verdict(planned.mutant).is_none())
            .collect()
    }

    /// With `only_quick`, leaves a mutant open once it has passed the tests that take little time.
    pub(super) fn by_switches(&self, only_quick: bool) -> Result<(), Error> {
        let started = Instant::now();
        let tried = AtomicUsize::new(0);
        let try_one = |(planned, route): (PlannedMutant, Route)| -> Result<(), Error> {
            let mut candidates = Candidates::default();
            let outcome = match route {
                Route::Settled(outcome) => outcome,
                Route::SameValue => {
                    candidates.hint = Some(SAME_VALUE.to_owned());
                    MutantOutcome::Missed
                }
                Route::Switch {
                    slot,
                    at_compile_time,
                } if !self.is_stopped() => {
                    let has_run = self.by_switch(planned, slot, at_compile_time, only_quick)?;
                    tried.fetch_add(usize::from(has_run), Relaxed);
                    return Ok(());
                }
                _ => return Ok(()),
            };
            self.record(planned, outcome.into(), &candidates, Findings::default());
            Ok(())
        };
        let runs_before = self.runs.count();
        let open = self.open().into_par_iter();
        open.with_max_len(1).try_for_each(try_one)?;
        self.context.reporter.send(Event::SwitchesTried {
            mutants: tried.into_inner(),
            test_runs: self.runs.count() - runs_before,
            elapsed: started.elapsed(),
        });
        Ok(())
    }

    /// Says whether any test had to be run.
    fn by_switch(
        &self,
        planned: PlannedMutant,
        slot: SlotId,
        at_compile_time: bool,
        only_quick: bool,
    ) -> Result<bool, Error> {
        let program = Program {
            switch: Some(slot),
            ..self.runs.original()
        };
        let candidates = self.candidates(Some(slot), planned.difference());
        let mut findings = self.earlier_findings(planned);
        let mut pending = findings.pending(&candidates.tests, self.options.matrix);
        // What a switch shows must not pass for what a build would.
        if findings.is_of_own_build && !pending.is_empty() {
            findings.forget();
            pending = findings.pending(&candidates.tests, self.options.matrix);
        }
        let was_known = pending.is_empty() && !candidates.tests.is_empty();
        if only_quick {
            pending.retain(|&test| is_quick(self.runs.effort(test)));
        }
        self.runs
            .run(program, &pending, &mut findings, &|| self.is_stopped())?;
        let mut judgment = findings.judgment(&candidates.tests, self.options.matrix);
        if candidates.hint.is_some() {
            judgment.outcome = MutantOutcome::Missed;
        }
        if self.runs.has_overflowed(slot)
            || at_compile_time && !self.is_killed_at_run_time(planned, &judgment, &findings)
        {
            judgment = MutantOutcome::NotRun.into();
        } else if was_known {
            self.count_as_carried_over();
        }
        self.record(planned, judgment, &candidates, findings);
        Ok(!pending.is_empty())
    }

    /// Whether a mutant is killed, and by tests that use no value which the compiler got from its code.
    /// Those values keep the original's, so a test that compares them with new ones fails for that alone.
    fn is_killed_at_run_time(
        &self,
        planned: PlannedMutant,
        judgment: &Judgment,
        findings: &Findings,
    ) -> bool {
        let is_free_of = |name| {
            let impact = self.outline.impact_at_compile_time(name);
            !findings.entered.iter().any(|&item| impact.affects(item))
                && !judgment
                    .killed_by
                    .iter()
                    .any(|&it| self.may_see(it, &impact))
        };
        judgment.outcome.killed() && planned.const_name().is_none_or(is_free_of)
    }

    /// Whether a test may run otherwise on the original after an edit with this impact.
    fn may_see(&self, test: TestId, impact: &Impact) -> bool {
        let cache = locked(&self.cache);
        let test = &cache.tests().used[test.index()];
        test.is_affected(impact) || test.needs.is_empty() && impact.reaches_product()
    }

    /// Moves to the front the tests that may use the item which a mutant is in.
    pub(super) fn put_users_first(&self, planned: PlannedMutant, tests: &mut [TestId]) {
        if let Some(home) = planned.home(self.outline) {
            let impact = self.outline.impact_of(home);
            tests.sort_by_cached_key(|&test| !self.may_see(test, &impact));
        }
    }

    /// The product's items that may not compile, or mean something else, with a mutant's plain edit.
    pub(super) fn users(&self, planned: PlannedMutant) -> BTreeSet<ItemId> {
        let home = planned.home(self.outline);
        home.map_or_else(BTreeSet::new, |home| self.outline.users_of(home))
    }

    /// Each test that switched mutants still wait for, with how many do.
    pub(super) fn work_left(&self) -> Vec<(Effort, usize)> {
        let mut waiting: BTreeMap<TestId, usize> = BTreeMap::new();
        for (planned, route) in self.open() {
            if let Route::Switch { slot, .. } = route {
                let tests = self.candidates(Some(slot), planned.difference()).tests;
                for test in self
                    .earlier_findings(planned)
                    .pending(&tests, self.options.matrix)
                {
                    *waiting.entry(test).or_default() += 1;
                }
            }
        }
        waiting
            .into_iter()
            .map(|(test, count)| (self.runs.effort(test), count))
            .collect()
    }

    /// What is still true of the tests that were run on a mutant before an edit.
    pub(super) fn earlier_findings(&self, planned: PlannedMutant) -> Findings {
        let cache = locked(&self.cache);
        (cache.mutant(planned.mutant)).map_or_else(Findings::default, |it| it.findings.clone())
    }

    pub(super) fn count_as_carried_over(&self) {
        self.carried_over.fetch_add(1, Relaxed);
    }

    /// For a mutant at `slot`, or anywhere. With a `difference`, only the tests in which it acts.
    pub(super) fn candidates(
        &self,
        slot: Option<SlotId>,
        difference: Option<(Vec<SlotId>, String)>,
    ) -> Candidates {
        let reaching = self.reach.tests(slot.map(Slots::element));
        let mut tests = reaching.clone();
        let mut hint = None;
        if let Some((slots, if_never)) = difference {
            tests.retain(|&test| slots.iter().any(|&slot| self.runs.reaches(test, slot)));
            hint = (tests.is_empty() && !reaching.is_empty()).then_some(if_never);
        }
        // In a shared process only the first test to need a lazy value is seen to compute it. So code
        // that few reach may still matter to all. Crashes add processes.
        let may_be_lazy = (1..=2 * BATCHES).contains(&tests.len());
        if may_be_lazy && self.context.tests.kind().shares_processes() {
            let mut others = self.reach.tests(None);
            others.retain(|test| !tests.contains(test));
            tests.extend(others);
        }
        Candidates {
            tests,
            reaching,
            hint,
        }
    }

    /// Checks the killers on the original, and gives the tests that have failed there.
    pub(super) fn finish(self) -> Result<Vec<TestIndex>, Error> {
        let known = self.carried_over.load(Relaxed);
        if known > 0 {
            let wanted = self.mutants.len();
            self.context
                .reporter
                .send(Event::CarriedOver { known, wanted });
        }
        let earlier = {
            let cache = locked(&self.cache);
            (!cache.was_vetted).then(|| cache.killers())
        };
        self.runs.vet_killers(earlier.unwrap_or_default())
    }

    pub(super) fn is_stopped(&self) -> bool {
        let all = self.scorable as f64;
        let most_killed = all - self.survivors.load(Relaxed) as f64;
        let is_out_of_reach = |least| most_killed * 100.0 < least * all;
        interrupted() || self.options.give_up_below.is_some_and(is_out_of_reach)
    }

    pub(super) fn record(
        &self,
        planned: PlannedMutant,
        judgment: Judgment,
        candidates: &Candidates,
        mut findings: Findings,
    ) {
        let outcome = judgment.outcome;
        let is_open = outcome == MutantOutcome::NotRun;
        if !is_open {
            self.progress.advance();
        }
        // There can be very many, and none outlasts an edit.
        if self.context.tests.kind().shares_processes() {
            findings.results.clear();
        }
        let reaching = &candidates.reaching;
        let known = KnownMutant {
            home: planned.home(self.outline),
            replacement: planned.mutant.mutation.replacement.clone(),
            is_in_macro: planned.is_in_macro(),
            switch: Some(planned.progress()),
            findings,
            verdict: (!is_open).then(|| Verdict {
                outcome,
                killed_by: judgment.killed_by,
                reached_by: reaching.len() as u32,
                reaching: reaching.iter().copied().take(NAMED).collect(),
                hint: candidates.hint.clone(),
            }),
        };
        locked(&self.cache).record(planned.mutant, known);
        if outcome.survived() && !self.options.accepted.contains(&planned.mutant.id) {
            let survivors = self.survivors.fetch_add(1, Relaxed) + 1;
            self.context.reporter.send(Event::Survivors(survivors));
        }
    }
}
