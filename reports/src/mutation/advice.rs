//! What a mutation run says about the tests, in words.

use super::Mutation;
use crate::terminal::{STRONG, counted, number, some_of, styled, wrapped};
use mergelens_coverage_data::TestId;
use mergelens_mutate::{Advice, Gap};

/// Sentences, each with the names that it is about.
pub(crate) type Findings = Vec<(String, Vec<String>)>;

impl Mutation<'_> {
    /// The functions that are run but never checked, and what a kill matrix shows.
    pub(crate) fn advice(&self, gaps: &[Gap]) -> Findings {
        let run = self.0;
        let unchecked = gaps.iter().filter(|gap| gap.is_unchecked);
        let unchecked: Vec<_> = unchecked.map(heading).collect();
        let mut findings = vec![(
            format!(
                "{} run but never checked",
                counted(unchecked.len(), "function")
            ),
            unchecked,
        )];
        if let Some(advice) = Advice::of(run) {
            let names = |tests: &[TestId]| -> Vec<String> {
                tests
                    .iter()
                    .map(|it| run.tests[it.index()].clone())
                    .collect()
            };
            let of_all = |tests: &[TestId]| {
                format!(
                    "{} of {}",
                    number(tests.len()),
                    counted(run.tests.len(), "test")
                )
            };
            let least = match advice.is_proven {
                true => "the fewest",
                false => "the fewest found",
            };
            let dominators = advice.dominators.iter().map(|&at| &run.mutants[at].edit);
            findings.extend([
                (
                    format!(
                        "{}, {least}, can reach the same score",
                        of_all(&advice.smallest)
                    ),
                    names(&advice.smallest),
                ),
                (
                    format!(
                        "{} with no kill of their own, of which any one can go",
                        of_all(&advice.redundant)
                    ),
                    names(&advice.redundant),
                ),
                (
                    format!("{} with no kill at all", of_all(&advice.idle)),
                    names(&advice.idle),
                ),
                (
                    format!(
                        "{} among the {} killed; tests that kill these kill the rest",
                        counted(advice.dominators.len(), "dominator"),
                        number(run.summary().killed())
                    ),
                    dominators
                        .map(|edit| format!("{} {}", edit.id, edit.name))
                        .collect(),
                ),
            ]);
        }
        findings.retain(|(_, names)| !names.is_empty());
        findings
    }
}

/// A function and its file.
pub(super) fn heading(gap: &Gap) -> String {
    match gap.function {
        "" => gap.file.to_owned(),
        function => format!("{function} in {}", gap.file),
    }
}

pub(super) fn text(findings: &Findings) -> String {
    let finding = |(sentence, names): &(String, Vec<String>)| {
        format!(
            "{}:\n{}",
            styled(STRONG, sentence),
            wrapped(&some_of(names), "  ")
        )
    };
    findings.iter().map(finding).collect()
}
