//! Acts on the verdicts of one failed round.

use super::Plan;
use super::blame::{Action, Evidence, Judge};
use super::render;
use crate::CompileError;
use std::collections::{BTreeMap, BTreeSet};

pub(super) fn withdraw(plan: &mut Plan, first_slot: u32, errors: &[CompileError]) -> bool {
    let rendered = render::render(plan, first_slot);
    let judge = Judge {
        plan,
        rendered: &rendered,
        errors,
    };
    if !plan.qualified && errors.iter().any(|error| judge.misses_runtime(error)) {
        plan.qualified = true;
        return true;
    }
    let mut verdicts: BTreeMap<usize, BTreeMap<Evidence, BTreeSet<Action>>> = BTreeMap::new();
    for error in errors {
        let Some(span) = error.primary.iter().chain(&error.others).next() else {
            continue;
        };
        let (evidence, actions) = judge.verdict(error);
        if !actions.is_empty() {
            verdicts
                .entry(judge.scope(span))
                .or_default()
                .entry(evidence)
                .or_default()
                .extend(actions);
        }
    }
    let mut actions = BTreeSet::new();
    for (scope, mut by_evidence) in verdicts {
        let Some((evidence, found)) = by_evidence.pop_first() else {
            continue;
        };
        *plan.strikes.entry(scope).or_default() += u32::from(evidence == Evidence::Guess);
        actions.extend(found);
    }
    for action in &actions {
        match action {
            Action::Unviable(mutant) | Action::OwnBuild(mutant) => {
                let ways = &mut plan.mutants[*mutant].ways;
                ways.unviable |= matches!(action, Action::Unviable(_));
                ways.encodings.clear();
            }
            Action::NextEncoding(mutant) => {
                let encodings = &mut plan.mutants[*mutant].ways.encodings;
                encodings.drain(..encodings.len().min(1));
            }
            Action::Withdraw(probe, reason) => {
                plan.probes.list[*probe].withdrawn = Some(reason.clone())
            }
        }
    }
    !actions.is_empty()
}
