//! The slow path: a build of its own for each mutant that no switch has decided.

use super::route::{Entry, Route};
use super::trials::Trials;
use crate::engine::{Bench, edit_of};
use mergelens_coverage_data::{MutantOutcome, TestId};
use mergelens_harness::Error;
use mergelens_mutate::{Fate, Reach, judge};

impl<'e> Trials<'_, 'e> {
    pub(super) fn rebuilt(&self, reach: &Reach, optimize: bool) -> anyhow::Result<()> {
        let is_slow = |test: &TestId| self.engine.tests.is_slow_to_build(self.used[test.index()]);
        for entry in self.open().into_iter().take_while(|_| !self.is_stopped()) {
            let console = self.engine.console;
            console.detail(format!("building for {}", entry.mutant.name));
            let slot = match entry.route {
                Route::Build(slot) => slot,
                _ => None,
            };
            let (mut tests, reached_by) = self.tests_for(reach, slot);
            // Doctests are built only for a mutant that the other tests miss.
            tests.sort_by_key(is_slow);
            let mut unbuilt = None;
            let fate = judge(&tests, self.settings.matrix, |each| {
                for stage in tests.chunk_by(|a, b| is_slow(a) == is_slow(b)) {
                    match self.build(entry, stage, optimize)? {
                        Ok(bench) if self.run(&*bench, &[], stage, each)? => continue,
                        Ok(_) => {}
                        Err(outcome) => unbuilt = Some(outcome),
                    }
                    break;
                }
                anyhow::Ok(())
            })?;
            if tests.is_empty() {
                // No test reaches it, but it may not compile either.
                unbuilt = self.build(entry, &[TestId(0)], optimize)?.err();
            }
            self.record(
                entry,
                &unbuilt.map_or(Fate { reached_by, ..fate }, Into::into),
            );
        }
        Ok(())
    }

    /// The build, or the outcome of a mutant that has none.
    fn build(
        &self,
        entry: &Entry,
        tests: &[TestId],
        optimize: bool,
    ) -> anyhow::Result<Result<Box<dyn Bench + 'e>, MutantOutcome>> {
        let (engine, source) = (self.engine, &entry.file.source);
        let text = edit_of(entry.mutant).apply(&source.text);
        let text = text.expect("a mutant fits the text that it was found in");
        let mut code = engine.workshop.plain(Some((&source.path, text)), optimize);
        let tests: Vec<_> = tests.iter().map(|test| self.used[test.index()]).collect();
        let error = match (engine.tests).build(&mut code, Some(&tests), engine.limits, &|_| {}) {
            Ok(bench) => return Ok(Ok(bench)),
            Err(error) => error,
        };
        Ok(Err(match error.downcast_ref() {
            Some(Error::Build(_)) => MutantOutcome::Unviable,
            Some(Error::BuildTimedOut) => MutantOutcome::Timeout,
            Some(Error::Refused(_)) => {
                let name = &entry.mutant.name;
                engine
                    .console
                    .warn(format!("{name} was not run, since {error}"));
                MutantOutcome::NotRun
            }
            _ => return Err(error),
        }))
    }
}
