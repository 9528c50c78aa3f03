//! `mutate run` and `mutate list`.

use super::filter::FilterFlags;
use super::stored::{Format, Verdict};
use crate::console::Console;
use crate::engine::mutation::{self, Settings, is_mutated};
use crate::engine::{Choice, Engine, edit_of};
use crate::exit::Status;
use crate::flags::switches;
use clap::Parser;
use mergelens_coverage_data::{MutationRun, Stored};
use mergelens_reports::{Mutation, printable};

#[derive(Parser)]
pub(crate) struct RunArgs {
    /// List the mutants, with no build
    #[arg(long)]
    pub(super) list: bool,
    #[command(flatten)]
    pub(super) filter: FilterFlags,
    /// Run every test that reaches a mutant, not only until the first kill
    #[arg(long, help_heading = "Scoring")]
    matrix: bool,
    /// Leave out, and list, the tests that already fail
    #[arg(long, help_heading = "Scoring")]
    skip_failing: bool,
    /// Stop at the first survivor, or with --min-score once that is out of reach
    #[arg(long, help_heading = "Scoring")]
    fail_fast: bool,
    /// Reuse no earlier outcome
    #[arg(long, help_heading = "Scoring")]
    fresh: bool,
    /// Build each mutant on its own and run all tests on it: the slow reference
    #[arg(long, help_heading = "Scoring")]
    rebuild: bool,
    #[command(flatten)]
    verdict: Verdict,
    #[command(flatten)]
    pub(crate) choice: Choice,
}

impl RunArgs {
    pub(crate) fn from_words<'a>(
        words: impl IntoIterator<Item = &'a str>,
    ) -> anyhow::Result<RunArgs> {
        Ok(RunArgs::try_parse_from(
            std::iter::once("mutate").chain(words),
        )?)
    }

    pub(crate) fn make(&self, engine: &Engine) -> anyhow::Result<MutationRun> {
        let filter = self
            .filter
            .check(&engine.workshop.project().root, engine.console)?;
        let settings = Settings {
            find: &|file, source| filter.mutants(file, source),
            found: &|| filter.ensure_matched(),
            shard: self.choice.shard,
            inputs: self.choice.files(engine.workshop.project()),
            fresh: self.fresh,
            matrix: self.matrix,
            skip_failing: self.skip_failing,
            give_up_below: self
                .fail_fast
                .then(|| self.verdict.min_score.unwrap_or(100.0)),
            rebuild: self.rebuild,
        };
        let mut run = mutation::run(engine, &settings)?;
        let switches = switches([("matrix", self.matrix), ("skip-failing", self.skip_failing)]);
        run.origin
            .arguments
            .splice(..0, self.filter.words().into_iter().chain(switches));
        Ok(run)
    }
}

pub(super) fn run(args: &RunArgs, console: &Console) -> anyhow::Result<Status> {
    args.choice.running.start_threads()?;
    let engine = Engine::open(args.choice.project()?, &args.choice, console)?;
    let run = args.make(&engine)?;
    // Hours of work are worth printing even if the disk is full.
    let saved = run.save(engine.out.as_std_path());
    let status = args.verdict.print(&run, &engine.out, console)?;
    saved?;
    Ok(status)
}

pub(super) fn list(args: &RunArgs, console: &Console) -> anyhow::Result<Status> {
    args.choice.running.start_threads()?;
    let project = args.choice.project()?;
    let (filter, mut edits) = (args.filter.check(&project.root, console)?, Vec::new());
    for (file, found) in project.visit_sources(|file, source| {
        if is_mutated(&project, file) {
            filter.mutants(file, source)
        } else {
            Vec::new()
        }
    }) {
        match found {
            Ok(mutants) => edits.extend(mutants.iter().map(edit_of)),
            Err(error) if is_mutated(&project, &file) => console.warn(format!(
                "{}:{} cannot be parsed, so the file has no mutants: {}",
                file.path, error.line, error.message
            )),
            Err(_) => {}
        }
    }
    filter.ensure_matched()?;
    let ours = edits
        .into_iter()
        .enumerate()
        .filter(|(position, _)| args.choice.shard.is_none_or(|shard| shard.holds(*position)));
    let edits: Vec<_> = ours.map(|(_, edit)| edit).collect();
    match args.verdict.format {
        Format::Json => console.print_raw(Mutation::list_json(&edits))?,
        Format::Table => console.print(
            &edits
                .iter()
                .map(|edit| format!("{} {}\n", edit.id, printable(&edit.name)))
                .collect::<String>(),
        )?,
        _ => anyhow::bail!("a list has no outcomes, so it has only --format table and json"),
    }
    Ok(Status::Done)
}
