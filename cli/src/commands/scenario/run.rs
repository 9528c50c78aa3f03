//! `localize scenario run`.

use std::path::{Path, PathBuf};

use mergelens_reports::scenario::{Results, diagram};
use mergelens_reports::terminal::counted;
use mergelens_scenario::{Generator, Outcome, Reason, Script, Verdict, shrink};
use rayon::prelude::*;

use super::BATCH;
use super::editor::{Editor, EditorFlags};
use super::files::{create_folder, read_script, read_settings, script_paths, stem, write};
use crate::console::Console;
use crate::exit::Status;
use crate::flags::{Running, Shard, VerdictFormat};

#[derive(clap::Args)]
pub(super) struct Run {
    /// Scripts, or folders of them
    #[arg(value_name = "PATH", required_unless_present = "sample")]
    paths: Vec<PathBuf>,
    /// Play the first N generated scenarios instead, without writing them
    #[arg(long, value_name = "N", conflicts_with = "paths", value_parser = clap::value_parser!(u32).range(1..))]
    sample: Option<u32>,
    /// The seed for --sample
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The settings for --sample; a script has its own
    #[arg(long, value_name = "FILE", conflicts_with = "paths")]
    config: Option<PathBuf>,
    /// Play only part K, from 0, of N
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    /// Cut one failure of each kind down to the fewest stimuli and collaborators
    #[arg(long)]
    shrink: bool,
    /// Write each failing script here, with a diagram on which its misses are marked
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// How to print the results
    #[arg(long, default_value = "table", help_heading = "Printing")]
    format: VerdictFormat,
    #[command(flatten)]
    pub(super) editor: EditorFlags,
    #[command(flatten)]
    running: Running,
}

impl Run {
    pub(super) fn run(self, console: &Console) -> anyhow::Result<Status> {
        self.running.start_threads()?;
        let settings = read_settings(self.config.as_deref())?.unwrap_or_default();
        let paths = script_paths(&self.paths)?;
        if let Some(out) = &self.out {
            create_folder(out)?;
        }
        let workshop = self.editor.workshop(console)?;
        let editor = self
            .editor
            .connect(workshop.as_ref(), &self.running, console)?;
        let mut generator = Generator::new(&settings, self.seed);
        let mut results = Results::default();
        let count = self.sample.map_or(paths.len(), |count| count as usize);
        let bar = console.progress("Playing", Some(count as u64));
        let is_ours = |position: usize| self.shard.is_none_or(|shard| shard.holds(position));
        for start in (0..count).step_by(BATCH) {
            let positions = start..count.min(start + BATCH);
            let batch: Vec<(usize, String, Script)> = if self.sample.is_some() {
                let ours = positions
                    .zip(&mut generator)
                    .filter(|(position, _)| is_ours(*position));
                ours.map(|(position, script)| {
                    (position, format!("scenario-{:04}", position + 1), script)
                })
                .collect()
            } else {
                let ours = positions
                    .into_par_iter()
                    .filter(|position| is_ours(*position));
                let read = ours.map(|position| {
                    Ok((
                        position,
                        paths[position].display().to_string(),
                        read_script(&paths[position])?,
                    ))
                });
                all_readable(read.collect(), console)?
            };
            let verdicts = batch.par_iter().with_min_len(8).map_init(
                || editor.player(),
                |player, (position, name, script)| {
                    let verdict = player.play(script)?;
                    if let Some(out) = self
                        .out
                        .as_ref()
                        .filter(|_| verdict.outcome() == Outcome::Fail)
                    {
                        // The position keeps scripts of one name from different folders apart.
                        let file = format!("failed-{:04}-{}", position + 1, stem(Path::new(name)));
                        write(&out.join(format!("{file}.acdate")), &script.to_string())?;
                        write(
                            &out.join(format!("{file}.svg")),
                            &diagram(script, &verdict.misses),
                        )?;
                    }
                    bar.inc(1);
                    Ok(verdict)
                },
            );
            let verdicts: Vec<Verdict> = verdicts.collect::<anyhow::Result<_>>()?;
            for ((_, name, script), verdict) in batch.into_iter().zip(verdicts) {
                results.add(name, script, verdict);
            }
        }
        drop(bar);
        if self.shrink {
            let _bar = console.progress("Shrinking", None);
            results.shrink(|script, reason| shrunk(&editor, script, reason))?;
        }
        results.coverage =
            (self.sample.is_some() && self.shard.is_none()).then(|| generator.coverage().clone());
        match self.format {
            VerdictFormat::Table => console.print(&results.text()),
            VerdictFormat::Json => console.print_raw(results.json()),
            VerdictFormat::Html => console.print_raw(results.html()),
            VerdictFormat::Markdown => console.print_raw(results.markdown()),
            VerdictFormat::Junit => console.print_raw(results.junit()),
        }?;
        Ok(Status::findings_if(results.count(Outcome::Fail) > 0))
    }
}

/// Reports every script that cannot be read, not only the first.
fn all_readable<T>(read: Vec<anyhow::Result<T>>, console: &Console) -> anyhow::Result<Vec<T>> {
    let errors: Vec<&anyhow::Error> = read
        .iter()
        .filter_map(|result| result.as_ref().err())
        .collect();
    if errors.len() > 1 {
        errors
            .iter()
            .for_each(|error| console.error(format_args!("{error:#}")));
        anyhow::bail!("{} cannot be read", counted(errors.len(), "script"));
    }
    read.into_iter().collect()
}

fn shrunk(editor: &Editor, script: &Script, reason: Reason) -> anyhow::Result<(Script, Verdict)> {
    let mut player = editor.player();
    let small = shrink(script, |candidate| {
        player
            .play(candidate)
            .map(|verdict| verdict.reason() == Some(reason))
    })?;
    player.play(&small).map(|verdict| (small, verdict))
}
