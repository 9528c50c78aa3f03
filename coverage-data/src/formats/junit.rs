//! Verdicts from JUnit XML, and which of them a coverage tool's name for a test means.

use super::{ImportError, detect, text};
use crate::Outcome;
use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};
use std::collections::HashMap;
use std::path::Path;

pub(super) struct Case {
    /// `classname.name`
    pub(super) name: String,
    pub(super) outcome: Outcome,
    pub(super) message: String,
}

#[derive(Default)]
pub(super) struct Results {
    pub(super) cases: Vec<Case>,
    by_name: HashMap<String, usize>,
}

impl Results {
    /// Reads a file, or every JUnit file of a folder.
    pub(super) fn read(path: &Path) -> Result<Results, ImportError> {
        let files = match path.is_dir() {
            true => detect::junit_files(path)?,
            false => vec![path.to_owned()],
        };
        let mut results = Results::default();
        for file in files {
            let xml = text::read(&file, u64::MAX)?;
            let mut reader = quick_xml::Reader::from_str(&xml);
            results.parse(&mut reader).map_err(|cause| {
                let before = xml
                    .bytes()
                    .take((reader.buffer_position() as usize).saturating_sub(1));
                ImportError::Malformed {
                    path: file,
                    line: 1 + before.filter(|&byte| byte == b'\n').count(),
                    cause: cause.to_string(),
                }
            })?;
        }
        if results.cases.is_empty() {
            let cause = "there is no <testcase>; expected test results as JUnit XML";
            return Err(ImportError::unusable(path, cause));
        }
        Ok(results)
    }

    fn parse(&mut self, reader: &mut quick_xml::Reader<&[u8]>) -> Parsed<()> {
        reader.config_mut().expand_empty_elements = true;
        let (mut depth, mut case) = (0usize, None);
        loop {
            match reader.read_event()? {
                Event::Start(tag) => {
                    depth += 1;
                    match (tag.local_name().into_inner(), &mut case) {
                        ("testcase", _) => case = Some(Case::begin(&tag)?),
                        (child, Some(case)) => case.take_in(child, &tag)?,
                        _ => {}
                    }
                }
                Event::End(tag) => {
                    depth = depth.saturating_sub(1);
                    let ended = tag.local_name().into_inner() == "testcase";
                    case.take_if(|_| ended)
                        .into_iter()
                        .for_each(|case| self.add(case));
                }
                Event::Eof if depth > 0 => {
                    return Err("the file ends inside an element; is it cut short?".into());
                }
                Event::Eof => return Ok(()),
                _ => {}
            }
        }
    }

    /// A name repeats when a test was run again, or failed and then failed its teardown too.
    fn add(&mut self, case: Case) {
        let Some(&index) = self.by_name.get(&case.name) else {
            self.by_name.insert(case.name.clone(), self.cases.len());
            return self.cases.push(case);
        };
        let earlier = &mut self.cases[index];
        match (earlier.outcome, case.outcome) {
            (Outcome::Ignored, _) => *earlier = case,
            (first, second) if first == second || second == Outcome::Ignored => {}
            _ => earlier.outcome = Outcome::Flaky,
        }
    }

    pub(super) fn index(&self) -> Names<'_> {
        let mut names = Names {
            results: self,
            whole: HashMap::new(),
            endings: HashMap::new(),
            families: HashMap::new(),
        };
        for (index, case) in self.cases.iter().enumerate() {
            let file = |map: &mut HashMap<_, Vec<_>>, name| {
                let cases = map.entry(loosely(name)).or_default();
                if cases.last() != Some(&index) {
                    cases.push(index);
                }
            };
            file(&mut names.whole, &case.name);
            endings(&case.name).for_each(|ending| file(&mut names.endings, ending));
            if let Some((family, _)) = case.name.split_once('[') {
                endings(family).for_each(|ending| file(&mut names.families, ending));
            }
        }
        names
    }
}

type Parsed<T> = Result<T, Box<dyn std::error::Error>>;

