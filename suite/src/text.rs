//! What goes into a merger and what comes out.

/// The three inputs of a merge. They are bytes, since not every file is UTF-8.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Triple {
    /// The common ancestor, O.
    pub base: Vec<u8>,
    /// Our version, A.
    pub ours: Vec<u8>,
    /// Their version, B.
    pub theirs: Vec<u8>,
}

impl Triple {
    /// Base, ours and theirs, in that order.
    pub fn files(&self) -> [&[u8]; 3] {
        [&self.base, &self.ours, &self.theirs]
    }

    /// The three files as strings, if all are UTF-8.
    pub fn to_strs(&self) -> Option<[&str; 3]> {
        let [base, ours, theirs] = self.files().map(|file| str::from_utf8(file).ok());
        Some([base?, ours?, theirs?])
    }

    /// The number of lines in all three files.
    pub fn line_count(&self) -> usize {
        self.files().into_iter().flat_map(lines).count()
    }

    pub(crate) fn swapped(&self) -> Triple {
        Triple::from([&self.base[..], &self.theirs, &self.ours])
    }
}

/// From base, ours and theirs, in that order.
impl<T: Into<Vec<u8>>> From<[T; 3]> for Triple {
    fn from(files: [T; 3]) -> Triple {
        let [base, ours, theirs] = files.map(Into::into);
        Triple { base, ours, theirs }
    }
}

/// What a merger made of a triple.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Output {
    /// It reported a clean merge.
    Clean(Vec<u8>),
    /// It reported conflicts, which the text should mark.
    Conflicts(Vec<u8>),
    /// It panicked, died, hung or flooded its output.
    Crash {
        /// Equal for crashes that are the same: a panic's location, a signal's name.
        signature: String,
        /// What to show a reader.
        message: String,
    },
    /// It declined the input as past its stated limit, as the oracle does.
    TooLarge,
}

/// From the merged text, or the text with conflict markers.
impl<T: Into<Vec<u8>>> From<Result<T, T>> for Output {
    fn from(result: Result<T, T>) -> Output {
        match result {
            Ok(text) => Output::Clean(text.into()),
            Err(text) => Output::Conflicts(text.into()),
        }
    }
}

/// A result with the style of its conflicts taken away.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Merged {
    /// Whether there is any conflict.
    pub conflicted: bool,
    /// The text with every conflict decided for ours.
    pub ours: Vec<u8>,
    /// The text with every conflict decided for theirs.
    pub theirs: Vec<u8>,
}

/// The lines of a text, each with its terminator.
pub(crate) fn lines(text: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    text.split_inclusive(|&byte| byte == b'\n')
}

/// The last line of a text, if it has no terminator.
pub(crate) fn unterminated(text: &[u8]) -> Option<&[u8]> {
    if text.ends_with(b"\n") {
        None
    } else {
        lines(text).next_back()
    }
}
