//! Shrinking files: one search for each way to cut them, from coarse to fine, until none gains.

use std::collections::HashSet;
use std::sync::Arc;

use crate::cut::{Cut, Grain};
use crate::search::{Driver, Space, later_pass};
use crate::{Algorithm, Candidate, Content, Format, Judge, Outcome, Selection};

/// Which units to delete.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum By {
    /// Syntax, then lines, tokens and characters. Data stays valid.
    #[default]
    Auto,
    /// Rust's nodes, the members of JSON and TOML, or else blocks and brackets.
    Syntax,
    /// Lines. [`Algorithm::Adaptive`] also deletes two at once if they open and close a bracket.
    Lines,
    /// Words, runs of blanks and other characters.
    Tokens,
    /// UTF-8 characters, and bytes that are part of none.
    Chars,
    /// Bytes.
    Bytes,
}

/// How to shrink. Start from the default, and set what differs.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The units.
    pub by: By,
    /// The search.
    pub algorithm: Algorithm,
    /// The format of each file. Files beyond the list are plain.
    pub formats: Vec<Format>,
    /// The files that may be deleted whole, such as those of a folder.
    pub optional: Selection,
}

/// The end of shrinking.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Shrunk {
    /// It fails, and no single unit of any chosen kind can go.
    pub smallest: Candidate,
    /// It fails with every file empty or deleted, so the input is not what makes it fail.
    pub fails_when_empty: bool,
}

impl Options {
    pub(crate) fn format(&self, file: usize) -> Format {
        self.formats.get(file).copied().unwrap_or_default()
    }

    fn cuts(&self, format: Format) -> Vec<Cut> {
        use Cut::*;
        let syntax: &[Cut] = match format {
            Format::Plain => &[
                Blocks,
                BlockShells,
                LinePairs,
                Items,
                Calls,
                Brackets,
                Groups,
            ],
            Format::Rust => &[
                RustNodes, RustShells, Blocks, Items, Calls, Brackets, Groups,
            ],
            Format::Json => &[JsonMembers, JsonShells],
            Format::JsonLines => &[Flat(Grain::Lines), JsonMembers, JsonShells],
            Format::Toml => &[TomlMembers],
        };
        match self.by {
            By::Auto => {
                // Lines come before the cuts that look inside them.
                let mut cuts = syntax.to_vec();
                let inside_lines = cuts
                    .iter()
                    .position(|cut| *cut == Items)
                    .unwrap_or(cuts.len());
                cuts.insert(inside_lines, Flat(Grain::Lines));
                cuts.extend([Flat(Grain::Tokens), Flat(Grain::Chars)]);
                cuts
            }
            By::Syntax => syntax.to_vec(),
            By::Lines if self.algorithm == Algorithm::Adaptive => {
                vec![Flat(Grain::Lines), LinePairs]
            }
            By::Lines => vec![Flat(Grain::Lines)],
            By::Tokens => vec![Flat(Grain::Tokens)],
            By::Chars => vec![Flat(Grain::Chars)],
            By::Bytes => vec![Flat(Grain::Bytes)],
        }
    }
}

/// Shrinks `input`, which must fail.
///
/// ```
/// use mergelens_reduce::{Candidate, Options, Outcome, shrink};
///
/// let input = Candidate::new([b"let x = (1 + 2) / 0;".to_vec()]);
/// let judge = |candidate: &Candidate| {
///     if candidate.to_vec().windows(3).any(|w| w == b"/ 0") { Outcome::Fail } else { Outcome::Pass }
/// };
/// let Ok(shrunk) = shrink(input, &Options::default(), &judge);
/// assert_eq!(shrunk.smallest.to_vec(), b"/ 0");
/// ```
pub fn shrink<J: Judge<Candidate>>(
    input: Candidate,
    options: &Options,
    judge: &J,
) -> Result<Shrunk, J::Error> {
    let mut driver = Driver::new(judge);
    driver.assume(&input, Outcome::Fail);
    let mut empty = input.clone();
    for (index, file) in empty.files.iter_mut().enumerate() {
        *file = (!options.optional.contains(index)).then(|| Content::new(Vec::new()));
    }
    if driver.outcome(&empty)? == Outcome::Fail {
        return Ok(Shrunk {
            smallest: empty,
            fails_when_empty: true,
        });
    }
    let mut shrinker = Shrinker {
        best: input,
        options,
        driver,
        searched: HashSet::new(),
    };
    while shrinker.round()? {}
    Ok(Shrunk {
        smallest: shrinker.best,
        fails_when_empty: false,
    })
}

