//! The guarantees, on seeded judges that are as erratic as a deterministic one can be.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use mergelens_reduce::{
    Algorithm, By, Candidate, Format, Options, Outcome, Selection, ddmin, isolate, minimize, shrink,
};

use crate::support::{Random, Recorder, fails_if, options};

/// Fails while some letters are present, except that a share of all inputs has a random outcome.
struct Erratic {
    seed: u64,
    input: String,
    needed: Vec<char>,
    noise: u64,
}

impl Erratic {
    /// The input is distinct letters, some beyond ASCII.
    fn new(seed: u64) -> Self {
        let mut random = Random::new(seed);
        let letters: Vec<char> = ('a'..='z')
            .chain('α'..='ω')
            .take(1 + random.below(48))
            .collect();
        let needed = (0..1 + random.below(6))
            .map(|_| letters[random.below(letters.len())])
            .collect();
        Self {
            seed,
            input: letters.iter().collect(),
            needed,
            noise: [0, 10, 40, 90][random.below(4)],
        }
    }

    fn judge(&self, text: &str) -> Outcome {
        let mut hasher = DefaultHasher::new();
        (self.seed, text).hash(&mut hasher);
        let hash = hasher.finish();
        if hash % 100 < self.noise && text != self.input && !text.is_empty() {
            return [
                Outcome::Fail,
                Outcome::Pass,
                Outcome::Unresolved,
                Outcome::Unresolved,
            ][(hash >> 32) as usize % 4];
        }
        fails_if(self.needed.iter().all(|&letter| text.contains(letter)))
    }

    #[track_caller]
    fn assert_minimal(&self, result: &str) {
        assert_eq!(self.judge(result), Outcome::Fail, "seed {}", self.seed);
        for (at, letter) in result.char_indices() {
            let less = [&result[..at], &result[at + letter.len_utf8()..]].concat();
            assert_ne!(
                self.judge(&less),
                Outcome::Fail,
                "seed {}: {letter} can go from {result}",
                self.seed
            );
        }
    }
}

#[test]
fn lists_become_minimal_within_the_bound() {
    for case in (0..600).map(Erratic::new) {
        let units: Vec<char> = case.input.chars().collect();
        let mut asked = HashSet::new();
        let result = ddmin(&units, |kept| {
            assert!(
                asked.insert(kept.to_vec()),
                "seed {}: asked twice",
                case.seed
            );
            case.judge(&String::from_iter(kept))
        });
        case.assert_minimal(&String::from_iter(result));
        assert!(
            asked.len() <= units.len().pow(2) + 3 * units.len(),
            "seed {}",
            case.seed
        );
        let text = |kept: &Selection| String::from_iter(kept.iter().map(|unit| units[unit]));
        let judge = |kept: &Selection| case.judge(&text(kept));
        let Ok(kept) = minimize(
            Selection::all(units.len()),
            &[],
            Algorithm::Adaptive,
            &judge,
        );
        case.assert_minimal(&text(&kept));
    }
}

#[test]
fn jobs_change_neither_the_result_nor_the_steps() {
    let mut ran_ahead = false;
    for case in (0..60).map(Erratic::new) {
        for algorithm in [Algorithm::Adaptive, Algorithm::Ddmin] {
            let mut options = options("input", "", By::Chars);
            options.algorithm = algorithm;
            let [alone, parallel] = [1, 2 + case.seed as usize % 6].map(|jobs| {
                let judge = Recorder::new(jobs, |text| case.judge(text));
                let result = judge.shrink(&case.input, &options);
                ran_ahead |= judge.runs.lock().unwrap().iter().any(|&(_, job)| job > 0);
                (result, judge.steps.into_inner().unwrap())
            });
            case.assert_minimal(&alone.0);
            assert_eq!(alone, parallel, "seed {}", case.seed);
        }
    }
    assert!(ran_ahead);
}

