//! A case before it is text: up to five columns of atoms, with no heap in sight, since the extended
//! suite makes millions of them.

use crate::chunk::{Chunk, three_way};
use crate::text::{Merged, Triple};

const MAX_COLUMNS: usize = 5;
/// The number of column lists: five digits in base 14.
pub(crate) const LISTS: u32 = 14u32.pow(MAX_COLUMNS as u32);
/// The variants of each list: three files, each with no copy, a close one, a far one or both.
pub(crate) const VARIANTS: u8 = 12;

/// A line, from 1 to 15. Zero is an empty cell.
pub(crate) type Atom = u8;

/// The atoms of one file, four bits each, the first in the highest place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Row(u32);

impl Row {
    fn push(&mut self, atom: Atom) {
        if atom != 0 {
            self.0 = self.0 << 4 | u32::from(atom);
        }
    }

    pub(crate) fn atoms(self) -> impl Iterator<Item = Atom> {
        (0..MAX_COLUMNS)
            .rev()
            .map(move |place| (self.0 >> (4 * place) & 15) as Atom)
            .filter(|&atom| atom != 0)
    }

    pub(crate) fn bits(self) -> u64 {
        self.0.into()
    }

    fn to_text(self) -> Vec<u8> {
        let mut text = Vec::with_capacity(5 * MAX_COLUMNS);
        for atom in self.atoms() {
            text.extend(number(atom));
            text.push(b'\n');
        }
        text
    }
}

/// An atom's name: 1000, 1001, …
pub(crate) fn number(atom: Atom) -> [u8; 4] {
    [b'1', b'0', b'0' + (atom - 1) / 10, b'0' + (atom - 1) % 10]
}

/// The result that a layout expects.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Sides {
    pub(crate) conflicted: bool,
    pub(crate) ours: Row,
    pub(crate) theirs: Row,
}

impl Sides {
    pub(crate) fn to_merged(self) -> Merged {
        Merged {
            conflicted: self.conflicted,
            ours: self.ours.to_text(),
            theirs: self.theirs.to_text(),
        }
    }
}

/// How far a list of columns is from the normal suite.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Class {
    Normal,
    /// Two neighbours are unstable and of different types.
    ConsecutiveUnstable,
    /// Two neighbours could stand in either order.
    Inseparable,
}

impl Class {
    /// The class of the list that `list` spells in base 14.
    pub(crate) fn of_list(list: u32) -> Class {
        Class::of(chunks(list))
    }

    fn of(mut chunks: impl Iterator<Item = Chunk>) -> Class {
        let mut class = Class::Normal;
        let Some(mut left) = chunks.next() else {
            return class;
        };
        for right in chunks {
            if !left.separable_from(right) {
                return Class::Inseparable;
            }
            if left != right && left != Chunk::S && right != Chunk::S {
                class = Class::ConsecutiveUnstable;
            }
            left = right;
        }
        class
    }
}

fn chunks(list: u32) -> impl Iterator<Item = Chunk> {
    std::iter::successors(Some(list), |rest| (*rest >= 14).then_some(rest / 14))
        .map(|rest| Chunk::ALL[(rest % 14) as usize])
}

/// The number of lines in each file, which all variants of a list share.
pub(crate) fn file_lengths(list: u32) -> [u8; 3] {
    chunks(list).fold([0; 3], |lengths, chunk| {
        std::array::from_fn(|file| lengths[file] + u8::from(chunk.pattern()[file] != 0))
    })
}

/// Columns whose atoms are numbered by first appearance in base, then ours, then theirs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Layout {
    cells: [[Atom; 3]; MAX_COLUMNS],
    len: usize,
}

impl Layout {
    /// The layout of a case, and the number of copies that its variant could apply.
    pub(crate) fn generate(list: u32, variant: u8) -> (Layout, u8) {
        let mut layout = Layout::default();
        for chunk in chunks(list) {
            let fresh = 3 * layout.len as Atom;
            layout.push(
                chunk
                    .pattern()
                    .map(|cell| if cell == 0 { 0 } else { fresh + cell }),
            );
        }
        let file = usize::from(variant / 4);
        let close = variant & 1 != 0 && layout.copy(file, 2, 3);
        let far = variant & 2 != 0 && layout.copy(file, 1, 4);
        (layout.renumbered(), u8::from(close) + u8::from(far))
    }

    /// Some of another layout's columns.
    pub(crate) fn from_columns(columns: impl IntoIterator<Item = [Atom; 3]>) -> Layout {
        let mut layout = Layout::default();
        columns.into_iter().for_each(|column| layout.push(column));
        layout.renumbered()
    }

    fn push(&mut self, column: [Atom; 3]) {
        self.cells[self.len] = column;
        self.len += 1;
    }

    fn copy(&mut self, file: usize, from: usize, to: usize) -> bool {
        // Columns past the end hold empty cells, so they need no test of their own.
        let (source, target) = (self.cells[from][file], self.cells[to][file]);
        let applies = source != 0 && target != 0;
        if applies {
            self.cells[to] = self.cells[to].map(|cell| if cell == target { source } else { cell });
        }
        applies
    }

    fn renumbered(mut self) -> Layout {
        let mut names = [0; 16];
        let mut used = 0;
        for file in 0..3 {
            for column in &mut self.cells[..self.len] {
                let old = usize::from(column[file]);
                if old != 0 && names[old] == 0 {
                    used += 1;
                    names[old] = used;
                }
                column[file] = names[old];
            }
        }
        self
    }

    pub(crate) fn columns(&self) -> &[[Atom; 3]] {
        &self.cells[..self.len]
    }

    pub(crate) fn class(&self) -> Class {
        let chunk = |column: &[Atom; 3]| Chunk::of(&column.map(|cell| (cell != 0).then_some(cell)));
        Class::of(self.columns().iter().map(chunk))
    }

    pub(crate) fn files(&self) -> [Row; 3] {
        let mut files = [Row::default(); 3];
        for column in self.columns() {
            (0..3).for_each(|file| files[file].push(column[file]));
        }
        files
    }

    pub(crate) fn expected(&self) -> Sides {
        let mut sides = Sides::default();
        for &column in self.columns() {
            let result = three_way(column);
            sides.conflicted |= result.is_none();
            sides.ours.push(result.unwrap_or(column[1]));
            sides.theirs.push(result.unwrap_or(column[2]));
        }
        sides
    }
}

/// Files of numbered lines.
pub(crate) fn numbered(files: [Row; 3]) -> Triple {
    Triple::from(files.map(Row::to_text))
}
