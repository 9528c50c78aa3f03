//! Merges each case of `cases.txt` with the sound library, and asks your oracle about the result.

mod case;
mod oracle;

use mergelens_subject::{Strategy, compare, merge_text};

fn main() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/cases.txt");
    let text = std::fs::read_to_string(path).expect("cases.txt should be there, in UTF-8");
    for (number, line) in case::lines(&text) {
        println!("line {number}: {line}");
        let case = match case::parse(line) {
            Ok(case) => case,
            Err(why) => {
                println!("    NOT A CASE: {why}");
                continue;
            }
        };
        let files = case::files(&case);
        let [base, ours, theirs] = files.each_ref().map(|file| Vec::from_iter(file.lines()));
        let chunks = compare(&base, &ours, &theirs, Strategy::Aligned);
        let types: Vec<&str> = chunks.iter().map(|chunk| chunk.kind.name()).collect();
        let result = merge_text(&files[0], &files[1], &files[2]);
        println!("    {}: {result:?}", types.join(" "));
        if !oracle::accepts(&case, &result) {
            println!("    YOUR ORACLE REJECTS THIS RIGHT RESULT");
        }
    }
}