struct Shrinker<'a, J> {
    best: Candidate,
    options: &'a Options,
    driver: Driver<'a, J>,
    /// The file, cut and depth of each pass so far; `None` is the pass over whole files.
    searched: HashSet<Option<(usize, Cut, usize)>>,
}

impl<J: Judge<Candidate>> Shrinker<'_, J> {
    /// Runs every pass once, and tells whether any deleted something.
    fn round(&mut self) -> Result<bool, J::Error> {
        let measure = |best: &Candidate| (best.files().count(), best.size());
        let before = measure(&self.best);
        self.delete_files()?;
        // Each file gets its coarse cuts before any gets fine ones: what one file needs may be
        // needed only by a part of another that can go.
        let cuts: Vec<_> = self
            .best
            .files()
            .map(|(file, _)| (file, self.options.cuts(self.options.format(file))))
            .collect();
        for stage in 0..cuts.iter().map(|(_, cuts)| cuts.len()).max().unwrap_or(0) {
            for (file, cut) in cuts
                .iter()
                .filter_map(|(file, cuts)| Some((*file, *cuts.get(stage)?)))
            {
                let mut depth = 0;
                while self.cut_file(file, cut, depth)? {
                    depth += 1;
                }
            }
            // Characters are dear. They wait until the coarser cuts have nothing more to give.
            let chars_next = cuts
                .iter()
                .any(|(_, cuts)| cuts.get(stage + 1) == Some(&Cut::Flat(Grain::Chars)));
            if chars_next && measure(&self.best) != before {
                break;
            }
        }
        Ok(measure(&self.best) != before)
    }

    fn delete_files(&mut self) -> Result<(), J::Error> {
        let best = self.best.clone();
        let optional: Vec<usize> = self
            .options
            .optional
            .iter()
            .filter(|&file| best.files[file].is_some())
            .collect();
        let build = |kept: &Selection| {
            let mut candidate = best.clone();
            for unit in Selection::all(optional.len()).without(kept).iter() {
                candidate.files[optional[unit]] = None;
            }
            candidate
        };
        self.pass(
            None,
            &Space {
                unit: "files",
                count: optional.len(),
                build: &build,
                is_valid: &|_| true,
            },
        )
    }

    /// Tells whether the file had this depth.
    fn cut_file(&mut self, file: usize, cut: Cut, depth: usize) -> Result<bool, J::Error> {
        let Some(content) = &mut self.best.files[file] else {
            return Ok(false);
        };
        if content.kept.len() < content.text.len() {
            *content = Content::new(content.to_vec());
        }
        let text = Arc::clone(&content.text);
        let Some(units) = cut.units(&text, depth) else {
            return Ok(false);
        };

        let best = self.best.clone();
        let build = |kept: &Selection| {
            let mut candidate = best.clone();
            candidate.files[file] = Some(Content {
                text: Arc::clone(&text),
                kept: units.bytes(kept, text.len()),
            });
            candidate
        };
        let format = self.options.format(file);
        // Deleting members of JSON keeps it valid, and checking would cost a copy.
        let check = format.is_data()
            && matches!(self.options.by, By::Auto | By::Syntax)
            && cut != Cut::JsonMembers;
        let is_valid = |candidate: &Candidate| {
            !check
                || candidate.files[file]
                    .as_ref()
                    .is_some_and(|content| format.accepts(&content.to_vec()))
        };
        let space = Space {
            unit: cut.name(),
            count: units.len(),
            build: &build,
            is_valid: &is_valid,
        };
        self.pass(Some((file, cut, depth)), &space)?;
        Ok(true)
    }

    fn pass(
        &mut self,
        name: Option<(usize, Cut, usize)>,
        space: &Space<Candidate>,
    ) -> Result<(), J::Error> {
        if space.count == 0 {
            return Ok(());
        }
        let all = Selection::all(space.count);
        let kept = if self.searched.insert(name) {
            self.options
                .algorithm
                .first_pass(&mut self.driver, all, space)?
        } else {
            later_pass(&mut self.driver, all, space)?
        };
        self.best = (space.build)(&kept);
        Ok(())
    }
}
