//! Gives each file its range of slots. The numbers stand in the rewritten text, so a file that moves to
//! another range is compiled again.

use super::{Flavor, Rewritten};
use crate::paths;
use camino::{Utf8Path, Utf8PathBuf};
use std::collections::BTreeMap;
use std::ops::Range;

type Ranges = BTreeMap<Utf8PathBuf, Range<u32>>;

/// A range has room to grow to a multiple of this.
const ROOM: u32 = 128;
/// Once this many slots are unused, and more than are used, all files are numbered afresh.
const MOST_UNUSED: u32 = 1 << 16;

impl<T: Send> Rewritten<'_, T> {
    /// The build that follows every edit remembers its ranges, so that only edited files move.
    pub(super) fn number_slots(&mut self) {
        let record = (self.flavor == Flavor::Coverage).then(|| self.sandbox.folder.join("slots"));
        let mut ranges: Ranges = (record.iter().flat_map(paths::load).next()).unwrap_or_default();
        let needs: Vec<_> = (self.files.iter())
            .map(|file| (&*file.source.path, file.plan.slots()))
            .collect();
        assign(&mut ranges, &needs);
        for file in &mut self.files {
            file.first_slot = ranges[&file.source.path].start;
        }
        // Without the record, the next build only takes longer.
        let _ = record.map(|record| paths::save(record, &ranges));
    }

    pub(super) fn slots(&self) -> u32 {
        let ends = (self.files.iter()).map(|file| file.first_slot + file.plan.slots());
        ends.max().unwrap_or(self.probed.1)
    }
}

fn assign(ranges: &mut Ranges, needs: &[(&Utf8Path, u32)]) {
    let with_room = |need: u32| (need + 1).next_multiple_of(ROOM);
    let used: u32 = needs.iter().map(|&(_, need)| with_room(need)).sum();
    let mut end = ranges.values().map(|it| it.end).max().unwrap_or(0);
    if end > used + used.max(MOST_UNUSED) {
        ranges.clear();
        end = 0;
    }
    for &(path, need) in needs {
        if (ranges.get(path)).is_none_or(|range| range.len() < need as usize) {
            ranges.insert(path.to_owned(), end..end + with_room(need));
            end += with_room(need);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_file_that_outgrew_its_range_moves() {
        let mut ranges = Ranges::new();
        let mut starts = |needs: [u32; 3]| {
            let names = ["a", "b", "c"].map(Utf8Path::new);
            assign(&mut ranges, &Vec::from_iter(names.into_iter().zip(needs)));
            Vec::from_iter(ranges.values().map(|it| it.start))
        };
        assert_eq!(starts([5, 130, 5]), [0, 128, 384]);
        assert_eq!(starts([128, 9, 5]), [0, 128, 384]);
        assert_eq!(starts([100_000, 9, 5]), [512, 128, 384]);
        assert_eq!(starts([5, 9, 5]), [0, 128, 256]);
    }
}
