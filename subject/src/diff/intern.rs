//! Numbers for atoms, so that each is hashed once and the algorithms compare integers.

use std::collections::HashMap;
use std::hash::Hash;

/// Stands for an atom: equal atoms get the same number, counting up from 0.
pub(crate) type Id = usize;

/// Replaces each atom of each list by its number: `["ab", "bca"]` gives `[[0, 1], [1, 2, 0]]`.
pub(crate) fn intern<L, const N: usize>(lists: [L; N]) -> [Vec<Id>; N]
where
    L: IntoIterator<Item: Eq + Hash>,
{
    let mut ids = HashMap::new();
    lists.map(|list| {
        let atoms = list.into_iter();
        ids.reserve(atoms.size_hint().0.saturating_sub(ids.len()));
        let number = |atom| {
            let unused = ids.len();
            *ids.entry(atom).or_insert(unused)
        };
        atoms.map(number).collect()
    })
}
