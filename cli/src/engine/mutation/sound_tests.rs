//! Which tests can be trusted to kill.

use super::ledger::Setting;
use super::{Settings, Slots};
use crate::engine::baseline::Baseline;
use crate::engine::{Engine, elements};
use crate::exit::{Status, Stop};
use mergelens_coverage_data::Outcome;
use mergelens_reports::terminal::{counted, indented};
use std::collections::HashSet;

/// The indices of the tests that pass, and their names with those of the rest. A test that was left out
/// `earlier` stays out, since a flaky one can pass by luck.
pub(super) fn sound_tests(
    engine: &Engine,
    baseline: &Baseline<Slots>,
    settings: &Settings,
    earlier: &Setting,
) -> anyhow::Result<(Vec<usize>, Setting)> {
    let mut setting = Setting {
        skipped: elements::skipped_files(&baseline.code).collect(),
        ..Setting::default()
    };
    let (mut used, mut seen, mut failures) = (Vec::new(), HashSet::new(), Vec::new());
    let distrusted: HashSet<_> = earlier.left_out.iter().collect();
    let listed = baseline.listed.iter();
    for (name, index) in listed.filter_map(|test| Some((&test.name, test.index?))) {
        let record = &baseline.records[&index];
        if matches!(record.outcome, Outcome::Failed | Outcome::Flaky)
            || baseline.unfaithful.contains(&index)
            || distrusted.contains(name)
        {
            setting.left_out.push(name.clone());
            if record.outcome == Outcome::Failed && !distrusted.contains(name) {
                failures.extend(record.failure.as_ref().map(|it| (name, &it.message)));
            }
        } else if seen.insert(index) {
            used.push(index);
            setting.tests.push(name.clone());
        }
    }
    if engine.tests.should_all_pass() && !failures.is_empty() && !settings.skip_failing {
        let shown: String = failures
            .iter()
            .take(5)
            .map(|(name, message)| format!("  {name}\n{}", indented(message, "    ", 4)))
            .collect();
        let advice =
            "`localize run` finds the line at fault; --skip-failing goes on without these tests";
        let message = format!(
            "{} failed before any mutation:\n{shown}{advice}",
            counted(failures.len(), "test")
        );
        return Err(Stop {
            status: Status::Broken,
            message,
        }
        .into());
    }
    anyhow::ensure!(
        !used.is_empty(),
        "there is no passing test to score; check the filter and the choice of packages and features, or write a test"
    );
    Ok((used, setting))
}
