//! Coverage as JSON.

use super::{outcome_word, shares};
use crate::json::{SkippedJson, document};
use mergelens_coverage_data::{DecisionCoverage, FileCoverage, Place, Run, Share, Test};
use serde_json::{Value, json};

/// Totals, and every line, function and decision of every file.
pub fn json(run: &Run) -> String {
    let files = run.coverage();
    let report = json!({
        "summary": summary(shares(&files)),
        "files": Value::from_iter(files.iter().map(file)),
        "skipped": Vec::from_iter(run.skipped.iter().map(SkippedJson::from)),
    });
    document(&report)
}

/// The tests that ran a line.
pub fn covering_json(place: &Place, tests: &[&Test]) -> String {
    let tests =
        (tests.iter()).map(|it| json!({"name": it.name, "outcome": outcome_word(it.outcome)}));
    let report = json!({
        "file": place.file,
        "line": place.line,
        "tests": Value::from_iter(tests),
    });
    document(&report)
}

fn summary(shares: [Share; 3]) -> Value {
    let [lines, branches, mcdc] =
        shares.map(|it| json!({"covered": it.covered, "total": it.total, "rate": it.rate()}));
    json!({"lines": lines, "branches": branches, "mcdc": mcdc})
}

fn file(file: &FileCoverage) -> Value {
    let lines = (file.lines.iter())
        .map(|it| json!({"line": it.line, "tests": it.tests, "partial": it.partial}));
    let functions = (file.functions.iter())
        .map(|it| json!({"name": it.name, "line": it.line, "tests": it.tests}));
    json!({
        "file": file.path,
        "summary": summary(shares([file])),
        "lines": Value::from_iter(lines),
        "functions": Value::from_iter(functions),
        "decisions": Value::from_iter(file.decisions.iter().map(decision)),
    })
}

fn decision(covered: &DecisionCoverage) -> Value {
    let conditions = covered
        .decision
        .conditions
        .iter()
        .map(|(_, text)| text.as_str());
    let missing = (covered.missing())
        .map(|(line, text, value)| json!({"line": line, "condition": text, "value": value}));
    json!({
        "line": covered.decision.place.line,
        "text": covered.decision.text,
        "true": covered.branches[0],
        "false": covered.branches[1],
        "conditions": Value::from_iter(conditions),
        "missing": Value::from_iter(missing),
    })
}

/// That a spectrum of so many passing and failing `tests` was written to `path`.
pub fn exported_json(path: &str, tests: usize) -> String {
    crate::json::document(&serde_json::json!({"path": path, "tests": tests}))
}