#[test]
fn every_cut_together_ends_minimal_on_any_text() {
    let pieces = [
        "(", ")", "{", "}", "[", "]", "\n", "\r\n", "  ", ",", ";", "\"", "'", "\\", "end", "fn f",
        "é", "\u{feff}",
    ];
    for mut case in (0..150).map(Erratic::new) {
        let mut random = Random::new(case.seed);
        case.input = case
            .input
            .chars()
            .map(|letter| format!("{}{letter}", pieces[random.below(pieces.len())]))
            .collect();
        let name = if case.seed % 4 == 0 { "a.rs" } else { "a.txt" };
        let judge = Recorder::new(1, |text| case.judge(text));
        case.assert_minimal(&judge.shrink(&case.input, &options(name, &case.input, By::Auto)));
    }
}

#[test]
fn any_bytes_shrink() {
    for seed in 0..30 {
        let mut random = Random::new(seed);
        let mut input: Vec<u8> = (0..500).map(|_| random.below(255) as u8).collect();
        input.insert(random.below(500), 0xff);
        let judge = |candidate: &Candidate| fails_if(candidate.to_vec().contains(&0xff));
        let Ok(shrunk) = shrink(Candidate::new([input]), &Options::default(), &judge);
        assert_eq!(shrunk.smallest.to_vec(), [0xff]);
    }
}

#[test]
fn isolated_pairs_are_minimal_whatever_the_jobs() {
    for case in (0..200).map(Erratic::new) {
        let [[passing, failing], parallel] = [1, 3].map(|jobs| {
            let judge = Recorder::new(jobs, |text| case.judge(text));
            let Ok(pair) = isolate(
                Vec::new(),
                case.input.clone().into(),
                Format::Plain,
                By::Chars,
                &judge,
            );
            [pair.passing, pair.failing].map(|text| String::from_utf8(text).unwrap())
        });
        assert_eq!([&passing, &failing], parallel.each_ref());
        assert_eq!(
            [case.judge(&passing), case.judge(&failing)],
            [Outcome::Pass, Outcome::Fail]
        );
        for edit in failing.chars().filter(|&letter| !passing.contains(letter)) {
            let more: String = failing
                .chars()
                .filter(|&letter| letter == edit || passing.contains(letter))
                .collect();
            assert_ne!(case.judge(&more), Outcome::Pass, "seed {}", case.seed);
            assert_ne!(
                case.judge(&failing.replace(edit, "")),
                Outcome::Fail,
                "seed {}",
                case.seed
            );
        }
    }
}

fn random_json(random: &mut Random, depth: usize) -> serde_json::Value {
    use serde_json::json;
    let size = random.below(5);
    match random.below(if depth == 0 { 3 } else { 7 }) {
        0 => json!(random.below(100) as f64 / -4.0),
        1 => json!(["a,]", "\"}\\", ":", "é\n"][random.below(4)]),
        2 => json!(null),
        3 | 4 => (0..size).map(|_| random_json(random, depth - 1)).collect(),
        _ => (0..size)
            .map(|n| (format!("k{n}"), random_json(random, depth - 1)))
            .collect(),
    }
}

#[test]
fn the_judge_sees_only_valid_json() {
    for seed in 0..80 {
        let mut random = Random::new(seed);
        let [first, second] = [0, 1].map(|_| random_json(&mut random, 4));
        let passing = serde_json::json!([first, 1]).to_string();
        let failing = format!("{:#}", serde_json::json!([second, "x"]));
        let nulls = failing.matches("null").count().min(2);
        let judge = Recorder::new(1, |text| {
            assert!(
                text.is_empty() || serde_json::from_str::<serde_json::Value>(text).is_ok(),
                "seed {seed}: {text}"
            );
            fails_if(text.contains('x') && text.matches("null").count() >= nulls)
        });
        assert!(
            judge
                .shrink(&failing, &options("a.json", &failing, By::Auto))
                .len()
                <= 36,
            "seed {seed}"
        );
        let Ok(pair) = isolate(
            passing.into(),
            failing.into(),
            Format::Json,
            By::Auto,
            &judge,
        );
        assert_eq!(pair.differences.len(), 1, "seed {seed}");
    }
}
