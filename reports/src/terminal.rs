//! What all terminal renderings share: styles, tables, and safe display of users' text.

use anstyle::{AnsiColor, Style};
use std::borrow::Cow;
use std::fmt::Display;
use std::sync::atomic::{AtomicUsize, Ordering};
use tabled::settings::object::Columns;
use tabled::settings::{Alignment, Padding};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// The columns that terminal output aims to fit, unless [`set_width`] is called.
pub const WIDTH: usize = 80;

/// A process has one terminal, so this is not passed to each rendering.
static COLUMNS: AtomicUsize = AtomicUsize::new(WIDTH);

/// Makes all later renderings fit a terminal of so many `columns`, as far as they can: tables need
/// 60. Prose is still wrapped at 120, past which it is hard to read.
pub fn set_width(columns: usize) {
    COLUMNS.store(columns.max(60), Ordering::Relaxed);
}

/// The columns to fit.
pub(crate) fn width() -> usize {
    COLUMNS.load(Ordering::Relaxed)
}

/// Headings and the answer.
pub const STRONG: Style = Style::new().bold();
/// Context and asides.
pub(crate) const FAINT: Style = Style::new().dimmed();
/// What failed or was taken away.
pub(crate) const BAD: Style = AnsiColor::Red.on_default();
/// What passed or was added.
pub const GOOD: Style = AnsiColor::Green.on_default();
/// What to look at.
pub(crate) const NOTABLE: Style = AnsiColor::Yellow.on_default().bold();

/// Spells out the characters that would steer a terminal. Line feeds and tabs stay.
///
/// ```
/// assert_eq!(mergelens_reports::printable("a\x1b[2Jb"), "a\\u{1b}[2Jb");
/// ```
pub fn printable(text: &str) -> Cow<'_, str> {
    let steers = |c: char| {
        (c.is_control() && c != '\n' && c != '\t')
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if !text.contains(steers) {
        return Cow::Borrowed(text);
    }
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        if steers(c) {
            safe.extend(c.escape_default())
        } else {
            safe.push(c)
        }
    }
    Cow::Owned(safe)
}

/// Puts a backslash into whatever GitHub Actions would take for a command if it were in a job's log.
///
/// ```
/// use mergelens_reports::terminal::inert;
/// assert_eq!(inert("  ::error::a\n::std::b"), "  \\::error::a\n::std::b");
/// ```
pub fn inert(text: &str) -> Cow<'_, str> {
    const COMMANDS: &str = "add-mask add-matcher add-path debug echo endgroup error group notice \
        remove-matcher save-state set-env set-output stop-commands warning";
    let is_command = |line: &str| {
        let line = unstyled(line);
        let name = line.trim_start().strip_prefix("::");
        let name = name.and_then(|rest| rest.split([' ', ':']).next());
        name.is_some_and(|name| COMMANDS.split(' ').any(|it| it.eq_ignore_ascii_case(name)))
    };
    if !text.contains("##[") && !text.lines().any(is_command) {
        return Cow::Borrowed(text);
    }
    let defused = |line: &str| line.replacen("::", "\\::", usize::from(is_command(line)));
    let lines: String = text.split_inclusive('\n').map(defused).collect();
    Cow::Owned(lines.replace("##[", "##\\["))
}

/// `text` without what [`styled`] put in.
pub(crate) fn unstyled(text: &str) -> String {
    let mut pieces = text.split('\x1b');
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |plain, piece| {
        plain + piece.split_once('m').map_or(piece, |(_, rest)| rest)
    })
}

/// `text` made [`printable`] and put on one line of at most `width` columns.
pub fn clipped(text: &str, width: usize) -> String {
    let line = printable(text).replace('\n', " ").replace('\t', "    ");
    if line.width() <= width {
        return line;
    }
    let mut used = "…".width();
    let fits = |c: &char| {
        used += c.width().unwrap_or(0);
        used <= width
    };
    line.chars().take_while(fits).chain(['…']).collect()
}

/// `text` made [`printable`] and broken at spaces to fit the terminal, each line after `indent`.
pub fn wrapped(text: &str, indent: &str) -> String {
    let text = printable(text);
    let words = Vec::from_iter(text.split_whitespace()).join(" ");
    if words.is_empty() {
        return words;
    }
    // Flags and paths are there to be copied, so no word is split.
    let options = textwrap::Options::new(width().min(120))
        .initial_indent(indent)
        .subsequent_indent(indent)
        .break_words(false)
        .word_separator(textwrap::WordSeparator::AsciiSpace)
        .word_splitter(textwrap::WordSplitter::NoHyphenation)
        .wrap_algorithm(textwrap::WrapAlgorithm::FirstFit);
    textwrap::fill(&words, options) + "\n"
}

