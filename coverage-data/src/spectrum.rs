//! Which elements each test ran.

use fixedbitset::FixedBitSet;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;

/// An index into a run's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ElementId(pub u32);

impl ElementId {
    /// As an index.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A set of elements in a [`Spectrum`]. Tests that ran the same elements share one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct RowId(u32);

/// The distinct sets of elements that tests ran, each kept once.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Spectrum {
    rows: Vec<FixedBitSet>,
    /// Filled on demand, since most runs that are read get no new rows.
    #[serde(skip)]
    by_content: HashMap<blake3::Hash, RowId>,
    #[serde(skip)]
    indexed: usize,
}

impl Spectrum {
    /// The row that holds just these elements.
    pub fn intern(&mut self, elements: impl IntoIterator<Item = ElementId>) -> RowId {
        let mut row = FixedBitSet::new();
        for element in elements {
            // Growing by the bit would copy the row over and over.
            if element.index() >= row.len() {
                row.grow((element.index() + 1).next_multiple_of(4096));
            }
            row.insert(element.index());
        }
        self.intern_set(&row)
    }

    pub(crate) fn intern_set(&mut self, row: &FixedBitSet) -> RowId {
        for (index, row) in self.rows.iter().enumerate().skip(self.indexed) {
            self.by_content.insert(digest(row), RowId(index as u32));
        }
        let row = FixedBitSet::with_capacity_and_blocks(
            row.maximum().map_or(0, |last| last + 1),
            row.as_slice().iter().copied(),
        );
        let id = *self.by_content.entry(digest(&row)).or_insert_with(|| {
            self.rows.push(row);
            RowId(self.rows.len() as u32 - 1)
        });
        self.indexed = self.rows.len();
        id
    }

    /// Whether the row holds the element.
    pub fn covers(&self, row: RowId, element: ElementId) -> bool {
        self.rows
            .get(row.0 as usize)
            .is_some_and(|row| row.contains(element.index()))
    }

    /// The row's elements, in order.
    pub fn elements(&self, row: RowId) -> impl Iterator<Item = ElementId> + '_ {
        self.rows
            .get(row.0 as usize)
            .into_iter()
            .flat_map(|row| row.ones())
            .map(|index| ElementId(index as u32))
    }

    /// For each of the first `elements` elements, how many of `rows` hold it. Rows may repeat; each
    /// distinct one is read once.
    pub fn count(&self, elements: usize, rows: impl IntoIterator<Item = RowId>) -> Vec<u32> {
        let mut weights = vec![0u32; self.rows.len()];
        for row in rows {
            if let Some(weight) = weights.get_mut(row.0 as usize) {
                *weight += 1;
            }
        }
        let mut counts = vec![0; elements];
        for (row, &weight) in self
            .rows
            .iter()
            .zip(&weights)
            .filter(|(_, weight)| **weight > 0)
        {
            row.ones()
                .take_while(|&element| element < elements)
                .for_each(|element| counts[element] += weight);
        }
        counts
    }
}

fn digest(row: &FixedBitSet) -> blake3::Hash {
    blake3::hash(
        &row.as_slice()
            .iter()
            .flat_map(|block| block.to_le_bytes())
            .collect::<Vec<_>>(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_rows_are_kept_once_in_any_order_and_after_reading() {
        let mut spectrum = Spectrum::default();
        let first = spectrum.intern([3, 5000].map(ElementId));
        assert_eq!(spectrum.intern([5000, 3, 3].map(ElementId)), first);
        let mut read: Spectrum =
            postcard::from_bytes(&postcard::to_stdvec(&spectrum).unwrap()).unwrap();
        assert_eq!(read.intern([3, 5000].map(ElementId)), first);
        assert_ne!(read.intern([3].map(ElementId)), first);
        assert_eq!(
            read.elements(first).collect::<Vec<_>>(),
            [3, 5000].map(ElementId)
        );
    }

    #[test]
    fn counts_weigh_repeated_rows() {
        let mut spectrum = Spectrum::default();
        let (a, b, none) = (
            spectrum.intern([0, 2].map(ElementId)),
            spectrum.intern([ElementId(2)]),
            spectrum.intern([]),
        );
        assert_eq!(spectrum.count(4, [a, b, a, none]), [2, 0, 3, 0]);
        assert!(spectrum.covers(b, ElementId(2)) && !spectrum.covers(b, ElementId(9)));
    }
}
