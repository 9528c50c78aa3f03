//! Cases, written chunk by chunk: `a b/x/b c`.

pub(crate) const MOST_CHUNKS: usize = 7;

/// A passage in its three versions. Each is empty, or whole lines that end in `\n`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Chunk {
    pub(crate) base: String,
    pub(crate) ours: String,
    pub(crate) theirs: String,
}

/// The lines of `cases.txt` that hold a case, with their numbers.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text.trim_start_matches('\u{feff}').lines();
    let cases = lines.map(|line| line.split('#').next().unwrap_or("").trim());
    (1..).zip(cases).filter(|(_, case)| !case.is_empty())
}

/// Reads one case. Its rules leave a merger just one way to line up the three files.
pub(crate) fn parse(line: &str) -> Result<Vec<Chunk>, String> {
    let chunks = line.split_whitespace().map(chunk);
    let case = chunks.collect::<Result<Vec<_>, _>>()?;
    if case.len() > MOST_CHUNKS {
        return Err(format!("a case has at most {MOST_CHUNKS} chunks"));
    }
    let is_edit = |chunk: &Chunk| chunk.base != chunk.ours || chunk.base != chunk.theirs;
    if case.windows(2).any(|pair| pair.iter().all(is_edit)) {
        return Err("two edits need a stable chunk between them".to_owned());
    }
    let mut used = String::new();
    for Chunk { base, ours, theirs } in &case {
        let letters = format!("{base}{ours}{theirs}").replace('\n', "");
        if let Some(letter) = letters.chars().find(|&letter| used.contains(letter)) {
            return Err(format!("the letter {letter} is in two chunks"));
        }
        used += &letters;
    }
    Ok(case)
}

fn chunk(word: &str) -> Result<Chunk, String> {
    let [base, ours, theirs] = match word.split('/').collect::<Vec<_>>()[..] {
        [stable] => [stable; 3],
        [base, ours, theirs] => [base, ours, theirs],
        _ => return Err("a chunk is base/ours/theirs, or one version for all three".to_owned()),
    }
    .map(version);
    let (base, ours, theirs) = (base?, ours?, theirs?);
    if [&base, &ours, &theirs].iter().all(|text| text.is_empty()) {
        return Err("a chunk needs a line in at least one version".to_owned());
    }
    let overlaps = |side: &String| *side != base && side.lines().any(|line| base.contains(line));
    if overlaps(&ours) || overlaps(&theirs) {
        return Err("a side must keep all of a chunk's base or none; split the chunk".to_owned());
    }
    Ok(Chunk { base, ours, theirs })
}

fn version(letters: &str) -> Result<String, String> {
    let mut text = String::new();
    for letter in letters.chars().filter(|_| letters != "-") {
        if !letter.is_ascii_alphanumeric() {
            return Err(format!(
                "{letter:?} is not a letter or digit; `-` alone means no lines"
            ));
        }
        if text.contains(letter) {
            return Err(format!("the letter {letter} is twice in one version"));
        }
        text.extend([letter, '\n']);
    }
    Ok(text)
}

/// The base, our file and theirs.
pub(crate) fn files(case: &[Chunk]) -> [String; 3] {
    [
        case.iter().map(|chunk| &*chunk.base).collect(),
        case.iter().map(|chunk| &*chunk.ours).collect(),
        case.iter().map(|chunk| &*chunk.theirs).collect(),
    ]
}
