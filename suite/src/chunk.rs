//! The fourteen ways in which one line can fare in a three-way comparison.

/// The type of a column of three cells: base, ours, theirs.
///
/// `S` is stable. `I`, `C` and `D` are an insertion, a change and a deletion, by ours (`A`), theirs
/// (`B`) or both alike (`G`). A name with an `X` is a conflict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Chunk {
    S,
    Ia,
    Ib,
    Ig,
    Ca,
    Cb,
    Cg,
    Da,
    Db,
    Dg,
    Igx,
    Caxdbx,
    Cbxdax,
    Cgx,
}

use Chunk::*;

impl Chunk {
    /// In the order of the digits of a case id.
    pub(crate) const ALL: [Chunk; 14] = [
        S, Ia, Ib, Ig, Ca, Cb, Cg, Da, Db, Dg, Igx, Caxdbx, Cbxdax, Cgx,
    ];

    /// The cells of a column of this type: 0 is empty, and equal numbers are equal lines.
    pub(crate) fn pattern(self) -> [u8; 3] {
        match self {
            S => [1, 1, 1],
            Ia => [0, 1, 0],
            Ib => [0, 0, 1],
            Ig => [0, 1, 1],
            Ca => [1, 2, 1],
            Cb => [1, 1, 2],
            Cg => [1, 2, 2],
            Da => [1, 0, 1],
            Db => [1, 1, 0],
            Dg => [1, 0, 0],
            Igx => [0, 1, 2],
            Caxdbx => [1, 2, 0],
            Cbxdax => [1, 0, 2],
            Cgx => [1, 2, 3],
        }
    }

    /// The type of a column that has at least one line.
    pub(crate) fn of<T: PartialEq>(cells: &[Option<T>; 3]) -> Chunk {
        match cells {
            [None, Some(_), None] => Ia,
            [None, None, _] => Ib,
            [None, a, b] if a == b => Ig,
            [None, _, _] => Igx,
            [_, None, None] => Dg,
            [o, None, b] if o == b => Da,
            [_, None, _] => Cbxdax,
            [o, a, None] if o == a => Db,
            [_, _, None] => Caxdbx,
            [o, a, b] if o == a && o == b => S,
            [o, _, b] if o == b => Ca,
            [o, a, _] if o == a => Cb,
            [_, a, b] if a == b => Cg,
            _ => Cgx,
        }
    }

    /// Whether some file has a line in both columns. If none has, nothing fixes their order.
    pub(crate) fn separable_from(self, other: Chunk) -> bool {
        let (these, those) = (self.pattern(), other.pattern());
        (0..3).any(|file| these[file] != 0 && those[file] != 0)
    }

    /// The name in a comparison diagram, as Johansen writes it.
    pub(crate) fn label(self) -> &'static str {
        const LABELS: [&str; 14] = [
            "S", "IA-", "IB-", "IG-", "CA-", "CB-", "CG-", "DA-", "DB-", "DG-", "IGX", "CAXDBX",
            "CBXDAX", "CGX",
        ];
        LABELS[self as usize]
    }
}

/// The three-way rule, for cells or whole segments. `None` is a conflict.
pub(crate) fn three_way<T: PartialEq>([base, ours, theirs]: [T; 3]) -> Option<T> {
    if ours == theirs || base == theirs {
        Some(ours)
    } else if base == ours {
        Some(theirs)
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_has_its_own_type_and_the_last_four_conflict() {
        for (digit, chunk) in Chunk::ALL.into_iter().enumerate() {
            let cells = chunk.pattern().map(|cell| (cell != 0).then_some(cell));
            assert_eq!(Chunk::of(&cells), chunk);
            assert_eq!(three_way(cells).is_none(), digit >= 10, "{chunk:?}");
        }
    }
}
