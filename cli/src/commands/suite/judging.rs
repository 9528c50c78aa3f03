//! Runs a merger on the chosen cases, records the verdicts, and shrinks some of the failures.

use super::history::History;
use super::merger::{Merger, TIMED_OUT, digest, locked};
use crate::console::Console;
use anyhow::Result;
use indicatif::ProgressBar;
use mergelens_reports::suite::CloseUp;
use mergelens_suite::{
    Baseline, Case, CaseName, Comparison, Failure, Group, Job, Output, Signature, Tally, Triage,
    Triple, Verdict, oracle, shrink,
};
use rayon::prelude::*;
use std::collections::{BTreeMap, HashSet};
use std::sync::Mutex;

const NOT_TEXT: &str = "not UTF-8, which --call-bytes can take and --call cannot";

/// All that is known of a run so far.
pub(super) struct Record<'a> {
    pub(super) tally: Tally,
    pub(super) triples: usize,
    pub(super) skipped: BTreeMap<&'static str, usize>,
    pub(super) triage: Triage,
    pub(super) baseline: Option<(&'a Baseline, Comparison)>,
    /// The verdicts that a baseline lists, if anything needs them.
    pub(super) verdicts: Option<Vec<(CaseName, Verdict)>>,
    /// Whether a single case was asked for, and then that case.
    pub(super) close_up: Option<Option<CloseUp>>,
}

impl Record<'_> {
    /// Records cases that share a triple, an output and a verdict.
    fn add(
        &mut self,
        names: impl Iterator<Item = CaseName>,
        (triple, output, verdict): (&Triple, &Output, Verdict),
        case: impl Fn() -> Case,
    ) {
        let (mut first, mut count) = (None, 0);
        for name in names {
            self.tally.add(&name, verdict);
            if let Some(verdicts) = self
                .verdicts
                .as_mut()
                .filter(|_| Baseline::lists(&name, verdict))
            {
                verdicts.push((name.clone(), verdict));
            }
            if let Some(close_up) = &mut self.close_up {
                let (case, output, oracle) = (case(), output.clone(), oracle(triple));
                *close_up = Some(CloseUp {
                    name: name.clone(),
                    case,
                    output,
                    verdict,
                    oracle,
                });
            }
            if self
                .baseline
                .as_mut()
                .is_none_or(|(baseline, comparison)| baseline.compare(&name, verdict, comparison))
            {
                first.get_or_insert(name);
                count += 1;
            }
        }
        if let (Some(name), Some(signature)) = (first, Signature::of(triple, output, verdict)) {
            self.triage
                .add(signature, name.clone(), count, || (case(), output.clone()));
        }
    }

    fn skip(&mut self, why: &'static str, cases: usize) {
        *self.skipped.entry(why).or_default() += cases;
    }
}

pub(super) fn judge_jobs(
    mut jobs: impl Iterator<Item = Job> + Send,
    merger: &Merger,
    record: &Mutex<Record>,
    bar: &ProgressBar,
) -> Result<()> {
    // A merge in this process takes a microsecond, less than handing over a job does.
    let size = if matches!(merger, Merger::Inside(_)) {
        64
    } else {
        1
    };
    let batches = std::iter::from_fn(|| {
        Some(jobs.by_ref().take(size).collect::<Vec<_>>()).filter(|batch| !batch.is_empty())
    });
    batches.par_bridge().try_for_each(|batch| {
        let mut judged = Vec::with_capacity(batch.len());
        for job in &batch {
            if !merger.accepts(job.triple()) {
                locked(record).skip(NOT_TEXT, job.case_count());
                continue;
            }
            let output = merger.merge(job.triple())?;
            let verdicts: Vec<Verdict> = match job.mirror() {
                Some(mirror) => job
                    .judge_mirrored(&output, &merger.merge(&mirror)?)
                    .iter()
                    .map(|(_, verdict)| *verdict)
                    .collect(),
                None => job.judge(&output).map(|(_, verdict)| verdict).collect(),
            };
            judged.push((job, output, verdicts));
        }
        let mut record = locked(record);
        record.triples += judged.len();
        for (job, output, verdicts) in &judged {
            for (check, verdict) in job.checks().iter().zip(verdicts) {
                let names = check.cases().iter().copied().map(CaseName::Generated);
                record.add(names, (job.triple(), output, *verdict), || {
                    Case::new(check.cases()[0])
                });
            }
        }
        bar.inc(batch.iter().map(Job::case_count).sum::<usize>() as u64);
        Ok(())
    })
}

pub(super) fn judge_history(
    history: &History,
    merger: &Merger,
    record: &Mutex<Record>,
    bar: &ProgressBar,
) -> Result<()> {
    locked(record).skipped.extend(&history.skipped);
    let triples = Mutex::new(HashSet::new());
    history.merges.iter().par_bridge().try_for_each(|merge| {
        match history.load(merge)? {
            Err(why) => locked(record).skip(why, 1),
            Ok(case) if !merger.accepts(case.triple()) => locked(record).skip(NOT_TEXT, 1),
            Ok(case) => {
                let output = merger.merge(case.triple())?;
                let judged = (case.triple(), &output, case.judge(&output));
                locked(&triples).insert(digest(case.triple()));
                locked(record).add(std::iter::once(merge.name.clone()), judged, || case.clone());
            }
        }
        bar.inc(1);
        anyhow::Ok(())
    })?;
    locked(record).triples = locked(&triples).len();
    Ok(())
}

/// Groups the failures. With a `merger`, shrinks those that were kept.
pub(super) fn group_failures(
    triage: Triage,
    merger: Option<&Merger>,
    console: &Console,
) -> Result<Vec<Group>> {
    triage.finish(|signature, mut failures| {
        let Some(merger) = merger else {
            return Ok(failures);
        };
        // Every try that hangs again costs the whole time limit.
        if signature.detail.as_deref() == Some(TIMED_OUT) {
            failures.truncate(1);
        }
        let bar = console.progress("Shrinking", Some(failures.len() as u64));
        bar.set_message(signature.reason.name());
        let shrunk = failures.into_par_iter().map(|failure| {
            let shrunk = shrink(&failure.case, &failure.output, |triple| {
                merger.merge(triple)
            })?;
            bar.inc(1);
            Ok(Failure {
                case: shrunk.case,
                output: shrunk.output,
                ..failure
            })
        });
        shrunk.collect()
    })
}
