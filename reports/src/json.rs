//! What all JSON reports share.

use mergelens_coverage_data::Skipped;
use serde::Serialize;

/// `report`'s fields after `"version": 1`, and a line end.
pub(crate) fn document(report: &impl Serialize) -> String {
    #[derive(Serialize)]
    struct Versioned<'a, T> {
        version: u32,
        #[serde(flatten)]
        report: &'a T,
    }
    serde_json::to_string_pretty(&Versioned { version: 1, report })
        .expect("reports have only strings as keys")
        + "\n"
}

#[derive(Serialize)]
pub(crate) struct SkippedJson<'a> {
    file: &'a str,
    line: u32,
    reason: &'a str,
}

impl<'a> From<&'a Skipped> for SkippedJson<'a> {
    fn from(Skipped { place, reason }: &'a Skipped) -> Self {
        SkippedJson {
            file: &place.file,
            line: place.line,
            reason,
        }
    }
}
