//! A set of unit numbers, stored as runs so that its cost does not grow with the input.

use std::ops::Range;

/// Some of the units `0..n`, in order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Selection {
    /// Ascending, not empty, and never touching each other.
    runs: Vec<Range<usize>>,
}

impl Selection {
    pub(crate) fn all(count: usize) -> Self {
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

    pub(crate) fn len(&self) -> usize {
        self.runs.iter().map(Range::len).sum()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = usize> + '_ {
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

    pub(crate) fn without(&self, other: &Self) -> Self {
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
