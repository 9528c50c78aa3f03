//! What the courses of a group's failing tests say about each line.

use crate::clues::Clues;
use crate::{Course, OddValue, Step};
use mergelens_coverage_data::{Place, Run};
use std::collections::{BTreeMap, HashMap, HashSet};

/// What a source of a source gets of the suspicion that it leads to.
const FURTHER_BACK: f64 = 0.7;

/// Shares are of the traced failures.
#[derive(Default)]
pub(crate) struct CourseClues<'a> {
    /// The share that ran it for a part that feeds the failure; none if no failure that ran it was traced.
    pub(crate) feeding: Option<f64>,
    /// How many passing parts of a failing test ran it, on average.
    pub(crate) passed_parts: f64,
    pub(crate) odd_value: Option<&'a OddValue>,
    /// A line of a panic's stack that it gives a value to or lets run, with that frame's weight.
    pub(crate) feeds_stack: Option<(f64, Place)>,
    /// The first line of the statement that decided that it ran, such as an `if` or a loop.
    pub(crate) decided_at: Option<Place>,
    /// Whether it is a further line of a condition whose inversion made a test pass.
    pub(crate) in_critical_condition: bool,
}

impl CourseClues<'_> {
    pub(crate) fn ran_before_failure(&self) -> bool {
        self.feeding != Some(0.0) || self.passed_parts > 0.0
    }
}

/// One course's view of a line, which may hold several statements.
#[derive(Default)]
struct Line {
    feeds: bool,
    passed_parts: u32,
}

/// Needs the stacks and the inverted conditions to be in `lines` already.
pub(crate) fn add<'a>(run: &Run, courses: &[&'a Course], lines: &mut BTreeMap<&Place, Clues<'a>>) {
    // For each line: how many of the courses' tests ran it, and for how many of those it feeds the failure.
    let mut counts: HashMap<Place, (u32, u32)> = HashMap::new();
    let share = 1.0 / courses.len() as f64;
    for course in courses {
        let known = lines_of(course);
        let elements = run.spectrum.elements(run.test(course.test).row);
        let ran: HashSet<&Place> = elements
            .filter_map(|it| run.elements[it.index()].place.as_ref())
            .collect();
        for place in ran {
            let Some(clues) = lines.get_mut(place) else {
                continue;
            };
            let unknown = Line {
                feeds: !course.not_reached.contains(place),
                passed_parts: 0,
            };
            let line = known.get(place).unwrap_or(&unknown);
            let (tests, feeding) = counts.entry(place.clone()).or_default();
            (*tests, *feeding) = (*tests + 1, *feeding + u32::from(line.feeds));
            clues.course.feeding = Some(f64::from(*feeding) / f64::from(*tests));
            clues.course.passed_parts += share * f64::from(line.passed_parts);
        }
        course
            .steps
            .iter()
            .for_each(|step| pass_on(course, step, lines));
    }
}

fn lines_of(course: &Course) -> HashMap<Place, Line> {
    let mut lines: HashMap<Place, Line> = HashMap::new();
    for step in &course.steps {
        for place in step.places() {
            let line = lines.entry(place).or_default();
            line.feeds |= step.feeds;
            line.passed_parts = line.passed_parts.max(step.passed_parts);
        }
    }
    lines
}

/// Gives what is known of a statement to all its lines, and to the statements that it takes from.
fn pass_on<'a>(course: &'a Course, step: &'a Step, lines: &mut BTreeMap<&Place, Clues<'a>>) {
    let own = || step.places().filter_map(|place| lines.get(&place));
    let stack = own().map(Clues::stack).fold(0.0, f64::max);
    let is_critical = own().any(|it| !it.switched.is_empty());
    let trust = |value: Option<&OddValue>| value.map_or(0.0, OddValue::trust);
    let odd = step.odd_value.as_ref();
    let decided_at = step
        .parent
        .and_then(|it| course.steps.get(it)?.places().next());
    for place in step.places() {
        if let Some(clues) = lines.get_mut(&place).map(|it| &mut it.course) {
            if decided_at.as_ref().is_some_and(|it| *it != place) {
                clues.decided_at.clone_from(&decided_at);
            }
            clues.in_critical_condition |= is_critical;
            if trust(odd) > trust(clues.odd_value) {
                clues.odd_value = odd;
            }
        }
    }
    let Some(frame) = step.places().next().filter(|_| stack > 0.0) else {
        return;
    };
    let steps = |indices: &'a [usize]| indices.iter().filter_map(|&it| course.steps.get(it));
    let near = steps(&step.inputs)
        .chain(steps(step.parent.as_slice()))
        .map(|it| (it, stack));
    let further = steps(&step.inputs)
        .flat_map(|it| steps(&it.inputs))
        .map(|it| (it, FURTHER_BACK * stack));
    for (source, weight) in near.chain(further) {
        for place in source
            .places()
            .filter(|it| it.file != step.file || !step.lines.contains(&it.line))
        {
            let Some(known) = lines.get_mut(&place).map(|it| &mut it.course.feeds_stack) else {
                continue;
            };
            if weight > known.as_ref().map_or(0.0, |it| it.0) {
                *known = Some((weight, frame.clone()));
            }
        }
    }
}
