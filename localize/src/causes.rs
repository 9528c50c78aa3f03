//! What the history says about each line, and which changes caused a group's failures.

use crate::clues::Clues;
use crate::{Comparison, Counts, History, Hunk, Suspect, Undoing};
use mergelens_coverage_data::{Effect, Outcome, Place, Run, TestId};
use std::collections::{BTreeMap, HashSet};

/// The change behind a group of failures; for a merge, one side's part in it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Cause {
    /// See [`Comparison::side`].
    pub side: Option<String>,
    /// None if the side's only part is to bring the failing test.
    pub hunks: Vec<Hunk>,
    /// How many failing tests were tried with the hunks undone; all of them passed. Zero for a side of
    /// a merge whose changes could not be undone to that effect: this is then its most suspicious one.
    pub fixed: u32,
    /// How many passing tests failed with the hunks undone.
    pub broken: u32,
    /// Whether one of the failing tests was written or changed along with it.
    pub brings_test: bool,
}

/// What one undoing did to one group's tests.
#[derive(Clone, Copy)]
pub(crate) struct Undone<'a> {
    undoing: &'a Undoing,
    pub(crate) failing: u32,
    pub(crate) fixed: u32,
    advanced: u32,
    pub(crate) broken: u32,
    /// How many lines it stands for.
    lines: usize,
}

impl Undone<'_> {
    /// From 0 to 1. A small undoing that harms nothing says the most.
    pub(crate) fn strength(&self) -> f64 {
        let mended = f64::from(2 * self.fixed + self.advanced) / f64::from(2 * self.failing);
        let harmless = if self.broken == 0 { 1.0 } else { 0.7 };
        mended * harmless * (0.4 + 0.6 / (self.lines as f64).sqrt())
    }

    pub(crate) fn is_joint(&self) -> bool {
        self.undoing.hunks.len() > 1
    }

    fn hunks(&self) -> impl Iterator<Item = usize> {
        (self.undoing.hunks.iter().chain(&self.undoing.bypassed)).copied()
    }
}

#[derive(Default)]
pub(crate) struct HistoryClues<'a> {
    pub(crate) hunk: Option<&'a Hunk>,
    pub(crate) side: Option<&'a str>,
    /// Whether it was only moved, only stands for removed lines, or is a type or a pattern.
    pub(crate) is_faint: bool,
    /// Whether undoing its hunk alone left every failure as it was.
    pub(crate) is_cleared: bool,
    pub(crate) loose_end: Option<&'a str>,
    pub(crate) undone: Option<Undone<'a>>,
    /// Whether the undoing is of another hunk, which leads here.
    pub(crate) is_bypassed: bool,
}

/// The undoings that did some good, but for those of which a part does as much.
fn useful<'a>(run: &Run, history: &'a History, members: &HashSet<TestId>) -> Vec<Undone<'a>> {
    let tried = history.undoings.iter().flat_map(|it| &it.effects);
    let failing: HashSet<_> = tried
        .map(|it| it.0)
        .filter(|it| members.contains(it))
        .collect();
    let undone = |undoing: &'a Undoing| {
        let count = |wanted: Effect| {
            let counts = |(test, effect): &&(TestId, Effect)| {
                let has_passed =
                    (run.tests.get(test.index())).is_some_and(|it| it.outcome == Outcome::Passed);
                *effect == wanted && (has_passed || members.contains(test))
            };
            undoing.effects.iter().filter(counts).count() as u32
        };
        let hunks = undoing.hunks.iter().chain(&undoing.bypassed);
        let hunks = hunks.filter_map(|&it| history.hunks.get(it));
        Undone {
            undoing,
            failing: failing.len() as u32,
            fixed: count(Effect::Fixed),
            advanced: count(Effect::Advanced),
            broken: count(Effect::Broken),
            lines: hunks.flat_map(Hunk::places).count().max(1),
        }
    };
    let all = history.undoings.iter().map(undone);
    let all: Vec<_> = all.filter(|it| it.fixed + it.advanced > 0).collect();
    let is_minimal = |whole: &&Undone| {
        !all.iter().any(|part| {
            let [few, many] = [part, *whole].map(|it| &it.undoing.hunks);
            few.len() < many.len()
                && few.iter().all(|it| many.contains(it))
                && (part.fixed, part.advanced) >= (whole.fixed, whole.advanced)
        })
    };
    all.iter().filter(is_minimal).copied().collect()
}

