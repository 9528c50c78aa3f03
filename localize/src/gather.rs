//! Decides which experiments to run on failing tests, and runs them through a [`Lab`].
//!
//! Work is capped by the lab's own estimate of cost, never by the clock, so that a ranking repeats.

use crate::clues::{Passing, Tally};
use crate::{Formula, group};
use mergelens_coverage_data::{
    Edit, Effect, ElementId, ElementKind, MutantTrial, Outcome, Place, Run, Switched, TestId,
};
use rayon::prelude::*;
use std::collections::{BTreeMap, HashMap};

/// How many groups get experiments.
const GROUPS: usize = 8;
/// How many failures of each group the experiments are run on.
const FAILURES_PER_GROUP: usize = 4;
/// How many of each group's most suspicious lines get mutants.
const LINES_PER_GROUP: usize = 600;

/// What all trials of mutants on failing tests may cost. A unit is about one quick test process.
const FAILING_ALLOWANCE: f64 = 2000.0;
/// The same for passing tests, and for inverted conditions.
const PASSING_ALLOWANCE: f64 = 1200.0;
const SWITCHING_ALLOWANCE: f64 = 400.0;
/// What one mutant may spend on passing tests if it changed a failure, fixed some, or fixed a whole group.
/// A test that alone costs more than that is passed over.
const PER_MUTANT: [f64; 3] = [4.0, 20.0, 300.0];
/// Once a mutant has broken this many passing tests, its rate is known well enough.
const ENOUGH_BROKEN: usize = 3;

/// The failures and the code that are worth experiments.
pub struct Focus {
    /// For each group, the failures to experiment on.
    pub failures: Vec<Vec<TestId>>,
    /// The lines that they ran, with their best Ochiai score in any group, as a share of that group's best.
    pub lines: BTreeMap<Place, f64>,
    /// The elements of those lines.
    elements: HashMap<Place, Vec<ElementId>>,
}

impl Focus {
    /// Chooses for the failures whose name holds one of `names`, or for all. Of those that were shrunk,
    /// `smallest` are the results, which are quicker and run less innocent code.
    pub fn new(run: &Run, names: &[String], smallest: &[TestId]) -> Focus {
        let passed = Passing::of(run, false);
        let mut focus = Focus {
            failures: Vec::new(),
            lines: BTreeMap::new(),
            elements: HashMap::new(),
        };
        for group in group::by_signature(run, names).into_iter().take(GROUPS) {
            let shrunk = group::spread_of(
                run,
                group
                    .tests
                    .iter()
                    .copied()
                    .filter(|id| smallest.contains(id)),
                FAILURES_PER_GROUP,
            );
            // Shrunk inputs are much alike, so a mutant may mend them all by luck and none of the others.
            let given = group::spread_of(
                run,
                group::given(run, &group.tests).filter(|id| !shrunk.contains(id)),
                FAILURES_PER_GROUP,
            );
            focus.failures.push([shrunk, given].concat());

            let tally = Tally::new(run, &group.tests, &passed);
            let mut scores: BTreeMap<&Place, f64> = BTreeMap::new();
            for (index, element) in run
                .elements
                .iter()
                .enumerate()
                .filter(|(index, _)| tally.failed[*index] > 0)
            {
                if let Some(place) = &element.place {
                    let score = scores.entry(place).or_default();
                    *score = score.max(Formula::Ochiai.score(tally.counts(index)));
                }
            }
            let mut scores: Vec<_> = scores.into_iter().collect();
            scores.sort_by(|a, b| b.1.total_cmp(&a.1));
            for &(place, score) in scores.iter().take(LINES_PER_GROUP) {
                let share = focus.lines.entry(place.clone()).or_default();
                *share = share.max(score / scores[0].1);
            }
        }
        for (id, element) in (0..)
            .map(ElementId)
            .zip(&run.elements)
            .filter(|(_, element)| element.kind == ElementKind::Code)
        {
            if let Some(place) = element
                .place
                .as_ref()
                .filter(|place| focus.lines.contains_key(place))
            {
                focus.elements.entry(place.clone()).or_default().push(id);
            }
        }
        focus
    }

    /// The passing tests that ran any of the lines.
    pub fn passing_tests(&self, run: &Run) -> Vec<TestId> {
        passing_that_ran(
            run,
            &self
                .elements
                .values()
                .flatten()
                .copied()
                .collect::<Vec<_>>(),
        )
    }
}

fn passing_that_ran(run: &Run, elements: &[ElementId]) -> Vec<TestId> {
    let mut known = HashMap::new();
    let mut ran = |row| {
        *known.entry(row).or_insert_with(|| {
            elements
                .iter()
                .any(|&element| run.spectrum.covers(row, element))
        })
    };
    run.numbered_tests()
        .filter(|(_, test)| test.outcome == Outcome::Passed && ran(test.row))
        .map(|(id, _)| id)
        .collect()
}

