//! The table of a run's elements, and which slots stand for each.

use super::Code;
use super::baseline::Columns;
use mergelens_coverage_data::{
    Decision, Element, ElementId, ElementKind, Evaluation, Place, Skipped, SourceText,
};
use mergelens_harness::Visit;
use std::collections::HashSet;

pub(crate) struct Elements {
    pub(crate) table: Vec<Element>,
    pub(crate) decisions: Vec<Decision>,
    lines: HashSet<Place>,
    /// By slot.
    meanings: Vec<Vec<Meaning>>,
}

/// An element that ran if its slot was counted more often than the slot `minus`.
#[derive(Clone, Copy)]
struct Meaning {
    element: ElementId,
    minus: Option<u32>,
}

impl Elements {
    fn add(&mut self, slot: u32, minus: Option<u32>, element: Element) -> ElementId {
        if self.meanings.len() <= slot as usize {
            self.meanings.resize(slot as usize + 1, Vec::new());
        }
        let id = ElementId(self.table.len() as u32);
        self.meanings[slot as usize].push(Meaning { element: id, minus });
        self.lines.extend(element.place.clone());
        self.table.push(element);
        id
    }

    fn add_decision(
        &mut self,
        file: &str,
        first_slot: u32,
        decision: mergelens_instrument::Decision,
    ) {
        let evaluations = decision.evaluations.into_iter().map(|way| {
            let element = Element {
                kind: ElementKind::Evaluation,
                ..Element::default()
            };
            let minus = way.minus.map(|slot| first_slot + slot);
            Evaluation {
                element: self.add(first_slot + way.slot, minus, element),
                outcome: way.outcome,
                shows: way.shows,
            }
        });
        let decision = Decision {
            place: Place {
                file: file.to_owned(),
                line: decision.line,
            },
            text: decision.text,
            conditions: decision
                .conditions
                .into_iter()
                .map(|it| (it.line, it.text))
                .collect(),
            evaluations: evaluations.collect(),
        };
        self.decisions.push(decision);
    }

    /// Whether a line has elements, as those of tests and dependencies have not.
    pub(crate) fn has_line(&self, place: &Place) -> bool {
        self.lines.contains(place)
    }

    /// Each element that was reached, with its slot's visit.
    pub(crate) fn visited<'a>(
        &'a self,
        visits: &'a [Visit],
    ) -> impl Iterator<Item = (ElementId, Visit)> + 'a {
        let count = |slot| {
            let position = visits.binary_search_by_key(&slot, |visit| visit.slot);
            position.map_or(0, |position| visits[position].count)
        };
        visits.iter().flat_map(move |visit| {
            let meanings = self.meanings.get(visit.slot as usize).into_iter().flatten();
            meanings
                .filter(move |meaning| meaning.minus.is_none_or(|slot| visit.count > count(slot)))
                .map(move |meaning| (meaning.element, *visit))
        })
    }
}

impl Columns for Elements {
    fn of(code: &Code) -> Elements {
        let mut elements = Elements {
            table: Vec::new(),
            decisions: Vec::new(),
            lines: HashSet::new(),
            meanings: Vec::new(),
        };
        for file in code.files() {
            let (plan, compiled) = (&file.plan, code.compiled(&file.source.path));
            let is_built = |line| compiled.under_any(|cfg| plan.is_line_built(line, cfg));
            let at = |line, function: &str| Element {
                function: Some(function.to_owned()),
                ..Element::at(file.source.path.as_str(), line)
            };
            for element in plan
                .elements()
                .into_iter()
                .filter(|element| is_built(element.line))
            {
                elements.add(
                    file.first_slot + element.slot,
                    None,
                    Element {
                        frame: element.frame,
                        ..at(element.line, &element.function)
                    },
                );
            }
            for condition in plan
                .conditions()
                .into_iter()
                .filter(|condition| is_built(condition.line))
            {
                let slot = file.first_slot + condition.slot;
                let branch = |value| Element {
                    kind: ElementKind::Branch {
                        condition: condition.text.clone(),
                        value,
                    },
                    ..at(condition.line, &condition.function)
                };
                elements.add(slot + 1, None, branch(true));
                elements.add(slot, Some(slot + 1), branch(false));
            }
            for decision in plan.decisions().into_iter().filter(|it| is_built(it.line)) {
                elements.add_decision(file.source.path.as_str(), file.first_slot, decision);
            }
        }
        elements
    }

    fn are_those_of(&self, run: &mergelens_coverage_data::Run) -> bool {
        self.table == run.elements
    }

    fn elements(&self, visits: &[Visit]) -> Vec<ElementId> {
        self.visited(visits).map(|(element, _)| element).collect()
    }
}

/// The text of every planned file that was compiled.
pub(super) fn sources(code: &Code) -> Vec<SourceText> {
    let compiled = code
        .files()
        .iter()
        .filter(|file| code.compiled(&file.source.path).under_any(|_| true));
    compiled
        .map(|file| SourceText {
            path: file.source.path.to_string(),
            text: file.source.text.clone(),
        })
        .collect()
}

/// Whole files that got no edits.
pub(super) fn skipped_files(code: &Code) -> impl Iterator<Item = Skipped> {
    code.left_as_they_are()
        .into_iter()
        .map(|(path, line, reason)| Skipped {
            place: Place {
                file: path.into(),
                line,
            },
            reason,
        })
}

/// All compiled code that has no probe.
pub(super) fn skipped(code: &Code) -> Vec<Skipped> {
    let mut all: Vec<_> = skipped_files(code).collect();
    for file in code.files() {
        let compiled = code.compiled(&file.source.path);
        let built =
            file.plan.skipped().into_iter().filter(|skipped| {
                compiled.under_any(|cfg| file.plan.is_line_built(skipped.line, cfg))
            });
        all.extend(built.map(|skipped| Skipped {
            place: Place {
                file: file.source.path.to_string(),
                line: skipped.line,
            },
            reason: skipped.reason,
        }));
    }
    all.sort();
    all.dedup();
    all
}