pub(crate) fn add<'a>(
    run: &Run,
    history: &'a History,
    members: &HashSet<TestId>,
    lines: &mut BTreeMap<&'a Place, Clues<'a>>,
) {
    for indirect in &history.indirect {
        let readers = indirect.readers.iter().filter_map(|it| lines.get(it));
        let Some(best) = readers.max_by(|a, b| a.by_parts.total_cmp(&b.by_parts)) else {
            continue;
        };
        let all: Vec<_> = (indirect.lines.iter())
            .map(|place| (place, best.lent_to(indirect)))
            .collect();
        for (place, clues) in all {
            lines.entry(place).or_insert(clues);
        }
    }
    let useful = useful(run, history, members);
    // A constant that only tests read has no reader, and an experiment may still convict it.
    for undone in useful.iter().filter(|it| it.fixed > 0) {
        let hunks = undone
            .undoing
            .hunks
            .iter()
            .filter_map(|&it| history.hunks.get(it));
        let places: HashSet<Place> = hunks.flat_map(Hunk::places).collect();
        let counts = Counts {
            ef: undone.fixed,
            ep: undone.broken,
            failing: undone.failing,
            passing: run.count(Outcome::Passed) as u32,
        };
        // Any other line has a probe, which shows that no failing test ran it.
        let is_unprobed =
            |place: &Place| (run.elements.iter()).all(|it| it.place.as_ref() != Some(place));
        for indirect in &history.indirect {
            let lines_undone = indirect.lines.iter().filter(|it| places.contains(it));
            for place in lines_undone.filter(|it| indirect.is_value || is_unprobed(it)) {
                lines
                    .entry(place)
                    .or_insert_with(|| Clues::of_counts(counts).lent_to(indirect));
            }
        }
    }
    let is_idle = |undoing: &&Undoing| {
        let mut effects = undoing
            .effects
            .iter()
            .filter(|it| members.contains(&it.0))
            .peekable();
        undoing.hunks.len() == 1
            && effects.peek().is_some()
            && effects.all(|it| it.1 == Effect::Same)
    };
    let idle: HashSet<usize> = history
        .undoings
        .iter()
        .filter(is_idle)
        .map(|it| it.hunks[0])
        .collect();
    for (index, hunk) in history.hunks.iter().enumerate() {
        let side = history
            .comparisons
            .get(hunk.comparison)
            .and_then(|it| it.side.as_deref());
        for place in hunk.places() {
            // A line's own change says more than a removal beside it.
            let is_open = |it: &&mut Clues| {
                it.history.side != Some(Comparison::MERGE) && !(it.changed && hunk.added.is_empty())
            };
            if let Some(clues) = lines.get_mut(&place).filter(is_open) {
                let was_removal = clues.history.hunk.is_some_and(|it| it.added.is_empty());
                let is_faint = hunk.added.is_empty() || hunk.moved.contains(&place.line);
                clues.changed |= !hunk.added.is_empty();
                clues.history.is_faint = is_faint || clues.history.is_faint && !was_removal;
                clues.history.is_cleared = idle.contains(&index);
                (clues.history.hunk, clues.history.side) = (Some(hunk), side);
            }
        }
    }
    for (place, what) in &history.loose_ends {
        if let Some(clues) = lines.get_mut(place) {
            clues.history.loose_end = Some(what);
            clues.has_code = true;
        }
    }
    for undone in useful {
        for index in undone.hunks() {
            for place in history.hunks.get(index).into_iter().flat_map(Hunk::places) {
                if let Some(clues) = lines.get_mut(&place).map(|it| &mut it.history)
                    && (clues.undone).is_none_or(|known| known.strength() < undone.strength())
                {
                    clues.undone = Some(undone);
                    clues.is_bypassed = !undone.undoing.hunks.contains(&index);
                }
            }
        }
    }
}

/// For each comparison, the undoing that fixes the failures and holds the best of the ranking.
pub(crate) fn of(
    run: &Run,
    history: &History,
    tests: &[TestId],
    by_line: &[Suspect],
) -> Vec<Cause> {
    let suspects = by_line.iter().filter(|it| it.is_suspected());
    let ranks: BTreeMap<&Place, usize> =
        (suspects.filter_map(|it| Some((it.place.as_ref()?, it.rank)))).collect();
    let rank = |hunk: &Hunk| hunk.places().filter_map(|it| ranks.get(&it)).min().copied();
    let undone = useful(run, history, &tests.iter().copied().collect());
    let hunks = |it: &Undone| {
        let hunks = it.undoing.hunks.iter();
        Vec::from_iter(hunks.filter_map(|&it| history.hunks.get(it)).cloned())
    };
    let mut causes = Vec::new();
    for (index, comparison) in history.comparisons.iter().enumerate() {
        let is_here = |hunk: &Hunk| hunk.comparison == index;
        let fixing =
            (undone.iter()).filter(|it| it.fixed == it.failing && hunks(it).iter().any(is_here));
        let best = fixing.min_by_key(|it| {
            let ranks = it.hunks().filter_map(|it| rank(history.hunks.get(it)?));
            (ranks.min().unwrap_or(usize::MAX), it.broken, it.lines)
        });
        let brings = |test: &TestId| comparison.has_test(&run.test(*test).name);
        let mut cause = Cause {
            side: comparison.side.clone(),
            hunks: best.map(hunks).unwrap_or_default(),
            fixed: best.map_or(0, |it| it.fixed),
            broken: best.map_or(0, |it| it.broken),
            brings_test: tests.iter().any(brings),
        };
        if best.is_none()
            && cause
                .side
                .as_ref()
                .is_some_and(|it| it != Comparison::MERGE)
        {
            let ranked = (history.hunks.iter()).filter(|it| is_here(it) && rank(it).is_some());
            cause
                .hunks
                .extend(ranked.min_by_key(|it| rank(it)).cloned());
        }
        if !cause.hunks.is_empty() || cause.side.is_some() && cause.brings_test {
            causes.push(cause);
        }
    }
    causes
}
