//! `localize isolate`: the closest passing and failing pair.

use std::path::PathBuf;

use anyhow::{bail, ensure};
use mergelens_harness::process::interrupted;
use mergelens_reduce::{Candidate, Outcome, isolate};
use mergelens_reports::shrinking::{self, Isolated, Value};

use crate::console::Console;
use crate::exit::Status;
use crate::flags::Format;
use crate::reducing::{Layout, Trial, Trying, Watched, write_atomically};

#[derive(clap::Args, Debug)]
#[command(after_help = "Examples:
  localize isolate good-state.json bad-state.json --output pair -- python3 resume.py {}")]
pub(crate) struct Isolate {
    /// A file with which the command passes
    passing: PathBuf,
    /// A file with which it fails
    failing: PathBuf,
    /// Where the closest pair so far is kept, as DIR/passing and DIR/failing
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    #[command(flatten)]
    trying: Trying,
}

impl Isolate {
    pub(crate) fn run(self, console: &Console) -> anyhow::Result<Status> {
        let [passing_path, failing_path] =
            ["passing", "failing"].map(|name| self.output.join(name));
        ensure!(
            !self.output.is_file(),
            "{} is a file, but --output names a folder",
            self.output.display()
        );
        let read = |path: &PathBuf| {
            ensure!(
                !path.is_dir(),
                "{} is a folder; isolate compares two files",
                path.display()
            );
            let (layout, input) = Layout::read(std::slice::from_ref(path), console)?;
            layout.check_apart(&passing_path)?;
            layout.check_apart(&failing_path)?;
            Ok((layout, input))
        };
        let (_, passing) = read(&self.passing)?;
        let (layout, failing) = read(&self.failing)?;

        let what = format!("the failing input {}", self.failing.display());
        let trial = Trial::learn(&self.trying, &layout, &failing, &what, console)?;
        let name = self.passing.display();
        match trial.judge(&passing)? {
            Outcome::Pass => {}
            Outcome::Fail => bail!(
                "the passing input {name} fails too ({}). Check that the command reads the candidate, as {{}} or on stdin",
                trial.failure
            ),
            Outcome::Unresolved => bail!(
                "the passing input {name} does not pass: it fails in another way, or times out"
            ),
        }

        let save = |candidate: &Candidate, outcome| {
            let path = match outcome {
                Outcome::Pass => &passing_path,
                Outcome::Fail => &failing_path,
                Outcome::Unresolved => return Ok(()),
            };
            candidate
                .files()
                .try_for_each(|(_, content)| write_atomically(path, content, layout.first_mode()))
        };
        save(&passing, Outcome::Pass)?;
        save(&failing, Outcome::Fail)?;
        let mut keep = save;
        let judge = Watched::new(
            &trial,
            console.progress("Isolating", None),
            &failing,
            self.trying.searching.trace,
            &mut keep,
        );
        let [passing, failing] = [passing, failing].map(|input| input.to_vec());
        let result = isolate(
            passing,
            failing,
            layout.formats()[0],
            self.trying.searching.by(),
            &judge,
        );
        let trace = judge.into_trace();
        if interrupted() {
            console.warn(format!(
                "the closest pair so far is in {}",
                self.output.display()
            ));
        }
        let pair = result?;
        let diff = shrinking::diff(&pair.passing, &pair.failing);
        let sides = [(pair.passing, Outcome::Pass), (pair.failing, Outcome::Fail)]
            .map(|(text, outcome)| (Candidate::new([text]), outcome));
        sides
            .iter()
            .try_for_each(|(candidate, outcome)| save(candidate, *outcome))?;
        for (candidate, outcome) in &sides {
            if trial.judge(candidate)? != *outcome {
                return Err(self
                    .trying
                    .judging
                    .flaky(&format!("the {outcome}ing result did not {outcome}")));
            }
        }

        let values = pair.differences.into_iter().map(|d| Value {
            path: d.path,
            passing: d.passing,
            failing: d.failing,
        });
        let report = Isolated {
            failure: trial.failure.to_string(),
            tries: trial.runs(),
            passing: passing_path.display().to_string(),
            failing: failing_path.display().to_string(),
            diff,
            values: values.collect(),
            trace,
        };
        match self.trying.format {
            Format::Table => console.print(&report.text())?,
            Format::Json => console.print_raw(report.json())?,
        }
        Ok(Status::Done)
    }
}
