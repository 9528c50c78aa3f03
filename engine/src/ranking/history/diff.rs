//! Compares each changed item with its earlier self, and says how to undo each change.

use super::bases::{Base, is_document};
use super::items::Kind;
use super::loose_ends;
use super::pieces::{self, Line, Piece, Removed, tokens};
use super::versions::{File, Version, pair};
use crate::code::place;
use mergelens_localize::{Comparison, History, Hunk, IndirectLines};
use std::collections::{HashMap, HashSet};
use std::ops::Range;

/// By these, code can learn of its columns, its stack, its sizes or its speed, which our edits change.
const INTROSPECTION: &str =
    "column Location caller Backtrace Instant elapsed size_of_val stack_size";

#[derive(Default)]
pub(super) struct Diff {
    /// Its indirect lines still lack the readers that `data` asks for.
    pub(super) history: History,
    /// The text of each changed file, as it was compared.
    pub(super) texts: HashMap<String, String>,
    pub(super) items: Vec<ChangedItem>,
    pub(super) undos: Vec<Undo>,
    /// Whether a changed item, or test, has a word of [`INTROSPECTION`].
    pub(super) may_see_probes: bool,
}

pub(super) struct ChangedItem {
    pub(super) title: String,
    pub(super) hunks: Range<usize>,
    pub(super) is_function: bool,
    /// For what the compiler evaluates: its entry in the indirect lines, and its name.
    pub(super) data: Option<(usize, String)>,
}

/// An edit of their file that takes back some hunks of one item.
pub(super) struct Undo {
    pub(super) item: usize,
    pub(super) hunks: Range<usize>,
    pub(super) range: Range<usize>,
    pub(super) text: String,
    /// Whether the compiler evaluates the item, so that no switch can do it.
    pub(super) needs_build: bool,
}

struct Change<'a> {
    old: Option<&'a Version<'a>>,
    new: &'a Version<'a>,
    runs: Vec<Vec<Piece>>,
}

impl Change<'_> {
    fn old_lines(&self) -> &[Line<'_>] {
        self.old.map_or(&[], |it| &it.lines)
    }
}

impl Diff {
    /// `read` gives a file's text as it is now.
    pub(super) fn add(&mut self, base: &Base, read: impl Fn(&str) -> String) {
        let mut comparison = Comparison::default();
        comparison.base.clone_from(&base.name);
        comparison.side = base.side.as_ref().map(|(side, _)| (*side).to_owned());
        comparison.unranked = base.others.clone();
        comparison.unranked.retain(|path| !is_document(path));
        let (mut old_files, mut new_files) = (Vec::new(), Vec::new());
        for (path, old) in &base.rust {
            let new = self.texts.entry(path.clone()).or_insert_with(|| read(path));
            old_files.extend(File::parse(path, old));
            match File::parse(path, new) {
                Some(file) => new_files.push(file),
                None => comparison.unranked.push(path.clone()),
            }
        }
        let [old, new] = [&old_files, &new_files].map(|files| Version::all(files));
        let (earlier, gone) = pair(&old, &new);
        let changes = new.iter().zip(earlier).map(|(new, old)| Change {
            runs: pieces::between(old.map_or(&[], |it| &it.lines), &new.lines),
            old,
            new,
        });
        let changes: Vec<_> = changes.filter(|it| !it.runs.is_empty()).collect();
        let replaced = changes.iter().flat_map(|change| {
            let pieces = change.runs.iter().flatten();
            pieces.flat_map(|piece| &change.old_lines()[piece.old.clone()])
        });
        let removed = Removed::new(gone.iter().flat_map(|it| &it.lines).chain(replaced));
        for change in &changes {
            let mut words = change.new.lines.iter().flat_map(|line| tokens(line.text));
            self.may_see_probes |= words.any(|word| INTROSPECTION.split(' ').any(|it| it == word));
            let Version { item, file, .. } = change.new;
            match (item.is_test, &item.kind) {
                (false, _) => self.add_item(change, &removed),
                (true, Kind::Value | Kind::Macro) => {
                    let name = format!("{} in {} (test code)", item.title(), file.path);
                    comparison.unranked.push(name);
                }
                (true, _) => comparison.tests.push(item.name.clone()),
            }
        }
        // Whoever used any other would no longer compile.
        let may_act_unnamed = |it: &&Version| {
            !it.item.is_test && it.item.owner.is_some() && !matches!(it.item.kind, Kind::Other)
        };
        let gone = gone.into_iter().filter(may_act_unnamed);
        (comparison.unranked).extend(gone.map(|it| format!("{} (removed)", it.item.title())));
        self.history.comparisons.push(comparison);
    }

    /// After both parents of a merge: gives what differs from both to a third side.
    pub(super) fn set_merges_own_apart(&mut self) {
        let hunks = &mut self.history.hunks;
        let written: HashSet<_> = (hunks.iter())
            .flat_map(|hunk| {
                hunk.places()
                    .map(|place| (hunk.comparison, hunk.added.is_empty(), place))
            })
            .collect();
        for hunk in hunks {
            let other = 1 - hunk.comparison;
            if (hunk.places()).all(|it| written.contains(&(other, hunk.added.is_empty(), it))) {
                hunk.comparison = 2;
            }
        }
        let mut own = Comparison::default();
        own.side = Some(Comparison::MERGE.to_owned());
        self.history.comparisons.push(own);
    }

