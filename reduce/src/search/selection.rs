//! A set of unit numbers, stored as runs so that its cost does not grow with the input.

use std::ops::Range;

/// Some of the units `0..n`, in order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Selection {
    /// Ascending, not empty, and never touching each other.
    runs: Vec<Range<usize>>,
}

impl Selection {
    /// Every unit of `0..count`.
    pub fn all(count: usize) -> Self {
        Self::from_runs(std::iter::once(0..count))
    }

    /// Joins runs that are sorted by their start. They may overlap.
    pub(crate) fn from_runs(sorted: impl IntoIterator<Item = Range<usize>>) -> Self {
        let mut runs: Vec<Range<usize>> = Vec::new();
        for run in sorted.into_iter().filter(|run| !run.is_empty()) {
            match runs.last_mut() {
                Some(last) if run.start <= last.end => last.end = last.end.max(run.end),
                _ => runs.push(run),
            }
        }
        Self { runs }
    }

    pub(crate) fn from_unsorted(mut runs: Vec<Range<usize>>) -> Self {
        runs.sort_unstable_by_key(|run| run.start);
        Self::from_runs(runs)
    }

    /// The members, as ascending runs.
    pub fn runs(&self) -> &[Range<usize>] {
        &self.runs
    }

    /// Whether `unit` is a member.
    pub fn contains(&self, unit: usize) -> bool {
        let index = self.runs.partition_point(|run| run.end <= unit);
        self.runs.get(index).is_some_and(|run| run.start <= unit)
    }

    /// Whether there is no member.
    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    /// The number of members.
    pub fn len(&self) -> usize {
        self.runs.iter().map(Range::len).sum()
    }

    /// The members, ascending.
    pub fn iter(&self) -> impl Iterator<Item = usize> + '_ {
        self.runs.iter().cloned().flatten()
    }

    /// The members at these positions: `{3, 5, 8}.slice(1..3)` is `{5, 8}`.
    pub(crate) fn slice(&self, positions: Range<usize>) -> Self {
        let mut seen = 0;
        Self::from_runs(self.runs.iter().map(|run| {
            let clamp = |position: usize| run.start + position.saturating_sub(seen).min(run.len());
            let part = clamp(positions.start)..clamp(positions.end);
            seen += run.len();
            part
        }))
    }

    /// Part `index` of `parts` nearly equal parts.
    pub(crate) fn part(&self, index: usize, parts: usize) -> Self {
        let len = self.len();
        self.slice(len * index / parts..len * (index + 1) / parts)
    }

    /// The members of either.
    pub fn with(&self, other: &Self) -> Self {
        Self::from_unsorted([self.runs(), other.runs()].concat())
    }

    /// The members that `other` lacks.
    pub fn without(&self, other: &Self) -> Self {
        let mut holes = other.runs.iter().peekable();
        let mut left = Vec::new();
        for run in &self.runs {
            let mut start = run.start;
            while let Some(hole) = holes.peek().filter(|hole| hole.start < run.end) {
                left.push(start..hole.start);
                start = start.max(hole.end);
                if hole.end > run.end {
                    break;
                }
                holes.next();
            }
            left.push(start..run.end);
        }
        Self::from_runs(left)
    }
}

impl FromIterator<usize> for Selection {
    fn from_iter<I: IntoIterator<Item = usize>>(units: I) -> Self {
        Self::from_unsorted(units.into_iter().map(|unit| unit..unit + 1).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(bits: u8) -> Selection {
        (0..8).filter(|unit| bits >> unit & 1 == 1).collect()
    }

    #[test]
    fn small_selections_act_as_their_bits_do() {
        for a in 0..32 {
            assert_eq!(
                (of(a).len(), of(a).is_empty()),
                (a.count_ones() as usize, a == 0)
            );
            assert!((0..8).all(|unit| of(a).contains(unit) == (a >> unit & 1 == 1)));
            for b in 0..32 {
                assert_eq!(of(a).with(&of(b)), of(a | b));
                assert_eq!(of(a).without(&of(b)), of(a & !b));
            }
        }
    }
}
