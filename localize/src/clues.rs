//! What each kind of evidence says about each line, for one group of failures.

use crate::causes::{self, HistoryClues};
use crate::course::{self, CourseClues};
use crate::tally::Tally;
use crate::{Counts, Findings, Formula, IndirectLines};
use mergelens_coverage_data::{
    Effect, ElementKind, MutantTrial, Outcome, Place, Run, SwitchedCondition, TestId,
};
use std::collections::{BTreeMap, HashSet};

/// What one mutant did to one group's tests.
#[derive(Clone, Copy)]
pub(crate) struct Impact<'a> {
    pub(crate) trial: &'a MutantTrial,
    /// Its position in the run's evidence.
    pub(crate) index: usize,
    /// The group's failing tests that mutants were tried on, whether or not they reach this one.
    pub(crate) failing: u32,
    /// All the group's failing tests, of which those are a sample.
    pub(crate) group_size: u32,
    pub(crate) fixed: u32,
    pub(crate) advanced: u32,
    pub(crate) changed: u32,
    pub(crate) moved: u32,
    pub(crate) broken: u32,
    pub(crate) passing_tried: u32,
}

impl Impact<'_> {
    pub(crate) fn affected(&self) -> u32 {
        self.fixed + self.advanced + self.changed + self.moved
    }

    /// Whether passing tests reach it and the allowance ran out before any was tried.
    pub(crate) fn is_unchecked(&self) -> bool {
        self.passing_tried == 0 && self.trial.passing_reach > 0
    }

    /// How many passing tests it would break, going by those that were tried, or else by even odds;
    /// scaled down as the failing tests were by sampling.
    pub(crate) fn broken_estimate(&self) -> f64 {
        let rate = match self.is_unchecked() {
            true if self.affected() > 0 => 0.5,
            _ => f64::from(self.broken) / f64::from(self.passing_tried.max(1)),
        };
        rate * f64::from(self.trial.passing_reach) * f64::from(self.failing)
            / f64::from(self.group_size)
    }

    /// Papadakis and Le Traon (2015): Ochiai, with "the result changed" in place of "it ran".
    pub(crate) fn metallaxis(&self) -> f64 {
        let affected = f64::from(self.affected());
        if affected == 0.0 {
            0.0
        } else {
            affected / (f64::from(self.failing) * (affected + self.broken_estimate())).sqrt()
        }
    }

    /// From 0 to 1: the share of the failing tests that pass with it. Getting further counts half.
    pub(crate) fn mended(&self) -> f64 {
        (f64::from(self.fixed) + 0.5 * f64::from(self.advanced)) / f64::from(self.failing.max(1))
    }

    /// Whether it puts a constant in place of a whole body.
    pub(crate) fn is_stub(&self) -> bool {
        self.trial.edit.operator == "function-value"
    }
}

/// Everything known about one line.
#[derive(Default)]
pub(crate) struct Clues<'a> {
    pub(crate) function: &'a str,
    /// Whether it holds more than a signature or an `else`.
    pub(crate) has_code: bool,
    /// The best Ochiai score of its elements.
    pub(crate) spectrum: f64,
    /// The counts of that element.
    counts: Option<Counts>,
    /// The same, with the failing tests cut into the parts that feed the failure and those that passed.
    pub(crate) by_parts: f64,
    /// The same, counting only inputs met while shrinking.
    pub(crate) shrunk: f64,
    /// Its most suspicious condition and outcome, if that says more than the line does.
    pub(crate) branch: Option<(&'a str, bool, Counts)>,
    pub(crate) impacts: Vec<Impact<'a>>,
    pub(crate) switched: Vec<&'a SwitchedCondition>,
    /// How many frames from the innermost it stands in a failure's stack, at best.
    pub(crate) stack_depth: Option<usize>,
    pub(crate) changed: bool,
    pub(crate) course: CourseClues<'a>,
    pub(crate) history: HistoryClues<'a>,
    /// If no failing test ran it: the counts of the code that reads it.
    pub(crate) of_reader: Option<Counts>,
}

impl<'a> Clues<'a> {
    pub(crate) fn of_counts(counts: Counts) -> Clues<'a> {
        Clues {
            by_parts: Formula::Ochiai.score(counts),
            counts: Some(counts),
            ..Clues::default()
        }
    }

    /// The clues of lines that this one reads.
    pub(crate) fn lent_to(&self, lines: &'a IndirectLines) -> Clues<'a> {
        let mut clues = Clues {
            function: &lines.item,
            has_code: true,
            spectrum: self.spectrum,
            by_parts: self.by_parts,
            shrunk: self.shrunk,
            of_reader: self.counts.or(self.of_reader),
            ..Clues::default()
        };
        clues.history.is_faint = !lines.is_value;
        if lines.is_pattern {
            clues.function = self.function;
        }
        clues
    }

    /// From 0 to 1: how surely it is new, or stands for what was removed.
    pub(crate) fn novelty(&self) -> f64 {
        match self.changed || self.history.hunk.is_some() {
            true if self.history.is_cleared => 0.4,
            true if self.history.is_faint => 0.6,
            is_changed => f64::from(is_changed),
        }
    }

    /// A condition that goes one way only in failing tests is as telling as a line that only they run,
    /// unless it may have been a passing part that sent it that way.
    pub(crate) fn best_spectrum(&self) -> f64 {
        let branch = self.branch.filter(|_| self.course.passed_parts == 0.0);
        let branch = branch.map_or(0.0, |(.., counts)| Formula::Ochiai.score(counts));
        self.by_parts
            .max(branch * self.course.feeding.unwrap_or(1.0))
    }

    /// 1 for the line of a panic, 1/2 for its caller, and so on.
    pub(crate) fn stack(&self) -> f64 {
        (self.stack_depth).map_or(0.0, |depth| 1.0 / (depth + 1) as f64)
    }

    fn score_by_parts(&mut self) {
        /// The turns of one long loop are not as many tests.
        const MOST_PARTS: f64 = 50.0;
        let Some(counts) = self.counts else { return };
        let failed = f64::from(counts.ef) * self.course.feeding.unwrap_or(1.0);
        let passed = f64::from(counts.ep) + self.course.passed_parts.min(MOST_PARTS);
        if failed > 0.0 {
            self.by_parts = failed / (f64::from(counts.failing) * (failed + passed)).sqrt();
        }
    }
}

