//! Whether to build the project again, optimized, before its mutants are tried.

use super::{File, Slots};
use crate::engine::baseline::Baseline;
use mergelens_coverage_data::ElementId;
use mergelens_instrument::Switch;

// Rough figures, in seconds. They need only tell seconds of testing from minutes.
/// An optimized build costs this, and so much for each mutant in it.
const BUILD: f64 = 3.0;
const BUILD_FOR_EACH: f64 = 0.02;
/// A step takes less than the first only if the code is optimized already. What it takes beyond the
/// second is spent asleep or in other crates.
const STEP: (f64, f64) = (10e-9, 300e-9);
/// The share of the tests that reach a mutant which are run on it, on average.
const SHARE_RUN: f64 = 0.25;

/// Whether the `open` mutants' tests would take several times as long as that build.
pub(super) fn would_pay<'a>(
    baseline: &Baseline<Slots>,
    open: impl Iterator<Item = (&'a File, usize)>,
) -> bool {
    if baseline.code.is_optimized() {
        return false;
    }
    let slots: Vec<_> = open
        .filter_map(|(file, number)| match file.plan.switch(number) {
            Switch::Slot(slot) => Some(ElementId(file.first_slot + slot)),
            _ => None,
        })
        .collect();
    let mut testing = 0.0;
    for record in baseline.records.values() {
        let (steps, elapsed) = (record.steps as f64, record.elapsed.as_secs_f64());
        if elapsed > steps * STEP.0 {
            let reached = slots
                .iter()
                .filter(|&&slot| baseline.spectrum.covers(record.row, slot));
            testing += elapsed.min(steps * STEP.1) * reached.count() as f64 * SHARE_RUN;
        }
    }
    let built: usize = baseline
        .code
        .files()
        .iter()
        .map(|file| file.extra.len())
        .sum();
    testing > 3.0 * (BUILD + BUILD_FOR_EACH * built as f64)
}
