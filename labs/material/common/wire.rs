//! Lines between the grader and a program that it has built.

/// Starts each answer, which sets it apart from what a student's code prints.
pub(crate) const ANSWER: &str = "@answer ";

/// The next question. The program ends when there is none.
pub(crate) fn hear() -> String {
    let mut line = String::new();
    if std::io::stdin().read_line(&mut line).unwrap_or(0) == 0 {
        std::process::exit(0);
    }
    line.trim_end_matches('\n').to_owned()
}

pub(crate) fn say(answer: &str) {
    use std::io::Write;
    let _ = std::io::stdout().write_all(format!("\n{ANSWER}{answer}\n").as_bytes());
}

/// Texts as one line.
pub(crate) fn pack(texts: &[impl AsRef<str>]) -> String {
    let escaped = |text: &str| {
        text.replace('%', "%p")
            .replace('\n', "%n")
            .replace('|', "%b")
    };
    let texts: Vec<String> = texts.iter().map(|text| escaped(text.as_ref())).collect();
    texts.join("|")
}

pub(crate) fn unpack<const N: usize>(line: &str) -> Option<[String; N]> {
    let plain = |text: &str| {
        text.replace("%b", "|")
            .replace("%n", "\n")
            .replace("%p", "%")
    };
    line.split('|')
        .map(plain)
        .collect::<Vec<_>>()
        .try_into()
        .ok()
}

/// Numbers as one line.
pub(crate) fn list(numbers: &[usize]) -> String {
    let numbers: Vec<String> = numbers.iter().map(usize::to_string).collect();
    numbers.join(" ")
}

pub(crate) fn unlist(line: &str) -> Option<Vec<usize>> {
    line.split_whitespace()
        .map(|word| word.parse().ok())
        .collect()
}
