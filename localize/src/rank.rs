//! Ranks lines, functions or files for each group of failures.

use crate::clues;
use crate::group::{self, Failures};
use crate::suspects::{self, Scores};
use crate::tally::{Passing, Tally};
use crate::{Cause, Comparison, Findings, Fix, Formula, causes, fixes, model, reason, single};
use mergelens_coverage_data::{Place, Run, TestId};
use rayon::prelude::*;
use std::collections::BTreeMap;

/// The share of the suspicion from which the first line is a clear lead.
const CLEAR_LINE: f64 = 0.5;
/// The same for the first function to be a likely one.
const LIKELY_FUNCTION: f64 = 0.5;

/// What to rank by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// All the evidence. With a spectrum alone, this is Ochiai.
    #[default]
    Combined,
    /// The spectrum alone.
    Spectrum(Formula),
    /// Mutants that change failing tests' results and leave passing ones alone.
    Metallaxis,
    /// Mutants that make failing tests pass, less those that break passing ones.
    Muse,
    /// Conditions of which one inverted evaluation makes a failing test pass.
    Switching,
    /// The innermost frames of a panic.
    Stack,
    /// Lines that changed lately.
    History,
}

impl Method {
    /// Whether it needs what [`gather`](crate::gather) finds.
    pub fn needs_trials(self) -> bool {
        matches!(
            self,
            Method::Combined | Method::Metallaxis | Method::Muse | Method::Switching
        )
    }
}

/// What to rank. Under [`Method::Combined`] the suspicion of lines adds up; otherwise each takes the score
/// of its most suspicious element.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Level {
    /// Lines, or another tool's elements.
    #[default]
    Line,
    /// Functions.
    Function,
    /// Files.
    File,
}

/// A question to ask of a run. Start from the default, and set what differs.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Query {
    /// What to rank by.
    pub method: Method,
    /// What to rank.
    pub level: Level,
    /// If there are any, only failures whose name holds one of these count.
    pub failing: Vec<String>,
    /// What was found beside the run, for [`Method::Combined`].
    pub findings: Findings,
}

/// Failures that look like one fault, and where that fault may be.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Group {
    /// What the failures have in common.
    pub signature: String,
    /// The failures, without inputs made by shrinking.
    pub tests: Vec<TestId>,
    /// Best first; ties in source order, which is no evidence. Of our own runs, only what a test ran.
    pub ranking: Vec<Suspect>,
    /// Possible fixes, likeliest first.
    pub fixes: Vec<Fix>,
    /// What would sharpen the ranking, if it rests on little.
    pub advice: Option<String>,
    /// Under [`Method::Combined`]: how far the evidence singles anything out.
    pub confidence: Option<Confidence>,
    /// Under [`Method::Combined`]: the ranking of functions, whatever the level.
    pub functions: Vec<Suspect>,
    /// For the failures that were traced: the test's statement that failed, and how many parts of the
    /// test passed.
    pub failed_parts: Vec<(TestId, Place, u32)>,
    /// Mutants, by their index in the run's evidence, that would be fixes if more tests confirmed them.
    pub unconfirmed_fixes: Vec<usize>,
    /// See [`Findings::untried_mutants`]; it is of all groups together.
    pub untried_mutants: usize,
    /// The change whose undoing fixes the failures; after a merge, one from each side.
    pub causes: Vec<Cause>,
    /// What the project was compared with; it is the same for all groups.
    pub comparisons: Vec<Comparison>,
}

/// How far the evidence singles anything out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Confidence {
    /// The first line is likelier than not to be faulty.
    ClearLead,
    /// No line stands out, but the first function does.
    LikelyFunction,
    /// Nothing stands out.
    NoClearSuspect,
}

/// One place in a ranking.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Suspect {
    /// From 1. Tied entries share the best rank of the tie.
    pub rank: usize,
    /// `src/merge.rs:88`, a function, a file, or another tool's name.
    pub name: String,
    /// Its most suspicious line.
    pub place: Option<Place>,
    /// The function that holds that line.
    pub function: Option<String>,
    /// Higher is more suspicious. It may be infinite.
    pub score: f64,
    /// Failing tests that ran it, inputs made by shrinking included.
    pub ef: u32,
    /// Passing tests that ran it, likewise.
    pub ep: u32,
    /// Why it is here. Only the first hundred have one.
    pub reason: Option<String>,
    /// Under [`Method::Combined`]: its share of the suspicion, from 0 to 1.
    pub share: Option<f64>,
    /// Under [`Method::Combined`]: the kinds of evidence against its line, each from 0 to 1.
    pub evidence: Vec<(&'static str, f64)>,
}

