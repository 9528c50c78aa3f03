//! A set of byte offsets in a quarter of the text's size, however many there are. A list of line
//! starts would take four times the size of a text of short lines.

pub(crate) struct Marks {
    words: Vec<u64>,
    /// How many marks come before each word, and then their total.
    before: Vec<usize>,
}

impl Marks {
    /// All `offsets` must be below `text_len`.
    pub(super) fn new(text_len: usize, offsets: impl IntoIterator<Item = usize>) -> Self {
        let mut words = vec![0_u64; text_len.div_ceil(64)];
        for offset in offsets {
            words[offset / 64] |= 1 << (offset % 64);
        }
        let mut before = Vec::with_capacity(words.len() + 1);
        let mut total = 0;
        for word in &words {
            before.push(total);
            total += word.count_ones() as usize;
        }
        before.push(total);
        Self { words, before }
    }

    pub(super) fn len(&self) -> usize {
        self.before[self.words.len()]
    }

    pub(super) fn contains(&self, offset: usize) -> bool {
        self.words[offset / 64] >> (offset % 64) & 1 == 1
    }

    pub(super) fn nth(&self, index: usize) -> Option<usize> {
        let at = self.before.partition_point(|&count| count <= index) - 1;
        let mut word = *self.words.get(at)?;
        for _ in self.before[at]..index {
            word &= word - 1;
        }
        Some(at * 64 + word.trailing_zeros() as usize)
    }
}
