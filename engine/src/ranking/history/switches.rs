//! Plans the build that follows an edit: probes, and switches that undo or mutate what has changed.

use super::diff::Diff;
use super::items::{self, Kind};
use super::pieces::tokens;
use crate::code::{Code, SlotId};
use mergelens_harness::SourceFile;
use mergelens_instrument::{Mutation, Source};
use mergelens_localize::Hunk;
use mergelens_mutate::{Mutant, Operators, find_mutants};
use std::collections::{BTreeMap, BTreeSet, HashSet};

/// What planning has learnt of one file.
#[derive(Default)]
pub(super) struct Planned {
    /// For each mutation that follows the mutants, the index of its undo.
    undos: Vec<usize>,
    /// Each constant and `const fn`, with the words in it.
    pub(super) constants: Vec<(String, HashSet<String>)>,
    pub(super) is_test: bool,
    /// The words of its test code.
    pub(super) tested: HashSet<String>,
}

pub(super) struct Switches {
    pub(super) mutants: Vec<Mutant>,
    pub(super) undoing: Vec<Mutation>,
    pub(super) planned: Planned,
}

/// Unless switches `are_wanted`, only learns of the file.
pub(super) fn plan(diff: &Diff, file: &SourceFile, source: &Source, are_wanted: bool) -> Switches {
    let path = file.path.as_str();
    let is_as_compared = diff.texts.get(path).is_some_and(|it| it == source.text());
    let is_here =
        |hunk: &&Hunk| are_wanted && is_as_compared && hunk.file == path && !file.test_only;
    let hunks = diff.history.hunks.iter().filter(is_here);
    let lines: BTreeSet<u32> = hunks.flat_map(Hunk::places).map(|it| it.line).collect();
    let mut switches = Switches {
        mutants: Vec::new(),
        undoing: Vec::new(),
        planned: Planned {
            is_test: file.test_only,
            ..Planned::default()
        },
    };
    if !lines.is_empty() {
        let all: Operators = "all".parse().expect("there is a set of all operators");
        switches.mutants = find_mutants(source, path, &file.module_path, &all.widened());
        (switches.mutants).retain(|mutant| lines.contains(&mutant.line));
    }
    let has_data = diff.items.iter().any(|item| item.data.is_some());
    for item in has_data.then(|| items::of(source)).into_iter().flatten() {
        let words = tokens(&source.text()[item.range]).map(String::from);
        if item.is_test || file.test_only {
            switches.planned.tested.extend(words);
        } else if matches!(
            item.kind,
            Kind::Value | Kind::Function { is_const: true, .. }
        ) {
            (switches.planned.constants).push((item.name, words.collect()));
        }
    }
    for (index, undo) in diff.undos.iter().enumerate() {
        if !undo.needs_build
            && is_here(&&diff.history.hunks[undo.hunks.start])
            && let Some(mutation) = source.replacing(undo.range.clone(), &undo.text)
        {
            switches.planned.undos.push(index);
            switches.undoing.push(mutation);
        }
    }
    switches
}

/// The switch of each undo that still has one after the build.
pub(super) fn compiled(
    code: &Code,
    planned: &BTreeMap<String, Planned>,
) -> BTreeMap<usize, SlotId> {
    let mut slots = BTreeMap::new();
    for file in code.files() {
        let undos = planned.get(file.source.path.as_str()).into_iter();
        for (number, &undo) in (file.extra.len()..).zip(undos.flat_map(|it| &it.undos)) {
            slots.extend(SlotId::of_mutation(file, number).map(|slot| (undo, slot)));
        }
    }
    slots
}
