//! Builds the suspected lines with switches, and runs the experiments that the ranking asks for.

use super::baseline::{Recipe, Record};
use super::localization::Draft;
use super::{Bench, Engine, Job, Ran, edit_of, unless_interrupted};
use indicatif::ProgressBar;
use mergelens_coverage_data::{Effect, Outcome, Place, TestId};
use mergelens_harness::process::interrupted;
use mergelens_harness::{Flavor, SourceFile, Trial};
use mergelens_instrument::{Options, Plan, Source, Switch};
use mergelens_localize::{Candidate, Change, Focus, Lab, Seen, gather};
use mergelens_mutate::{Operators, find_mutants};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// With fewer passing tests than this, doctests are worth a compiler run each to make up the number.
const ENOUGH_PASSING: usize = 6;
/// About as many steps as take the time of starting a test process, in a build that is not optimized.
const STEPS_PER_UNIT: f64 = 40_000.0;
/// A test that hung gets this many steps to show whether it still does.
const STEPS_FOR_A_HANG: u64 = 2_000_000;
/// Bounds on the steps that a changed program may take beyond a multiple of the original's.
const LEAST_SLACK: u64 = 20_000;
const MOST_SLACK: u64 = 100_000;

/// Limits that a changed program has little reason to pass.
pub(super) struct Allowance {
    /// A failing test stopped early, so its own count says little about a run that gets further.
    longest_passing: u64,
}

impl Allowance {
    pub(super) fn new(records: &BTreeMap<usize, Record>) -> Allowance {
        let passing = records
            .values()
            .filter(|record| record.outcome == Outcome::Passed);
        let longest = passing.map(|record| record.steps).max();
        Allowance {
            longest_passing: longest.map_or(MOST_SLACK, |steps| steps.min(MOST_SLACK)),
        }
    }

    pub(super) fn job(&self, test: usize, record: &Record) -> Job {
        let (steps, time) = match record {
            Record { hung: true, .. } => (STEPS_FOR_A_HANG, Duration::ZERO),
            Record { steps, elapsed, .. } => (
                steps * 4 + self.longest_passing * 2 + LEAST_SLACK,
                *elapsed * 4,
            ),
        };
        Job {
            test,
            steps: Some(steps),
            time: Some(time + Duration::from_secs(1)),
        }
    }
}

pub(super) fn add<'e>(
    engine: &'e Engine,
    draft: &mut Draft<'e>,
    focus: &Focus,
    budget: Option<Duration>,
) -> anyhow::Result<()> {
    if focus.lines.is_empty() {
        draft.run.evidence.gathered = true;
        return Ok(());
    }
    let deadline = budget.and_then(|budget| Instant::now().checked_add(budget));
    let operators: Operators = "all".parse()?;
    let planner =
        |file: &SourceFile, source: &Source| plan(engine, file, source, focus, &operators);
    let mut code = Recipe {
        flavor: Flavor::Evidence,
        optimize: engine.tests.are_heavy()
            || (engine.tests.are_the_projects() && draft.baseline.code.is_optimized()),
        planner: &planner,
    }
    .rewrite(engine, &draft.baseline.excluded);
    let usable = usable_tests(engine, draft, focus);
    let bench = engine.build(
        &mut code,
        Some(
            &usable
                .iter()
                .map(|&test| draft.index(test))
                .collect::<Vec<_>>(),
        ),
    )?;

    let (mut candidates, mut slots) = (Vec::new(), Vec::new());
    for file in code.files() {
        for (number, mutant) in file.extra.iter().enumerate() {
            if let Switch::Slot(slot) = file.plan.switch(number) {
                candidates.push(Candidate::Mutant(edit_of(mutant)));
                slots.push(file.first_slot + slot);
            }
        }
        for condition in file.plan.conditions() {
            candidates.push(Candidate::Condition {
                place: Place {
                    file: file.source.path.to_string(),
                    line: condition.line,
                },
                text: condition.text,
            });
            slots.push(file.first_slot + condition.slot);
        }
    }

    let bar = engine.console.progress("Mutating", Some(0));
    let mut lab = SwitchLab {
        engine,
        draft,
        bench: &*bench,
        slots,
        usable,
        before: HashMap::new(),
        deadline,
        cut: AtomicBool::new(false),
        bar,
    };
    for &test in focus.failures.iter().flatten() {
        lab.observe(test)?;
    }
    let started = Instant::now();
    let (mutants, switched) = gather(&draft.run, focus, &candidates, &lab)?;
    engine.console.detail(format!(
        "tried {} mutants in {:.2?}",
        mutants.len(),
        started.elapsed()
    ));
    let cut = lab.cut.into_inner();
    let evidence = &mut draft.run.evidence;
    (
        evidence.mutants,
        evidence.switched,
        evidence.gathered,
        evidence.cut,
    ) = (mutants, switched, true, cut);
    Ok(())
}

/// Switches on the lines in focus; elsewhere only the counting of steps.
fn plan(
    engine: &Engine,
    file: &SourceFile,
    source: &Source,
    focus: &Focus,
    operators: &Operators,
) -> Option<(Plan, Vec<mergelens_mutate::Mutant>)> {
    let at = |line| Place {
        file: file.path.to_string(),
        line,
    };
    let suspected = focus.lines.range(at(0)..=at(u32::MAX)).next().is_some();
    let mut mutants = if suspected {
        find_mutants(source, file.path.as_str(), &file.module_path, operators)
    } else {
        Vec::new()
    };
    mutants.retain(|mutant| focus.lines.contains_key(&at(mutant.line)));
    let mutations: Vec<_> = mutants
        .iter()
        .map(|mutant| mutant.mutation.clone())
        .collect();
    let options = Options {
        probes: suspected,
        mutations: &mutations,
        crate_root: file.crate_root,
        module_path: &file.module_path,
        plain_macros: engine.workshop.plain_macros(file),
    };
    (!file.test_only).then(|| (Plan::new(source, &options), mutants))
}

