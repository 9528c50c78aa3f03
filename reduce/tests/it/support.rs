//! Judges and seeded randomness for the tests.

use std::convert::Infallible;
use std::path::Path;
use std::sync::Mutex;

use mergelens_reduce::{By, Candidate, Format, Judge, Options, Outcome, Source, Step, shrink};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};

pub(crate) struct Random(ChaCha8Rng);

impl Random {
    pub(crate) fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    pub(crate) fn below(&mut self, bound: usize) -> usize {
        self.0.next_u32() as usize % bound
    }
}

pub(crate) fn fails_if(condition: bool) -> Outcome {
    if condition {
        Outcome::Fail
    } else {
        Outcome::Pass
    }
}

pub(crate) fn text_of(candidate: &Candidate) -> String {
    String::from_utf8(candidate.to_vec()).expect("text is only cut between characters")
}

/// A judge of text that records what it ran and what the search was told.
pub(crate) struct Recorder<F> {
    judge: F,
    jobs: usize,
    pub(crate) runs: Mutex<Vec<(String, usize)>>,
    pub(crate) steps: Mutex<Vec<Told>>,
}

/// A step, as it was told.
#[derive(Debug, PartialEq)]
pub(crate) struct Told {
    pub(crate) text: String,
    pub(crate) unit: &'static str,
    /// Such as `drop 2 pass`.
    pub(crate) summary: String,
    pub(crate) source: Source,
}

impl<F: Fn(&str) -> Outcome + Sync> Recorder<F> {
    pub(crate) fn new(jobs: usize, judge: F) -> Self {
        Self {
            judge,
            jobs,
            runs: Mutex::default(),
            steps: Mutex::default(),
        }
    }

    pub(crate) fn shrink(&self, text: &str, options: &Options) -> String {
        assert_eq!((self.judge)(text), Outcome::Fail, "the input must fail");
        let Ok(shrunk) = shrink(Candidate::new([text.into()]), options, self);
        text_of(&shrunk.smallest)
    }
}

impl<F: Fn(&str) -> Outcome + Sync> Judge<Candidate> for Recorder<F> {
    type Error = Infallible;

    fn run(&self, candidate: &Candidate, job: usize) -> Result<Outcome, Infallible> {
        let text = text_of(candidate);
        let outcome = (self.judge)(&text);
        self.runs.lock().unwrap().push((text, job));
        Ok(outcome)
    }

    fn jobs(&self) -> usize {
        self.jobs
    }

    fn observe(&self, candidate: &Candidate, step: &Step) -> Result<(), Infallible> {
        self.steps.lock().unwrap().push(Told {
            text: text_of(candidate),
            unit: step.unit,
            summary: format!("{} {}", step.action, step.outcome),
            source: step.source,
        });
        Ok(())
    }
}

pub(crate) fn options(name: &str, text: &str, by: By) -> Options {
    let mut options = Options::default();
    options.by = by;
    options.formats = vec![Format::detect(Path::new(name), text.as_bytes())];
    options
}

pub(crate) fn is_balanced(text: &str) -> bool {
    let step = |depth: usize, c| match c {
        '{' | '(' => Some(depth + 1),
        '}' | ')' => depth.checked_sub(1),
        _ => Some(depth),
    };
    text.chars().try_fold(0, step) == Some(0)
}
