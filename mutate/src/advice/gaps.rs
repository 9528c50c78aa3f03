//! Survivors, grouped so that the one most worth a test comes first.

use crate::operators::Operator;
use mergelens_coverage_data::{MutantOutcome, MutantResult, MutationRun};
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// Operators that take away a whole piece of behaviour. They seldom leave an equivalent program, and a
/// test that kills one tends to kill the finer mutants inside it.
const COARSE: [Operator; 5] = [
    Operator::MatchArm,
    Operator::Statement,
    Operator::Condition,
    Operator::MatchGuard,
    Operator::StructField,
];

/// The survivors in one function. One new test often kills several of them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Gap<'a> {
    /// The function's file.
    pub file: &'a str,
    /// Its name; empty outside any.
    pub function: &'a str,
    /// Whether tests run it but never check it: its whole body can be replaced, by any value that was
    /// tried, and none fails. Where no body was tried, whether all of several mutants survive.
    pub is_unchecked: bool,
    /// The one to write a test against comes first.
    pub survivors: Vec<&'a MutantResult>,
}

/// Unchecked functions first, since coverage reports hide them; then those with most survivors that
/// tests reach, and then with most survivors.
pub fn gaps(run: &MutationRun) -> Vec<Gap<'_>> {
    let mut functions: BTreeMap<(&str, &str), Vec<&MutantResult>> = BTreeMap::new();
    let judged = run.mutants.iter();
    for mutant in judged.filter(|it| it.outcome.survived() || it.outcome.killed()) {
        let key = (&*mutant.edit.place.file, &*mutant.edit.function);
        functions.entry(key).or_default().push(mutant);
    }
    let mut gaps = Vec::new();
    for ((file, function), mut mutants) in functions {
        let is_unchecked = is_unchecked(&mutants);
        mutants.retain(|mutant| mutant.outcome.survived());
        mutants.sort_by_key(|mutant| {
            let is_coarse = COARSE.iter().any(|it| it.name() == mutant.edit.operator);
            (!is_missed(mutant), !is_body(mutant), !is_coarse)
        });
        gaps.extend((!mutants.is_empty()).then_some(Gap {
            file,
            function,
            is_unchecked,
            survivors: mutants,
        }));
    }
    gaps.sort_by_cached_key(|gap| {
        let missed = gap.survivors.iter().filter(|it| is_missed(it)).count();
        let worth = Reverse((gap.is_unchecked, missed, gap.survivors.len()));
        (worth, gap.file, gap.survivors[0].edit.place.line)
    });
    gaps
}

fn is_body(mutant: &MutantResult) -> bool {
    mutant.edit.operator == Operator::FunctionValue.name()
}

fn is_missed(mutant: &MutantResult) -> bool {
    mutant.outcome == MutantOutcome::Missed
}

fn is_unchecked(mutants: &[&MutantResult]) -> bool {
    let bodies: Vec<_> = mutants.iter().filter(|it| is_body(it)).collect();
    if bodies.is_empty() {
        mutants.iter().all(|it| it.outcome.survived())
            && mutants.iter().filter(|it| is_missed(it)).count() > 1
    } else {
        bodies.iter().all(|it| is_missed(it))
    }
}
