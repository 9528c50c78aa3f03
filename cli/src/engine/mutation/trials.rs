//! Runs tests on mutants: by their switches, or on builds of their own.

use super::Settings;
use super::route::{Entry, Route};
use crate::engine::baseline::Record;
use crate::engine::{Bench, Engine, Job, Ran, unless_interrupted};
use indicatif::ProgressBar;
use mergelens_coverage_data::{ElementId, MutantOutcome, MutantResult, TestId};
use mergelens_harness::process::interrupted;
use mergelens_harness::{Error, Trial};
use mergelens_mutate::{Fate, Lab, Reach, Suspect, Verdict, judge};
use mergelens_reports::terminal::counted;
use std::collections::BTreeMap;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

/// A mutant has hung once a test takes this many times the original's steps, and this many more.
const STEP_FACTOR: u64 = 20;
const STEP_SLACK: u64 = 2_000_000;
/// The same for the clock, which only has to catch what takes no steps: deadlocks, sleeps, and loops
/// inside dependencies.
const TIME_FACTOR: u32 = 10;
const TIME_SLACK: Duration = Duration::from_secs(1);

pub(super) struct Trials<'a> {
    pub(super) engine: &'a Engine<'a>,
    pub(super) settings: &'a Settings<'a>,
    pub(super) entries: &'a [Entry<'a>],
    /// By `TestId`: the test's index.
    pub(super) used: &'a [usize],
    pub(super) records: &'a BTreeMap<usize, Record>,
    pub(super) survivors: AtomicUsize,
    pub(super) bar: ProgressBar,
}

impl Trials<'_> {
    pub(super) fn switched(
        &self,
        bench: &dyn Bench,
        reach: &Reach,
        results: &mut [MutantResult],
    ) -> anyhow::Result<()> {
        let suspect = |(mutant, entry): (usize, &'_ Entry)| match entry.route {
            Route::Switch { slot, .. } => Some((mutant, slot)),
            _ => None,
        };
        let suspects: Vec<_> = self
            .entries
            .iter()
            .enumerate()
            .filter_map(suspect)
            .map(|(mutant, slot)| self.suspect(mutant, Some(slot)))
            .collect();
        let started = std::time::Instant::now();
        for (suspect, fate) in suspects.iter().zip(judge(
            &suspects,
            reach,
            self.settings.matrix,
            &SwitchLab {
                trials: self,
                bench,
            },
        )?) {
            if !self.needs_build_too(suspect.mutant, &fate) {
                record(&mut results[suspect.mutant], fate);
            }
        }
        self.engine.console.detail(format!(
            "tried {} by their switches in {:.2?}",
            counted(suspects.len(), "mutant"),
            started.elapsed()
        ));
        Ok(())
    }

    pub(super) fn rebuilt(
        &self,
        reach: &Reach,
        optimize: bool,
        results: &mut [MutantResult],
    ) -> anyhow::Result<()> {
        for (number, entry) in self.entries.iter().enumerate() {
            if results[number].outcome != MutantOutcome::NotRun || self.is_stopped() {
                continue;
            }
            self.engine
                .console
                .detail(format!("building for {}", entry.mutant.name));
            let text = results[number]
                .edit
                .apply(&entry.file.source.text)
                .expect("a mutant fits the text that it was found in");
            let lab = BuildLab {
                trials: self,
                path: &entry.file.source.path,
                text,
                optimize,
                unbuilt: OnceLock::new(),
            };
            let suspect = self.suspect(
                number,
                if let Route::Build(slot) = entry.route {
                    slot
                } else {
                    None
                },
            );
            let mut fate = judge(&[suspect], reach, self.settings.matrix, &lab)?.remove(0);
            if fate.outcome == MutantOutcome::Uncovered {
                lab.build(&[self.used[0]])?;
            }
            if let Some(outcome) = lab.unbuilt.into_inner() {
                fate = Fate {
                    outcome,
                    killed_by: Vec::new(),
                    reached_by: 0,
                };
            }
            self.count(&fate);
            record(&mut results[number], fate);
        }
        Ok(())
    }

    fn suspect(&self, mutant: usize, slot: Option<u32>) -> Suspect<'_> {
        Suspect {
            mutant,
            place: slot.map(ElementId),
            function: &self.entries[mutant].mutant.function,
        }
    }

    fn is_stopped(&self) -> bool {
        interrupted() || (self.settings.fail_fast && self.survivors.load(Relaxed) > 0)
    }

    fn needs_build_too(&self, mutant: usize, fate: &Fate) -> bool {
        fate.outcome.survived()
            && matches!(
                self.entries[mutant].route,
                Route::Switch {
                    at_compile_time: true,
                    ..
                }
            )
    }

    fn count(&self, fate: &Fate) {
        self.bar.inc(1);
        if fate.outcome.survived() {
            self.bar.set_message(format!(
                "{} survived",
                self.survivors.fetch_add(1, Relaxed) + 1
            ));
        }
    }

    /// Runs `tests` until `each` has had enough, and says whether it has not.
    fn run(
        &self,
        bench: &dyn Bench,
        switches: &[u32],
        tests: &[TestId],
        each: &mut dyn FnMut(TestId, Verdict) -> bool,
    ) -> anyhow::Result<bool> {
        let job = |test: &TestId| {
            let (test, engine) = (self.used[test.index()], self.engine);
            let Record { steps, elapsed, .. } = self.records[&test];
            let time = if engine.own_timeout {
                engine.limits.time
            } else {
                Some(elapsed * TIME_FACTOR + TIME_SLACK)
            };
            Job {
                test,
                steps: Some(steps.saturating_mul(STEP_FACTOR).saturating_add(STEP_SLACK)),
                time,
            }
        };
        let (mut next, mut wants_more) = (tests.iter(), true);
        let mut report = |ran: Ran| {
            let verdict = match ran.failed() {
                true if ran.hung => Verdict::Hung,
                true => Verdict::Failed,
                false => Verdict::Passed,
            };
            wants_more = next.next().is_some_and(|&test| each(test, verdict));
            wants_more
        };
        let mut runner = bench.runner(Trial {
            switches,
            alone: self.engine.serial,
            ..Trial::default()
        })?;
        unless_interrupted(runner.run(
            &mut tests.iter().take_while(|_| !self.is_stopped()).map(job),
            &mut report,
        ))?;
        Ok(wants_more)
    }
}

