//! Lab 4: delta debugging. The student's searches ask the grader about each set that they try.

use crate::dice::Rng;
use crate::faults::{self, Fault, switched};
use crate::grading::{
    Answers, Check, Desk, Files, Mark, Marked, Merger, Program, Stop, require, sound_merge, wire,
};
use crate::lab::{Lab, Tools, Variant};
use crate::project::{Project, fill};
use std::collections::BTreeSet;

pub(super) const POOL: &str = include_str!("../../material/delta/faults.toml");
const SEARCHES: &str = "lab/delta.rs";
const OUTCOME_MODULE: &str = include_str!("../../material/delta/outcome.rs");
const MOST_CALLS: usize = 20_000;

/// Passages of a base, ours and theirs, in which a letter is a line. For every fault of the pool there is
/// one that shows it, whichever side the subject takes first.
const PASSAGES: [[&str; 3]; 12] = [
    ["a", "b", ""],
    ["a", "", "b"],
    ["", "a", "b"],
    ["a", "bc", "bd"],
    ["a", "bd", "cd"],
    ["a", "bcd", "ecf"],
    ["a", "b", "a"],
    ["a", "a", "bc"],
    ["", "ab", ""],
    ["ab", "ab", ""],
    ["a", "b", "b"],
    ["", "", "a"],
];

pub(super) const LAB: Lab = Lab {
    name: "delta",
    title: "Delta debugging",
    minutes: 85,
    own_files: &[SEARCHES, "answers.toml"],
    tasks: &[
        ("1. 1-minimality", 10),
        ("2. ddmin", 25),
        ("3. Its bounds", 15),
        ("4. Isolation", 20),
        ("5. A real failure", 30),
    ],
    draw: |rng| {
        Box::new(Delta {
            fault: faults::draw(rng, POOL, &[("", 1)]),
            input: input(rng),
            puzzles: rng.next(),
        })
    },
};

type Set = BTreeSet<usize>;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Outcome {
    Pass,
    Fail,
    Unresolved,
}

struct Delta {
    fault: Vec<Fault>,
    input: Files,
    puzzles: u64,
}

fn input(rng: &mut Rng) -> Files {
    let mut words = rng
        .draw(900, 100..1000)
        .into_iter()
        .map(|number| format!("{number}\n"));
    let mut files = Files::default();
    for passage in rng.draw(PASSAGES.len(), PASSAGES) {
        let lines: Vec<String> = words.by_ref().take(6).collect();
        let stable: String = words.by_ref().take(rng.within(1..=2)).collect();
        for (file, letters) in files.iter_mut().zip(passage) {
            file.extend(
                letters
                    .bytes()
                    .map(|letter| &*lines[usize::from(letter - b'a')]),
            );
            *file += &stable;
        }
    }
    files
}

/// A made-up test on the units from 0 to `size - 1`.
#[derive(Clone, Default)]
struct Puzzle {
    about: &'static str,
    size: usize,
    /// A set fails if it holds one of these,
    causes: Vec<Set>,
    /// unless it has the first unit of one of these pairs without the second.
    needs: Vec<(usize, usize)>,
    /// The outcome of such a set.
    broken: Option<Outcome>,
}

impl Puzzle {
    fn new(rng: &mut Rng, about: &'static str, size: usize, causes: &[usize]) -> Puzzle {
        let causes = causes
            .iter()
            .map(|&units| rng.draw(units, 0..size).into_iter().collect());
        Puzzle {
            about,
            size,
            causes: causes.collect(),
            ..Puzzle::default()
        }
    }

    fn tangled(rng: &mut Rng, about: &'static str, broken: Outcome) -> Puzzle {
        let units = rng.draw(16, 0..24);
        let needs = units.chunks(2).map(|pair| (pair[0], pair[1])).collect();
        Puzzle {
            needs,
            broken: Some(broken),
            ..Puzzle::new(rng, about, 24, &[3])
        }
    }

    fn test(&self, set: &Set) -> Result<Outcome, Stop> {
        let is_broken = self
            .needs
            .iter()
            .any(|(unit, needed)| set.contains(unit) && !set.contains(needed));
        Ok(match self.broken {
            Some(outcome) if is_broken => outcome,
            _ if self.causes.iter().any(|cause| cause.is_subset(set)) => Outcome::Fail,
            _ => Outcome::Pass,
        })
    }

