//! The output of `coverage json --show-contexts`, read one source file at a time.

use super::line_hits::LineHits;
use super::{ImportError, text};
use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, Visitor};
use std::collections::BTreeMap;
use std::path::Path;

#[derive(Deserialize)]
struct SourceFile {
    executed_lines: Vec<u32>,
    #[serde(default)]
    missing_lines: Vec<u32>,
    #[serde(default)]
    contexts: BTreeMap<u32, Vec<String>>,
    #[serde(default)]
    functions: BTreeMap<String, Function>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Function {
    executed_lines: Vec<u32>,
    missing_lines: Vec<u32>,
}

pub(super) fn read(path: &Path) -> Result<LineHits, ImportError> {
    let mut hits = LineHits::default();
    let mut json = serde_json::Deserializer::from_reader(text::open(path)?);
    let report = Walk::Report(&mut hits).deserialize(&mut json);
    report.and_then(|()| json.end()).map_err(|error| {
        if error.is_io() {
            return ImportError::Read(path.to_owned(), error.into());
        }
        let line = error.line();
        ImportError::Malformed {
            path: path.to_owned(),
            line,
            cause: (error.to_string()).replace(&format!(" at line {line} column"), " at column"),
        }
    })?;
    if !hits.has_tests() {
        return Err(ImportError::unusable(
            path,
            "it does not say which test ran which line; with coverage.py, run \
             `pytest --cov --cov-context=test` and then `coverage json --show-contexts`",
        ));
    }
    Ok(hits)
}

/// The two outer objects, which are too large to hold.
enum Walk<'a> {
    Report(&'a mut LineHits),
    Files(&'a mut LineHits),
}

impl<'de> DeserializeSeed<'de> for Walk<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for Walk<'_> {
    type Value = ();

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("an object of coverage.py's report")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<(), A::Error> {
        while let Some(key) = map.next_key::<String>()? {
            match &mut self {
                Walk::Report(hits) if key == "files" => map.next_value_seed(Walk::Files(hits))?,
                Walk::Report(_) => map.next_value::<IgnoredAny>().map(drop)?,
                Walk::Files(hits) => add(hits, &key, map.next_value()?),
            }
        }
        Ok(())
    }
}

fn add(hits: &mut LineHits, path: &str, source: SourceFile) {
    let file = hits.file(path);
    let functions: BTreeMap<u32, &String> = (source.functions.iter())
        .filter(|(name, _)| !name.is_empty())
        .flat_map(|(name, function)| {
            let lines = function
                .executed_lines
                .iter()
                .chain(&function.missing_lines);
            lines.map(move |&line| (line, name))
        })
        .collect();
    for &line in source.executed_lines.iter().chain(&source.missing_lines) {
        // Line 0 stands for an empty module.
        if line == 0 {
            continue;
        }
        let element = hits.line(file, line);
        *hits.function_mut(element) = functions.get(&line).map(|&name| name.clone());
        for context in source.contexts.get(&line).into_iter().flatten() {
            let test = match context.rsplit_once('|') {
                Some((test, "setup" | "run" | "teardown")) => test,
                _ => context,
            };
            // The empty context is import time.
            if !test.is_empty() {
                let test = hits.context(test);
                hits.hit(test, element);
            }
        }
    }
}
