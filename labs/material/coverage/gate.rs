//! Scores a merge, so that a bot can tell which merges a person should look at.

use crate::{Strategy, compare};

/// The risk of merging these three versions of a text, word by word: from 0 to 15.
pub fn risk(base: &str, ours: &str, theirs: &str) -> u32 {
    let [base, ours, theirs] =
        [base, ours, theirs].map(|text| Vec::from_iter(text.split_whitespace()));
    let (mut inserted, mut deleted, mut changed, mut disputed) = (0, 0, 0, 0);
    for chunk in compare(&base, &ours, &theirs, Strategy::Aligned) {
        match (chunk.base, chunk.merged()) {
            (old, Some(new)) if old == new => {}
            ([], Some(new)) => inserted += new.len(),
            (old, Some([])) => deleted += old.len(),
            (old, Some(_)) => changed += old.len(),
            (_, None) => disputed += chunk.ours.len() + chunk.theirs.len(),
        }
    }

    let mut risk = 0;
{{rules}}
    risk
}