    /// Runs `function` on `units`. Gives its result, and how many different sets it tried.
    fn play(
        &self,
        program: &Program,
        function: &str,
        units: &Set,
    ) -> Result<(String, usize), Stop> {
        let mut dialog = program.start(&format!("`{function}`"));
        let mut said = dialog.ask(&format!(
            "{function} {}",
            wire::list(&Vec::from_iter(units.clone()))
        ))?;
        let mut tried = BTreeSet::new();
        for _ in 0..MOST_CALLS {
            let Some(set) = said.strip_prefix("test ") else {
                return Ok((said, tried.len()));
            };
            let set = self.set(set)?;
            said = dialog.ask(&format!("{:?}", self.test(&set)?))?;
            tried.insert(set);
        }
        Err(format!("`{function}` called the test {MOST_CALLS} times and was stopped. Does each round make progress?").into())
    }

    fn set(&self, list: &str) -> Result<Set, Stop> {
        let units = wire::unlist(list).filter(|units| units.iter().all(|&unit| unit < self.size));
        Ok(Set::from_iter(units.ok_or(
            "Your code made up a unit that it was not given.".to_owned(),
        )?))
    }

    fn ddmin(&self, program: &Program, most_tests: Option<usize>) -> Check {
        let (result, tests) = self.play(program, "ddmin", &(0..self.size).collect())?;
        let what = format!("For {}, the result of `ddmin`", self.about);
        minimal(&what, &self.set(&result)?, &mut |set| self.test(set))?;
        self.within(tests, most_tests)
    }

    fn isolate(&self, program: &Program, most_tests: Option<usize>) -> Check {
        let (result, tests) = self.play(program, "isolate", &(0..self.size).collect())?;
        let (passing, failing) = result.split_once('|').unwrap_or_default();
        let what = format!("For {}, in the pair from `isolate`", self.about);
        closest(
            &what,
            &self.set(passing)?,
            &self.set(failing)?,
            &mut |set| self.test(set),
        )?;
        self.within(tests, most_tests)
    }

    fn within(&self, tests: usize, most: Option<usize>) -> Check {
        let most = most.unwrap_or(usize::MAX);
        require(
            tests <= most,
            format!(
                "For {}, you tried {tests} different sets, and {most} are enough.",
                self.about
            ),
        )
    }
}

type Test<'a> = &'a mut dyn FnMut(&Set) -> Result<Outcome, Stop>;

fn minimal(what: &str, set: &Set, test: Test) -> Check {
    require(
        test(set)? == Outcome::Fail,
        format!("{what} does not fail."),
    )?;
    set.iter().try_for_each(|&unit| {
        let without = set - &Set::from([unit]);
        require(
            test(&without)? != Outcome::Fail,
            format!("{what} is not 1-minimal."),
        )
    })
}

fn closest(what: &str, passing: &Set, failing: &Set, test: Test) -> Check {
    require(
        passing.is_subset(failing),
        format!("{what}, the passing set is not part of the failing one."),
    )?;
    require(
        test(passing)? == Outcome::Pass,
        format!("{what}, the passing set does not pass."),
    )?;
    require(
        test(failing)? == Outcome::Fail,
        format!("{what}, the failing set does not fail."),
    )?;
    (failing - passing).into_iter().try_for_each(|unit| {
        let unit = Set::from([unit]);
        let is_needed = test(&(passing | &unit))? != Outcome::Pass
            && test(&(failing - &unit))? != Outcome::Fail;
        require(
            is_needed,
            format!("{what}, the difference is not 1-minimal."),
        )
    })
}

fn minimality(rng: &mut Rng, program: &Program) -> Check {
    for round in 0..24 {
        let mut puzzle = Puzzle::new(rng, "", 12, &[3]);
        let mut set = puzzle.causes[0].clone();
        let spare = rng.draw(1, (0..12).filter(|unit| !set.contains(unit)))[0];
        let cause = rng.pick(&Vec::from_iter(set.clone()));
        let about = match round % 4 {
            0 => "a set whose every unit is needed",
            1 => {
                set.insert(spare);
                "a set with a unit to spare"
            }
            2 => {
                set.remove(&cause);
                "a set that does not fail"
            }
            _ => {
                set.insert(spare);
                (puzzle.needs, puzzle.broken) = (vec![(cause, spare)], Some(Outcome::Unresolved));
                "a set that is unresolved without one of its units"
            }
        };
        let right = minimal("", &set, &mut |set| puzzle.test(set)).is_ok();
        let (said, _) = puzzle.play(program, "is_one_minimal", &set)?;
        require(
            said == right.to_string(),
            format!("`is_one_minimal` is wrong about {about}."),
        )?;
    }
    Ok(())
}

