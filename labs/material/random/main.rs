//! Runs random cases against the library's seeded faults.

mod generator;
#[allow(dead_code)]
mod random;
mod standard;
mod statistics;

use mergelens_subject::{fault, merge_text};
use random::Rng;

const FAULTS: usize = {{faults}};
const EDIT_PERCENT: usize = {{percent}};
const STREAM: u64 = {{stream}};
const BUDGET: usize = {{budget}};

const USAGE: &str = "usage: cargo run -- sample FAULT COUNT [SIZE]
       cargo run -- hunt [STREAM]";

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let numbers: Option<Vec<usize>> = arguments.iter().skip(1).map(|it| it.parse().ok()).collect();
    match (arguments.first().map(String::as_str), numbers.as_deref()) {
        (Some("sample"), Some(&[fault @ 1..=FAULTS, count @ 1..=usize::MAX])) => sample(fault, count, standard::SIZE),
        (Some("sample"), Some(&[fault @ 1..=FAULTS, count @ 1..=usize::MAX, size])) => sample(fault, count, size),
        (Some("hunt"), Some(&[])) => hunt(STREAM),
        (Some("hunt"), Some(&[stream])) => hunt(stream as u64),
        _ => {
            eprintln!("{USAGE}");
            std::process::exit(1);
        }
    }
}

/// The oracle: a fault shows if the merge panics, or differs from the sound library's.
fn fails(number: usize, [base, ours, theirs]: &[String; 3]) -> bool {
    let merge = |number| {
        fault::select(number);
        std::panic::catch_unwind(|| merge_text(base, ours, theirs)).ok()
    };
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(|_| {}));
    let differs = merge(number) != merge(0);
    std::panic::set_hook(usual);
    differs
}

fn line_count(files: &[String; 3]) -> usize {
    files.iter().map(|file| file.lines().count()).sum()
}

/// Tries one fault on the first `count` cases of the standard generator.
fn sample(fault: usize, count: usize, size: usize) {
    let (mut rng, mut failures, mut lines) = (Rng::new(STREAM), 0, 0);
    for _ in 0..count {
        let files = standard::generate(&mut rng, size, EDIT_PERCENT);
        failures += usize::from(fails(fault, &files));
        lines += line_count(&files);
    }
    let rate = failures as f64 / count as f64;
    let (low, high) = statistics::interval(failures, count);
    println!("{failures} of {count} cases fail: a rate of {rate:.4}");
    println!("your interval: {low:.4} to {high:.4}, which is {:.4} wide", high - low);
    println!("lines in an average case: {:.2}", lines as f64 / count as f64);
    if failures > 0 {
        let tests = statistics::tests_needed(rate, 0.95);
        println!("your count of tests for 95% confidence: {tests}");
    }
}

/// Spends the budget on your generator's cases, and says when each fault is first found.
fn hunt(stream: u64) {
    let (mut rng, mut spent, mut cases) = (Rng::new(stream), 0, 0);
    let mut left: Vec<usize> = (1..=FAULTS).collect();
    while !left.is_empty() {
        let files = generator::generate(&mut rng);
        spent += line_count(&files).max(1);
        cases += 1;
        if spent > BUDGET {
            println!("not found in {BUDGET} lines: {left:?}");
            return;
        }
        for fault in left.extract_if(.., |fault| fails(*fault, &files)) {
            println!("{spent:>5} lines, {cases:>4} cases: fault {fault}");
        }
    }
}
