//! LCOV tracefiles with records for each test: under its `TN:` line, or in a file named after it.

use super::ImportError;
use super::line_hits::{FileId, LineHits};
use super::text::{Lines, number};
use crate::ElementId;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// The lines from `SF:` to `end_of_record`.
struct Record {
    file: FileId,
    /// The lines whose function is not yet known.
    unplaced: Vec<(u32, ElementId)>,
    /// By name, or by the index that lcov 2.2 gives a function.
    functions: HashMap<String, Function>,
}

struct Function {
    start: u32,
    /// Before lcov 2 there is none, and a function lasts until the next.
    end: u32,
    name: String,
}

pub(super) fn read(files: &[PathBuf]) -> Result<LineHits, ImportError> {
    let mut hits = LineHits::default();
    for path in files {
        let stem = path.file_stem().filter(|_| files.len() > 1);
        read_file(
            path,
            stem.map(|stem| stem.to_string_lossy().into()),
            &mut hits,
        )?;
    }
    Ok(hits)
}

fn read_file(path: &Path, stem: Option<String>, hits: &mut LineHits) -> Result<(), ImportError> {
    let mut lines = Lines::open(path)?;
    let (mut name, mut test) = (stem.clone(), None);
    let mut record: Option<Record> = None;
    let mut known = 0;
    while lines.advance_to_text()? {
        let line = lines.bytes();
        let (tag, value) = match line.iter().position(|&byte| byte == b':') {
            _ if line.starts_with(b"#") => continue,
            Some(at) => (&line[..at], line[at + 1..].trim_ascii()),
            None => (line, &[][..]),
        };
        let text = || String::from_utf8_lossy(value);
        match (tag, &mut record) {
            (b"DA", Some(record)) => {
                let Some((number, ran)) = line_data(value) else {
                    return Err(lines.expected("`DA:line,hits`", line));
                };
                let element = hits.line(record.file, number);
                if element.0 >= known {
                    known = element.0 + 1;
                    record.unplaced.push((number, element));
                }
                if let (true, Some(test)) = (ran, test) {
                    hits.hit(test, element);
                }
            }
            (b"TN", None) if value.is_empty() => name.clone_from(&stem),
            (b"TN", None) => name = Some(text().into_owned()),
            (b"SF", None) => {
                test = name.as_deref().map(|name| hits.context(name));
                record = Some(Record {
                    file: hits.file(&text()),
                    unplaced: Vec::new(),
                    functions: HashMap::new(),
                });
            }
            (b"FN" | b"FNL" | b"FNA", Some(record)) => {
                if record.declare(tag, &text()).is_none() {
                    return Err(lines.expected("a function's line and name", line));
                }
            }
            (b"end_of_record", Some(_)) => record.take().into_iter().for_each(|it| it.close(hits)),
            (b"TN" | b"SF", Some(_)) => return Err(lines.expected("`end_of_record`", line)),
            (b"DA" | b"end_of_record", None) => return Err(lines.expected("`SF:path`", line)),
            // Branches, totals, and whatever later versions add.
            _ if tag.len() < line.len() && tag.iter().all(u8::is_ascii_uppercase) => {}
            _ => return Err(lines.expected("an LCOV line such as `DA:7,1`", line)),
        }
    }
    if record.is_some() {
        return Err(lines.error("the file ends before `end_of_record`; is it cut short?"));
    }
    if !hits.has_tests() {
        return Err(ImportError::unusable(
            path,
            "no record names its test; put `TN:name` before each test's records, or give a folder \
             with a file named after each test",
        ));
    }
    Ok(())
}

/// The line, and whether it ran. A checksum may follow.
fn line_data(value: &[u8]) -> Option<(u32, bool)> {
    let mut fields = value.split(|&byte| byte == b',').map(<[u8]>::trim_ascii);
    let (line, count) = (number(fields.next()?)?, fields.next()?);
    // Some tools write large counts as 1.5e+10, and gcov's racing counters can be negative.
    let count = number(count)
        .map(f64::from)
        .or_else(|| str::from_utf8(count).ok()?.parse().ok())?;
    count.is_finite().then_some((line, count > 0.0))
}

impl Record {
    /// Takes `FN:start[,end],name`, `FNL:index,start[,end]` or `FNA:index,hits,name`.
    fn declare(&mut self, tag: &[u8], value: &str) -> Option<()> {
        let (first, rest) = value.split_once(',')?;
        let (second, third) = rest.split_once(',').unwrap_or((rest, ""));
        let (key, start, end, name) = match (tag, second.parse::<u32>()) {
            (b"FNA", _) => {
                self.functions.get_mut(first)?.name = third.to_owned();
                return Some(());
            }
            (b"FNL", _) => (first, second, third.parse().ok(), ""),
            (_, Ok(end)) if !third.is_empty() => (third, first, Some(end), third),
            _ => (rest, first, None, rest),
        };
        let function = Function {
            start: start.parse().ok()?,
            end: end.unwrap_or(u32::MAX),
            name: name.to_owned(),
        };
        self.functions.insert(key.to_owned(), function);
        Some(())
    }

    /// Gives each new line the innermost function around it.
    fn close(self, hits: &mut LineHits) {
        let mut functions: Vec<_> = self.functions.into_values().collect();
        functions.sort_by(|a, b| (a.start, &a.name).cmp(&(b.start, &b.name)));
        for (line, element) in self.unplaced {
            let begun = &functions[..functions.partition_point(|it| it.start <= line)];
            if let Some(function) = begun.iter().rfind(|it| line <= it.end) {
                *hits.function_mut(element) = Some(function.name.clone());
            }
        }
    }
}
