//! Runs a search against a judge: caches outcomes by content, and runs likely tries ahead.
//!
//! Running ahead only fills the cache. The search still asks its questions one at a time and in
//! the same order, which is why the number of jobs cannot change the result.

use std::collections::HashMap;

use super::{Judge, Outcome, Search, Selection, Source, Step};

pub(crate) type Key = blake3::Hash;

/// Something to judge. Equal keys mean equal content.
pub(crate) trait Keyed: Sync {
    fn key(&self) -> Key;
}

impl Keyed for Selection {
    fn key(&self) -> Key {
        let mut hasher = blake3::Hasher::new();
        for run in self.runs() {
            hasher
                .update(&run.start.to_le_bytes())
                .update(&run.end.to_le_bytes());
        }
        hasher.finalize()
    }
}

/// What the numbers in a selection stand for.
pub(crate) struct Space<'a, C> {
    pub(crate) unit: &'static str,
    pub(crate) count: usize,
    pub(crate) build: &'a dyn Fn(&Selection) -> C,
    /// An invalid candidate is unresolved without a run.
    pub(crate) is_valid: &'a dyn Fn(&C) -> bool,
}

/// How many states may be explored for each job, when most of them need no run.
const LOOKAHEAD: usize = 16;

pub(crate) struct Driver<'j, J> {
    judge: &'j J,
    known: HashMap<Key, (Outcome, Source)>,
}

impl<'j, J> Driver<'j, J> {
    pub(crate) fn new(judge: &'j J) -> Self {
        Self {
            judge,
            known: HashMap::new(),
        }
    }

    /// Records an outcome that the caller has established.
    pub(crate) fn assume(&mut self, candidate: &impl Keyed, outcome: Outcome) {
        self.known.insert(candidate.key(), (outcome, Source::Cache));
    }

    /// Judges one candidate outside any search.
    pub(crate) fn outcome<C: Keyed>(&mut self, candidate: &C) -> Result<Outcome, J::Error>
    where
        J: Judge<C>,
    {
        if let Some(&(outcome, Source::Run | Source::Cache)) = self.known.get(&candidate.key()) {
            return Ok(outcome);
        }
        let outcome = self.judge.run(candidate, 0)?;
        self.assume(candidate, outcome);
        Ok(outcome)
    }

    /// Runs `search` to its end.
    pub(crate) fn finish<C: Keyed, S: Search>(
        &mut self,
        mut search: S,
        space: &Space<C>,
    ) -> Result<S, J::Error>
    where
        J: Judge<C>,
    {
        while let Some((selection, action)) = search.proposal() {
            let candidate = (space.build)(&selection);
            let key = candidate.key();
            if self.look_up(key, &candidate, space).is_none() {
                let ahead = self.likely_next(&search, key, space);
                let mut batch = vec![(key, &candidate)];
                batch.extend(ahead.iter().map(|(key, candidate)| (*key, candidate)));
                self.run_all(&batch)?;
            }
            let (outcome, source) = self.known[&key];
            if source == Source::Run {
                self.known.insert(key, (outcome, Source::Cache));
            }
            let step = Step {
                unit: space.unit,
                units: space.count,
                selection: &selection,
                action,
                outcome,
                source,
            };
            self.judge.observe(&candidate, &step)?;
            search.advance(selection, outcome);
        }
        Ok(search)
    }

    fn look_up<C>(&mut self, key: Key, candidate: &C, space: &Space<C>) -> Option<Outcome> {
        if !self.known.contains_key(&key) && !(space.is_valid)(candidate) {
            self.known
                .insert(key, (Outcome::Unresolved, Source::Invalid));
        }
        self.known.get(&key).map(|&(outcome, _)| outcome)
    }

    /// Candidates for the other jobs: a best-first walk of the tree of possible answers.
    fn likely_next<C: Keyed, S: Search>(
        &mut self,
        search: &S,
        first: Key,
        space: &Space<C>,
    ) -> Vec<(Key, C)>
    where
        J: Judge<C>,
    {
        let spare = self.judge.jobs().saturating_sub(1);
        let mut chosen: Vec<(Key, C)> = Vec::new();
        let mut frontier = vec![(1.0_f64, search.clone())];
        for _ in 0..spare * LOOKAHEAD {
            frontier.sort_by(|a, b| a.0.total_cmp(&b.0));
            let Some((chance, state)) = frontier.pop().filter(|_| chosen.len() < spare) else {
                break;
            };
            let Some((selection, _)) = state.proposal() else {
                continue;
            };
            let candidate = (space.build)(&selection);
            let key = candidate.key();
            let answers = match self.look_up(key, &candidate, space) {
                Some(outcome) => vec![(1.0, outcome)],
                None => {
                    if key != first && chosen.iter().all(|(other, _)| *other != key) {
                        chosen.push((key, candidate));
                    }
                    let failing = state.chance_of_failing();
                    vec![(failing, Outcome::Fail), (1.0 - failing, state.refusal())]
                }
            };
            for (odds, outcome) in answers {
                let mut next = state.clone();
                next.advance(selection.clone(), outcome);
                frontier.push((chance * odds, next));
            }
        }
        chosen
    }

    fn run_all<C: Keyed>(&mut self, batch: &[(Key, &C)]) -> Result<(), J::Error>
    where
        J: Judge<C>,
    {
        let judge = self.judge;
        let outcomes = std::thread::scope(|scope| {
            let others: Vec<_> = (1..batch.len())
                .map(|job| scope.spawn(move || judge.run(batch[job].1, job)))
                .collect();
            let mut outcomes = vec![judge.run(batch[0].1, 0)];
            for thread in others {
                outcomes.push(
                    thread
                        .join()
                        .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
                );
            }
            outcomes
        });
        for ((key, _), outcome) in batch.iter().zip(outcomes) {
            self.known.insert(*key, (outcome?, Source::Run));
        }
        Ok(())
    }
}
