//! Isolating: bringing a passing and a failing input together, by ever finer edits.

use std::collections::HashSet;

use crate::cut::data::{self, Difference};
use crate::cut::{Grain, diff};
use crate::search::{Dd, Driver, Keyed, Search, Space};
use crate::{By, Candidate, Format, Judge, Outcome, Selection};

/// The closest pair. None of the edits between them can be added to the one and still pass, or
/// taken from the other and still fail.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Isolated {
    /// The input that passes.
    pub passing: Vec<u8>,
    /// The input that fails.
    pub failing: Vec<u8>,
    /// For JSON and TOML, the values that differ. Empty if the inputs were compared as text.
    pub differences: Vec<Difference>,
}

/// Moves `passing` up and `failing` down. Both must have the outcome that their name says.
///
/// Data is compared value by value and laid out afresh, unless the layout is what matters: then it
/// is compared as text. Each candidate has one file.
pub fn isolate<J: Judge<Candidate>>(
    passing: Vec<u8>,
    failing: Vec<u8>,
    format: Format,
    by: By,
    judge: &J,
) -> Result<Isolated, J::Error> {
    let mut driver = Driver::new(judge);
    driver.assume(&one_file(passing.clone()), Outcome::Pass);
    driver.assume(&one_file(failing.clone()), Outcome::Fail);
    let mut pair = Isolated {
        passing,
        failing,
        differences: Vec::new(),
    };

    if matches!(by, By::Auto | By::Syntax) {
        for split in [false, true] {
            by_values(&mut driver, &mut pair, format, split)?;
        }
        if !pair.differences.is_empty() {
            return Ok(pair);
        }
    }
    let grains: &[Grain] = match by {
        By::Auto => &[Grain::Lines, Grain::Tokens, Grain::Chars],
        By::Syntax => &[Grain::Lines, Grain::Tokens],
        By::Lines => &[Grain::Lines],
        By::Tokens => &[Grain::Tokens],
        By::Chars => &[Grain::Chars],
        By::Bytes => &[Grain::Bytes],
    };
    for &grain in grains {
        // A fresh diff of a closer pair may align it better, so go on until a pair comes again.
        let mut seen = HashSet::new();
        while seen.insert([&pair.passing, &pair.failing].map(|text| one_file(text.clone()).key())) {
            let edits = diff::edits(&pair.passing, &pair.failing, grain);
            let apply = |chosen: &Selection| {
                diff::apply(
                    &pair.passing,
                    &pair.failing,
                    chosen.iter().map(|n| &edits[n]),
                )
            };
            let search = narrow(&mut driver, grain.name(), edits.len(), &apply)?;
            (pair.passing, pair.failing) = (apply(search.passing()), apply(search.kept()));
        }
    }
    Ok(pair)
}

fn by_values<J: Judge<Candidate>>(
    driver: &mut Driver<J>,
    pair: &mut Isolated,
    format: Format,
    split: bool,
) -> Result<(), J::Error> {
    let Some(edits) = data::Edits::new(format, &pair.passing, &pair.failing, split) else {
        return Ok(());
    };
    let count = edits.differences.len();
    for (chosen, expected) in [
        (Selection::default(), Outcome::Pass),
        (Selection::all(count), Outcome::Fail),
    ] {
        if driver.outcome(&one_file(edits.apply(&chosen)))? != expected {
            return Ok(());
        }
    }
    let search = narrow(driver, "values", count, &|chosen| edits.apply(chosen))?;
    *pair = Isolated {
        passing: edits.apply(search.passing()),
        failing: edits.apply(search.kept()),
        differences: search
            .between()
            .iter()
            .map(|edit| edits.differences[edit].clone())
            .collect(),
    };
    Ok(())
}

fn narrow<J: Judge<Candidate>>(
    driver: &mut Driver<J>,
    unit: &'static str,
    count: usize,
    apply: &dyn Fn(&Selection) -> Vec<u8>,
) -> Result<Dd, J::Error> {
    let space = Space {
        unit,
        count,
        build: &|chosen| one_file(apply(chosen)),
        is_valid: &|_| true,
    };
    driver.finish(Dd::new(count), &space)
}

fn one_file(text: Vec<u8>) -> Candidate {
    Candidate::new([text])
}
