//! Undoes a change to a constant or a macro by a build of its own. A switch at each use could not be
//! exact: the compiler reads them too, in other constants, patterns and types.

use super::Changes;
use super::diff::Undo;
use crate::context::Context;
use crate::error::Error;
use crate::ranking::draft::Draft;
use crate::threads::locked;
use mergelens_coverage_data::{Effect, Outcome, TestId};
use mergelens_harness::Error as HarnessError;
use mergelens_localize::{Focus, Undoing};

const MOST_BUILDS: usize = 2;
/// How many more are spent on finding the entry of a table that matters.
const MOST_BUILDS_FOR_PARTS: usize = 4;
/// A build is worth it for a line whose score is at least this share of the best.
const LEAST_SHARE: f64 = 0.5;

impl Changes {
    /// Tries the most suspicious first, until one fixes a failure.
    pub(in crate::ranking) fn undo_by_building(
        &self,
        context: &Context,
        draft: &Draft,
        focus: &Focus,
    ) -> Result<Vec<Undoing>, Error> {
        let history = &draft.findings.history;
        let suspicion = |undo: &Undo| {
            let (index, name) = self.diff.items[undo.item].data.as_ref()?;
            let lines = history.indirect[*index].lines.iter();
            let known = lines
                .filter_map(|it| focus.shares.get(it))
                .copied()
                .reduce(f64::max);
            // A test may read it directly.
            let is_tested = locked(&self.planned)
                .values()
                .any(|it| it.tested.contains(name));
            known
                .filter(|&share| share >= LEAST_SHARE)
                .or(is_tested.then_some(0.0))
        };
        let is_whole = |undo: &Undo| undo.hunks == self.diff.items[undo.item].hunks;
        let undos = (self.diff.undos.iter()).filter(|it| it.needs_build && is_whole(it));
        let mut undos: Vec<_> = undos.filter_map(|it| Some((suspicion(it)?, it))).collect();
        undos.sort_by(|a, b| b.0.total_cmp(&a.0));

        let failures = Vec::from_iter(focus.failures.iter().flatten().copied());
        let mut undoings = Vec::new();
        let mut fixes = |undos: &[&Undo]| {
            let undoing = self.build_without(context, draft, undos, &failures)?;
            let mut effects = undoing.iter().flat_map(|it| &it.effects);
            let has_fixed = effects.any(|it| it.1 == Effect::Fixed);
            undoings.extend(undoing);
            Ok::<_, Error>(has_fixed)
        };
        for (_, whole) in undos.into_iter().take(MOST_BUILDS) {
            if !fixes(&[whole])? {
                continue;
            }
            let parts = self.diff.undos.iter();
            let parts = Vec::from_iter(parts.filter(|it| it.item == whole.item && !is_whole(it)));
            let mut untried = halves(&parts);
            for _ in 0..MOST_BUILDS_FOR_PARTS {
                let Some(half) = untried.pop() else { break };
                if fixes(half)? {
                    untried = halves(half);
                }
            }
            break;
        }
        Ok(undoings)
    }

    /// The `undos` are of one file, in its order. None if it does not compile then.
    fn build_without(
        &self,
        context: &Context,
        draft: &Draft,
        undos: &[&Undo],
        failures: &[TestId],
    ) -> Result<Option<Undoing>, Error> {
        let file = &draft.findings.history.hunks[undos[0].hunks.start].file;
        let mut text = self.diff.texts[file].clone();
        for undo in undos.iter().rev() {
            text.replace_range(undo.range.clone(), &undo.text);
        }
        let tests = Vec::from_iter(failures.iter().map(|&test| draft.index(test)));
        let mut code = context.sandbox.plain(Some((file.as_ref(), text)), false);
        let build = match context.build(&mut code, Some(&tests)) {
            Err(Error::Harness(HarnessError::Build(_) | HarnessError::BuildTimedOut)) => {
                return Ok(None);
            }
            build => build?,
        };
        let mut runner = build.runner(context.trial());
        let mut undoing = Undoing::default();
        undoing.hunks = undos.iter().flat_map(|it| it.hunks.clone()).collect();
        for &test in failures {
            // Two builds may word one failure differently, so only a pass says anything.
            let effect = match runner.run_one(draft.undoing_job(test))?.symptoms.outcome {
                Outcome::Passed => Effect::Fixed,
                _ => Effect::Same,
            };
            undoing.effects.push((test, effect));
        }
        Ok(Some(undoing))
    }
}

/// The first half comes last. One item has none.
fn halves<T>(items: &[T]) -> Vec<&[T]> {
    match items.split_at(items.len() / 2) {
        ([], _) => Vec::new(),
        (first, second) => vec![second, first],
    }
}
