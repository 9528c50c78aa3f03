//! Runs `mutate`: one build with every switch in it, then a build each for what could not be switched.

use super::baseline::{Baseline, Columns, Recipe, Record};
use super::{Bench, Code, Engine, Job, Ran, edit_of, elements, unless_interrupted};
use crate::exit::{Status, Stop};
use crate::flags::Shard;
use indicatif::ProgressBar;
use mergelens_coverage_data::{
    ElementId, MutantOutcome, MutantResult, MutationRun, Outcome, TestId,
};
use mergelens_harness::process::interrupted;
use mergelens_harness::{Flavor, Project, RewrittenFile, SourceFile, Trial, Visit};
use mergelens_instrument::{Options, Plan, Source, Switch};
use mergelens_mutate::{Fate, Lab, Mutant, Reach, Suspect, Verdict, judge};
use mergelens_reports::terminal::{counted, indented};
use std::collections::{BTreeMap, HashSet};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

/// A mutant has hung once a test takes this many times the original's steps, and this many more.
const STEP_FACTOR: u64 = 20;
const STEP_SLACK: u64 = 2_000_000;
/// The same for the clock, which only has to catch what takes no steps: deadlocks, sleeps, and loops
/// inside dependencies.
const TIME_FACTOR: u32 = 10;
const TIME_SLACK: Duration = Duration::from_secs(1);

pub(crate) struct Settings<'a> {
    /// The mutants of one file.
    pub(crate) find: &'a (dyn Fn(&SourceFile, &Source) -> Vec<Mutant> + Sync),
    /// Called when all mutants are found and nothing is built yet; it may object.
    pub(crate) found: &'a (dyn Fn() -> anyhow::Result<()> + Sync),
    pub(crate) shard: Option<Shard>,
    pub(crate) matrix: bool,
    pub(crate) skip_failing: bool,
    pub(crate) fail_fast: bool,
    pub(crate) rebuild: bool,
}

/// Whether a file's mutants are wanted at all.
pub(crate) fn is_mutated(project: &Project, file: &SourceFile) -> bool {
    !file.test_only && project.packages[file.package].selected
}

/// After Ctrl-C, gives what was finished.
pub(crate) fn run(engine: &Engine, settings: &Settings) -> anyhow::Result<MutationRun> {
    let planner = |file: &SourceFile, source: &Source| {
        let mutants =
            is_mutated(engine.workshop.project(), file).then(|| (settings.find)(file, source))?;
        let mutations: Vec<_> = mutants
            .iter()
            .map(|mutant| mutant.mutation.clone())
            .collect();
        let options = Options {
            probes: false,
            mutations: &mutations,
            crate_root: file.crate_root,
            module_path: &file.module_path,
            ..Options::default()
        };
        Some((Plan::new(source, &options), mutants))
    };
    let recipe = Recipe {
        flavor: Flavor::Mutation,
        optimize: engine.tests.repay_optimizing(50),
        planner: &planner,
    };
    let code = recipe.rewrite(engine, &[]);
    (settings.found)()?;
    if code.files().iter().all(|file| file.extra.is_empty()) {
        return Ok(MutationRun {
            skipped: elements::skipped_files(&code).collect(),
            origin: engine.origin(),
            ..MutationRun::default()
        });
    }
    let mut baseline = Baseline::<Slots>::take(engine, recipe, code, None)?;
    crate::exit::check_interrupt()?;
    let (used, mut run) = sound_tests(engine, &baseline, settings)?;
    let rows = (0..)
        .map(TestId)
        .zip(&used)
        .map(|(id, test)| (id, baseline.records[test].row, baseline.records[test].steps));
    let reach = Reach::new(
        std::mem::take(&mut baseline.spectrum),
        rows.collect::<Vec<_>>(),
    );

    let all = baseline
        .code
        .files()
        .iter()
        .flat_map(|file| (0..file.extra.len()).map(move |number| (file, number)));
    let ours = all
        .enumerate()
        .filter(|(position, _)| settings.shard.is_none_or(|shard| shard.holds(*position)));
    let entries: Vec<Entry> = ours
        .map(|(_, (file, number))| {
            Entry::new(engine, &baseline.code, file, number, settings.rebuild)
        })
        .collect();
    run.mutants = entries
        .iter()
        .map(|entry| MutantResult {
            edit: edit_of(entry.mutant),
            outcome: entry.outcome(),
            killed_by: Vec::new(),
            reached_by: 0,
        })
        .collect();

    let bar = engine.console.progress(
        "Mutating",
        Some(
            entries
                .iter()
                .filter(|entry| entry.outcome() == MutantOutcome::NotRun)
                .count() as u64,
        ),
    );
    let trials = Trials {
        engine,
        settings,
        entries: &entries,
        used: &used,
        records: &baseline.records,
        survivors: AtomicUsize::new(0),
        bar,
    };
    trials.switched(&*baseline.bench, &reach, &mut run.mutants)?;
    unless_interrupted(trials.rebuilt(&reach, recipe.optimize, &mut run.mutants))?;

    let mutated: HashSet<_> = entries
        .iter()
        .map(|entry| &entry.file.source.path)
        .collect();
    let files = baseline
        .code
        .files()
        .iter()
        .filter(|file| mutated.contains(&file.source.path));
    run.sources = files
        .map(|file| mergelens_coverage_data::SourceText {
            path: file.source.path.to_string(),
            text: file.source.text.clone(),
        })
        .collect();
    Ok(MutationRun {
        skipped: elements::skipped_files(&baseline.code).collect(),
        matrix: settings.matrix,
        origin: engine.origin(),
        ..run
    })
}

