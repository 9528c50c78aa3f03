//! Generated cases as a source of tests: they run in the adapter and are judged here.

use super::bench::{Listed, Shrunk, digest};
use super::{Bench, Code, Job, Ran, Runner, Tests};
use mergelens_coverage_data::{Example, Failure, Outcome, Place};
use mergelens_harness::process::Limits;
use mergelens_harness::{Adapter, Answer, Call, Caller, Reply, Trial};
use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, PoisonError, RwLock};
use std::time::Duration;

/// A case with no budget of its own has hung after this many steps. Generated inputs are small.
const STEPS: u64 = 20_000_000;
/// How many requests may be on their way. The window opens slowly, since most mutants die early.
const WINDOW: usize = 256;
/// From this many runs of cases on, an optimized build pays for itself.
const WORTH_OPTIMIZING: usize = 10_000;

/// Sends the adapter one request.
pub(crate) type Ask<'a> = dyn FnMut(&[Vec<u8>]) -> anyhow::Result<Reply> + 'a;

/// A family of generated cases.
pub(crate) trait Generator: Sync + 'static {
    type Case: Send + Sync + Clone;

    /// See [`Tests::are_heavy`].
    const IS_HEAVY: bool = false;

    /// Cases with equal identities must get equal verdicts; only one of them is run.
    fn identity(&self, case: &Self::Case) -> Vec<u8>;

    /// What the adapter is sent.
    fn request(&self, case: &Self::Case) -> Vec<Vec<u8>>;

    fn judge(&self, case: &Self::Case, reply: &Reply) -> Judged;

    /// A smaller case that fails in the same way, and the cases tried on the way, which become tests.
    fn shrink(
        &self,
        case: &Self::Case,
        call: &mut Ask,
    ) -> anyhow::Result<(Self::Case, Vec<Self::Case>)>;

    /// A failing case for display (its `test` may be left empty), with a measure of its size.
    fn example(&self, case: &Self::Case, reply: &Reply) -> (usize, Example);
}

pub(crate) enum Judged {
    Passed,
    Inconclusive,
    /// Failures are grouped by `reason`, lowest `gravity` first, and crashes also by where they happened.
    Failed {
        reason: String,
        gravity: u8,
        message: String,
    },
}

pub(crate) struct Generated<G: Generator> {
    generator: G,
    call: Call,
    listed: Vec<(String, Option<usize>)>,
    /// The distinct cases; shrinking adds to them.
    cases: RwLock<Cases<G::Case>>,
}

struct Cases<C> {
    distinct: Vec<Arc<C>>,
    by_identity: HashMap<Vec<u8>, usize>,
}

impl<G: Generator> Generated<G> {
    /// A name without a case is counted as ignored.
    pub(crate) fn new(
        generator: G,
        call: Call,
        cases: impl IntoIterator<Item = (String, Option<G::Case>)>,
    ) -> Self {
        let empty = Cases {
            distinct: Vec::new(),
            by_identity: HashMap::new(),
        };
        let mut generated = Generated {
            generator,
            call,
            listed: Vec::new(),
            cases: RwLock::new(empty),
        };
        generated.listed = cases
            .into_iter()
            .map(|(name, case)| (name, case.map(|case| generated.intern(case))))
            .collect();
        generated
    }

    fn intern(&self, case: G::Case) -> usize {
        let identity = self.generator.identity(&case);
        let Cases {
            distinct,
            by_identity,
        } = &mut *self.cases.write().unwrap_or_else(PoisonError::into_inner);
        *by_identity.entry(identity).or_insert_with(|| {
            distinct.push(Arc::new(case));
            distinct.len() - 1
        })
    }

    fn case(&self, index: usize) -> Arc<G::Case> {
        Arc::clone(
            &self
                .cases
                .read()
                .unwrap_or_else(PoisonError::into_inner)
                .distinct[index],
        )
    }

