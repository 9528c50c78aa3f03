//! The project's own tests as a source of tests.

use super::bench::{Listed, digest};
use super::{Bench, Code, Job, Ran, Runner, Tests};
use anyhow::Context;
use mergelens_coverage_data::{Failure, Outcome, Place};
use mergelens_harness::process::Limits;
use mergelens_harness::{Ending, Observation, TargetKind, TestKey, TestPrograms, Trial, Wanted};
use std::collections::HashMap;
use std::sync::OnceLock;
use std::time::Duration;

#[derive(Default)]
pub(super) struct CargoTests {
    /// Each test and whether it is ignored, from the first build.
    known: OnceLock<Vec<(TestKey, bool)>>,
}

impl CargoTests {
    fn known(&self) -> &[(TestKey, bool)] {
        self.known.get().map_or(&[], Vec::as_slice)
    }
}

impl Tests for CargoTests {
    fn build<'e>(
        &'e self,
        code: &mut Code<'e>,
        only: Option<&[usize]>,
        limits: Limits,
        progress: &dyn Fn(&str),
    ) -> anyhow::Result<Box<dyn Bench + 'e>> {
        let keys: Option<Vec<_>> =
            only.map(|tests| tests.iter().map(|&test| &self.known()[test].0).collect());
        let programs = code.build_tests(
            keys.as_deref().map_or(Wanted::All, Wanted::Only),
            limits,
            progress,
        )?;
        let known = self.known.get_or_init(|| {
            programs
                .tests()
                .iter()
                .map(|test| (test.key.clone(), test.ignored))
                .collect()
        });
        // Doctests that one macro generates can share a name; they keep their order.
        let mut built: HashMap<&TestKey, Vec<usize>> = HashMap::new();
        for (position, test) in programs.tests().iter().enumerate().rev() {
            built.entry(&test.key).or_default().push(position);
        }
        let positions = known
            .iter()
            .map(|(key, _)| built.get_mut(key)?.pop())
            .collect();
        Ok(Box::new(CargoBench {
            programs,
            positions,
        }))
    }

    fn listed(&self) -> Vec<Listed> {
        let mut uses: HashMap<&str, usize> = HashMap::new();
        for (key, _) in self.known() {
            *uses.entry(&key.name).or_default() += 1;
        }
        let list = |(index, (key, ignored)): (usize, &(TestKey, bool))| Listed {
            name: match uses[key.name.as_str()] {
                1 => key.name.clone(),
                _ => format!(
                    "{} ({} {} of {})",
                    key.name,
                    key.kind.word(),
                    key.target,
                    key.package
                ),
            },
            index: (!ignored).then_some(index),
        };
        self.known().iter().enumerate().map(list).collect()
    }

    fn are_the_projects(&self) -> bool {
        true
    }

    fn default_timeout(&self) -> Duration {
        Duration::from_secs(60)
    }

    fn is_slow_to_build(&self, test: usize) -> bool {
        self.known()[test].0.kind == TargetKind::Doc
    }
}

struct CargoBench<'e> {
    programs: TestPrograms<'e>,
    /// Where each known test is among those of this build.
    positions: Vec<Option<usize>>,
}

impl Bench for CargoBench<'_> {
    fn runner<'b>(&'b self, trial: Trial<'b>) -> anyhow::Result<Box<dyn Runner + 'b>> {
        Ok(Box::new(CargoRunner { bench: self, trial }))
    }
}

struct CargoRunner<'b> {
    bench: &'b CargoBench<'b>,
    trial: Trial<'b>,
}

impl Runner for CargoRunner<'_> {
    fn run(
        &mut self,
        jobs: &mut dyn Iterator<Item = Job>,
        each: &mut dyn FnMut(Ran) -> bool,
    ) -> anyhow::Result<()> {
        let CargoBench {
            programs,
            positions,
        } = self.bench;
        for job in jobs {
            let position = positions[job.test]
                .context("a test went missing when the project was built again")?;
            let trial = Trial {
                steps: job.steps,
                time: job.time,
                ..self.trial
            };
            if !each(ran(programs.run(&programs.tests()[position], &trial)?)) {
                break;
            }
        }
        Ok(())
    }
}

pub(super) fn ran(observation: Observation) -> Ran {
    let failed = observation.ending != Ending::Passed;
    let place = |file: &camino::Utf8Path, line| Place {
        file: file.to_string(),
        line,
    };
    // A panic in a thread or a child comes first, and the test's own only passes it on.
    let frames = observation.panics.iter().flat_map(|panic| {
        let stack = panic.frames.iter().map(|(file, line)| place(file, *line));
        std::iter::once(place(&panic.file, panic.line)).chain(stack)
    });
    let mut frames: Vec<Place> = frames.collect();
    frames.dedup();
    Ran {
        outcome: if failed {
            Outcome::Failed
        } else {
            Outcome::Passed
        },
        hung: matches!(observation.ending, Ending::OutOfSteps | Ending::TimedOut),
        failed_in_company: observation.failed_in_company(),
        repeated: observation.repeated,
        panicked_at: observation
            .panics
            .last()
            .map(|panic| place(&panic.file, panic.line)),
        digest: digest(&observation.message),
        failure: failed.then(|| Failure {
            message: observation.message,
            frames,
            ..Failure::default()
        }),
        steps: observation.steps,
        elapsed: observation.elapsed,
        visits: observation.visits,
    }
}
