//! Lines as small numbers, and their longest common subsequences.

use std::collections::HashMap;

use crate::text::lines;

/// A line's number among the distinct lines of some texts.
pub(crate) type Line = u32;

/// Texts as lists of [`Line`]s.
pub(crate) struct Interned<'a, const N: usize> {
    pub(crate) files: [Vec<Line>; N],
    /// The bytes of each [`Line`].
    pub(crate) bytes: Vec<&'a [u8]>,
}

pub(crate) fn intern<const N: usize>(texts: [&[u8]; N]) -> Interned<'_, N> {
    // A generated case has a dozen lines, and a scan of those is quicker than one hash.
    const SCANNED: usize = 24;
    let mut bytes: Vec<&[u8]> = Vec::with_capacity(SCANNED);
    let mut later = HashMap::new();
    let files = texts.map(|text| {
        let numbers = lines(text).map(|line| {
            let fresh = bytes.len();
            let number = match bytes.iter().take(SCANNED).position(|known| *known == line) {
                Some(number) => number,
                None if fresh < SCANNED => fresh,
                None => *later.entry(line).or_insert(fresh),
            };
            if number == fresh {
                bytes.push(line);
            }
            number as Line
        });
        numbers.collect()
    });
    Interned { files, bytes }
}

/// The length of the longest common subsequence of every pair of suffixes.
pub(crate) struct SuffixTable {
    lengths: Vec<u32>,
    stride: usize,
}

impl SuffixTable {
    pub(crate) fn new<T: PartialEq>(left: &[T], right: &[T]) -> SuffixTable {
        let stride = right.len() + 1;
        let mut lengths = vec![0; (left.len() + 1) * stride];
        for (i, x) in left.iter().enumerate().rev() {
            for (j, y) in right.iter().enumerate().rev() {
                let at = i * stride + j;
                lengths[at] = if x == y {
                    lengths[at + stride + 1] + 1
                } else {
                    lengths[at + stride].max(lengths[at + 1])
                };
            }
        }
        SuffixTable { lengths, stride }
    }

    pub(crate) fn at(&self, i: usize, j: usize) -> u32 {
        self.lengths[i * self.stride + j]
    }
}

/// The lengths of the common prefix and, in what remains, of the common suffix.
pub(crate) fn common_ends<T: PartialEq>(left: &[T], right: &[T]) -> (usize, usize) {
    let prefix = left.iter().zip(right).take_while(|(x, y)| x == y).count();
    let rest = left[prefix..]
        .iter()
        .rev()
        .zip(right[prefix..].iter().rev());
    (prefix, rest.take_while(|(x, y)| x == y).count())
}

/// The lines that a longest common subsequence leaves out, of both sides together.
pub(crate) fn width(left: &[Line], right: &[Line]) -> usize {
    let (prefix, suffix) = common_ends(left, right);
    let left = &left[prefix..left.len() - suffix];
    let right = &right[prefix..right.len() - suffix];
    let mut row = vec![0; right.len() + 1];
    for x in left {
        let mut diagonal = 0;
        for (j, y) in right.iter().enumerate() {
            let best = if x == y {
                diagonal + 1
            } else {
                row[j].max(row[j + 1])
            };
            diagonal = std::mem::replace(&mut row[j + 1], best);
        }
    }
    left.len() + right.len() - 2 * row[right.len()]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn width_counts_the_lines_outside_a_longest_matching() {
        assert_eq!(width(&[1, 2, 3], &[1, 2, 3]), 0);
        assert_eq!(width(&[1, 1], &[1]), 1);
        assert_eq!(width(&[0, 1, 2, 3, 9], &[0, 2, 3, 1, 4, 9]), 3);
    }

    #[test]
    fn equal_lines_get_one_number_past_the_scanned_ones() {
        let text: String = (0..100).map(|n| format!("{n}\n")).collect();
        let interned = intern([text.as_bytes(), b"99\n3\n99"]);
        assert_eq!(interned.files[1], [99, 3, 100]);
    }
}
