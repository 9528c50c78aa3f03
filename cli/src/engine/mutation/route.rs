//! How each mutant is to be tried.

use crate::engine::{Code, Engine};
use mergelens_coverage_data::MutantOutcome;
use mergelens_harness::RewrittenFile;
use mergelens_instrument::Switch;
use mergelens_mutate::Mutant;

/// A mutant, and how it is to be tried.
pub(super) struct Entry<'a> {
    pub(super) file: &'a RewrittenFile<Vec<Mutant>>,
    pub(super) mutant: &'a Mutant,
    pub(super) route: Route,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Route {
    /// Known without running anything.
    Settled(MutantOutcome),
    /// By its switch. If its code may also run at compile time and it survives, by a build as well.
    Switch { slot: u32, at_compile_time: bool },
    /// By a build of its own, for the tests that reach this slot, or for all.
    Build(Option<u32>),
}

impl<'a> Entry<'a> {
    pub(super) fn new(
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
}