    fn add_hunk(&mut self, change: &Change, piece: &Piece, removed: &Removed) -> Range<usize> {
        let added = || change.new.lines[piece.new.clone()].iter();
        let mut hunk = Hunk::default();
        hunk.comparison = self.history.comparisons.len();
        hunk.file.clone_from(&change.new.file.path);
        hunk.added = added().map(|line| line.number).collect();
        hunk.moved = (added().filter(|it| removed.has(it)).map(|it| it.number)).collect();
        let old = change.old_lines()[piece.old.clone()].iter();
        hunk.removed = old.map(|line| line.text.to_owned()).collect();
        let removal = || pieces::place_of_removal(&change.new.lines, piece.new.start);
        hunk.line = hunk.added.first().copied().or_else(removal).unwrap_or(1);
        self.history.hunks.push(hunk);
        self.history.hunks.len() - 1..self.history.hunks.len()
    }

    fn add_item(&mut self, change: &Change, removed: &Removed) {
        let (new, first) = (change.new, self.history.hunks.len());
        let mut edits = Vec::new();
        let mut undo = |hunks: Range<usize>, head: &Piece, tail: &Piece| {
            if let Some(old) = change.old {
                let text = &old.file.code[old.bytes(&(head.old.start..tail.old.end))];
                edits.push((
                    hunks,
                    new.bytes(&(head.new.start..tail.new.end)),
                    format!("{text} "),
                ));
            }
        };
        for run in &change.runs {
            let start = self.history.hunks.len();
            for piece in run {
                undo(self.add_hunk(change, piece, removed), piece, piece);
            }
            if let [head, .., tail] = &run[..] {
                undo(start..self.history.hunks.len(), head, tail);
            }
        }
        let all = first..self.history.hunks.len();
        let needs_build = !matches!(new.item.kind, Kind::Function { .. });
        match (change.old.map(|old| (old, &old.item.kind)), &new.item.kind) {
            (Some((old, Kind::Function { body: then, .. })), Kind::Function { body: now, .. }) => {
                if !(edits.iter()).any(|(hunks, range, _)| *hunks == all && range.start > now.start)
                {
                    edits.push((all, now.clone(), old.file.code[then.clone()].to_owned()));
                }
            }
            (
                Some((old, _)),
                Kind::Value
                | Kind::Macro
                | Kind::Type {
                    has_discriminants: true,
                },
            ) => {
                let text = old.file.code[old.item.range.clone()].to_owned();
                edits.retain(|(hunks, ..)| hunks.len() == 1 && *hunks != all);
                edits.push((all, new.item.range.clone(), text));
            }
            _ => edits.clear(),
        }
        // A line that was moved or rewritten with a slip in it has an earlier self somewhere else.
        let unpaired = change
            .runs
            .iter()
            .flatten()
            .filter(|it| it.old.is_empty() && !needs_build);
        for at in unpaired.flat_map(|piece| piece.new.clone()) {
            if let Some(former) = removed.nearly(&new.lines[at]) {
                let piece = Piece {
                    old: 0..0,
                    new: at..at + 1,
                };
                let hunks = self.add_hunk(change, &piece, removed);
                self.history.hunks[hunks.start].removed = vec![former.to_owned()];
                edits.push((hunks, new.bytes(&piece.new), former.to_owned()));
            }
        }
        let known = change.old.map(loose_ends::of).unwrap_or_default();
        let fresh = loose_ends::of(new)
            .into_iter()
            .filter(|now| known.iter().all(|then| then.1 != now.1));
        (self.history.loose_ends)
            .extend(fresh.map(|(line, what)| (place(&new.file.path, line), what)));
        let item = self.items.len();
        (self.undos).extend(edits.into_iter().map(|(hunks, range, text)| Undo {
            item,
            hunks,
            range,
            text,
            needs_build,
        }));
        let hunks = first..self.history.hunks.len();
        let data = self.add_indirect(new, hunks.clone());
        self.items.push(ChangedItem {
            title: match new.item.kind {
                Kind::Other => format!("declarations in {}", new.file.path),
                _ => format!("{} in {}", new.item.title(), new.file.path),
            },
            hunks,
            is_function: !needs_build,
            data: data.map(|index| (index, new.item.name.clone())),
        });
    }

    /// Gives the index of the entry whose readers are yet to be found, if there is one.
    fn add_indirect(&mut self, new: &Version, hunks: Range<usize>) -> Option<usize> {
        let history = &mut self.history;
        let mut all = IndirectLines::default();
        all.item = new.item.title();
        all.lines = history.hunks[hunks].iter().flat_map(Hunk::places).collect();
        all.is_value = match &new.item.kind {
            Kind::Value | Kind::Macro | Kind::Function { is_const: true, .. } => true,
            Kind::Type { has_discriminants } => *has_discriminants,
            Kind::Other => return None,
            Kind::Function { patterns, .. } => {
                for (lines, head) in patterns {
                    let mut pattern = IndirectLines::default();
                    let inside = all.lines.iter().filter(|it| lines.contains(&it.line));
                    pattern.item.clone_from(&all.item);
                    pattern.is_pattern = true;
                    pattern.lines = inside.cloned().collect();
                    pattern.readers = vec![place(&new.file.path, *head)];
                    (history.indirect).extend((!pattern.lines.is_empty()).then_some(pattern));
                }
                // With no readers: only undoing can point at a line that never runs, as in a `static` here.
                history.indirect.push(all);
                return None;
            }
        };
        history.indirect.push(all);
        Some(history.indirect.len() - 1)
    }
}
