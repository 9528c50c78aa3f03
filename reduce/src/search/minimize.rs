//! Shrinking a set of numbered units that may depend on each other, such as the hunks of a diff.

use super::{Algorithm, Driver, Judge, Move, Outcome, Search, Selection, Space, later_pass};

/// With more entangled units than this, trying every pair costs too much.
const MOST_FOR_PAIRS: usize = 8;
/// The most hinted groups to try between two successes.
const MOST_GROUPS: usize = 64;

/// Shrinks `units`, which must fail, to a 1-minimal selection that fails.
///
/// A 1-minimal result can hold innocent units that only stand or fall together: a renamed function
/// and its caller. So units whose deletion was unresolved are also deleted jointly: all of them,
/// those that share one of the groups in `related`, and pairs. With no groups that step is left out.
pub fn minimize<J: Judge<Selection>>(
    units: Selection,
    related: &[Selection],
    algorithm: Algorithm,
    judge: &J,
) -> Result<Selection, J::Error> {
    let count = units.runs().last().map_or(0, |run| run.end);
    let space = Space {
        unit: "units",
        count,
        build: &Selection::clone,
        is_valid: &|_| true,
    };
    let mut driver = Driver::new(judge);
    let mut kept = algorithm.first_pass(&mut driver, units, &space)?;
    loop {
        let mut smaller = later_pass(&mut driver, kept.clone(), &space)?;
        if smaller == kept && !related.is_empty() {
            let groups = entangled_groups(&mut driver, &kept, related)?;
            smaller = driver
                .finish(
                    DropOne {
                        kept: smaller,
                        groups,
                    },
                    &space,
                )?
                .kept()
                .clone();
        }
        if smaller == kept {
            return Ok(kept);
        }
        kept = smaller;
    }
}

/// Sets worth deleting at once, the most promising last.
fn entangled_groups<J: Judge<Selection>>(
    driver: &mut Driver<J>,
    kept: &Selection,
    related: &[Selection],
) -> Result<Vec<Selection>, J::Error> {
    let mut stuck = Vec::new();
    for unit in kept.iter() {
        if driver.outcome(&kept.without(&Selection::from_iter([unit])))? == Outcome::Unresolved {
            stuck.push(unit);
        }
    }
    let all: Selection = stuck.iter().copied().collect();
    let mut hinted: Vec<Selection> = related
        .iter()
        .map(|group| {
            group
                .iter()
                .filter(|&unit| all.contains(unit))
                .collect::<Selection>()
        })
        .filter(|group| group.len() > 1)
        .collect();
    hinted.sort_by_cached_key(|group| (group.len(), group.iter().collect::<Vec<_>>()));
    hinted.dedup();
    hinted.truncate(MOST_GROUPS);

    let mut groups = vec![all.clone()];
    groups.extend(hinted.iter().cloned());
    // The cause itself may be entangled: then it is the rest that can go.
    groups.extend(hinted.iter().map(|group| all.without(group)));
    if stuck.len() <= MOST_FOR_PAIRS {
        for (index, &first) in stuck.iter().enumerate() {
            groups.extend(
                stuck[..index]
                    .iter()
                    .map(|&second| Selection::from_iter([first, second])),
            );
        }
    }
    groups.retain(|group| group.len() > 1);
    groups.reverse();
    Ok(groups)
}

/// Deletes the first of some groups that can go.
#[derive(Clone)]
struct DropOne {
    kept: Selection,
    groups: Vec<Selection>,
}

impl Search for DropOne {
    fn proposal(&self) -> Option<(Selection, Move)> {
        let group = self.groups.last()?;
        Some((self.kept.without(group), Move::Drop { count: group.len() }))
    }

    fn advance(&mut self, tried: Selection, outcome: Outcome) {
        self.groups.pop();
        if outcome == Outcome::Fail {
            self.kept = tried;
            self.groups.clear();
        }
    }

    fn chance_of_failing(&self) -> f64 {
        0.25
    }

    fn kept(&self) -> &Selection {
        &self.kept
    }
}
