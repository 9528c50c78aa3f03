//! A report as a list of blocks, and that list for a terminal, in Markdown and as a web page.

use crate::markup::{self, code_block, escape, markdown_rows, markdown_text};
use crate::page;
use crate::terminal::{self, BAD, STRONG};

/// A piece of a report. For [`plain`], its texts must be printable already.
pub(crate) enum Block {
    Heading(String),
    Sentence(String),
    /// A heading that starts with `>` names a column of numbers.
    Table(Vec<String>, Vec<Vec<String>>),
    Drawing(String),
    /// Markup that only a page shows.
    Figure(String),
}

/// Blocks as indented text. `paint` may style headings and wrong lines.
pub(crate) fn plain(blocks: &[Block], paint: fn(anstyle::Style, &str) -> String) -> String {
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
            Block::Figure(_) => {}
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

/// In GitHub's Markdown.
pub(crate) fn markdown(blocks: &[Block]) -> String {
    let parts = blocks.iter().map(|block| match block {
        Block::Heading(heading) => format!("### {}\n", markdown_text(heading)),
        Block::Sentence(sentence) => markdown_text(sentence) + "\n",
        Block::Table(headings, rows) => {
            let headings: Vec<&str> = headings.iter().map(String::as_str).collect();
            markdown_rows(&headings, rows.iter().cloned())
        }
        Block::Drawing(drawing) => code_block(drawing),
        Block::Figure(_) => String::new(),
    });
    markup::comment(parts)
}

/// As one page that needs no other file.
pub(crate) fn html(title: &str, blocks: &[Block]) -> String {
    let blocks = blocks.iter().map(|block| match block {
        Block::Figure(markup) => format!("<figure>{markup}</figure>\n"),
        Block::Heading(heading) => format!("<h2>{}</h2>\n", escape(heading)),
        Block::Sentence(sentence) => format!("<p>{}</p>\n", escape(sentence)),
        Block::Drawing(drawing) => format!("<pre>{}</pre>\n", escape(drawing)),
        Block::Table(headings, rows) => {
            let row = |tag: &str, cells: &[String]| {
                let cells = cells.iter().zip(headings).map(|(cell, heading)| {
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
            format!("<table>\n{}{body}</table>\n", row("th", headings))
        }
    });
    page::plain(title, &blocks.collect::<String>())
}
