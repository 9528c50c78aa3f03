use crate::random::Rng;

/// A mix of kinds of case, each aimed at some of the reports.
pub(crate) fn generate(rng: &mut Rng) -> [String; 3] {
    let mut files = crate::standard::generate(rng, 4, 40);
    match rng.below(15) {
        0..=1 => files[1 + rng.below(2)] += "no line end",
        2..=3 => files = files.map(|file| file.replace('\n', "\r\n")),
        4..=5 => files[1] = files[1].replacen('\n', "\r\n", 1),
        6..=7 => files = files.map(|file| format!("=======\n{file}")),
        8..=9 => {
            let mut lines: Vec<String> = (0..5).map(|number| format!("{number}\n")).collect();
            files = [lines.concat(), String::new(), lines.concat()];
            rng.shuffle(&mut lines);
            files[1] = lines.concat();
        }
        10..=12 => {
            let agreed: String = (0..2 + rng.below(3))
                .map(|number| format!("agreed {number}\n"))
                .collect();
            files = [
                "old\n".to_owned(),
                format!("a\n{agreed}b\n"),
                format!("c\n{agreed}d\n"),
            ];
        }
        _ => {
            let rows = "row\n".repeat(32 + rng.below(4));
            files = [rows.clone(), format!("top\n{rows}"), format!("{rows}end\n")];
        }
    }
    files
}