/// A user's line with its spaces kept, on at most `most` of the terminal's, each after `indent`.
pub(crate) fn folded(line: &str, indent: &str, most: usize) -> String {
    let room = width().saturating_sub(indent.len());
    let line = clipped(line, room * most);
    indented(&textwrap::fill(&line, room), indent, most)
}

/// The first `most` lines of `text`, each after `indent` and [`clipped`] to fit the terminal.
pub fn indented(text: &str, indent: &str, most: usize) -> String {
    let lines = text
        .lines()
        .take(most)
        .chain(text.lines().nth(most).map(|_| "..."));
    lines
        .map(|line| {
            format!(
                "{indent}{}",
                clipped(line, width().saturating_sub(indent.len()))
            )
            .trim_end()
            .to_owned()
                + "\n"
        })
        .collect()
}

/// `text` in `style`.
pub fn styled(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

/// A number with its thousands apart: `59,136`.
pub fn number(value: impl TryInto<u64>) -> String {
    let mut digits = value.try_into().unwrap_or(u64::MAX).to_string();
    for at in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(at, ',');
    }
    digits
}

/// A count with a noun that takes an `s`: `1 test`, `2 tests`.
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = number(count);
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

/// The first few of some names: `a, b, c, d, e and 7 more`.
pub fn some_of(names: &[impl AsRef<str>]) -> String {
    let (shown, rest) = names.split_at(names.len().min(5));
    let shown = shown
        .iter()
        .map(AsRef::as_ref)
        .collect::<Vec<_>>()
        .join(", ");
    if rest.is_empty() {
        shown
    } else {
        format!("{shown} and {} more", number(rest.len()))
    }
}

/// A table without borders, ending in a line feed. A heading that starts with `>` names a
/// right-aligned column. Cells may be styled, so users' text must be made [`printable`] first.
pub fn table(headings: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut builder = tabled::builder::Builder::new();
    builder.push_record(
        headings
            .iter()
            .map(|heading| match heading.trim_start_matches('>') {
                "" => String::new(),
                name => styled(STRONG, name),
            }),
    );
    for row in rows {
        builder.push_record(row);
    }
    let mut table = builder.build();
    table
        .with(tabled::settings::Style::empty())
        .with(Padding::new(2, 0, 0, 0));
    for (column, _) in headings
        .iter()
        .enumerate()
        .filter(|(_, heading)| heading.starts_with('>'))
    {
        table.modify(Columns::one(column), Alignment::right());
    }
    table
        .to_string()
        .lines()
        .flat_map(|line| [line.trim_end(), "\n"])
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_grouped() {
        assert_eq!(
            [0, 999, 1000, 59_136, 4_560_432].map(number),
            ["0", "999", "1,000", "59,136", "4,560,432"]
        );
    }

    #[test]
    fn a_folded_line_keeps_its_end_and_its_spaces() {
        let long = "x".repeat(width() - 4);
        let expected = format!("  {long}\n  is_err(\"a  b\")\n");
        assert_eq!(
            folded(&format!("{long} is_err(\"a  b\")"), "  ", 3),
            expected
        );
        assert_eq!(folded(&long.repeat(9), "", 3).lines().count(), 3);
    }

    #[test]
    fn clipping_counts_characters() {
        assert_eq!(clipped("äöüß\nx", 4), "äöü…");
        assert_eq!(clipped("a\r", 4), "a\\r");
    }

    #[test]
    fn a_wide_character_takes_two_columns_and_an_accent_none() {
        assert_eq!(clipped("日本語", 6), "日本語");
        assert_eq!(clipped("日本語", 4), "日…");
        assert_eq!(clipped("e\u{301}e\u{301}", 2), "e\u{301}e\u{301}");
        let word = "語".repeat(20);
        assert_eq!(
            wrapped(&format!("{word} {word}"), ""),
            format!("{word}\n{word}\n")
        );
    }

    #[test]
    fn wrapping_keeps_a_flag_or_a_long_path_whole() {
        let (start, path) = ("x".repeat(70), "a/".repeat(50));
        assert_eq!(
            wrapped(&format!(" {start}\n--min-score  {path}"), "  "),
            format!("  {start}\n  --min-score\n  {path}\n")
        );
        assert_eq!(wrapped(" \n", "  "), "");
    }
}
