//! Joins the shards of one run.

use crate::{MutationRun, Origin, Run, TestId};
use std::collections::HashMap;

/// Why some results are not the shards of one run. Numbers in it are positions in the list given.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ShardError {
    /// One was not made with `--shard`.
    #[error("it is not a shard; make the parts with --shard K/N")]
    Whole(usize),
    /// One differs from the first in its sources, flags or number of shards.
    #[error("it was made {1} than the first; make all shards from one commit with the same flags")]
    Foreign(usize, &'static str),
    /// One repeats an earlier one.
    #[error("it is shard {1} again; give each shard once")]
    Doubled(usize, u32),
    /// A shard is not among them.
    #[error("shard {0}/{1} is missing")]
    Missing(u32, u32),
}

impl ShardError {
    /// Which of the results is at fault, if one is.
    pub fn position(&self) -> Option<usize> {
        match *self {
            ShardError::Whole(at) | ShardError::Foreign(at, _) | ShardError::Doubled(at, _) => {
                Some(at)
            }
            ShardError::Missing(..) => None,
        }
    }
}

/// The shards in order, and the origin of the whole.
fn in_order<T>(
    shards: Vec<T>,
    origin: impl Fn(&T) -> Option<Origin>,
) -> Result<(Vec<T>, Origin), ShardError> {
    let (mut ordered, mut whole) = (std::collections::BTreeMap::new(), None::<(Origin, u32)>);
    for (at, shard) in shards.into_iter().enumerate() {
        let mut origin = origin(&shard).ok_or(ShardError::Whole(at))?;
        let (index, count) = origin.shard.take().ok_or(ShardError::Whole(at))?;
        origin
            .arguments
            .retain(|word| !word.starts_with("--shard="));
        let (first, expected) = whole.get_or_insert_with(|| (origin.clone(), count));
        first.interrupted |= origin.interrupted;
        if (&first.arguments, *expected) != (&origin.arguments, count) {
            return Err(ShardError::Foreign(at, "with other flags"));
        } else if first.folder != origin.folder {
            return Err(ShardError::Foreign(at, "in another folder"));
        } else if first.fingerprint != origin.fingerprint {
            return Err(ShardError::Foreign(at, "from other sources"));
        } else if ordered.insert(index, shard).is_some() {
            return Err(ShardError::Doubled(at, index));
        }
    }
    let (origin, count) = whole.ok_or(ShardError::Missing(0, 1))?;
    match (0..count).find(|index| !ordered.contains_key(index)) {
        Some(index) => Err(ShardError::Missing(index, count)),
        None => Ok((ordered.into_values().collect(), origin)),
    }
}

/// Undoes the dealing of items round the shards.
fn interleave<T>(hands: Vec<Vec<T>>) -> Vec<T> {
    let mut all: Vec<_> = hands
        .into_iter()
        .flat_map(|hand| hand.into_iter().enumerate())
        .collect();
    all.sort_by_key(|(round, _)| *round);
    all.into_iter().map(|(_, item)| item).collect()
}

impl MutationRun {
    /// The result that one run of all the shards would have had.
    pub fn combine(shards: Vec<MutationRun>) -> Result<MutationRun, ShardError> {
        let (shards, origin) = in_order(shards, |shard| Some(shard.origin.clone()))?;
        let (mut whole, mut ids, mut hands) = (
            MutationRun {
                origin,
                ..MutationRun::default()
            },
            HashMap::new(),
            Vec::new(),
        );
        for mut shard in shards {
            // A test can be flaky, and so left out, on one machine only.
            let mut number = |name: String| {
                *ids.entry(name).or_insert_with_key(|name: &String| {
                    whole.tests.push(name.clone());
                    TestId(whole.tests.len() as u32 - 1)
                })
            };
            let numbers: Vec<TestId> = shard.tests.into_iter().map(&mut number).collect();
            shard
                .mutants
                .iter_mut()
                .flat_map(|mutant| &mut mutant.killed_by)
                .for_each(|test| *test = numbers[test.index()]);
            hands.push(shard.mutants);
            shard.left_out.retain(|name| !whole.left_out.contains(name));
            shard
                .sources
                .retain(|source| whole.source(&source.path).is_none());
            whole.left_out.extend(shard.left_out);
            whole.sources.extend(shard.sources);
            (whole.skipped, whole.matrix) = (shard.skipped, shard.matrix);
        }
        whole.sources.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(MutationRun {
            mutants: interleave(hands),
            ..whole
        })
    }
}

