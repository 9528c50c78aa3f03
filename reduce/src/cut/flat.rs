//! Cuts that need no grammar and work on any bytes.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Grain {
    /// Each with its line feed.
    Lines,
    /// A word, a run of blanks, a line end or one other character.
    Tokens,
    /// A UTF-8 sequence, or a byte that is not part of one.
    Chars,
    Bytes,
}

/// Everything beyond ASCII counts as a letter, so no token ends inside a character.
pub(super) fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

pub(super) fn is_blank(byte: u8) -> bool {
    byte == b' ' || byte == b'\t'
}

/// The length of the prefix whose bytes all pass `test`.
pub(super) fn run_of(text: &[u8], test: impl Fn(u8) -> bool) -> usize {
    text.iter()
        .position(|&byte| !test(byte))
        .unwrap_or(text.len())
}

impl Grain {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Lines => "lines",
            Self::Tokens => "tokens",
            Self::Chars => "chars",
            Self::Bytes => "bytes",
        }
    }

    /// Ranges that cover the text.
    pub(crate) fn ranges(self, text: &[u8]) -> impl Iterator<Item = Range<usize>> + Clone {
        let mut end = 0;
        std::iter::from_fn(move || {
            let start = end;
            end += self.first_len(text.get(start..).filter(|rest| !rest.is_empty())?);
            Some(start..end)
        })
    }

    pub(super) fn starts(self, text: &[u8]) -> impl Iterator<Item = usize> {
        self.ranges(text).map(|range| range.start)
    }

    fn first_len(self, text: &[u8]) -> usize {
        match self {
            Self::Lines => text.len().min(run_of(text, |byte| byte != b'\n') + 1),
            Self::Tokens if is_word(text[0]) => run_of(text, is_word),
            Self::Tokens if is_blank(text[0]) => run_of(text, is_blank),
            Self::Tokens if text.starts_with(b"\r\n") => 2,
            Self::Tokens | Self::Bytes => 1,
            Self::Chars => {
                let claimed = text[0].leading_ones() as usize;
                let is_char = claimed > 1
                    && text
                        .get(..claimed)
                        .is_some_and(|c| str::from_utf8(c).is_ok());
                if is_char { claimed } else { 1 }
            }
        }
    }
}
