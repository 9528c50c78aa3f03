//! The matrix of GZoltar and Defects4J: a row for each test, with `0` or `1` for each element and
//! then `+` or `-`.

use super::detect::MatrixFiles;
use super::text::{Lines, words};
use super::{ImportError, columns::Columns};
use crate::{Element, Outcome, Run, Test};
use fixedbitset::FixedBitSet;
use std::io::{self, Write};

/// A run of `elements`, whose tests are named by their rows.
pub(super) fn read(files: &MatrixFiles, elements: Vec<Element>) -> Result<Run, ImportError> {
    let width = elements.len();
    let mut run = Run {
        elements,
        ..Run::default()
    };
    let mut lines = Lines::open(&files.matrix)?;
    while lines.advance_to_text()? {
        let sign = words(lines.bytes()).next_back().unwrap_or_default();
        let outcome = match sign {
            b"+" => Outcome::Passed,
            b"-" => Outcome::Failed,
            _ => return Err(lines.expected("`+` or `-` at the end of the row", sign)),
        };
        let cells = &lines.bytes()[..lines.bytes().len() - 1];
        let row = match evenly_spaced(cells, width) {
            Some(row) => row,
            None => loosely_spaced(cells, &lines)?,
        };
        if row.len() != width {
            return Err(lines.error(format!(
                "the row has {} columns, but {} names {width} elements",
                row.len(),
                files.spectra.display()
            )));
        }
        let name = format!("row {}", run.tests.len() + 1);
        let row = run.spectrum.intern_set(&row);
        run.tests.push(Test::new(name, outcome, row));
    }
    if run.tests.is_empty() {
        return Err(lines.error("the matrix has no rows; expected one for each test"));
    }
    Ok(run)
}

/// Reads cells that are each followed by one space, four at a time: a large matrix has a billion.
fn evenly_spaced(cells: &[u8], width: usize) -> Option<FixedBitSet> {
    const ZEROS: [u8; 8] = *b"0 0 0 0 ";
    const LOW_BITS: u64 = 0x0001_0001_0001_0001;
    // Moves bits 0, 16, 32 and 48 to bits 48 to 51. No two partial products meet, so none carries.
    const GATHER: u64 = (1 << 48) | (1 << 33) | (1 << 18) | (1 << 3);
    if cells.len() != 2 * width {
        return None;
    }
    let mut stray = 0;
    let mut nibble = |four: [u8; 8]| {
        let ones = u64::from_le_bytes(four) ^ u64::from_le_bytes(ZEROS);
        stray |= ones & !LOW_BITS;
        (ones.wrapping_mul(GATHER) >> 48) as usize & 0xf
    };
    let blocks = cells.chunks(2 * usize::BITS as usize).map(|block| {
        let (fours, rest) = block.as_chunks();
        let mut last = ZEROS;
        last[..rest.len()].copy_from_slice(rest);
        (fours.iter().rev()).fold(nibble(last), |bits, four| bits << 4 | nibble(*four))
    });
    let row = FixedBitSet::with_capacity_and_blocks(width, blocks);
    (stray == 0).then_some(row)
}

fn loosely_spaced(cells: &[u8], lines: &Lines) -> Result<FixedBitSet, ImportError> {
    let mut row = FixedBitSet::with_capacity(words(cells).count());
    for (column, cell) in words(cells).enumerate() {
        match cell {
            b"0" => {}
            b"1" => row.insert(column),
            _ => return Err(lines.expected(&format!("0 or 1 in column {}", column + 1), cell)),
        }
    }
    Ok(row)
}

pub(super) fn write(columns: &Columns, out: &mut impl Write) -> io::Result<()> {
    let zeros = b"0 ".repeat(columns.names.len());
    for test in columns.tests() {
        let mut cells = zeros.clone();
        columns.ran(test).for_each(|at| cells[2 * at] = b'1');
        out.write_all(&cells)?;
        out.write_all(match test.outcome {
            Outcome::Failed => b"-\n",
            _ => b"+\n",
        })?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_column_of_every_width_lands_on_its_own_bit() {
        for width in 1..140 {
            for column in 0..width {
                let mut cells = b"1 ".repeat(width);
                cells[2 * column] = b'0';
                let row = evenly_spaced(&cells, width).unwrap();
                assert_eq!(row.zeroes().collect::<Vec<_>>(), [column]);
                cells[2 * column] = b'2';
                assert_eq!(evenly_spaced(&cells, width), None);
            }
        }
    }
}
