//! The outline for a terminal, in Markdown and as a web page.

use super::Report;
use super::outline::{Block, outline};
use crate::markup::{code_block, escape, markdown_text, page};
use crate::terminal::{self, BAD, STRONG, styled};

/// The report for a terminal.
pub fn table(report: &Report) -> String {
    plain(&outline(report), |style, text| styled(style, text))
}

/// Blocks as indented text. `paint` may style headings and wrong lines.
pub(super) fn plain(blocks: &[Block], paint: fn(anstyle::Style, &str) -> String) -> String {
    let mut text = String::new();
    let mut previous = None;
    for block in blocks {
        match (previous, block) {
            (None, _) | (Some(&Block::Heading(_)), Block::Sentence(_)) => {}
            _ => text.push('\n'),
        }
        previous = Some(block);
        match block {
            Block::Heading(heading) => text += &(paint(STRONG, heading) + "\n"),
            Block::Sentence(sentence) => text += &format!("{sentence}\n"),
            Block::Table(headings, rows) => {
                let headings: Vec<&str> = headings.iter().map(String::as_str).collect();
                text += &terminal::table(&headings, rows.iter().cloned());
            }
            Block::Drawing(drawing) => {
                for row in drawing.lines() {
                    let mark = if row.starts_with("! ") {
                        Some(0)
                    } else {
                        row.find("    ! ")
                    };
                    let (sound, wrong) = row.split_at(mark.unwrap_or(row.len()));
                    let wrong = if wrong.is_empty() {
                        String::new()
                    } else {
                        paint(BAD, wrong)
                    };
                    text += format!("  {sound}{wrong}").trim_end_matches(' ');
                    text.push('\n');
                }
            }
        }
    }
    text
}

/// The report in GitHub's Markdown.
pub fn markdown(report: &Report) -> String {
    let row = |cells: &[String]| {
        let cell =
            |cell: &String| markdown_text(cell.trim_start_matches('>')).replace("  ", "&emsp;");
        format!(
            "| {} |\n",
            cells.iter().map(cell).collect::<Vec<_>>().join(" | ")
        )
    };
    let blocks = outline(report).into_iter().map(|block| match block {
        Block::Heading(heading) => format!("### {}\n", markdown_text(&heading)),
        Block::Sentence(sentence) => markdown_text(&sentence) + "\n",
        Block::Table(headings, rows) => {
            let rule = |heading: &String| {
                if heading.starts_with('>') {
                    "--:"
                } else {
                    "---"
                }
                .to_owned()
            };
            let rules = headings.iter().map(rule).collect();
            [&headings, &rules]
                .into_iter()
                .chain(&rows)
                .map(|cells| row(cells))
                .collect()
        }
        Block::Drawing(drawing) => code_block(&drawing),
    });
    blocks.collect::<Vec<_>>().join("\n")
}

/// The report as one page that needs no other file.
pub fn html(report: &Report) -> String {
    let blocks = outline(report).into_iter().map(|block| match block {
        Block::Heading(heading) => format!("<h2>{}</h2>\n", escape(&heading)),
        Block::Sentence(sentence) => format!("<p>{}</p>\n", escape(&sentence)),
        Block::Drawing(drawing) => format!("<pre>{}</pre>\n", escape(&drawing)),
        Block::Table(headings, rows) => {
            let row = |tag: &str, cells: &[String]| {
                let cells = cells.iter().zip(&headings).map(|(cell, heading)| {
                    let style = if heading.starts_with('>') {
                        "text-align:right"
                    } else {
                        "white-space:pre"
                    };
                    format!(
                        "<{tag} style=\"{style}\">{}</{tag}>",
                        escape(cell.trim_start_matches('>'))
                    )
                });
                format!("<tr>{}</tr>\n", cells.collect::<String>())
            };
            let body: String = rows.iter().map(|cells| row("td", cells)).collect();
            format!("<table>\n{}{body}</table>\n", row("th", &headings))
        }
    });
    page(
        &format!("Merge suite: {}", report.suite),
        &blocks.collect::<String>(),
    )
}
