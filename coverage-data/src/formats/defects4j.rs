//! The files that older GZoltar wrote for Defects4J: `matrix` and `spectra`, with no test names.

use super::detect::MatrixFiles;
use super::text::Lines;
use super::{ImportError, matrix, names};
use crate::Run;

pub(super) fn read(files: &MatrixFiles) -> Result<Run, ImportError> {
    let mut lines = Lines::open(&files.spectra)?;
    let mut elements = Vec::new();
    while lines.advance_to_text()? {
        let line = lines.text();
        // Some sets come with a score after each name, and then perhaps a header.
        let name = match line.rsplit_once(',') {
            Some((_, "Suspiciousness")) if elements.is_empty() => continue,
            Some((name, score)) if score.trim().parse::<f64>().is_ok() => name,
            _ => &line,
        };
        elements.push(names::element(name));
    }
    matrix::read(files, elements)
}