impl Case {
    fn begin(tag: &BytesStart) -> Parsed<Case> {
        let name = attribute(tag, "name")?.ok_or("this <testcase> has no `name`")?;
        Ok(Case {
            name: match attribute(tag, "classname")?.filter(|class| !class.is_empty()) {
                Some(class) => format!("{class}.{name}"),
                None => name,
            },
            outcome: match attribute(tag, "status")?.as_deref() {
                Some("notrun" | "disabled" | "skipped") => Outcome::Ignored,
                _ => Outcome::Passed,
            },
            message: String::new(),
        })
    }

    fn take_in(&mut self, child: &str, tag: &BytesStart) -> Parsed<()> {
        self.outcome = match child {
            _ if self.outcome == Outcome::Failed => return Ok(()),
            "failure" | "error" => Outcome::Failed,
            "flakyFailure" | "flakyError" => Outcome::Flaky,
            "skipped" => Outcome::Ignored,
            _ => return Ok(()),
        };
        self.message = attribute(tag, "message")?.unwrap_or_default();
        Ok(())
    }
}

fn attribute(tag: &BytesStart, name: &str) -> Parsed<Option<String>> {
    let Some(attribute) = tag.try_get_attribute(name)? else {
        return Ok(None);
    };
    Ok(Some(
        attribute
            .normalized_value(XmlVersion::Implicit1_0)?
            .into_owned(),
    ))
}

/// Cases by the names that coverage tools may have for them. The maps' keys are [`loosely`] spelt.
pub(super) struct Names<'a> {
    results: &'a Results,
    whole: HashMap<String, Vec<usize>>,
    /// By names without their leading packages or class.
    endings: HashMap<String, Vec<usize>>,
    /// The same, without parameters.
    families: HashMap<String, Vec<usize>>,
}

impl Names<'_> {
    /// The cases that a context or a `TN:` names: one, none, or those of a test with parameters whose
    /// coverage was not kept apart. The strictest spelling that fits decides.
    pub(super) fn find(&self, context: &str) -> Result<&[usize], String> {
        let name = dotted(context);
        let exact = |name: &str| self.results.by_name.get(name);
        if let Some(case) = exact(context).or_else(|| exact(&name)) {
            return Ok(std::slice::from_ref(case));
        }
        let key = loosely(&name);
        let cases = (self.whole.get(&key))
            .or_else(|| self.endings.get(&key))
            .or_else(|| endings(&name).find_map(|ending| self.whole.get(&loosely(ending))));
        let name_of = |case: &usize| self.results.cases[*case].name.as_str();
        let family_of = |case| name_of(case).split('[').next();
        let (cases, rival) = match (cases, self.families.get(&key)) {
            (Some(cases), _) => (cases, cases.get(1)),
            (None, Some(cases)) => (
                cases,
                cases
                    .iter()
                    .find(|case| family_of(case) != family_of(&cases[0])),
            ),
            (None, None) => return Ok(&[]),
        };
        match rival {
            None => Ok(cases),
            Some(rival) => Err(format!(
                "its test `{context}` could be `{}` or `{}` of the JUnit results; name it as \
                 `classname.name`",
                name_of(&cases[0]),
                name_of(rival)
            )),
        }
    }
}

/// pytest's `tests/test_a.py::TestB::test_c[x/y]` as its JUnit writer spells it:
/// `tests.test_a.TestB.test_c[x/y]`.
fn dotted(context: &str) -> String {
    let (path, parameters) = context.split_at(context.find('[').unwrap_or(context.len()));
    let path = path.replace(".py::", ".").replace("::", ".");
    path.replace(['/', '\\'], ".") + parameters
}

/// With `_` for all but letters and digits, as the `lcov` program demands of a name.
fn loosely(name: &str) -> String {
    let plain = |c: char| if c.is_alphanumeric() { c } else { '_' };
    name.replace("::", ".").chars().map(plain).collect()
}

/// `a.b.c[1.5]`, `b.c[1.5]` and `c[1.5]`. A `|` ends one of coverage.py's static contexts.
fn endings(name: &str) -> impl Iterator<Item = &str> {
    const DEEPEST: usize = 32;
    let path = &name[..name.find('[').unwrap_or(name.len())];
    let starts = path.match_indices(['.', ':', '|']).map(|(at, _)| at + 1);
    std::iter::once(0)
        .chain(starts)
        .take(DEEPEST)
        .map(|at| &name[at..])
}
