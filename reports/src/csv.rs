//! CSV (RFC 4180) that a spreadsheet reads as text and numbers, never as formulas.

use crate::terminal::printable;

pub(crate) fn table<const N: usize>(
    headings: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let rows = rows.into_iter().map(|row| row.map(|text| field(&text)));
    rows.fold(headings.join(",") + "\r\n", |table, row| {
        table + &row.join(",") + "\r\n"
    })
}

pub(crate) fn field(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@'])
        && !text.parse().is_ok_and(f64::is_finite);
    let text = format!("{}{}", if is_formula { "'" } else { "" }, printable(text));
    // Some locales split at `;`, which would start a new cell inside this one.
    if text.contains([',', ';', '"', '\n', '\t']) {
        format!("\"{}\"", text.replace('"', "\"\""))
    } else {
        text
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn formulas_are_text_and_numbers_are_numbers() {
        assert_eq!(
            ["=1+1", " @a", "-0.5", "-x", "a\"b", "a\rb"].map(super::field),
            ["'=1+1", "' @a", "-0.5", "'-x", "\"a\"\"b\"", "a\\rb"]
        );
    }
}
