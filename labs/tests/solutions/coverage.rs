/// The risk with so many words inserted, deleted, changed and disputed, each in a chunk of its own.
fn risk_of(counts: [usize; 4]) -> u32 {
    let edits = [
        ["", "w", ""],
        ["w", "", "w"],
        ["w", "wx", "w"],
        ["w", "wx", ""],
    ];
    let mut texts = [const { String::new() }; 3];
    for (kind, edit) in edits.into_iter().enumerate() {
        for number in 0..counts[kind] {
            for (text, word) in texts.iter_mut().zip(edit) {
                *text += &format!(
                    " {} stable{kind}{number}",
                    word.replace('w', &format!("w{kind}{number}"))
                );
            }
        }
    }
    mergelens_subject::risk(&texts[0], &texts[1], &texts[2])
}
