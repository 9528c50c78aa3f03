//! Runs `mutate`: one build with every switch in it, then a build each for what could not be switched.

mod route;
mod trials;

use super::baseline::{Baseline, Columns, Recipe};
use super::{Code, Engine, edit_of, elements, unless_interrupted};
use crate::exit::{Status, Stop};
use crate::flags::Shard;
use mergelens_coverage_data::{
    ElementId, MutantOutcome, MutantResult, MutationRun, Outcome, TestId,
};
use mergelens_harness::{Flavor, Project, SourceFile, Visit};
use mergelens_instrument::{Options, Plan, Source};
use mergelens_mutate::{Mutant, Reach};
use mergelens_reports::terminal::{counted, indented};
use route::Entry;
use std::collections::HashSet;
use std::sync::atomic::AtomicUsize;
use trials::Trials;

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
