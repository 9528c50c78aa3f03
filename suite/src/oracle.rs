//! The best merge that diff3 assembly allows, found by trying every pair of longest matchings.

use std::cmp::Reverse;

use crate::chunk::three_way;
use crate::sequence::{Line, SuffixTable, intern, width};
use crate::text::{Merged, Output, Triple};

/// The most table cells and lines that one merge looks at: about 1,400 lines a file if no line
/// repeats, and far fewer if many do.
const STEP_LIMIT: usize = 4_000_000;

/// Merges a triple in the best way that diff3 assembly allows. It never fails the normal suite.
///
/// Of all pairs of a longest base–ours and a longest base–theirs matching, it takes the one with
/// the fewest conflicts, then the narrowest, then the most stable lines, then the shortest and
/// smallest text. That is exponential; past a step limit the answer is [`Output::TooLarge`].
///
/// ```
/// use mergelens_suite::{Output, Triple, oracle};
///
/// let triple = Triple::from(["a\nb\nc\n", "A\nb\nc\n", "a\nb\n"]);
/// assert_eq!(oracle(&triple), Output::Clean(b"A\nb\n".to_vec()));
/// ```
pub fn oracle(triple: &Triple) -> Output {
    let Some(pieces) = best_pieces(triple) else {
        return Output::TooLarge;
    };
    let mut text = Vec::new();
    for piece in &pieces {
        match piece {
            Piece::Agreed(lines) => text.extend(lines),
            Piece::Conflict(ours, theirs) => {
                text.extend(b"<<<<<<< ours\n");
                for (lines, marker) in [(ours, &b"=======\n"[..]), (theirs, b">>>>>>> theirs\n")] {
                    text.extend(lines);
                    if !text.ends_with(b"\n") {
                        text.push(b'\n');
                    }
                    text.extend(marker);
                }
            }
        }
    }
    if conflicts(&pieces) > 0 {
        Output::Conflicts(text)
    } else {
        Output::Clean(text)
    }
}

/// The oracle's result as an expectation, unless the triple is too large.
pub(crate) fn expectation(triple: &Triple) -> Option<Merged> {
    let pieces = best_pieces(triple)?;
    let [ours, theirs] = sides(&pieces);
    Some(Merged {
        conflicted: conflicts(&pieces) > 0,
        ours,
        theirs,
    })
}

enum Piece<T> {
    Agreed(T),
    Conflict(T, T),
}

fn conflicts<T>(pieces: &[Piece<T>]) -> usize {
    pieces
        .iter()
        .filter(|piece| matches!(piece, Piece::Conflict(..)))
        .count()
}

fn sides<T: Copy>(pieces: &[Piece<impl AsRef<[T]>>]) -> [Vec<T>; 2] {
    let mut sides = [Vec::new(), Vec::new()];
    for piece in pieces {
        let (Piece::Agreed(ours @ theirs) | Piece::Conflict(ours, theirs)) = piece;
        sides[0].extend_from_slice(ours.as_ref());
        sides[1].extend_from_slice(theirs.as_ref());
    }
    sides
}

struct Budget(usize);

impl Budget {
    fn spend(&mut self, steps: usize) -> Option<()> {
        self.0 = self.0.checked_sub(steps)?;
        Some(())
    }
}

/// For each line of the base, the line of one side that it is matched with.
type Matching = Vec<Option<u32>>;

fn best_pieces(triple: &Triple) -> Option<Vec<Piece<Vec<u8>>>> {
    let interned = intern(triple.files());
    let files = interned.files.each_ref().map(Vec::as_slice);
    let bytes = |lines: &[Line]| -> Vec<&[u8]> {
        lines
            .iter()
            .map(|&line| interned.bytes[line as usize])
            .collect()
    };
    let mut budget = Budget(STEP_LIMIT);
    let with_ours = longest_matchings(files[0], files[1], &mut budget)?;
    let with_theirs = longest_matchings(files[0], files[2], &mut budget)?;
    let lines: usize = files.iter().map(|file| file.len()).sum();
    budget.spend((with_ours.len() * with_theirs.len()).saturating_mul(lines))?;
    let pairs = with_ours
        .iter()
        .flat_map(|ours| with_theirs.iter().map(move |theirs| (ours, theirs)));
    let mut best = None;
    for (ours, theirs) in pairs {
        let (pieces, stable) = assemble(files, ours, theirs);
        let [ours, theirs] = sides(&pieces);
        let width = width(&ours, &theirs);
        budget.spend(width * lines / 8)?;
        let size = ours.len() + theirs.len();
        let rank = (
            conflicts(&pieces),
            width,
            Reverse(stable),
            size,
            bytes(&ours),
            bytes(&theirs),
        );
        if best.as_ref().is_none_or(|(best, _)| rank < *best) {
            best = Some((rank, pieces));
        }
    }
    let (_, pieces) = best.expect("two files always have a longest matching");
    let texts = pieces.into_iter().map(|piece| match piece {
        Piece::Agreed(lines) => Piece::Agreed(bytes(lines).concat()),
        Piece::Conflict(ours, theirs) => {
            Piece::Conflict(bytes(ours).concat(), bytes(theirs).concat())
        }
    });
    Some(texts.collect())
}