impl Suspect {
    /// Whether there is anything against it. A ranking also lists what is not suspected at all.
    pub fn is_suspected(&self) -> bool {
        self.ef > 0 && self.score > 0.0
    }
}

/// Groups the run's failures, most severe first, and ranks each group against the passing tests with the
/// other failures left out. Takes time in proportion to the run's distinct rows.
pub fn analyze(run: &Run, query: &Query) -> Vec<Group> {
    match query.method {
        Method::Combined if !run.evidence.gathered && query.findings.history.hunks.is_empty() => {
            analyze_by(run, query, Method::Spectrum(Formula::Ochiai))
        }
        method => analyze_by(run, query, method),
    }
}

pub(crate) fn analyze_by(run: &Run, query: &Query, method: Method) -> Vec<Group> {
    let mut groups = group::by_signature(run, &query.failing);
    if groups.is_empty() {
        return Vec::new();
    }
    let (passed, shrunk_passed) = (Passing::of(run, false), Passing::of(run, true));
    if method == Method::Combined {
        groups = groups
            .into_iter()
            .flat_map(|group| group::split(run, group, &passed))
            .collect();
    }
    groups
        .into_par_iter()
        .map(|group| rank(run, group, method, query, [&passed, &shrunk_passed]))
        .collect()
}

fn rank(
    run: &Run,
    group: Failures,
    method: Method,
    query: &Query,
    [passed, shrunk_passed]: [&Passing; 2],
) -> Group {
    let tally = Tally::new(run, &group.tests, passed);
    let lines = match method {
        Method::Spectrum(_) => BTreeMap::new(),
        _ => {
            let shrunk: Vec<_> = group
                .tests
                .iter()
                .copied()
                .filter(|&id| run.test(id).derived_from.is_some())
                .collect();
            clues::collect(
                run,
                &query.findings,
                &group.tests,
                &tally,
                &Tally::new(run, &shrunk, shrunk_passed),
            )
        }
    };
    let scores = match method {
        Method::Spectrum(formula) => Scores::Spectrum(formula),
        Method::Combined => Scores::Combined(model::weigh(run, &group.tests, &lines)),
        _ => Scores::OfLines(single::scores(method, &lines)),
    };
    let at = |level| suspects::ranking(run, &tally, level, &scores, &lines);
    let ranking = at(query.level);
    let other_lines = (query.level != Level::Line && !lines.is_empty()).then(|| at(Level::Line));
    let by_line = other_lines.as_ref().unwrap_or(&ranking);
    let functions = match method {
        Method::Combined => at(Level::Function),
        _ => Vec::new(),
    };

    let tests: Vec<_> = group::given(run, &group.tests).collect();
    let (mut fixes, mut unconfirmed_fixes) = (Vec::new(), Vec::new());
    for impact in fixes::candidates(run, by_line, &lines) {
        match fixes::confirmed(&impact, &query.findings, tests.len() as u32) {
            Some(fix) => fixes.push(fix),
            None => unconfirmed_fixes.push(impact.index),
        }
    }
    let confidence = confidence(by_line, &functions);
    let top = ranking
        .first()
        .and_then(|top| lines.get(top.place.as_ref()?));
    let well_founded = confidence == Some(Confidence::ClearLead) && passed.total > 0
        || top.is_some_and(|clues| {
            clues.stack_depth == Some(0)
                || clues.history.undone.is_some()
                || clues
                    .impacts
                    .iter()
                    .any(|impact| impact.fixed > 0 && impact.broken == 0 && !impact.is_unchecked())
        });
    let advice = reason::advice(&ranking, passed.total, well_founded);
    let courses = (query.findings.courses.iter()).filter(|it| group.tests.contains(&it.test));
    let history = &query.findings.history;
    Group {
        causes: causes::of(run, history, &group.tests, by_line),
        comparisons: history.comparisons.clone(),
        failed_parts: courses
            .filter_map(|it| Some((it.test, it.failed_part.clone()?, it.passed_parts)))
            .collect(),
        tests,
        signature: group.signature,
        ranking,
        fixes,
        advice,
        confidence,
        functions,
        unconfirmed_fixes,
        untried_mutants: query.findings.untried_mutants,
    }
}

fn confidence(lines: &[Suspect], functions: &[Suspect]) -> Option<Confidence> {
    let (line, function) = (lines.first()?.share?, functions.first()?.share?);
    let is_alone = lines.get(1).is_none_or(|next| next.rank > 1);
    Some(match (line, function) {
        (CLEAR_LINE.., _) if is_alone => Confidence::ClearLead,
        (_, LIKELY_FUNCTION..) => Confidence::LikelyFunction,
        _ => Confidence::NoClearSuspect,
    })
}
