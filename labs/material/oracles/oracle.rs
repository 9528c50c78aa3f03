//! Your oracle. It is graded without the library, so it can use only `crate::case` and `std`.

use crate::case::Chunk;

/// Whether `result` is a right merge of `case`. `Ok` has a clean merge, and `Err` a text with
/// conflict markers.
pub(crate) fn accepts(case: &[Chunk], result: &Result<String, String>) -> bool {
    // The weakest oracle of all: the merger did not crash.
    let _ = (case, result);
    true
}

#[cfg(test)]
mod tests {
    use super::accepts;
    use crate::case::parse;

    #[test]
    fn a_lost_edit_is_rejected() {
        let case = parse("a b/x/b").unwrap();
        assert!(accepts(&case, &Ok("a\nx\n".to_owned())));
        assert!(!accepts(&case, &Ok("a\nb\n".to_owned())));
    }
}
