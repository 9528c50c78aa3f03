//! Judges a try: is this, with some statements off, still the same failure?

use super::{run, slots};
use crate::engine::{Bench, Code, Engine, Job, Ran};
use indicatif::ProgressBar;
use mergelens_harness::{Trial, Visit};
use mergelens_reduce::{Judge, Outcome, Selection, Step};
use mergelens_reports::terminal::counted;
use rayon::prelude::*;
use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

/// About how many evaluations are inverted, shared among the conditions. The latest go first.
const INVERSIONS: usize = 400;

pub(super) struct Search<'a> {
    pub(super) bench: &'a dyn Bench,
    pub(super) job: Job,
    pub(super) jobs: usize,
    /// The slot of each unit.
    pub(super) switches: Vec<u32>,
    /// Code that the failure did not run. A try that gets there is another execution, and not a
    /// part of this one, even if it happens to end with the same values.
    pub(super) forbidden: HashSet<u32>,
    /// See [`deciding_conditions`].
    pub(super) required: Vec<u32>,
    pub(super) first: Ran,
    pub(super) is_steady: bool,
    /// The failing tries that the search has not asked about yet.
    pub(super) latest: Mutex<HashMap<Selection, Ran>>,
    /// The switches that are on in the smallest slice so far, and its run.
    pub(super) best: Mutex<(Vec<u32>, Ran)>,
    pub(super) tries: AtomicUsize,
    pub(super) bar: ProgressBar,
}

impl Search<'_> {
    fn off(&self, kept: &Selection) -> Vec<u32> {
        Selection::all(self.switches.len())
            .without(kept)
            .iter()
            .map(|unit| self.switches[unit])
            .collect()
    }
}

impl Judge<Selection> for Search<'_> {
    type Error = anyhow::Error;

    fn run(&self, kept: &Selection, _job: usize) -> anyhow::Result<Outcome> {
        self.tries.fetch_add(1, Relaxed);
        let ran = run(self.bench, self.job, &self.off(kept))?;
        let signature = |ran: &Ran| {
            ran.failure
                .as_ref()
                .map(|failure| failure.signature.clone())
        };
        let reached = slots(&ran);
        let is_same = !ran.hung
            && (ran.digest == self.first.digest || !self.is_steady)
            && (signature(&ran), &ran.panicked_at)
                == (signature(&self.first), &self.first.panicked_at)
            && reached.is_disjoint(&self.forbidden)
            && self.required.iter().all(|slot| reached.contains(slot));
        if !ran.failed() {
            return Ok(Outcome::Pass);
        } else if !is_same {
            return Ok(Outcome::Unresolved);
        }
        self.latest
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(kept.clone(), ran);
        Ok(Outcome::Fail)
    }

    fn jobs(&self) -> usize {
        self.jobs
    }

    fn observe(&self, kept: &Selection, _step: &Step) -> anyhow::Result<()> {
        if let Some(ran) = self
            .latest
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .remove(kept)
        {
            *self.best.lock().unwrap_or_else(PoisonError::into_inner) = (self.off(kept), ran);
            self.bar.set_message(format!(
                "{} left after {} tries",
                counted(kept.len(), "statement"),
                self.tries.load(Relaxed)
            ));
        }
        Ok(())
    }
}

/// The slots of the conditions that decide the failure: inverting one evaluation makes the test pass.
///
/// Where a wrong condition skips work, switching the whole branch off fails in just the same way,
/// and the slice would lose the fault. So these conditions must run in the slice of a wrong value.
/// Beside the slice of a crash they are only marked, as guards that would have avoided it.
pub(super) fn deciding_conditions(
    engine: &Engine,
    bench: &dyn Bench,
    job: Job,
    code: &Code,
    first: &Ran,
) -> anyhow::Result<Vec<u32>> {
    let _bar = engine.console.progress("Inverting", None);
    let conditions: HashSet<u32> = code
        .files()
        .iter()
        .flat_map(|file| {
            file.plan
                .conditions()
                .into_iter()
                .map(|condition| file.first_slot + condition.slot)
        })
        .collect();
    let evaluated: Vec<_> = first
        .visits
        .iter()
        .filter(|visit| conditions.contains(&visit.slot))
        .collect();
    let each = (INVERSIONS / evaluated.len().max(1)).max(1);
    let decides = |visit: &&Visit| {
        for instance in (1..=visit.count).rev().take(each) {
            let trial = Trial {
                switches: &[visit.slot],
                instance,
                alone: engine.serial,
                ..Trial::default()
            };
            if bench.runner(trial)?.run_one(job)?.outcome
                == mergelens_coverage_data::Outcome::Passed
            {
                return Ok(Some(visit.slot));
            }
        }
        Ok(None)
    };
    evaluated
        .par_iter()
        .filter_map(|visit| decides(visit).transpose())
        .collect()
}
