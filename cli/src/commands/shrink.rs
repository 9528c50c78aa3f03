//! `localize shrink`: the smallest input that fails in the same way.

use std::path::PathBuf;

use anyhow::{bail, ensure};
use mergelens_harness::process::interrupted;
use mergelens_reduce::{Candidate, Options, Outcome, shrink};
use mergelens_reports::shrinking::{Shrunk, Size};

use crate::console::Console;
use crate::exit::Status;
use crate::flags::Format;
use crate::reducing::{Layout, Saved, Trial, Trying, Watched};

/// A larger result is not shown in the terminal.
const LARGEST_SHOWN: usize = 64 << 10;

#[derive(clap::Args, Debug)]
#[command(after_help = "Examples:
  localize shrink big.json --output small.json -- python3 load.py {}
  localize shrink crash.c --output small.c --match 'internal compiler error' -- gcc -c {}
  localize shrink slow.txt --output small.txt --timeout 1 -- ./parser")]
pub(crate) struct Shrink {
    /// The failing input: files or a folder, which are never changed
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Where the smallest input so far is kept: a file for one file, else a folder
    #[arg(short, long, value_name = "PATH")]
    output: PathBuf,
    #[command(flatten)]
    trying: Trying,
}

impl Shrink {
    pub(crate) fn run(self, console: &Console) -> anyhow::Result<Status> {
        let (layout, input) = Layout::read(&self.inputs, console)?;
        let mut saved = Saved::new(&layout, &self.output)?;
        let before = size(&input);
        ensure!(
            before.bytes > 0 || before.files > 1,
            "the input is empty, so there is nothing to shrink"
        );
        let trial = Trial::learn(&self.trying, &layout, &input, "the input", console)?;

        // The input itself is saved at the first step, by when the empty input has passed.
        let mut unsaved = Some(input.clone());
        let mut keep = |candidate: &Candidate, outcome| {
            unsaved.take().map_or(Ok(()), |input| saved.save(&input))?;
            if outcome == Outcome::Fail {
                saved.save(candidate)
            } else {
                Ok(())
            }
        };
        let judge = Watched::new(
            &trial,
            console.progress("Shrinking", None),
            &input,
            self.trying.searching.trace,
            &mut keep,
        );
        let mut options = Options::default();
        options.by = self.trying.searching.by();
        options.algorithm = self.trying.searching.algorithm.into();
        options.formats = layout.formats();
        options.optional = layout.optional();
        let result = shrink(input, &options, &judge);
        let trace = judge.into_trace();
        if result.as_ref().is_ok_and(|shrunk| shrunk.fails_when_empty) {
            bail!(
                "an empty input still fails in the same way ({}), so the failure does not come from the input. Check that \
                 the command reads the candidate, as {{}} or on stdin, and that it works from another folder; or tell \
                 the failure apart with --match",
                trial.failure
            );
        }
        unsaved.map_or(Ok(()), |input| saved.save(&input))?;
        if interrupted() {
            console.warn(format!(
                "the smallest failing input so far is in {}",
                self.output.display()
            ));
        }
        let smallest = result?.smallest;
        if trial.judge(&smallest)? != Outcome::Fail {
            return Err(self.trying.judging.flaky(&format!(
                "the result in {} did not fail",
                self.output.display()
            )));
        }

        let is_shown = layout.is_one_file() && smallest.size() <= LARGEST_SHOWN;
        let report = Shrunk {
            failure: trial.failure.to_string(),
            before,
            after: size(&smallest),
            tries: trial.runs(),
            output: self.output.display().to_string(),
            trace,
            text: is_shown
                .then(|| String::from_utf8(smallest.to_vec()).ok())
                .flatten(),
        };
        match self.trying.format {
            Format::Table => console.print(&report.text())?,
            Format::Json => console.print_raw(report.json())?,
        }
        Ok(Status::Done)
    }
}

fn size(candidate: &Candidate) -> Size {
    let lines = candidate.files().map(|(_, content)| {
        let ends: usize = content
            .pieces()
            .map(|piece| piece.iter().filter(|&&byte| byte == b'\n').count())
            .sum();
        ends + usize::from(
            content
                .pieces()
                .last()
                .is_some_and(|piece| !piece.ends_with(b"\n")),
        )
    });
    Size {
        files: candidate.files().count(),
        lines: lines.sum(),
        bytes: candidate.size(),
    }
}
