//! What the HTML, SVG, XML and Markdown renderings share. Users' text stays text in each.

use crate::terminal::{clipped, inert, printable};

/// `text` as content or a quoted attribute of HTML, SVG or XML.
pub(crate) fn escape(text: &str) -> String {
    quick_xml::escape::escape(printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}"))
        .into_owned()
}

/// `text` on one line of Markdown, or in a table's cell.
pub(crate) fn markdown_text(text: &str) -> String {
    let line = printable(text).replace('\n', " ");
    let escaped = line.chars().flat_map(|c| {
        "\\`*_[]<>|#&~!@$"
            .contains(c)
            .then_some('\\')
            .into_iter()
            .chain([c])
    });
    inert(&escaped.collect::<String>()).into_owned()
}

/// `text` in a Markdown fence that is longer than any run of backticks in it.
pub(crate) fn code_block(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!(
        "{fence}text\n{}\n{fence}\n",
        inert(&printable(text)).trim_end_matches('\n')
    )
}

/// How a JUnit test case ended.
#[derive(Clone, Debug)]
pub(crate) enum JunitOutcome {
    /// It passed.
    Passed,
    /// It failed, for this short reason and with this explanation.
    Failed(String, String),
    /// It decided nothing, for this reason.
    Skipped(String),
}

/// A JUnit report of one suite of named cases.
pub(crate) fn junit(
    suite: &str,
    cases: impl IntoIterator<Item = (String, JunitOutcome)>,
) -> String {
    let suite = escape(suite);
    let (mut tests, mut failures, mut skipped) = (0, 0, 0);
    let mut body = String::new();
    for (name, outcome) in cases {
        tests += 1;
        let inside = match outcome {
            JunitOutcome::Passed => String::new(),
            JunitOutcome::Failed(reason, text) => {
                failures += 1;
                format!(
                    "<failure type=\"{0}\" message=\"{0}\">{1}</failure>",
                    escape(&reason),
                    escape(&text)
                )
            }
            JunitOutcome::Skipped(reason) => {
                skipped += 1;
                format!("<skipped message=\"{}\"/>", escape(&reason))
            }
        };
        body += &format!(
            "    <testcase classname=\"{suite}\" name=\"{}\">{inside}</testcase>\n",
            escape(&name)
        );
    }
    let counts = format!("tests=\"{tests}\" failures=\"{failures}\" errors=\"0\"");
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {counts}>\n  \
         <testsuite name=\"{suite}\" {counts} skipped=\"{skipped}\">\n{body}  </testsuite>\n</testsuites>\n"
    )
}

/// As many whole `parts` as fit in a comment on GitHub, which takes 65,536 characters.
pub(crate) fn comment(parts: impl IntoIterator<Item = String>) -> String {
    let mut text = String::new();
    for part in parts.into_iter().filter(|part| !part.is_empty()) {
        if text.len() + part.len() > 60_000 {
            return text + "The rest does not fit in a comment. The HTML report has it.\n";
        }
        text = text + &part + "\n";
    }
    text
}

/// A Markdown table of users' text; nothing if it has no rows. A heading that starts with `>` names
/// a right-aligned column.
pub(crate) fn markdown_table<const N: usize>(
    headings: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    markdown_rows(&headings, rows.into_iter().map(Vec::from))
}

/// The same for any number of columns.
pub(crate) fn markdown_rows(headings: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    fn line(cells: impl Iterator<Item = String>) -> String {
        format!("| {} |\n", cells.collect::<Vec<_>>().join(" | "))
    }
    let cell = |text: &String| {
        let text = markdown_text(&clipped(text, 400));
        text.strip_prefix("  ")
            .map(|indented| format!("&emsp;{indented}"))
            .unwrap_or(text)
    };
    let body: String = rows.map(|row| line(row.iter().map(cell))).collect();
    if body.is_empty() {
        return body;
    }
    let name = |heading: &&str| heading.trim_start_matches('>').to_owned();
    let rule = |heading: &&str| {
        if heading.starts_with('>') {
            "--:"
        } else {
            "---"
        }
        .to_owned()
    };
    line(headings.iter().map(name)) + &line(headings.iter().map(rule)) + &body
}

/// Lines of [`plain_changed_lines`](crate::source::plain_changed_lines) in a fence that colours them.
pub(crate) fn diff_block(changed: &str) -> String {
    let lines: String = (changed.lines())
        .flat_map(|line| [line.trim_start(), "\n"])
        .collect();
    code_block(&lines).replacen("text", "diff", 1)
}
