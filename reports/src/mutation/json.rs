//! A mutation run as JSON. Its field names are a contract.

use super::Mutation;
use crate::json::{SkippedJson, document};
use mergelens_coverage_data::{Edit, MutantOutcome, MutantResult};
use serde::Serialize;

#[derive(Serialize)]
struct Report<'a> {
    summary: SummaryJson,
    mutants: Vec<MutantJson<'a>>,
    tests: usize,
    left_out: &'a [String],
    skipped: Vec<SkippedJson<'a>>,
    interrupted: bool,
}

#[derive(Serialize)]
struct SummaryJson {
    total: usize,
    caught: usize,
    timeout: usize,
    missed: usize,
    uncovered: usize,
    unviable: usize,
    not_built: usize,
    not_run: usize,
    score: Option<f64>,
}

#[derive(Serialize)]
struct EditJson<'a> {
    id: &'a str,
    name: &'a str,
    file: &'a str,
    line: u32,
    function: &'a str,
    operator: &'a str,
    replacement: &'a str,
}

#[derive(Serialize)]
struct MutantJson<'a> {
    #[serde(flatten)]
    edit: EditJson<'a>,
    outcome: &'static str,
    killed_by: Vec<&'a str>,
    reached_by: u32,
    /// Survivors only.
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: Option<String>,
}

impl<'a> From<&'a Edit> for EditJson<'a> {
    fn from(
        Edit {
            id,
            name,
            place,
            function,
            operator,
            replacement,
            ..
        }: &'a Edit,
    ) -> Self {
        EditJson {
            id,
            name,
            file: &place.file,
            line: place.line,
            function,
            operator,
            replacement,
        }
    }
}

impl<'a> Mutation<'a> {
    /// One JSON object.
    pub fn json(&self) -> String {
        let (run, summary) = (self.0, self.0.summary());
        let mutant = |MutantResult {
                          edit,
                          outcome,
                          killed_by,
                          reached_by,
                      }: &'a MutantResult| MutantJson {
            edit: edit.into(),
            outcome: outcome.name(),
            killed_by: killed_by
                .iter()
                .map(|test| run.tests[test.index()].as_str())
                .collect(),
            reached_by: *reached_by,
            diff: run
                .source(&edit.place.file)
                .filter(|_| outcome.survived())
                .and_then(|text| crate::patch(edit, text)),
        };
        document(&Report {
            summary: SummaryJson {
                total: summary.total(),
                caught: summary.count(MutantOutcome::Caught),
                timeout: summary.count(MutantOutcome::Timeout),
                missed: summary.count(MutantOutcome::Missed),
                uncovered: summary.count(MutantOutcome::Uncovered),
                unviable: summary.count(MutantOutcome::Unviable),
                not_built: summary.count(MutantOutcome::NotBuilt),
                not_run: summary.count(MutantOutcome::NotRun),
                score: summary.score(),
            },
            mutants: run.mutants.iter().map(mutant).collect(),
            tests: run.tests.len(),
            left_out: &run.left_out,
            skipped: run.skipped.iter().map(SkippedJson::from).collect(),
            interrupted: run.origin.interrupted,
        })
    }

    /// Mutants that have not been run, as one JSON object.
    pub fn list_json(edits: &[Edit]) -> String {
        #[derive(Serialize)]
        struct List<'a> {
            mutants: Vec<EditJson<'a>>,
        }
        document(&List {
            mutants: edits.iter().map(EditJson::from).collect(),
        })
    }
}
