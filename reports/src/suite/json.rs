//! The report for scripts.

use super::{CloseUp, Report};
use mergelens_suite::{Case, Example, Group, Output, Part, Reason, Tally, Verdict};
use serde_json::{Map, Value, json};

/// One JSON object, ending in a line feed.
pub(super) fn json(report: &Report) -> String {
    let mut object = json!({"suite": report.suite, "merger": report.merger});
    extend(&mut object, counts(&report.tally, None));
    let (mut by_copies, mut by_kind) = (Map::new(), Map::new());
    for part in report.tally.parts() {
        let counts = counts(&report.tally, Some(part));
        match part {
            Part::Copies(copies) => by_copies.insert(copies.to_string(), counts),
            Part::Kind(kind) => by_kind.insert(kind.to_owned(), counts),
            Part::Replayed => None,
        };
    }
    let sample = report.interval().map(|interval| {
        let rate = report.failed() as f64 / report.tally.cases() as f64;
        json!({"seed": report.sample_seed, "failure_rate": rate, "confidence": 0.95, "interval": interval})
    });
    let baseline = report.comparison.as_ref().map(|comparison| {
        let changes = comparison.changes.iter().map(|change| {
            json!({"id": change.name.to_string(), "before": change.before.map(word), "now": word(change.now)})
        });
        json!({"worse": comparison.worse, "better": comparison.better, "changes": Value::from_iter(changes)})
    });
    let replays = report
        .replays
        .iter()
        .map(|(name, verdict)| json!({"id": name.to_string(), "reason": word(*verdict)}));
    let rest = json!({
        "triples": report.triples,
        "skipped": report.skipped.values().sum::<usize>(),
        "skipped_reasons": report.skipped,
        "shard": report.shard.map(|(index, count)| format!("{index}/{count}")),
        "sample": sample,
        "by_copies": by_copies,
        "by_kind": by_kind,
        "groups": Value::from_iter(report.groups.iter().map(group)),
        "baseline": baseline,
        "replays": Value::from_iter(replays),
        "case": report.close_up.as_ref().map(close_up),
    });
    extend(&mut object, rest);
    crate::json::document(&object)
}

fn extend(object: &mut Value, more: Value) {
    if let (Value::Object(object), Value::Object(more)) = (object, more) {
        object.extend(more);
    }
}

fn word(verdict: Verdict) -> &'static str {
    verdict.reason().map_or("success", Reason::name)
}

fn counts(tally: &Tally, part: Option<Part>) -> Value {
    let named = |name| tally.count(part, |verdict| verdict.name() == name);
    let reasons = Reason::ALL.iter().map(|&reason| {
        (
            reason.name(),
            tally.count(part, |verdict| verdict == reason.verdict()),
        )
    });
    json!({
        "cases": tally.count(part, |_| true),
        "fail": named("fail"),
        "inconclusive": named("inconclusive"),
        "success": named("success"),
        "reasons": Value::from_iter(reasons),
    })
}

fn group(group: &Group) -> Value {
    let examples = group.findings.iter().map(|finding| {
        let failure = &finding.failure;
        let mut example = json!({"id": failure.name.to_string(), "cases": failure.cases, "estimate": finding.estimate});
        extend(&mut example, texts(&failure.case, &failure.output));
        example
    });
    json!({
        "signature": group.signature.to_string(),
        "reason": group.signature.reason.name(),
        "failed": group.cases,
        "examined": group.examined,
        "examples": Value::from_iter(examples),
    })
}

fn close_up(close_up: &CloseUp) -> Value {
    let mut object = json!({
        "id": close_up.name.to_string(),
        "verdict": close_up.verdict.name(),
        "reason": close_up.verdict.reason().map(Reason::name),
        "oracle_verdict": word(close_up.case.judge(&close_up.oracle)),
    });
    extend(&mut object, texts(&close_up.case, &close_up.output));
    object
}

/// A case and its output. If any text is not UTF-8, all are written with one character for each
/// byte, as in the `--serve` protocol.
fn texts(case: &Case, output: &Output) -> Value {
    let (merged, crash) = match output {
        Output::Clean(text) | Output::Conflicts(text) => (Some(&text[..]), None),
        Output::Crash { message, .. } => (None, Some(message)),
        Output::TooLarge => (None, None),
    };
    let expected = case
        .expected()
        .into_iter()
        .flat_map(|merged| [&merged.ours[..], &merged.theirs]);
    let mut all = case
        .triple()
        .files()
        .into_iter()
        .chain(merged)
        .chain(expected);
    let is_utf8 = all.all(|text| str::from_utf8(text).is_ok());
    let text = |bytes: &[u8]| -> String {
        if is_utf8 {
            String::from_utf8_lossy(bytes).into()
        } else {
            bytes.iter().copied().map(char::from).collect()
        }
    };
    let [base, ours, theirs] = case.triple().files().map(text);
    json!({
        "encoding": if is_utf8 { "utf-8" } else { "latin-1" },
        "base": base,
        "ours": ours,
        "theirs": theirs,
        "expected": case.expected().map(|merged| {
            json!({"conflicted": merged.conflicted, "ours": text(&merged.ours), "theirs": text(&merged.theirs)})
        }),
        "output": merged.map(text),
        "conflicts": merged.map(|_| matches!(output, Output::Conflicts(_))),
        "crash": crash,
        "diagram": Example::new(case, output).to_string(),
    })
}