fn usable_tests(engine: &Engine, draft: &Draft, focus: &Focus) -> HashSet<TestId> {
    let passing = focus.passing_tests(&draft.run).into_iter();
    let (slow, mut usable): (Vec<_>, Vec<_>) =
        passing.partition(|&test| engine.tests.is_slow_to_build(draft.index(test)));
    usable.extend(
        slow.into_iter()
            .take(ENOUGH_PASSING.saturating_sub(usable.len())),
    );
    usable
        .into_iter()
        .chain(focus.failures.iter().flatten().copied())
        .collect()
}

/// A failing test on the build with switches, all of them off.
struct Before {
    ran: Ran,
    /// Whether it says the same each time; if not, a change in what it says means nothing.
    steady: bool,
}

struct SwitchLab<'a, 'e> {
    engine: &'e Engine<'e>,
    draft: &'a Draft<'e>,
    bench: &'a dyn Bench,
    /// By candidate.
    slots: Vec<u32>,
    usable: HashSet<TestId>,
    before: HashMap<TestId, Before>,
    deadline: Option<Instant>,
    cut: AtomicBool,
    bar: ProgressBar,
}

impl SwitchLab<'_, '_> {
    fn job(&self, test: TestId) -> Job {
        self.draft.job(test)
    }

    fn observe(&mut self, test: TestId) -> anyhow::Result<()> {
        let mut runner = self.bench.runner(Trial {
            record: true,
            ..Trial::default()
        })?;
        let (ran, again) = (
            runner.run_one(self.job(test))?,
            runner.run_one(self.job(test))?,
        );
        // One that passes here would seem to be fixed by every mutant.
        if ran.failed() && again.failed() {
            self.before.insert(
                test,
                Before {
                    steady: ran.digest == again.digest,
                    ran,
                },
            );
        }
        Ok(())
    }

    fn effect(&self, test: TestId, now: &Ran) -> Effect {
        let Some(Before {
            ran: before,
            steady,
        }) = self.before.get(&test)
        else {
            return if now.failed() {
                Effect::Broken
            } else {
                Effect::Same
            };
        };
        let signature = |ran: &Ran| {
            ran.failure
                .as_ref()
                .and_then(|failure| failure.signature.clone())
        };
        let in_test_code = |place: &Place| {
            place.file.starts_with(|c| c != '/') && !self.draft.baseline.columns.has_line(place)
        };
        match (&before.panicked_at, &now.panicked_at) {
            _ if now.outcome == Outcome::Passed => Effect::Fixed,
            _ if !now.failed() => Effect::Advanced,
            _ if now.hung != before.hung || signature(now) != signature(before) => Effect::Moved,
            (old, new) if old == new && *steady && !now.hung && now.digest != before.digest => {
                Effect::Changed
            }
            (old, new) if old == new => Effect::Same,
            (Some(old), Some(new))
                if in_test_code(old)
                    && old.file == new.file
                    && old.line < new.line
                    && in_test_code(new) =>
            {
                Effect::Advanced
            }
            _ => Effect::Moved,
        }
    }
}

impl Lab for SwitchLab<'_, '_> {
    type Error = anyhow::Error;

    fn seen(&self, test: TestId, candidate: usize) -> Option<Seen> {
        let ran = &self.before.get(&test)?.ran;
        let visit = ran.visits[ran
            .visits
            .binary_search_by_key(&self.slots[candidate], |visit| visit.slot)
            .ok()?];
        Some(Seen {
            count: visit.count,
            ago: (ran.steps as u32).wrapping_sub(visit.last),
        })
    }

    fn cost(&self, test: TestId) -> Option<f64> {
        let record = self
            .usable
            .contains(&test)
            .then(|| &self.draft.baseline.records[&self.draft.index(test)])?;
        let start = if self.engine.tests.are_the_projects() {
            1.0
        } else {
            0.1
        };
        Some(match (record.hung, self.before.get(&test)) {
            // A deadlock costs its whole time limit, twice.
            (true, Some(Before { ran, .. })) if ran.steps <= STEPS_FOR_A_HANG => 200.0,
            (true, _) => start + STEPS_FOR_A_HANG as f64 / STEPS_PER_UNIT,
            (false, _) => start + record.steps as f64 / STEPS_PER_UNIT,
        })
    }

    fn run(
        &self,
        change: Change,
        tests: &[TestId],
        each: &mut dyn FnMut(TestId, Effect) -> bool,
    ) -> anyhow::Result<()> {
        let go_on = || {
            let late = interrupted()
                || self
                    .deadline
                    .is_some_and(|deadline| Instant::now() > deadline);
            !(self.cut.fetch_or(late, Relaxed) || late)
        };
        self.bar.inc(1);
        let trial = Trial {
            switches: &[self.slots[change.candidate]],
            instance: change.instance,
            alone: self.engine.serial,
            ..Trial::default()
        };
        let (mut jobs, mut next) = (
            tests
                .iter()
                .take_while(|_| go_on())
                .map(|&test| self.job(test)),
            tests.iter(),
        );
        // A mutant that makes one test hang is no fix, and each further hang would cost as much.
        let mut report = |ran: Ran| {
            next.next().is_some_and(|&test| {
                each(test, self.effect(test, &ran))
                    && (!ran.hung || self.before.get(&test).is_some_and(|before| before.ran.hung))
            })
        };
        unless_interrupted(self.bench.runner(trial)?.run(&mut jobs, &mut report)).map(drop)
    }

    fn expect(&self, experiments: usize) {
        self.bar.inc_length(experiments as u64);
    }
}
