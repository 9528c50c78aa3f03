//! Turns a line's clues into a score, by one kind of evidence or by all.

use crate::clues::{Clues, Impact};
use crate::{Formula, Method};
use mergelens_coverage_data::Place;
use std::collections::BTreeMap;

/// The score of every line in `lines`, under a method that is not a spectrum formula.
pub(crate) fn scores<'a>(
    method: Method,
    lines: &BTreeMap<&'a Place, Clues>,
) -> BTreeMap<&'a Place, f64> {
    let muse = Muse::new(lines);
    let spectra = [
        Standing::among(lines.values().map(spectrum)),
        Standing::among(lines.values().map(|clues| clues.shrunk)),
    ];
    let score = |clues: &Clues| match method {
        Method::Metallaxis => best(clues, Impact::metallaxis),
        Method::Muse => muse.score(clues),
        Method::Switching => switching(clues),
        Method::Stack => stack(clues),
        Method::History => f64::from(clues.changed),
        Method::Combined | Method::Spectrum(_) => combined(clues, &spectra),
    };
    lines
        .iter()
        .map(|(place, clues)| (*place, score(clues)))
        .collect()
}

/// A weighted mean of scores from 0 to 1. The weights are round numbers, not a fit: the spectrum and a
/// near-fix are the two strong signals, a recent edit is a strong prior, and lateness only breaks ties.
fn combined(clues: &Clues, [all, shrunk]: &[Standing; 2]) -> f64 {
    // Metallaxis is at most about the line's Ochiai score. A line with no mutant, such as a pattern,
    // has not been cleared, so it gets the middle of that range.
    let influence = if clues.impacts.is_empty() {
        clues.spectrum / 2.0
    } else {
        best(clues, Impact::metallaxis)
    };
    let terms = [
        (3.0, all.of(spectrum(clues))),
        (3.0, best(clues, repair)),
        (2.0, f64::from(clues.changed)),
        (2.0, shrunk.of(clues.shrunk)),
        (1.0, influence),
        (1.0, switching(clues)),
        (1.0, stack(clues)),
        (0.5, clues.lateness),
    ];
    let mean = terms
        .iter()
        .map(|(weight, value)| weight * value)
        .sum::<f64>()
        / terms.iter().map(|(weight, _)| weight).sum::<f64>();
    // A signature or an `else` has little in it that could be wrong.
    if clues.has_code { mean } else { mean * 0.75 }
}

/// Puts spectrum scores on a scale from 0 to 1.
struct Standing(Vec<f64>);

impl Standing {
    fn among(scores: impl Iterator<Item = f64>) -> Standing {
        let mut sorted: Vec<f64> = scores.collect();
        sorted.sort_by(f64::total_cmp);
        Standing(sorted)
    }

    /// The mean of a score's share of the best and the share of lines that it beats. By the first alone,
    /// one rarely run line would flatten the differences among all the others.
    fn of(&self, score: f64) -> f64 {
        let Some(best) = self.0.last().filter(|best| **best > 0.0) else {
            return 0.0;
        };
        let beaten = self.0.partition_point(|&other| other < score)
            + self.0.partition_point(|&other| other <= score);
        (score / best + beaten as f64 / (2 * self.0.len()) as f64) / 2.0
    }
}

fn best<'a>(clues: &Clues<'a>, score: impl Fn(&Impact<'a>) -> f64) -> f64 {
    clues.impacts.iter().map(score).fold(0.0, f64::max)
}

/// A condition that goes one way only in failing tests is as telling as a line that only they run.
fn spectrum(clues: &Clues) -> f64 {
    clues
        .branch
        .map_or(clues.spectrum, |(.., counts)| Formula::Ochiai.score(counts))
}

/// How near a mutant comes to being a fix, from 0 to 1.
pub(crate) fn repair(impact: &Impact) -> f64 {
    let mended = (f64::from(impact.fixed) + 0.5 * f64::from(impact.advanced))
        / f64::from(impact.failing.max(1));
    let harmless = match impact.broken {
        _ if impact.is_unchecked() => 0.25,
        0 => 1.0,
        broken => 0.5 * (1.0 - f64::from(broken) / f64::from(impact.passing_tried + 1)),
    };
    mended * harmless
}

/// Zhang, Gupta and Gupta (2006): a condition is critical if inverting one evaluation passes the test.
fn switching(clues: &Clues) -> f64 {
    f64::from(!clues.switched.is_empty())
}

fn stack(clues: &Clues) -> f64 {
    clues
        .stack_depth
        .map_or(0.0, |depth| 1.0 / (depth + 1) as f64)
}

/// Moon, Kim, Kim and Yoo (2014): the mean over a line's mutants of the failing tests fixed, less the
/// passing tests broken at a rate that makes the two sums equal over the whole program.
struct Muse {
    rate: f64,
}

impl Muse {
    fn new(lines: &BTreeMap<&Place, Clues>) -> Muse {
        let impacts = || lines.values().flat_map(|clues| &clues.impacts);
        let fixed: f64 = impacts().map(|impact| f64::from(impact.fixed)).sum();
        Muse {
            rate: fixed / impacts().map(Impact::broken_estimate).sum::<f64>().max(1.0),
        }
    }

    fn score(&self, clues: &Clues) -> f64 {
        let gain = |impact: &Impact| {
            (f64::from(impact.fixed) - self.rate * impact.broken_estimate())
                / f64::from(impact.failing.max(1))
        };
        // An empty sum is -0.0, which would sort below 0.0 and print with its sign.
        clues.impacts.iter().map(gain).sum::<f64>() / clues.impacts.len().max(1) as f64 + 0.0
    }
}
