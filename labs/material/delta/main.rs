//! Tries your searches on a toy, on growing inputs, and on a real failure.

mod delta;
mod outcome;

use mergelens_subject::{fault, merge_text};
use outcome::Outcome;
use std::collections::BTreeSet;

const INPUT: [&str; 3] = [
    include_str!("../input/base.txt"),
    include_str!("../input/ours.txt"),
    include_str!("../input/theirs.txt"),
];

fn main() {
    match std::env::args().nth(1).as_deref() {
        Some("toy") => toy(),
        Some("bounds") => bounds(),
        Some("real") => real(),
        _ => {
            eprintln!("usage: cargo run -- toy|bounds|real");
            std::process::exit(1);
        }
    }
}

fn fails_with(guilty: &[usize], units: &[usize]) -> Outcome {
    if guilty.iter().all(|unit| units.contains(unit)) {
        Outcome::Fail
    } else {
        Outcome::Pass
    }
}

/// Shows every test of a search for units 2 and 7 among eight.
fn toy() {
    let units = Vec::from_iter(0..8);
    let test = &mut |units: &[usize]| {
        let outcome = fails_with(&[2, 7], units);
        let cell = |unit| {
            if units.contains(&unit) {
                format!("{unit} ")
            } else {
                ". ".to_owned()
            }
        };
        println!("  {} {outcome:?}", (0..8).map(cell).collect::<String>());
        outcome
    };
    println!(
        "is_one_minimal([2, 7]) = {}\n",
        delta::is_one_minimal(&[2, 7], test)
    );
    println!("ddmin = {:?}\n", delta::ddmin(&units, test));
    println!("isolate = {:?}", delta::isolate(&units, test));
}

/// Counts the different sets that `ddmin` tries.
fn bounds() {
    println!("    n  one guilty  2 log n  every other guilty  n² + 3n");
    for size in [8_usize, 16, 32, 64, 128] {
        let count = |guilty: Vec<usize>| {
            let mut tried = BTreeSet::new();
            delta::ddmin(&Vec::from_iter(0..size), &mut |units| {
                tried.insert(BTreeSet::from_iter(units.to_vec()));
                fails_with(&guilty, units)
            });
            tried.len()
        };
        let (best, bad) = (count(vec![size - 1]), count((0..size).step_by(2).collect()));
        let (log, square) = (2 * size.ilog2(), size * size + 3 * size);
        println!("{size:>5} {best:>11} {log:>8} {bad:>19} {square:>8}");
    }
}

/// The three files, with only these lines. Lines are numbered from 0 through all three.
fn files(units: &[usize]) -> [String; 3] {
    let mut numbers = 0..;
    let mut is_kept = || numbers.next().is_some_and(|number| units.contains(&number));
    INPUT.map(|file| {
        file.lines()
            .filter(|_| is_kept())
            .flat_map(|line| [line, "\n"])
            .collect()
    })
}

/// The merge with fault 1, or with 0 the sound one. `None` is a panic.
fn merge(number: usize, [base, ours, theirs]: &[String; 3]) -> Option<Result<String, String>> {
    fault::select(number);
    std::panic::catch_unwind(|| merge_text(base, ours, theirs)).ok()
}

fn test(units: &[usize]) -> Outcome {
    let files = files(units);
    match merge(1, &files) {
        None => Outcome::Unresolved,
        result if result == merge(0, &files) => Outcome::Pass,
        Some(_) => Outcome::Fail,
    }
}

fn show(name: &str, units: &[usize]) {
    let files = files(units);
    println!("{name} = {units:?}");
    for (side, text) in ["base", "ours", "theirs"].iter().zip(&files) {
        println!("  {side:<7}{}", text.replace('\n', " "));
    }
    for (side, number) in [("sound", 0), ("faulty", 1)] {
        if let Some(result) = merge(number, &files) {
            println!("  {side:<7}{}", format!("{result:?}").replace("\\n", " "));
        }
    }
}

fn real() {
    let units = Vec::from_iter(0..INPUT.concat().lines().count());
    let tests = std::cell::Cell::new(0);
    let counted = &mut |units: &[usize]| {
        tests.set(tests.get() + 1);
        test(units)
    };
    show("minimal", &delta::ddmin(&units, counted));
    println!("ddmin took {} tests\n", tests.take());
    let (passing, failing) = delta::isolate(&units, counted);
    show("passing", &passing);
    show("failing", &failing);
    println!("isolate took {} tests", tests.take());
}