fn record(
    result: &mut MutantResult,
    Fate {
        outcome,
        killed_by,
        reached_by,
    }: Fate,
) {
    (result.outcome, result.killed_by, result.reached_by) = (outcome, killed_by, reached_by);
}

struct SwitchLab<'a> {
    trials: &'a Trials<'a>,
    bench: &'a dyn Bench,
}

impl Lab for SwitchLab<'_> {
    type Error = anyhow::Error;

    fn run(
        &self,
        mutant: usize,
        tests: &[TestId],
        each: &mut dyn FnMut(TestId, Verdict) -> bool,
    ) -> anyhow::Result<()> {
        let Route::Switch { slot, .. } = self.trials.entries[mutant].route else {
            unreachable!("only switched mutants come here")
        };
        self.trials.run(self.bench, &[slot], tests, each).map(drop)
    }

    fn judged(&self, mutant: usize, fate: &Fate) {
        if !self.trials.needs_build_too(mutant, fate) {
            self.trials.count(fate);
        }
    }
}

struct BuildLab<'a> {
    trials: &'a Trials<'a>,
    path: &'a camino::Utf8Path,
    /// The file with the mutant in it.
    text: String,
    optimize: bool,
    /// Its outcome, if it could not be built.
    unbuilt: OnceLock<MutantOutcome>,
}

impl<'a> BuildLab<'a> {
    /// None if the mutant does not compile.
    fn build(&self, tests: &[usize]) -> anyhow::Result<Option<Box<dyn Bench + 'a>>> {
        let engine = self.trials.engine;
        let mut code = engine
            .workshop
            .plain(Some((self.path, self.text.clone())), self.optimize);
        let error = match engine
            .tests
            .build(&mut code, Some(tests), engine.limits, &|_| {})
        {
            Ok(bench) => return Ok(Some(bench)),
            Err(error) => error,
        };
        let outcome = match error.downcast_ref() {
            Some(Error::Build(_)) => MutantOutcome::Unviable,
            Some(Error::BuildTimedOut) => MutantOutcome::Timeout,
            Some(Error::Refused(_)) => {
                engine.console.warn(format!(
                    "a mutant of {} was not run, since {error}",
                    self.path
                ));
                MutantOutcome::NotRun
            }
            _ => return Err(error),
        };
        self.unbuilt.get_or_init(|| outcome);
        Ok(None)
    }
}

impl Lab for BuildLab<'_> {
    type Error = anyhow::Error;

    fn run(
        &self,
        _mutant: usize,
        tests: &[TestId],
        each: &mut dyn FnMut(TestId, Verdict) -> bool,
    ) -> anyhow::Result<()> {
        let Trials { engine, used, .. } = self.trials;
        // Doctests are built only for a mutant that the other tests miss.
        let (slow, quick): (Vec<_>, Vec<_>) = tests
            .iter()
            .partition(|test| engine.tests.is_slow_to_build(used[test.index()]));
        for tests in [quick, slow]
            .iter()
            .filter(|tests: &&Vec<TestId>| !tests.is_empty())
        {
            let Some(bench) = self.build(
                &tests
                    .iter()
                    .map(|test| used[test.index()])
                    .collect::<Vec<_>>(),
            )?
            else {
                break;
            };
            if !self.trials.run(&*bench, &[], tests, each)? {
                break;
            }
        }
        Ok(())
    }
}
