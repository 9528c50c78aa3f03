//! Test code among another tool's elements. Failing tests run their own lines and nothing else does,
//! so those lines crowd the top of a ranking.

use crate::{Element, ElementId, Run, Spectrum};
use std::collections::HashMap;

impl Element {
    /// Whether this is another tool's element in a file that is named or placed as tests usually are.
    /// Our own runs hold no test code.
    pub fn looks_like_test_code(&self) -> bool {
        self.name.is_some() && self.place.as_ref().is_some_and(|at| is_test_file(&at.file))
    }
}

impl Run {
    /// Drops the elements that [look like test code](Element::looks_like_test_code).
    pub fn exclude_test_code(&mut self) {
        if !self.elements.iter().any(Element::looks_like_test_code) {
            return;
        }
        let mut renumbered = Vec::new();
        for element in std::mem::take(&mut self.elements) {
            let kept = !element.looks_like_test_code();
            renumbered.push(kept.then_some(ElementId(self.elements.len() as u32)));
            self.elements.extend(kept.then_some(element));
        }
        let (mut spectrum, mut rows) = (Spectrum::default(), HashMap::new());
        for test in &mut self.tests {
            test.row = *rows.entry(test.row).or_insert_with(|| {
                let elements = self.spectrum.elements(test.row);
                spectrum.intern(elements.filter_map(|old| *renumbered.get(old.index())?))
            });
        }
        self.spectrum = spectrum;
    }
}

fn is_test_file(path: &str) -> bool {
    let mut parts = path.rsplit('/');
    let name = parts.next().unwrap_or_default();
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let starts_a_word = |c: char| c.is_uppercase() || c.is_ascii_digit() || c == '_';
    let endings = [
        "Test",
        "Tests",
        "TestCase",
        "_test",
        "_tests",
        "_unittest",
        "_spec",
        "_ESTest_scaffolding",
        ".test",
        ".spec",
    ];
    parts.any(|folder| matches!(folder, "test" | "tests" | "__tests__"))
        || matches!(stem, "test" | "tests" | "conftest")
        || stem.starts_with("test_")
        || (stem.strip_prefix("Test")).is_some_and(|rest| rest.starts_with(starts_a_word))
        || endings.iter().any(|ending| stem.ends_with(ending))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn test_files_are_told_from_their_near_namesakes() {
        for path in [
            "org/CounterTest.java",
            "org/TestCounter.java",
            "pkg/tests/helpers.py",
            "test_cost.py",
            "Test2.java",
            "conftest.py",
            "cost_test.go",
            "src/cost.spec.ts",
        ] {
            assert!(is_test_file(path), "{path}");
        }
        for path in [
            "Contest.java",
            "Testament.java",
            "latest/attest.py",
            "KeySpec.java",
        ] {
            assert!(!is_test_file(path), "{path}");
        }
    }
}