/// Something that can be switched on.
pub enum Candidate {
    /// A mutant.
    Mutant(Edit),
    /// A condition that can be inverted.
    Condition {
        /// Where it is.
        place: Place,
        /// Its source text.
        text: String,
    },
}

/// One experiment's change to the program.
#[derive(Clone, Copy, Debug)]
pub struct Change {
    /// An index into the candidates.
    pub candidate: usize,
    /// For a condition, which evaluation to invert, from 1.
    pub instance: u32,
}

/// How a failing test met a candidate when nothing was switched on.
#[derive(Clone, Copy, Debug)]
pub struct Seen {
    /// How often it reached it.
    pub count: u32,
    /// How many steps before its end it last did.
    pub ago: u32,
}

/// Runs tests on a changed program.
pub trait Lab: Sync {
    /// Why an experiment could not be run.
    type Error: Send;

    /// Whether and how one of the focus's failures reaches a candidate.
    fn seen(&self, test: TestId, candidate: usize) -> Option<Seen>;

    /// What a run of the test costs, in quick test processes; none if it cannot be run.
    fn cost(&self, test: TestId) -> Option<f64>;

    /// Runs the tests in order, giving each one's effect to `each` until that returns false. A lab that
    /// is out of time may stop sooner.
    fn run(
        &self,
        change: Change,
        tests: &[TestId],
        each: &mut dyn FnMut(TestId, Effect) -> bool,
    ) -> Result<(), Self::Error>;

    /// Hears that this many more experiments are about to start.
    fn expect(&self, _experiments: usize) {}
}

/// Tries mutants on the failing tests, most suspicious line first; tries those that changed something
/// on passing tests, most promising first; and inverts conditions, latest evaluation first.
pub fn gather<L: Lab>(
    run: &Run,
    focus: &Focus,
    candidates: &[Candidate],
    lab: &L,
) -> Result<(Vec<MutantTrial>, Vec<Switched>), L::Error> {
    let experiments = Experiments {
        run,
        focus,
        candidates,
        lab,
    };
    let mut trials = experiments.mutants_on_failing()?;
    experiments.mutants_on_passing(&mut trials)?;
    Ok((
        trials.into_iter().map(|(_, trial)| trial).collect(),
        experiments.inversions()?,
    ))
}

struct Experiments<'a, L> {
    run: &'a Run,
    focus: &'a Focus,
    candidates: &'a [Candidate],
    lab: &'a L,
}

