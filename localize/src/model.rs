//! The combined score: a weighted sum of kinds of evidence, each from 0 to 1.
//!
//! The sum is the logarithm of a line's odds against the other lines of its group, as in a conditional
//! logit model. So it gives each line a share of the suspicion, and shares can be added up for a function.

use crate::clues::{Clues, Impact};
use crate::text;
use mergelens_coverage_data::{Place, Run, TestId};
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// The name and the weight of each kind of evidence. `benchmarks/fit_weights.py` gives the weights, but
/// for the last four: its bugs have no history and no inputs to shrink.
pub(crate) const WEIGHTS: [(&str, f64); 18] = [
    ("spectrum", 1.1),
    ("function-spectrum", 2.5),
    ("branch", 1.4),
    ("mutants", 2.3),
    ("no-mutant", 1.5),
    ("repair", 1.6),
    ("switching", 1.8),
    ("panic", 1.7),
    ("function-stack", 1.5),
    ("odd-value", 0.9),
    ("words", 2.9),
    ("code", 1.8),
    ("operations", 0.4),
    ("length", 1.8),
    ("shrunk", 5.0),
    ("history", 5.0),
    ("undoing", 5.0),
    ("loose-end", 4.0),
];

/// A line's evidence, in the order of [`WEIGHTS`].
#[derive(Clone, Copy)]
pub(crate) struct Evidence([f64; WEIGHTS.len()]);

impl Evidence {
    pub(crate) fn sum(&self) -> f64 {
        (self.0.iter().zip(WEIGHTS))
            .map(|(value, (_, weight))| value * weight)
            .sum()
    }

    /// The kinds that there is any of.
    pub(crate) fn named(&self) -> Vec<(&'static str, f64)> {
        let named = WEIGHTS
            .iter()
            .zip(self.0)
            .map(|((name, _), value)| (*name, rounded(value)));
        named.filter(|(_, value)| *value != 0.0).collect()
    }
}

/// A sum of evidence as a score from 0 to 1. What is finer than it prints is no evidence.
pub(crate) fn score(sum: f64) -> f64 {
    rounded(sum / WEIGHTS.iter().map(|(_, weight)| weight).sum::<f64>())
}

fn rounded(value: f64) -> f64 {
    (value * 1000.0).round() / 1000.0
}

/// The evidence for each of `lines` that a failure ran before it failed.
pub(crate) fn weigh<'a>(
    run: &'a Run,
    failures: &[TestId],
    lines: &BTreeMap<&'a Place, Clues<'a>>,
) -> BTreeMap<&'a Place, Evidence> {
    let all = lines;
    let lines = || {
        lines
            .iter()
            .filter(|(_, clues)| clues.course.ran_before_failure())
    };
    let texts = Texts::new(run, lines().map(|(place, _)| *place));
    let mut functions: HashMap<(&str, &str), Function> = HashMap::new();
    // On how many lines each of the tests' words stands.
    let mut uses: HashMap<String, u32> = HashMap::new();
    let named = test_words(run, failures);
    for (place, clues) in lines() {
        let function = functions.entry((&place.file, clues.function)).or_default();
        function.spectrum = function.spectrum.max(clues.by_parts);
        function.stack = function.stack.max(clues.stack());
        for word in text::words(texts.line(place)).intersection(&named) {
            *uses.entry(word.clone()).or_default() += 1;
            function.words.insert(word.clone());
        }
    }
    let best = |value: fn(&Clues) -> f64| {
        lines()
            .map(|(_, it)| value(it))
            .fold(f64::MIN_POSITIVE, f64::max)
    };
    let [best_spectrum, best_by_parts, best_shrunk] = [
        best(|it| it.best_spectrum()),
        best(|it| it.by_parts),
        best(|it| it.shrunk),
    ];
    // The more conditions would do, the less each says.
    let critical = lines()
        .filter(|(_, it)| !it.switched.is_empty())
        .count()
        .max(1) as f64;

    let evidence = |place: &Place, clues: &Clues| {
        let function = &functions[&(place.file.as_str(), clues.function)];
        // A stub for a whole body says nothing about the line that it starts on.
        let edits = || clues.impacts.iter().filter(|it| !it.is_stub());
        let matches: f64 = function
            .words
            .iter()
            .map(|word| 1.0 / f64::from(uses[word]).sqrt())
            .sum();
        let course = &clues.course;
        // Faults lie in a function's special cases more often than on its main path.
        let branch = course.decided_at.as_ref().and_then(|it| all.get(it));
        Evidence([
            clues.best_spectrum() / best_spectrum,
            function.spectrum / best_by_parts,
            branch.map_or(0.0, Clues::best_spectrum) / best_spectrum,
            edits().map(Impact::metallaxis).fold(0.0, f64::max),
            // A line with no mutant, such as a pattern, has not been cleared.
            f64::from(edits().next().is_none()) * clues.by_parts,
            edits().map(Impact::mended).fold(0.0, f64::max),
            f64::from(!clues.switched.is_empty() || course.in_critical_condition) / critical.sqrt(),
            clues
                .stack()
                .max(course.feeds_stack.as_ref().map_or(0.0, |it| it.0)),
            function.stack,
            course.odd_value.map_or(0.0, |it| it.trust()),
            1.0 - (-matches).exp(),
            f64::from(clues.has_code),
            text::operations(texts.line(place)),
            text::length(texts.line(place)),
            clues.shrunk / best_shrunk,
            clues.novelty(),
            clues.history.undone.map_or(0.0, |it| it.strength()),
            f64::from(clues.history.loose_end.is_some()),
        ])
    };
    lines()
        .map(|(place, clues)| (*place, evidence(place, clues)))
        .collect()
}

#[derive(Default)]
struct Function {
    spectrum: f64,
    stack: f64,
    /// The words of the failing tests' names that it holds.
    words: BTreeSet<String>,
}

fn test_words(run: &Run, failures: &[TestId]) -> BTreeSet<String> {
    /// The names of many tests together hold every word.
    const MOST_TESTS: usize = 8;
    // The name of a case that has a signature of its own is a number or a path.
    let tests = failures.iter().map(|&id| run.test(id)).take(MOST_TESTS);
    let written = tests.filter(|test| {
        test.failure
            .as_ref()
            .is_none_or(|it| it.signature.is_none())
    });
    written
        .flat_map(|test| text::words(test.name.rsplit("::").next().unwrap_or_default()))
        .collect()
}

/// The lines of some files.
struct Texts<'a>(HashMap<&'a str, Vec<&'a str>>);

impl<'a> Texts<'a> {
    fn new(run: &'a Run, places: impl Iterator<Item = &'a Place>) -> Texts<'a> {
        let files: BTreeSet<&str> = places.map(|place| place.file.as_str()).collect();
        let lines = |file| Some((file, run.source(file)?.lines().collect()));
        Texts(files.into_iter().filter_map(lines).collect())
    }

    fn line(&self, place: &Place) -> &'a str {
        let index = (place.line as usize).wrapping_sub(1);
        let line = self.0.get(place.file.as_str()).and_then(|it| it.get(index));
        line.copied().unwrap_or_default()
    }
}
