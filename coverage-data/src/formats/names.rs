//! What an element's name says about its file, function and line.

use crate::{Element, Place};

/// Starts the names that we write. It stands where GZoltar has the package, and Java allows no `-`
/// there.
const OURS: &str = "rust-src$";

/// Characters that end a part of a name in one reader or another.
const RESERVED: [char; 5] = ['%', '$', '#', ':', '|'];

/// The element that a name stands for. It keeps the name, unless the name is one of [`of_line`]'s:
/// then it joins the other elements of its line, as it did before the export.
pub(super) fn element(name: &str) -> Element {
    if let Some(element) = ours(name) {
        return element;
    }
    let (place, function) = java(name).or_else(|| path_and_line(name)).unzip();
    Element {
        name: Some(name.to_owned()),
        place,
        function: function.flatten(),
        ..Element::default()
    }
}

/// `rust-src$src/merge.rs#merge.resolve():88`, in GZoltar's grammar. Readers refuse a repeated name, so
/// a line's further columns are `merge.resolve(2):88` and so on.
pub(super) fn of_line(place: &Place, function: Option<&str>, earlier: usize) -> String {
    let segments = function.unwrap_or_default().split("::");
    let function: Vec<_> = segments
        .map(|part| escape(part).replace('.', "%2E"))
        .collect();
    let ordinal = match earlier {
        0 => String::new(),
        _ => (earlier + 1).to_string(),
    };
    let (file, function) = (escape(&place.file), function.join("."));
    format!("{OURS}{file}#{function}({ordinal}):{}", place.line)
}

fn ours(name: &str) -> Option<Element> {
    let (file, rest) = name.strip_prefix(OURS)?.split_once('#')?;
    let (method, line) = rest.split_once(':')?;
    let (function, _) = method.rsplit_once('(')?;
    Some(Element {
        function: (!function.is_empty()).then(|| unescape(&function.replace('.', "::"))),
        ..Element::at(&unescape(file), line.parse().ok()?)
    })
}

/// `org.demo$Outer$Inner#run(int):7` or `org.demo.Outer$Inner#7`; both lie in `org/demo/Outer.java`.
fn java(name: &str) -> Option<(Place, Option<String>)> {
    let (owner, rest) = name.split_once('#')?;
    let (class, method, line) = match rest.split_once(':') {
        // flitsr marks a fault with a further `:0`.
        Some((method, line)) => (
            owner.replacen('$', ".", 1),
            Some(method),
            line.split(':').next()?,
        ),
        None => (owner.to_owned(), None, rest),
    };
    let class = class.trim_start_matches('.');
    if class.contains(['/', '\\']) {
        return None;
    }
    let place = Place {
        file: format!("{}.java", class.split('$').next()?.replace('.', "/")),
        line: line.parse().ok()?,
    };
    Some((place, method.map(|method| format!("{class}#{method}"))))
}

/// `src/main.c:7` or `src/main.c:main:7`.
fn path_and_line(name: &str) -> Option<(Place, Option<String>)> {
    let (rest, line) = name.rsplit_once(':')?;
    let (file, function) = match rest.split_once(':') {
        // One letter is a Windows drive.
        Some((file, function)) if file.len() > 1 => (file, Some(function.to_owned())),
        _ => (rest, None),
    };
    let place = Place {
        file: file.replace('\\', "/"),
        line: line.parse().ok()?,
    };
    Some((place, function))
}

fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        if RESERVED.contains(&c) || c.is_ascii_control() {
            escaped += &format!("%{:02X}", c as u8);
        } else {
            escaped.push(c);
        }
    }
    escaped
}

fn unescape(text: &str) -> String {
    let mut parts = text.split('%');
    let mut plain = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        match part.get(..2).map(|code| u8::from_str_radix(code, 16)) {
            Some(Ok(code)) => plain.extend([char::from(code)].into_iter().chain(part[2..].chars())),
            _ => plain.extend(["%", part]),
        }
    }
    plain
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn places_and_functions_are_found_in_other_tools_names() {
        for (name, place, function) in [
            ("a.b$C#f(int,int):7", "a/b/C.java:7", "a.b.C#f(int,int)"),
            ("a$C$1#run():7:0", "a/C.java:7", "a.C$1#run()"),
            ("$C#C():3", "C.java:3", "C#C()"),
            ("a.b.C$D#439", "a/b/C.java:439", ""),
            ("src/main.c:main:7", "src/main.c:7", "main"),
            ("C:\\app\\main.c:7", "C:/app/main.c:7", ""),
            ("l23", "", ""),
            ("a/b#c.py:7", "a/b#c.py:7", ""),
        ] {
            let element = element(name);
            assert_eq!(element.name.as_deref(), Some(name));
            assert_eq!(
                element.place.map_or(String::new(), |at| at.to_string()),
                place
            );
            assert_eq!(element.function.unwrap_or_default(), function);
        }
    }

    #[test]
    fn our_names_read_back_whatever_they_hold() {
        for function in [
            None,
            Some("a::b"),
            Some("<[u8; 1..2] as A<T: B>>::r#f (x) | %41"),
        ] {
            let original = Element {
                function: function.map(str::to_owned),
                ..Element::at("sr c/$#:%41|\né.rs", 9)
            };
            let name = of_line(original.place.as_ref().unwrap(), function, 1);
            assert_eq!(name.matches([':', '#', '$', '|', '\n']).count(), 3);
            assert_eq!(element(&name), original);
        }
    }
}