impl Run {
    /// All the shards' tests, spectra and examples. Their trials are not kept: each shard tried its
    /// mutants on its own tests only, which says nothing of the rest.
    pub fn combine(shards: Vec<Run>) -> Result<Run, ShardError> {
        let stranger = shards
            .iter()
            .position(|shard| shard.elements != shards[0].elements);
        let (mut shards, origin) = in_order(shards, |shard| shard.origin.clone())?;
        if let Some(at) = stranger {
            return Err(ShardError::Foreign(at, "from another build"));
        }
        let mut whole = Run {
            origin: Some(origin),
            ..Run::default()
        };
        let (count, mut hands, mut derived) = (shards.len() as u32, Vec::new(), Vec::new());
        for (index, shard) in (0..).zip(&mut shards) {
            let mut rows = HashMap::new();
            for test in &mut shard.tests {
                test.row = *rows
                    .entry(test.row)
                    .or_insert_with(|| whole.spectrum.intern(shard.spectrum.elements(test.row)));
                test.derived_from = test
                    .derived_from
                    .map(|given| TestId(given.0 * count + index));
            }
            derived.extend(
                shard
                    .tests
                    .extract_if(.., |test| test.derived_from.is_some()),
            );
            hands.push(std::mem::take(&mut shard.tests));
            for (signature, example) in std::mem::take(&mut shard.examples) {
                let size = |example: &crate::Example| {
                    example
                        .parts
                        .iter()
                        .map(|(_, bytes)| bytes.len())
                        .sum::<usize>()
                };
                if whole
                    .examples
                    .get(&signature)
                    .is_none_or(|best| size(&example) < size(best))
                {
                    whole.examples.insert(signature, example);
                }
            }
            if let Some(changed) = shard.evidence.changed.take() {
                whole
                    .evidence
                    .changed
                    .get_or_insert_default()
                    .extend(changed);
            }
        }
        whole.tests = [interleave(hands), derived].concat();
        let Run {
            elements,
            decisions,
            sources,
            skipped,
            ..
        } = shards.swap_remove(0);
        Ok(Run {
            elements,
            decisions,
            sources,
            skipped,
            ..whole
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{ElementId, Outcome, Test};

    fn shard(index: u32, count: u32, fingerprint: &str) -> Run {
        let origin = Origin {
            shard: Some((index, count)),
            fingerprint: fingerprint.to_owned(),
            ..Origin::default()
        };
        let mut run = Run {
            origin: Some(origin),
            ..Run::default()
        };
        for test in (index..5).step_by(count as usize) {
            let row = run.spectrum.intern([ElementId(test)]);
            run.tests
                .push(Test::new(test.to_string(), Outcome::Failed, row));
        }
        run.tests.push(Test {
            derived_from: Some(TestId(1)),
            ..run.tests[1].clone()
        });
        run
    }

    #[test]
    fn tests_return_to_their_order_with_their_rows_and_origins() {
        let whole = Run::combine(vec![shard(1, 2, "a"), shard(0, 2, "a")]).unwrap();
        assert_eq!(
            whole
                .tests
                .iter()
                .map(|test| test.name.as_str())
                .collect::<String>(),
            "0123423"
        );
        for test in &whole.tests {
            assert_eq!(
                whole
                    .spectrum
                    .elements(test.row)
                    .map(|id| id.0.to_string())
                    .collect::<String>(),
                test.name
            );
            assert!(
                test.derived_from
                    .is_none_or(|given| whole.test(given).name == test.name)
            );
        }
    }

    #[test]
    fn missing_doubled_and_foreign_shards_are_refused() {
        let error = |shards| Run::combine(shards).unwrap_err();
        assert_eq!(error(vec![shard(1, 2, "a")]), ShardError::Missing(0, 2));
        assert_eq!(
            error(vec![shard(1, 2, "a"), shard(1, 2, "a")]),
            ShardError::Doubled(1, 1)
        );
        assert_eq!(
            error(vec![shard(0, 2, "a"), shard(1, 2, "b")]),
            ShardError::Foreign(1, "from other sources")
        );
        assert_eq!(
            error(vec![shard(0, 2, "a"), shard(1, 3, "a")]),
            ShardError::Foreign(1, "with other flags")
        );
        assert_eq!(error(vec![Run::default()]), ShardError::Whole(0));
    }
}
