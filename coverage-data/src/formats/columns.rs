//! A run as the table that an export holds, with all that its spectrum ranking depends on.

use super::names;
use crate::{ElementId, ElementKind, Failure, Outcome, Place, RowId, Run, Test, TestId};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeSet, HashMap};

/// Starts a [`Remark`].
const MARK: &str = "mergelens:";

/// What the formats have no field for. It stands where they have the exception's text.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Remark {
    /// The row, from 0, of the test that was being shrunk.
    #[serde(skip_serializing_if = "Option::is_none")]
    derived_from: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    signature: Option<String>,
    gravity: u8,
    message: String,
}

pub(super) struct Columns<'a> {
    run: &'a Run,
    pub(super) names: Vec<String>,
    /// By element.
    columns: Vec<Option<usize>>,
    /// By test: how many tests before it are exported.
    rows: Vec<u32>,
}

impl<'a> Columns<'a> {
    /// A line gets one column, and one more for each of its elements that other tests ran. Joining those
    /// would change the ranking, since a line scores as its most suspicious element.
    pub(super) fn of(run: &'a Run) -> Columns<'a> {
        let rows: BTreeSet<RowId> = counted(run).map(|test| test.row).collect();
        let alike = |a, b| {
            (rows.iter()).all(|&row| run.spectrum.covers(row, a) == run.spectrum.covers(row, b))
        };
        let mut on_line: HashMap<&Place, Vec<ElementId>> = HashMap::new();
        let (mut names, mut columns) = (Vec::new(), Vec::new());
        for (id, element) in (0..).map(ElementId).zip(&run.elements) {
            let name = match (&element.name, &element.place, &element.kind) {
                (Some(name), ..) => Some(name.replace(char::is_control, " ")),
                (None, Some(place), ElementKind::Code) => {
                    let earlier = on_line.entry(place).or_default();
                    let repeats = earlier.iter().any(|&other| {
                        run.elements[other.index()].function == element.function && alike(id, other)
                    });
                    (!repeats).then(|| {
                        earlier.push(id);
                        names::of_line(place, element.function.as_deref(), earlier.len() - 1)
                    })
                }
                _ => None,
            };
            columns.push(name.is_some().then_some(names.len()));
            names.extend(name);
        }
        let rows = run.tests.iter().scan(0, |next, test| {
            let row = *next;
            *next += u32::from(counts(test));
            Some(row)
        });
        Columns {
            run,
            names,
            columns,
            rows: rows.collect(),
        }
    }

    /// The passing and failing tests.
    pub(super) fn tests(&self) -> impl Iterator<Item = &'a Test> {
        counted(self.run)
    }

    /// The columns that the test ran, in order.
    pub(super) fn ran(&self, test: &Test) -> impl Iterator<Item = usize> {
        let elements = self.run.spectrum.elements(test.row);
        elements.filter_map(|element| *self.columns.get(element.index())?)
    }

    /// One line for [`read_remark`].
    pub(super) fn remark(&self, test: &Test) -> String {
        let failure = test.failure.clone().unwrap_or_default();
        if failure.signature.is_none() && test.derived_from.is_none() {
            return failure.message.replace(char::is_control, " ");
        }
        let remark = Remark {
            derived_from: (test.derived_from).and_then(|from| self.rows.get(from.index()).copied()),
            signature: failure.signature,
            gravity: failure.gravity,
            message: failure.message,
        };
        let json = serde_json::to_string(&remark).expect("strings and numbers are valid JSON");
        format!("{MARK}{json}")
    }
}

/// Takes in the text that follows a test's outcome in a file of `tests` tests.
pub(super) fn read_remark(test: &mut Test, text: &str, tests: usize) {
    let ours = text.strip_prefix(MARK);
    let remark = ours.and_then(|json| serde_json::from_str(json).ok());
    let remark = remark.unwrap_or_else(|| Remark {
        message: text.to_owned(),
        ..Remark::default()
    });
    test.derived_from = (remark.derived_from.map(TestId)).filter(|from| from.index() < tests);
    test.failure = (test.outcome == Outcome::Failed).then(|| Failure {
        message: remark.message,
        signature: remark.signature,
        gravity: remark.gravity,
        ..Failure::default()
    });
}

fn counted(run: &Run) -> impl Iterator<Item = &Test> {
    run.tests.iter().filter(|test| counts(test))
}

fn counts(test: &Test) -> bool {
    matches!(test.outcome, Outcome::Passed | Outcome::Failed)
}
