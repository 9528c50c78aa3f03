use crate::case::Chunk;

pub(crate) fn accepts(case: &[Chunk], result: &Result<String, String>) -> bool {
    let (mut expected, mut has_conflict) = ([String::new(), String::new()], false);
    for Chunk { base, ours, theirs } in case {
        expected[0] += if ours == base { theirs } else { ours };
        expected[1] += if theirs == base { ours } else { theirs };
        has_conflict |= ours != base && theirs != base && ours != theirs;
    }
    let (Ok(text) | Err(text)) = result;
    result.is_err() == has_conflict
        && text.contains("=======") == has_conflict
        && sides(text) == Some(expected)
}

/// The text with the first part of each conflict, and with the second, if its markers are in order.
fn sides(text: &str) -> Option<[String; 2]> {
    let (mut sides, mut part) = ([String::new(), String::new()], None);
    for line in text.split_inclusive('\n') {
        match (line.get(..7), part) {
            (Some("<<<<<<<"), None) => part = Some(0),
            (Some("======="), Some(0)) => part = Some(1),
            (Some(">>>>>>>"), Some(1)) => part = None,
            (Some("<<<<<<<" | "=======" | ">>>>>>>"), _) => return None,
            (_, Some(part)) => sides[part] += line,
            (_, None) => sides.iter_mut().for_each(|side| *side += line),
        }
    }
    part.is_none().then_some(sides)
}