impl<L: Lab> Experiments<'_, L> {
    fn cost(&self, test: TestId) -> f64 {
        self.lab.cost(test).unwrap_or(f64::INFINITY)
    }

    fn mutants_on_failing(&self) -> Result<Vec<(usize, MutantTrial)>, L::Error> {
        let mut queue = Vec::new();
        for (candidate, edit) in self.candidates.iter().enumerate() {
            let Candidate::Mutant(edit) = edit else {
                continue;
            };
            let seen = || {
                self.focus
                    .failures
                    .iter()
                    .flatten()
                    .filter_map(|&test| Some((test, self.lab.seen(test, candidate)?)))
            };
            if let (Some(&suspicion), Some(ago)) = (
                self.focus.lines.get(&edit.place),
                seen().map(|(_, seen)| seen.ago).min(),
            ) {
                queue.push((
                    suspicion,
                    ago,
                    candidate,
                    edit,
                    seen().map(|(test, _)| test).collect::<Vec<_>>(),
                ));
            }
        }
        queue.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        let queue = affordable(queue, FAILING_ALLOWANCE, |(.., tests)| {
            tests
                .iter()
                .map(|&test| self.cost(test))
                .sum::<f64>()
                .max(1.0)
        });
        self.lab.expect(queue.len());
        let try_one = |(.., candidate, edit, tests): (f64, u32, usize, &Edit, Vec<TestId>)| {
            let mut effects = Vec::new();
            self.lab.run(
                Change {
                    candidate,
                    instance: 0,
                },
                &tests,
                &mut |test, effect| {
                    effects.push((test, effect));
                    true
                },
            )?;
            Ok((
                candidate,
                MutantTrial {
                    edit: edit.clone(),
                    effects,
                    passing_reach: 0,
                },
            ))
        };
        queue.into_par_iter().with_max_len(1).map(try_one).collect()
    }

    fn mutants_on_passing(&self, trials: &mut [(usize, MutantTrial)]) -> Result<(), L::Error> {
        let mut reach: HashMap<Place, (u32, Vec<TestId>)> = HashMap::new();
        let mut queue = Vec::new();
        for (candidate, trial) in trials {
            let (count, runnable) =
                reach
                    .entry(trial.edit.place.clone())
                    .or_insert_with_key(|place| {
                        let mut tests = passing_that_ran(
                            self.run,
                            self.focus.elements.get(place).map_or(&[], Vec::as_slice),
                        );
                        let count = tests.len() as u32;
                        tests.retain(|&test| self.lab.cost(test).is_some());
                        // Any start of this order is a fair sample.
                        tests.sort_by_key(|test| test.0.wrapping_mul(0x9E37_79B9));
                        (count, tests)
                    });
            trial.passing_reach = *count;
            if let Some(promise) = self.promise(trial) {
                queue.push((
                    promise,
                    *candidate,
                    affordable(
                        runnable.iter().copied().filter(|&test| {
                            self.cost(test) <= PER_MUTANT[promise].max(PER_MUTANT[1])
                        }),
                        PER_MUTANT[promise],
                        |&test| self.cost(test),
                    ),
                    trial,
                ));
            }
        }
        queue.sort_by_key(|(promise, ..)| std::cmp::Reverse(*promise));
        // Most mutants soon break enough tests, so each is charged only the smaller allowance.
        let charge = |tests: &[TestId]| {
            tests
                .iter()
                .map(|&test| self.cost(test))
                .sum::<f64>()
                .clamp(1.0, PER_MUTANT[1])
        };
        let queue = affordable(queue, PASSING_ALLOWANCE, |(_, _, tests, _)| charge(tests));
        self.lab.expect(queue.len());
        queue
            .into_par_iter()
            .with_max_len(1)
            .try_for_each(|(_, candidate, tests, trial)| {
                let mut broken = 0;
                self.lab.run(
                    Change {
                        candidate,
                        instance: 0,
                    },
                    &tests,
                    &mut |test, effect| {
                        trial.effects.push((test, effect));
                        broken += usize::from(effect == Effect::Broken);
                        broken < ENOUGH_BROKEN
                    },
                )
            })
    }

    /// An index into [`PER_MUTANT`]; none if the mutant changed nothing.
    fn promise(&self, trial: &MutantTrial) -> Option<usize> {
        let any = |wanted: &[Effect]| {
            trial
                .effects
                .iter()
                .any(|(_, effect)| wanted.contains(effect))
        };
        let mends = |group: &Vec<TestId>| {
            group
                .iter()
                .all(|&test| trial.effects.contains(&(test, Effect::Fixed)))
        };
        match () {
            () if self.focus.failures.iter().any(mends) => Some(2),
            () if any(&[Effect::Fixed, Effect::Advanced]) => Some(1),
            () => any(&[Effect::Changed, Effect::Moved]).then_some(0),
        }
    }

    fn inversions(&self) -> Result<Vec<Switched>, L::Error> {
        /// Evaluations further back than this are not tried, but for the very first.
        const DEPTH: u32 = 16;
        let mut queue = Vec::new();
        for (candidate, condition) in self.candidates.iter().enumerate() {
            let Candidate::Condition { place, text } = condition else {
                continue;
            };
            let Some(&suspicion) = self.focus.lines.get(place) else {
                continue;
            };
            for &test in self
                .focus
                .failures
                .iter()
                .flat_map(|group| group.iter().take(2))
            {
                let Some(Seen { count, .. }) = self.lab.seen(test, candidate) else {
                    continue;
                };
                let latest = (0..count.min(DEPTH)).map(|back| (back, count - back));
                for (back, instance) in latest.chain((count > DEPTH).then_some((1, 1))) {
                    queue.push((
                        back,
                        suspicion,
                        candidate,
                        Switched {
                            test,
                            place: place.clone(),
                            condition: text.clone(),
                            instance,
                        },
                    ));
                }
            }
        }
        queue.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
        let queue = affordable(queue, SWITCHING_ALLOWANCE, |(.., switched)| {
            self.cost(switched.test).max(1.0)
        });
        self.lab.expect(queue.len());
        let try_one = |(.., candidate, switched): (u32, f64, usize, Switched)| {
            let mut passed = false;
            let ran = self.lab.run(
                Change {
                    candidate,
                    instance: switched.instance,
                },
                &[switched.test],
                &mut |_, effect| {
                    passed = effect == Effect::Fixed;
                    true
                },
            );
            ran.map(|()| passed.then_some(switched)).transpose()
        };
        queue
            .into_par_iter()
            .with_max_len(1)
            .filter_map(try_one)
            .collect()
    }
}

/// The start of `items` that `allowance` pays for, and at least one.
fn affordable<T>(
    items: impl IntoIterator<Item = T>,
    mut allowance: f64,
    cost: impl Fn(&T) -> f64,
) -> Vec<T> {
    let pay = |item: &T| {
        let left = allowance;
        allowance -= cost(item);
        left > 0.0
    };
    items.into_iter().take_while(pay).collect()
}
