use similar::algorithms::{lcs, Capture};
use similar::DiffOp;

#[test]
fn equal_sequences_are_one_equal_run() {
    let words = ["red", "green", "blue"];
    let mut capture = Capture::new();
    lcs::diff(&mut capture, &words[..], 0..3, &words[..], 0..3).unwrap();
    assert_eq!(capture.ops(), [DiffOp::Equal { old_index: 0, new_index: 0, len: 3 }]);
}
