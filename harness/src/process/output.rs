//! A child's output, kept within a limit.

use std::borrow::Cow;

/// What a child wrote to one stream: all of it, or its start and its end.
#[derive(Clone, Debug, Default)]
pub struct Output {
    /// The bytes kept.
    pub bytes: Vec<u8>,
    /// How many bytes were dropped from the middle.
    pub dropped: u64,
}

impl Output {
    /// The bytes kept, with anything that is not UTF-8 replaced.
    pub fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.bytes)
    }

    /// Appends, growing to at most twice `limit`, so that a flood moves each byte about once.
    pub(super) fn push(&mut self, more: &[u8], limit: usize) {
        self.bytes.extend_from_slice(more);
        if self.bytes.len() / 2 > limit {
            self.cut(limit);
        }
    }

    pub(super) fn cut(&mut self, limit: usize) {
        let excess = self.bytes.len().saturating_sub(limit);
        if excess > 0 {
            self.bytes.drain(limit / 2..limit / 2 + excess);
            self.dropped += excess as u64;
        }
    }
}