/// The clues for every line that one of `failures` ran.
pub(crate) fn collect<'a>(
    run: &'a Run,
    findings: &'a Findings,
    failures: &[TestId],
    all: &Tally,
    shrunk: &Tally,
) -> BTreeMap<&'a Place, Clues<'a>> {
    let mut lines: BTreeMap<&Place, Clues> = BTreeMap::new();
    let ran = || {
        run.elements
            .iter()
            .enumerate()
            .filter(|(index, _)| all.failed[*index] > 0)
    };
    for (index, element) in ran().filter(|(_, element)| element.kind == ElementKind::Code) {
        let Some(place) = &element.place else {
            continue;
        };
        let clues = lines.entry(place).or_default();
        clues.has_code |= !element.frame;
        clues.function = element.function.as_deref().unwrap_or_default();
        let score = Formula::Ochiai.score(all.counts(index));
        if score > clues.spectrum {
            (clues.spectrum, clues.counts) = (score, Some(all.counts(index)));
        }
        clues.shrunk = clues
            .shrunk
            .max(Formula::Ochiai.score(shrunk.counts(index)));
    }
    for (index, element) in ran() {
        if let (ElementKind::Branch { condition, value }, Some(clues)) = (
            &element.kind,
            element
                .place
                .as_ref()
                .and_then(|place| lines.get_mut(place)),
        ) {
            let best = clues
                .branch
                .map_or(clues.spectrum, |(.., counts)| Formula::Ochiai.score(counts));
            if Formula::Ochiai.score(all.counts(index)) > best {
                clues.branch = Some((condition, *value, all.counts(index)));
            }
        }
    }

    let (members, evidence): (HashSet<_>, _) = (failures.iter().copied().collect(), &run.evidence);
    for impact in impacts(run, &members) {
        if let Some(clues) = lines.get_mut(&impact.trial.edit.place) {
            clues.impacts.push(impact);
        }
    }
    for switched in evidence
        .switched
        .iter()
        .filter(|switched| members.contains(&switched.test))
    {
        if let Some(clues) = lines.get_mut(&switched.place) {
            clues.switched.push(switched);
        }
    }
    for failure in failures
        .iter()
        .filter_map(|&id| run.test(id).failure.as_ref())
    {
        for (depth, frame) in failure.frames.iter().enumerate() {
            if let Some(clues) = lines.get_mut(frame) {
                clues.stack_depth = Some(clues.stack_depth.map_or(depth, |old| old.min(depth)));
            }
        }
    }
    for place in evidence.changed.iter().flatten() {
        if let Some(clues) = lines.get_mut(place) {
            clues.changed = true;
        }
    }
    let courses = findings
        .courses
        .iter()
        .filter(|it| members.contains(&it.test));
    course::add(run, &Vec::from_iter(courses), &mut lines);
    lines.values_mut().for_each(Clues::score_by_parts);
    causes::add(run, &findings.history, &members, &mut lines);
    lines
}

fn impacts<'a>(run: &'a Run, members: &HashSet<TestId>) -> impl Iterator<Item = Impact<'a>> {
    let tried = run
        .evidence
        .mutants
        .iter()
        .flat_map(|trial| &trial.effects)
        .map(|(id, _)| *id);
    let failing = tried
        .filter(|id| members.contains(id))
        .collect::<HashSet<_>>()
        .len() as u32;
    let group_size = members.len() as u32;
    run.evidence
        .mutants
        .iter()
        .enumerate()
        .map(move |(index, trial)| {
            let mut impact = Impact {
                trial,
                index,
                failing,
                group_size,
                fixed: 0,
                advanced: 0,
                changed: 0,
                moved: 0,
                broken: 0,
                passing_tried: 0,
            };
            for (id, effect) in &trial.effects {
                let passed = run.test(*id).outcome == Outcome::Passed;
                impact.passing_tried += u32::from(passed);
                match effect {
                    Effect::Broken => impact.broken += 1,
                    _ if !members.contains(id) => {}
                    Effect::Fixed => impact.fixed += 1,
                    Effect::Advanced => impact.advanced += 1,
                    Effect::Changed => impact.changed += 1,
                    Effect::Moved => impact.moved += 1,
                    Effect::Same => {}
                }
            }
            impact
        })
}