/// Keeps the lines that both matchings hold, and applies the three-way rule to what lies between.
/// Also counts those stable lines.
fn assemble<'a>(
    files: [&'a [Line]; 3],
    ours: &Matching,
    theirs: &Matching,
) -> (Vec<Piece<&'a [Line]>>, usize) {
    let mut pieces = Vec::new();
    let mut from = [0; 3];
    let mut stable = 0;
    let anchors =
        (0..files[0].len()).filter_map(|o| Some([o, ours[o]? as usize, theirs[o]? as usize]));
    for to in anchors.chain([files.map(<[Line]>::len)]) {
        let segments = std::array::from_fn(|file| &files[file][from[file]..to[file]]);
        pieces.push(
            three_way(segments).map_or(Piece::Conflict(segments[1], segments[2]), Piece::Agreed),
        );
        if let Some(line) = files[0].get(to[0]..=to[0]) {
            pieces.push(Piece::Agreed(line));
            stable += 1;
        }
        from = to.map(|at| at + 1);
    }
    (pieces, stable)
}

fn longest_matchings(base: &[Line], side: &[Line], budget: &mut Budget) -> Option<Vec<Matching>> {
    budget.spend(base.len().saturating_mul(side.len()))?;
    let table = SuffixTable::new(base, side);
    let mut found = Vec::new();
    let mut pairs: Vec<(usize, usize)> = Vec::new();
    // A pair still to be tried, with the number of pairs before it. `None` is the empty matching.
    let mut pending = vec![(0, None)];
    while let Some((depth, pair)) = pending.pop() {
        pairs.truncate(depth);
        pairs.extend(pair);
        let (from_i, from_j) = pairs.last().map_or((0, 0), |&(i, j)| (i + 1, j + 1));
        let wanted = table.at(from_i, from_j);
        if wanted == 0 {
            budget.spend(base.len())?;
            let mut matching = vec![None; base.len()];
            pairs
                .iter()
                .for_each(|&(i, j)| matching[i] = Some(j as u32));
            found.push(matching);
            continue;
        }
        // The next pair lies where nothing has been lost yet.
        for i in (from_i..base.len()).take_while(|&i| table.at(i, from_j) == wanted) {
            for j in (from_j..side.len()).take_while(|&j| table.at(i, j) == wanted) {
                budget.spend(1)?;
                if base[i] == side[j] {
                    pending.push((pairs.len(), Some((i, j))));
                }
            }
        }
    }
    Some(found)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn refuses_long_files_and_files_of_many_matchings() {
        let long = "x\n".repeat(100_000);
        assert_eq!(
            oracle(&Triple::from([&*long, &long, "y\n"])),
            Output::TooLarge
        );
        // In the second, each side's matchings are few enough, but not their pairs.
        for counts in [[60, 30, 20], [14, 7, 7]] {
            let files = counts.map(|count| "}\n".repeat(count));
            assert_eq!(oracle(&Triple::from(files)), Output::TooLarge);
        }
    }

    #[test]
    fn a_line_is_stable_if_both_matchings_hold_it() {
        let (ours, theirs) = (
            vec![Some(0), Some(1), Some(2)],
            vec![Some(0), None, Some(1)],
        );
        let (pieces, stable) = assemble([&[1, 2, 3], &[1, 2, 3], &[1, 3]], &ours, &theirs);
        assert_eq!((sides(&pieces), stable), ([vec![1, 3], vec![1, 3]], 2));
    }

    #[test]
    fn gives_a_marker_its_own_line() {
        let text = b"<<<<<<< ours\na\n=======\n>>>>>>> theirs\n".to_vec();
        assert_eq!(
            oracle(&Triple::from(["o", "a", ""])),
            Output::Conflicts(text)
        );
    }

    #[test]
    fn an_expectation_has_both_sides() {
        for (theirs, conflicted, merged) in
            [("s\no\n", false, "s\na\n"), ("s\nb\n", true, "s\nb\n")]
        {
            let expected = Merged {
                conflicted,
                ours: "s\na\n".into(),
                theirs: merged.into(),
            };
            assert_eq!(
                expectation(&Triple::from(["s\no\n", "s\na\n", theirs])),
                Some(expected)
            );
        }
    }
}
