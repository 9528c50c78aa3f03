//! Runs `mutate`: one build with every switch in it, then a build each for what could not be switched.

mod builds;
mod ledger;
mod optimizing;
mod route;
mod sound_tests;
mod trials;

use super::baseline::{Baseline, Columns, Recipe};
use super::{Code, Engine, edit_of, elements, unless_interrupted};
use crate::flags::Shard;

use ledger::Ledger;
use mergelens_coverage_data::{
    ElementId, MutantOutcome, MutantResult, MutationRun, Outcome, SourceText, TestId,
};
use mergelens_harness::process::interrupted;
use mergelens_harness::{Flavor, Project, RewrittenFile, SourceFile, Visit};
use mergelens_instrument::{Options, Plan, Source};
use mergelens_mutate::{Mutant, Reach};
use mergelens_reports::terminal::{counted, number, some_of};
use route::Entry;
use sound_tests::sound_tests;
use std::path::PathBuf;
use trials::Trials;

pub(crate) struct Settings<'a> {
    /// The mutants of one file.
    pub(crate) find: &'a (dyn Fn(&SourceFile, &Source) -> Vec<Mutant> + Sync),
    /// Called when all mutants are found and nothing is built yet; it may object.
    pub(crate) found: &'a (dyn Fn() -> anyhow::Result<()> + Sync),
    pub(crate) shard: Option<Shard>,
    /// Files and folders that the tests were made from.
    pub(crate) inputs: Vec<PathBuf>,
    pub(crate) matrix: bool,
    pub(crate) skip_failing: bool,
    /// Stop once the score cannot reach this percentage.
    pub(crate) give_up_below: Option<f64>,
    pub(crate) fresh: bool,
    pub(crate) rebuild: bool,
}

type File = RewrittenFile<Vec<Mutant>>;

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

    let flags = (settings.matrix, settings.skip_failing, settings.rebuild);
    let mut ledger = Ledger::open(engine, &format!("{flags:?}"), settings.fresh)?;
    let (mut wanted, mut known) = (0, 0);
    for (file, number) in ours(&code, settings) {
        wanted += 1;
        known += usize::from(ledger.fate(&file.extra[number]).is_some());
    }
    if known > 0 {
        engine.console.note(format!(
            "reusing the outcomes of {} of {}, since nothing has changed; --fresh tries them again",
            number(known),
            counted(wanted, "mutant")
        ));
    }
    if known == wanted && ledger.is_vetted() {
        return Ok(result(engine, settings, &code, &ledger));
    }

    let mut baseline = Baseline::<Slots>::take(engine, recipe, code, None)?;
    crate::exit::check_interrupt()?;
    let open = ours(&baseline.code, settings);
    let open = open.filter(|(file, number)| ledger.fate(&file.extra[*number]).is_none());
    if !settings.rebuild && optimizing::would_pay(&baseline, open) {
        // Tests that fail should not cost a second build first.
        sound_tests(engine, &baseline, settings, ledger.setting())?;
        engine
            .console
            .note("the tests outweigh the build, so it is made again, optimized");
        let recipe = Recipe {
            optimize: true,
            ..recipe
        };
        drop(baseline);
        baseline = Baseline::take(engine, recipe, recipe.rewrite(engine, &[]), None)?;
        crate::exit::check_interrupt()?;
    }
    ledger.depend_on(settings.inputs.clone());
    ledger.depend_on(engine.workshop.used_outside());
    while let Some(unsteady) = try_all(engine, settings, &baseline, &mut ledger)? {
        engine.console.warn(format!(
            "these have failed with no mutant on, so they and their kills are left out: {}",
            some_of(&baseline.names(&unsteady))
        ));
        for test in unsteady {
            let record = baseline.records.entry(test);
            record.and_modify(|record| record.outcome = Outcome::Flaky);
        }
    }
    ledger.depend_on(engine.workshop.used_outside());
    if !interrupted() {
        ledger.close();
    }
    Ok(result(engine, settings, &baseline.code, &ledger))
}

/// This shard's mutants, each as its file and its number there.
fn ours<'c>(code: &'c Code, settings: &Settings) -> impl Iterator<Item = (&'c File, usize)> {
    let shard = settings.shard;
    (code.files().iter())
        .flat_map(|file| (0..file.extra.len()).map(move |number| (file, number)))
        .enumerate()
        .filter(move |(position, _)| shard.is_none_or(|shard| shard.holds(*position)))
        .map(|(_, mutant)| mutant)
}

/// Tries the mutants that the ledger lacks. Gives the indices of tests that proved unsteady, if any did.
fn try_all<'a>(
    engine: &'a Engine<'a>,
    settings: &Settings,
    baseline: &Baseline<Slots>,
    ledger: &mut Ledger<'a>,
) -> anyhow::Result<Option<Vec<usize>>> {
    let (used, setting) = sound_tests(engine, baseline, settings, ledger.setting())?;
    ledger.set(setting);
    let rows = (0..).map(TestId).zip(&used).map(|(id, test)| {
        let record = &baseline.records[test];
        (id, record.row, record.steps)
    });
    let reach = Reach::new(&baseline.spectrum, rows);
    let entries: Vec<Entry> = ours(&baseline.code, settings)
        .map(|(file, number)| Entry::new(engine, &baseline.code, file, number, settings.rebuild))
        .collect();
    let trials = Trials::new(engine, settings, baseline, &entries, &used, ledger);
    trials.switched(&reach)?;
    unless_interrupted(trials.rebuilt(&reach, baseline.code.is_optimized()))?;
    let unsteady = trials.vet_killers()?;
    Ok(Some(unsteady).filter(|tests| !tests.is_empty()))
}

fn result(engine: &Engine, settings: &Settings, code: &Code, ledger: &Ledger) -> MutationRun {
    let setting = ledger.setting().clone();
    let mut run = MutationRun {
        tests: setting.tests,
        left_out: setting.left_out,
        skipped: setting.skipped,
        matrix: settings.matrix,
        origin: engine.origin(),
        ..MutationRun::default()
    };
    // Shards must agree on the whole list too, which a diff or a git revision may have chosen.
    let mut list = blake3::Hasher::new();
    for mutant in code.files().iter().flat_map(|file| &file.extra) {
        list.update(mutant.id.as_bytes());
    }
    run.origin.fingerprint += &list.finalize().to_hex();
    for (file, number) in ours(code, settings) {
        let (mutant, source) = (&file.extra[number], &file.source);
        let fate = ledger.fate(mutant);
        run.mutants.push(MutantResult {
            edit: edit_of(mutant),
            outcome: fate.map_or(MutantOutcome::NotRun, |fate| fate.outcome),
            killed_by: fate.map_or(Vec::new(), |fate| fate.killed_by.clone()),
            reached_by: fate.map_or(0, |fate| fate.reached_by),
        });
        if run
            .sources
            .last()
            .is_none_or(|last| last.path != source.path)
        {
            run.sources.push(SourceText {
                path: source.path.to_string(),
                text: source.text.clone(),
            });
        }
    }
    run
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