impl Delta {
    fn searches(&self, program: &Program) -> Vec<Marked> {
        let rng = &mut Rng::new(self.puzzles);
        let unresolved =
            Puzzle::tangled(rng, "a test that is often unresolved", Outcome::Unresolved);
        let erratic = Puzzle::tangled(
            rng,
            "a test that can pass when units are added",
            Outcome::Pass,
        );
        let results = [
            Puzzle::new(rng, "a single unit", 1, &[1]),
            Puzzle::new(rng, "three guilty units among 37", 37, &[3]),
            Puzzle::new(rng, "two separate causes", 50, &[2, 4]),
            unresolved.clone(),
            erratic.clone(),
        ];
        // Halving takes up to two tests for each of 8 levels; the rest is slack for other designs.
        let single = (0..4).try_for_each(|_| {
            Puzzle::new(rng, "one guilty unit among 256", 256, &[1]).ddmin(program, Some(28))
        });
        let worst = Puzzle::new(rng, "20 guilty units among 32", 32, &[20])
            .ddmin(program, Some(32 * 32 + 3 * 32));
        let isolations = [
            Puzzle::new(rng, "12 guilty units among 256", 256, &[12]).isolate(program, Some(28)),
            Puzzle::new(rng, "two separate causes", 50, &[2, 4]).isolate(program, None),
            unresolved.isolate(program, None),
            erratic.isolate(program, None),
        ];
        vec![
            Mark::of([minimality(rng, program)]),
            Mark::of(results.iter().map(|puzzle| puzzle.ddmin(program, None))),
            Mark::of([single, worst]),
            Mark::of(isolations),
        ]
    }

    fn real_failure(&self, desk: &Desk) -> Marked {
        let answers = Answers::read(desk)?;
        let size = self.input.concat().lines().count();
        let set = |key: &str| {
            let set = Set::from_iter(answers.set(key, "")?);
            require(
                set.iter().all(|&unit| unit < size),
                format!("`{key}` names a unit that the input does not have."),
            )?;
            Ok::<_, Stop>(set)
        };
        let mut merger = None;
        let mut test = |set: &Set| {
            let merger = merger.get_or_insert_with(|| {
                Merger::build(desk, Project::merging(desk.tools), &self.fault, None)
            });
            let mut units = 0..;
            let mut is_kept = || units.next().is_some_and(|unit| set.contains(&unit));
            let files = self
                .input
                .each_ref()
                .map(|file| file.split_inclusive('\n').filter(|_| is_kept()).collect());
            Ok(
                match merger
                    .as_mut()
                    .map_err(|stop| stop.clone())?
                    .merge(1, &files)?
                {
                    None => Outcome::Unresolved,
                    Some(result) if result == sound_merge(&files) => Outcome::Pass,
                    Some(_) => Outcome::Fail,
                },
            )
        };
        let small = set("minimal").and_then(|set| minimal("`minimal`", &set, &mut test));
        let pair = set("passing")
            .and_then(|passing| closest("In your pair", &passing, &set("failing")?, &mut test));
        Mark::of([small, pair])
    }
}

impl Variant for Delta {
    fn project(&self, tools: &Tools) -> Project {
        let units = self.input.concat().lines().count();
        let [base, ours, theirs] = self.input.clone();
        switched(Project::merging(tools), &self.fault)
            .with_program(include_str!("../../material/delta/main.rs"))
            .with("lab/outcome.rs", OUTCOME_MODULE)
            .with(SEARCHES, include_str!("../../material/delta/delta.rs"))
            .with("input/base.txt", base)
            .with("input/ours.txt", ours)
            .with("input/theirs.txt", theirs)
            .with(
                "answers.toml",
                include_str!("../../material/delta/answers.toml"),
            )
            .with(
                "README.md",
                fill(
                    include_str!("../../material/delta/README.md"),
                    &[("units", &units)],
                ),
            )
    }

    fn grade(&self, desk: &Desk) -> Vec<Marked> {
        let driver = include_str!("../../material/delta/driver.rs");
        let modules = Project::default().with("lab/outcome.rs", OUTCOME_MODULE);
        let mut marks = match Program::of_student(desk, driver, SEARCHES, modules) {
            Ok(program) => self.searches(&program),
            Err(stop) => vec![Err(stop); LAB.tasks.len() - 1],
        };
        marks.push(self.real_failure(desk));
        marks
    }
}