/// Here a row's elements are the slots themselves.
struct Slots;

impl Columns for Slots {
    fn of(_: &Code) -> Slots {
        Slots
    }

    fn elements(&self, visits: &[Visit]) -> Vec<ElementId> {
        visits.iter().map(|visit| ElementId(visit.slot)).collect()
    }
}

/// The indices of the tests that can kill, and a run that names them and those left out.
fn sound_tests(
    engine: &Engine,
    baseline: &Baseline<Slots>,
    settings: &Settings,
) -> anyhow::Result<(Vec<usize>, MutationRun)> {
    let (mut used, mut seen, mut run, mut failures) = (
        Vec::new(),
        HashSet::new(),
        MutationRun::default(),
        Vec::new(),
    );
    for (name, index) in baseline
        .listed
        .iter()
        .filter_map(|test| Some((&test.name, test.index?)))
    {
        let record = &baseline.records[&index];
        if matches!(record.outcome, Outcome::Failed | Outcome::Flaky)
            || baseline.unfaithful.contains(&index)
        {
            run.left_out.push(name.clone());
            failures.extend(
                record
                    .failure
                    .as_ref()
                    .filter(|_| record.outcome == Outcome::Failed)
                    .map(|failure| (name, &failure.message)),
            );
        } else if seen.insert(index) {
            used.push(index);
            run.tests.push(name.clone());
        }
    }
    if engine.tests.should_all_pass() && !failures.is_empty() && !settings.skip_failing {
        let shown: String = failures
            .iter()
            .take(5)
            .map(|(name, message)| format!("  {name}\n{}", indented(message, "    ", 4)))
            .collect();
        let advice =
            "`localize run` finds the line at fault; --skip-failing goes on without these tests";
        let message = format!(
            "{} failed before any mutation:\n{shown}{advice}",
            counted(failures.len(), "test")
        );
        return Err(Stop {
            status: Status::Broken,
            message,
        }
        .into());
    }
    anyhow::ensure!(
        !used.is_empty(),
        "there is no passing test to score; check the filter and the choice of packages and features, or write a test"
    );
    Ok((used, run))
}

/// A mutant, and how it is to be tried.
struct Entry<'a> {
    file: &'a RewrittenFile<Vec<Mutant>>,
    mutant: &'a Mutant,
    route: Route,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Route {
    /// Known without running anything.
    Settled(MutantOutcome),
    /// By its switch. If its code may also run at compile time and it survives, by a build as well.
    Switch { slot: u32, at_compile_time: bool },
    /// By a build of its own, for the tests that reach this slot, or for all.
    Build(Option<u32>),
}

impl<'a> Entry<'a> {
    fn new(
        engine: &Engine,
        code: &Code,
        file: &'a RewrittenFile<Vec<Mutant>>,
        number: usize,
        rebuild: bool,
    ) -> Entry<'a> {
        let mutant = &file.extra[number];
        let is_built = code
            .compiled(&file.source.path)
            .under_any(|cfg| file.plan.is_built(mutant.mutation.range.start, cfg));
        let at_compile_time =
            engine.workshop.project().packages[file.source.package].runs_at_build_time;
        let route = match file.plan.switch(number) {
            _ if !is_built => Route::Settled(MutantOutcome::NotBuilt),
            _ if rebuild => Route::Build(None),
            Switch::Unviable => Route::Settled(MutantOutcome::Unviable),
            Switch::Slot(slot) => Route::Switch {
                slot: file.first_slot + slot,
                at_compile_time: at_compile_time || file.plan.in_const_fn(number),
            },
            Switch::OwnBuild { reach } => Route::Build(
                reach
                    .filter(|_| !at_compile_time)
                    .map(|slot| file.first_slot + slot),
            ),
        };
        Entry {
            file,
            mutant,
            route,
        }
    }

    fn outcome(&self) -> MutantOutcome {
        if let Route::Settled(outcome) = self.route {
            outcome
        } else {
            MutantOutcome::NotRun
        }
    }
}

struct Trials<'a> {
    engine: &'a Engine<'a>,
    settings: &'a Settings<'a>,
    entries: &'a [Entry<'a>],
    /// By `TestId`: the test's index.
    used: &'a [usize],
    records: &'a BTreeMap<usize, Record>,
    survivors: AtomicUsize,
    bar: ProgressBar,
}

impl Trials<'_> {
    fn switched(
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

    fn rebuilt(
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
                unviable: AtomicBool::new(false),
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
            if lab.unviable.into_inner() {
                fate = Fate {
                    outcome: MutantOutcome::Unviable,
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
    unviable: AtomicBool,
}

impl<'a> BuildLab<'a> {
    /// None if the mutant does not compile.
    fn build(&self, tests: &[usize]) -> anyhow::Result<Option<Box<dyn Bench + 'a>>> {
        let engine = self.trials.engine;
        let mut code = engine
            .workshop
            .plain(Some((self.path, self.text.clone())), self.optimize);
        match engine
            .tests
            .build(&mut code, Some(tests), engine.limits, &|_| {})
        {
            Err(error)
                if matches!(
                    error.downcast_ref(),
                    Some(mergelens_harness::Error::Build(_))
                ) =>
            {
                self.unviable.store(true, Relaxed);
                Ok(None)
            }
            built => built.map(Some),
        }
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