    fn ran(&self, case: &G::Case, reply: Reply) -> Ran {
        let panic = if let Answer::Panicked(panic) = &reply.answer {
            Some(panic)
        } else {
            None
        };
        let panicked_at = panic.map(|panic| Place {
            file: panic.file.to_string(),
            line: panic.line,
        });
        let (outcome, failure) = match self.generator.judge(case, &reply) {
            Judged::Passed => (Outcome::Passed, None),
            Judged::Inconclusive => (Outcome::Inconclusive, None),
            Judged::Failed {
                reason,
                gravity,
                message,
            } => {
                let signature = match (&panicked_at, &reply.answer) {
                    (Some(place), _) => format!("{reason} at {place}"),
                    (None, Answer::Hung) => format!("{reason}: hang"),
                    (None, Answer::Crashed(_)) => format!("{reason}: crash"),
                    _ => reason,
                };
                let frames = panicked_at.iter().cloned().collect();
                (
                    Outcome::Failed,
                    Some(Failure {
                        message,
                        signature: Some(signature),
                        gravity,
                        frames,
                    }),
                )
            }
        };
        Ran {
            outcome,
            hung: reply.answer == Answer::Hung,
            failed_in_company: false,
            repeated: false,
            digest: if failure.is_some() {
                digest((&reply.parts, panic.map(|panic| &panic.message)))
            } else {
                0
            },
            failure,
            panicked_at,
            steps: reply.steps,
            elapsed: Duration::ZERO,
            visits: reply.visits,
        }
    }
}

impl<G: Generator> Tests for Generated<G> {
    fn build<'e>(
        &'e self,
        code: &mut Code<'e>,
        _only: Option<&[usize]>,
        limits: Limits,
        progress: &dyn Fn(&str),
    ) -> anyhow::Result<Box<dyn Bench + 'e>> {
        Ok(Box::new(GeneratedBench {
            source: self,
            adapter: code.build_adapter(&self.call, limits, progress)?,
        }))
    }

    fn listed(&self) -> Vec<Listed> {
        self.listed
            .iter()
            .map(|(name, index)| Listed {
                name: name.clone(),
                index: *index,
            })
            .collect()
    }

    fn are_the_projects(&self) -> bool {
        false
    }

    fn default_timeout(&self) -> Duration {
        Duration::from_secs(10)
    }

    fn are_heavy(&self) -> bool {
        G::IS_HEAVY
    }

    fn repay_optimizing(&self, times: usize) -> bool {
        self.listed.len() * times >= WORTH_OPTIMIZING
    }
}

struct GeneratedBench<'e, G: Generator> {
    source: &'e Generated<G>,
    adapter: Adapter<'e>,
}

impl<G: Generator> Bench for GeneratedBench<'_, G> {
    fn runner<'b>(&'b self, trial: Trial<'b>) -> anyhow::Result<Box<dyn Runner + 'b>> {
        Ok(Box::new(GeneratedRunner {
            bench: self,
            trial: Trial {
                steps: Some(STEPS),
                ..trial
            },
            caller: None,
        }))
    }

    fn shrink(&self, test: usize) -> anyhow::Result<Option<Shrunk>> {
        let (source, mut caller) = (self.source, self.caller()?);
        let (smallest, tries) = source
            .generator
            .shrink(&source.case(test), &mut |request| Ok(caller.call(request)?))?;
        Ok(Some(Shrunk {
            smallest: source.intern(smallest),
            tries: tries.into_iter().map(|case| source.intern(case)).collect(),
        }))
    }

    fn example(&self, test: usize) -> anyhow::Result<Option<(usize, Example)>> {
        let (generator, case) = (&self.source.generator, self.source.case(test));
        Ok(Some(generator.example(
            &case,
            &self.caller()?.call(&generator.request(&case))?,
        )))
    }
}

impl<G: Generator> GeneratedBench<'_, G> {
    fn caller(&self) -> anyhow::Result<Caller<'_>> {
        Ok(self.adapter.caller(Trial {
            steps: Some(STEPS),
            ..Trial::default()
        })?)
    }
}

struct GeneratedRunner<'b, G: Generator> {
    bench: &'b GeneratedBench<'b, G>,
    trial: Trial<'b>,
    /// Kept between runs, unless it was left with requests unanswered.
    caller: Option<Caller<'b>>,
}

impl<G: Generator> Runner for GeneratedRunner<'_, G> {
    fn run(
        &mut self,
        jobs: &mut dyn Iterator<Item = Job>,
        each: &mut dyn FnMut(Ran) -> bool,
    ) -> anyhow::Result<()> {
        let GeneratedBench { source, adapter } = self.bench;
        let mut caller = self
            .caller
            .take()
            .map_or_else(|| adapter.caller(self.trial), Ok)?;
        let (mut sent, mut window) = (VecDeque::new(), 2);
        loop {
            if sent.len() <= window / 2 {
                for job in jobs.take(window - sent.len()) {
                    let case = source.case(job.test);
                    caller.send(&source.generator.request(&case), job.steps);
                    sent.push_back(case);
                }
                window = WINDOW.min(window * 2);
            }
            let Some(case) = sent.pop_front() else { break };
            if !each(source.ran(&case, caller.receive()?)) {
                break;
            }
        }
        self.caller = sent.is_empty().then_some(caller);
        Ok(())
    }
}
