//! From the slots that a run reached to the lines and statements that it ran.

use crate::engine::Code;
use camino::Utf8PathBuf;
use mergelens_instrument::Switch;
use mergelens_mutate::Statement;
use std::collections::{BTreeMap, BTreeSet, HashSet};

/// The slots of a build, file by file.
pub(super) struct Program(Vec<File>);

struct File {
    /// Each element's slot and line.
    elements: Vec<(u32, u32)>,
    /// Each statement, with its switch if it got one.
    statements: Vec<(Statement, Option<u32>)>,
}

/// What of a file ran.
pub(super) struct Alive {
    pub(super) lines: BTreeSet<u32>,
    pub(super) statements: usize,
    pub(super) unswitchable: usize,
}

impl Program {
    pub(super) fn new(code: &Code, statements: &BTreeMap<Utf8PathBuf, Vec<Statement>>) -> Program {
        let files = code.files().iter().map(|file| {
            let mut mutations = 0..;
            let with_switch = |statement: &Statement| {
                let switch = statement.deletion.as_ref().and_then(|_| {
                    match file.plan.switch(mutations.next()?) {
                        Switch::Slot(slot) => Some(file.first_slot + slot),
                        _ => None,
                    }
                });
                (statement.clone(), switch)
            };
            File {
                elements: file
                    .plan
                    .elements()
                    .iter()
                    .map(|element| (file.first_slot + element.slot, element.line))
                    .collect(),
                statements: statements
                    .get(&file.source.path)
                    .into_iter()
                    .flatten()
                    .map(with_switch)
                    .collect(),
            }
        });
        Program(files.collect())
    }

    pub(super) fn switches(&self) -> impl Iterator<Item = u32> {
        self.0
            .iter()
            .flat_map(|file| &file.statements)
            .filter_map(|(_, switch)| *switch)
    }

    pub(super) fn line_slots(&self) -> impl Iterator<Item = u32> {
        self.0
            .iter()
            .flat_map(|file| &file.elements)
            .map(|(slot, _)| *slot)
    }

    pub(super) fn alive(&self, reached: &HashSet<u32>, off: &HashSet<u32>) -> Vec<Alive> {
        self.0.iter().map(|file| file.alive(reached, off)).collect()
    }
}

impl File {
    fn alive(&self, reached: &HashSet<u32>, off: &HashSet<u32>) -> Alive {
        let mut lines: BTreeSet<u32> = self
            .elements
            .iter()
            .filter(|(slot, _)| reached.contains(slot))
            .map(|(_, line)| *line)
            .collect();
        let mut runs: Vec<bool> = Vec::new();
        for (statement, switch) in &self.statements {
            let is_off = switch.is_some_and(|slot| off.contains(&slot));
            // Neighbours share a probe, which goes on counting when one of them is off.
            if is_off && statement.fills_lines {
                lines.retain(|line| !statement.lines.contains(line));
            }
            let is_reached = switch.map_or_else(
                || lines.range(statement.lines.clone()).next().is_some(),
                |slot| reached.contains(&slot),
            );
            runs.push(is_reached && !is_off && statement.parent.is_none_or(|parent| runs[parent]));
        }
        let running = || self.statements.iter().zip(&runs).filter(|(_, runs)| **runs);
        Alive {
            lines,
            statements: running().count(),
            unswitchable: running()
                .filter(|((_, switch), _)| switch.is_none())
                .count(),
        }
    }
}
