//! The changes behind a group of failures, and what was compared.

use super::Ranking;
use crate::source::{Side, side};
use crate::terminal::{STRONG, counted, some_of, styled, wrapped};
use mergelens_localize::{Cause, Comparison, Group, Hunk};

/// How many runs of neighbouring hunks of a cause are shown.
const RUNS: usize = 3;

/// What a cause is, in a sentence or two.
pub(crate) fn heading(cause: &Cause) -> String {
    let mut commits: Vec<_> = cause.hunks.iter().flat_map(|it| &it.commit).collect();
    commits.dedup();
    let origin = match (&cause.side, &commits[..]) {
        (None, _) => String::new(),
        (Some(side), _) if side == Comparison::MERGE => "From the merge itself: ".to_owned(),
        (Some(side), []) => format!("From {side}: "),
        (Some(side), _) => format!("From {side}, in {}: ", some_of(&commits)),
    };
    let these = if cause.hunks.len() == 1 {
        "this change"
    } else {
        "these changes"
    };
    let fixed = match cause.fixed {
        1 => "the failing test tried passes".to_owned(),
        tried => format!("the {tried} failing tests tried pass"),
    };
    let what = match (cause.fixed, cause.broken) {
        (0, _) if cause.hunks.is_empty() => "the failing test itself.".to_owned(),
        (0, _) if cause.brings_test => "the failing test, and this code that it runs.".to_owned(),
        (0, _) => "the most suspicious change that the failing tests run.".to_owned(),
        (_, 0) => format!("with {these} undone, {fixed}."),
        (_, broken) => format!(
            "with {these} undone, {fixed}, but it breaks {}.",
            counted(broken, "other test")
        ),
    };
    match origin.is_empty() {
        true => what.replacen('w', "W", 1),
        false => origin + &what,
    }
}

impl Ranking<'_> {
    /// The text that each new line of a hunk has.
    fn added_lines(&self, hunk: &Hunk) -> Vec<(u32, &str)> {
        let lines = (1..).zip(self.run.source(&hunk.file).unwrap_or_default().lines());
        let added = lines.filter(|(number, _)| hunk.added.binary_search(number).is_ok());
        added.map(|(number, code)| (number, code.trim())).collect()
    }

    pub(super) fn causes(&self, group: &Group) -> String {
        let show = |cause: &Cause| {
            let mut text = styled(STRONG, wrapped(&heading(cause), "").trim_end()) + "\n";
            let mut runs = cause.hunks.chunk_by(|a, b| {
                let end = a.added.last().map_or(a.line, |last| last + 1);
                a.file == b.file && (a.line..=end + 1).contains(&b.line)
            });
            for hunks in runs.by_ref().take(RUNS) {
                let removed = hunks.iter().flat_map(|it| &it.removed);
                let removed = removed.map(|code| (None, code.as_str()));
                let added = hunks.iter().flat_map(|it| self.added_lines(it));
                let added = added.map(|(at, code)| (Some(at), code));
                text += &wrapped(&format!("{}:{}", hunks[0].file, hunks[0].line), "  ");
                text += &side(Side::Old, removed.collect());
                text += &side(Side::New, added.collect());
            }
            if let more @ 1.. = runs.count() {
                text += &format!("  and {}\n", counted(more, "more change"));
            }
            text
        };
        Vec::from_iter(group.causes.iter().map(show)).join("\n")
    }

    /// What the project was compared with, and which of the differences could not be ranked.
    pub(super) fn compared(&self) -> Option<String> {
        let comparisons = &self.groups.first()?.comparisons;
        let mut unranked: Vec<_> = comparisons.iter().flat_map(|it| &it.unranked).collect();
        let failures = self
            .groups
            .iter()
            .flat_map(|it| &it.tests)
            .map(|&it| &self.run.test(it).name);
        let changed = failures.filter(|name| comparisons.iter().any(|it| it.has_test(name)));
        let tests = match &Vec::from_iter(changed)[..] {
            [] => String::new(),
            names => format!(
                " Of the failing tests, these are new or changed: {}.",
                some_of(names)
            ),
        };
        unranked.sort();
        unranked.dedup();
        let base = &comparisons.first()?.base;
        Some(match &unranked[..] {
            [] => format!("Compared with {base}.{tests}"),
            _ => format!(
                "Compared with {base}.{tests} Changed too, but not ranked: {}.",
                some_of(&unranked)
            ),
        })
    }
}
