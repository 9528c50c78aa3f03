//! Shows source lines and edits to them.

use crate::terminal::{BAD, FAINT, GOOD, STRONG, clipped, styled, unstyled, width};
use mergelens_coverage_data::Edit;
use mergelens_coverage_data::text::without_bom;

/// How many lines of each side of an edit are shown in the terminal.
const EDIT_LINES: usize = 4;

/// What a line's mark and number leave of the terminal.
fn code_width() -> usize {
    width() - 11
}

/// An edit of `text` as a unified diff that `git apply` takes; none if it was not made for this text.
pub fn patch(edit: &Edit, text: &str) -> Option<String> {
    let (edited, file) = (edit.apply(text)?, &edit.place.file);
    let mut options = diffy::DiffOptions::new();
    options
        .set_original_filename(format!("a/{file}"))
        .set_modified_filename(format!("b/{file}"));
    Some(options.create_patch(text, &edited).to_string())
}

/// Line `line` of `text`, marked, between its neighbours.
pub(crate) fn excerpt(text: &str, line: u32) -> String {
    let lines: Vec<(u32, &str)> = (1..)
        .zip(text.lines())
        .skip(line.saturating_sub(2) as usize)
        .take_while(|(at, _)| *at <= line + 1)
        .collect();
    let margin = margin(lines.iter().map(|(_, code)| *code));
    let show = |&(at, code): &(u32, &str)| {
        let (mark, style) = if at == line {
            ('>', STRONG)
        } else {
            (' ', FAINT)
        };
        styled(
            style,
            format!(
                "  {mark} {at:>4} | {}",
                unindented(code, margin, code_width())
            )
            .trim_end(),
        ) + "\n"
    };
    lines.iter().map(show).collect()
}

/// The lines that an edit of `text` touches, before and after, to fit a terminal.
pub(crate) fn changed_lines(edit: &Edit, text: &str) -> String {
    changed_lines_within(edit, text, code_width())
}

/// The same with no styles, for a reader that can scroll sideways.
pub(crate) fn plain_changed_lines(edit: &Edit, text: &str) -> String {
    unstyled(&changed_lines_within(edit, text, 200))
}

fn changed_lines_within(edit: &Edit, text: &str, width: usize) -> String {
    let (Some(before), Some(after)) = (text.get(..edit.range.start), text.get(edit.range.end..))
    else {
        return String::new();
    };
    let start = before.rfind('\n').map_or(0, |at| at + 1);
    let rest = &after[..after.find('\n').unwrap_or(after.len())];
    let lead = shortened_lead(&before[start..], width * 2 / 3);
    let old = [&lead, &text[edit.range.clone()], rest].concat();
    let new = [&lead, &edit.replacement, rest].concat();
    let (margin, first) = (
        margin(old.lines().chain(new.lines())),
        before.matches('\n').count() + 1,
    );
    let side = |side, text: &str| {
        let lines = (first as u32..).zip(text.lines());
        let lines = lines.filter(|(_, code)| !code.trim().is_empty());
        side_within(
            side,
            lines.map(|(at, code)| (Some(at), code)).collect(),
            margin,
            width,
            EDIT_LINES,
        )
    };
    side(Side::Old, &old) + &side(Side::New, &new)
}

/// Of a change.
#[derive(Clone, Copy)]
pub(crate) enum Side {
    Old,
    New,
}

/// The first of some unindented lines, each with its number if it has one.
pub(crate) fn side(side: Side, lines: Vec<(Option<u32>, &str)>) -> String {
    side_within(side, lines, 0, code_width(), 3 * EDIT_LINES)
}

fn side_within(
    side: Side,
    mut lines: Vec<(Option<u32>, &str)>,
    margin: usize,
    width: usize,
    most: usize,
) -> String {
    let (mark, style) = match side {
        Side::Old => ('-', BAD),
        Side::New => ('+', GOOD),
    };
    let more = lines.split_off(lines.len().min(most)).len();
    let lines = lines.into_iter().map(|(at, code)| {
        let at = at.map(|at| at.to_string()).unwrap_or_default();
        format!("  {mark} {at:>4} | {}", unindented(code, margin, width))
    });
    let lines = lines.chain((more > 0).then(|| format!("  {mark}      | ... and {more} more")));
    lines.map(|line| styled(style, line) + "\n").collect()
}

/// The start of a line, with at most the last `most` characters of its code, so that what follows is seen.
fn shortened_lead(lead: &str, most: usize) -> String {
    let code = lead.trim_start();
    match code.char_indices().rev().nth(most) {
        Some((at, _)) if at > 0 => format!("{}…{}", &lead[..lead.len() - code.len()], &code[at..]),
        _ => lead.to_owned(),
    }
}

/// The bytes of indentation that all lines with code share.
fn margin<'a>(lines: impl Iterator<Item = &'a str>) -> usize {
    let lines = lines.filter(|line| !line.trim().is_empty());
    lines
        .map(|line| line.len() - line.trim_start_matches([' ', '\t']).len())
        .min()
        .unwrap_or(0)
}

fn unindented(code: &str, margin: usize, width: usize) -> String {
    let code = without_bom(code.get(margin..).unwrap_or_default());
    clipped(code.trim_end(), width)
}

#[cfg(test)]
mod tests {
    use super::*;
    use mergelens_coverage_data::Place;

    const TEXT: &str = "fn f() {\r\n    a < b\r\n}\r\n";

    fn edit() -> Edit {
        let place = Place {
            file: "src/lib.rs".into(),
            line: 2,
        };
        let [id, name, function, operator] = Default::default();
        Edit {
            id,
            name,
            place,
            function,
            operator,
            range: 16..17,
            replacement: "<=".into(),
        }
    }

    #[test]
    fn an_edit_shows_only_its_lines() {
        let expected =
            styled(BAD, "  -    2 | a < b") + "\n" + &styled(GOOD, "  +    2 | a <= b") + "\n";
        assert_eq!(changed_lines(&edit(), TEXT), expected);
    }

    #[test]
    fn an_edit_far_to_the_right_is_still_seen() {
        let edit = Edit {
            range: 116..117,
            ..edit()
        };
        let shown = changed_lines(&edit, &TEXT.replace('a', &"a".repeat(101)));
        assert!(
            shown.contains("| …aaa") && shown.contains("a <= b"),
            "{shown}"
        );
    }

    #[test]
    fn a_patch_applies() {
        let patch = patch(&edit(), TEXT).unwrap();
        assert_eq!(
            diffy::apply(TEXT, &diffy::Patch::from_str(&patch).unwrap()).unwrap(),
            TEXT.replace('<', "<=")
        );
    }

    #[test]
    fn an_excerpt_stays_inside_the_file() {
        assert_eq!(
            [1, 2, 3, 9].map(|line| excerpt(TEXT, line).lines().count()),
            [2, 3, 2, 0]
        );
    }
}
