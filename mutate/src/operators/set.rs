//! The operators by name, and sets of them.

use std::fmt;
use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Tier {
    Basic,
    Default,
    All,
}

const TIERS: [(&str, Tier); 3] = [
    ("basic", Tier::Basic),
    ("default", Tier::Default),
    ("all", Tier::All),
];

macro_rules! operators {
    ($($tier:ident: $($variant:ident $name:literal),*;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum Operator {
            $($($variant,)*)*
        }

        /// In the order of the variants.
        const TABLE: &[(&str, Tier)] = &[$($(($name, Tier::$tier),)*)*];
    };
}

// `macro-arguments` and `constructors` make no mutants of their own: they let the others into places
// that cargo-mutants leaves alone.
operators! {
    Basic: FunctionValue "function-value", Relational "relational", Logical "logical", Arithmetic "arithmetic",
        Bitwise "bitwise", Unary "unary", MatchArm "match-arm", MatchGuard "match-guard", StructField "struct-field";
    Default: Statement "statement", Condition "condition", Boundary "boundary", Integer "integer", Range "range",
        Jump "jump", Method "method", Arguments "arguments", Name "name", MacroArguments "macro-arguments";
    All: Negation "negation", Operand "operand", Assignment "assignment", Boolean "boolean", String "string",
        Constructors "constructors";
}

impl Operator {
    pub(super) fn name(self) -> &'static str {
        TABLE[self as usize].0
    }

    pub(super) fn is_basic(self) -> bool {
        TABLE[self as usize].1 == Tier::Basic
    }
}

/// A set of operators. It parses from a list of operators and sets, such as `basic,integer`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Operators(u32);

/// A name that is no operator's or set's.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "unknown operator {0:?}; the sets are basic, default and all, and the operators are {known}",
    known = Operators::up_to(Tier::All).names().join(", ")
)]
pub struct UnknownOperator(String);

impl Operators {
    fn up_to(tier: Tier) -> Self {
        Operators(
            (0..)
                .zip(TABLE)
                .filter(|(_, (_, own))| *own <= tier)
                .map(|(bit, _)| 1 << bit)
                .sum(),
        )
    }

    fn names(&self) -> Vec<&'static str> {
        (0..)
            .zip(TABLE)
            .filter(|(bit, _)| self.0 & 1 << bit != 0)
            .map(|(_, (name, _))| *name)
            .collect()
    }

    pub(super) fn has(&self, operator: Operator) -> bool {
        self.0 & 1 << operator as u32 != 0
    }
}

impl Default for Operators {
    fn default() -> Self {
        Operators::up_to(Tier::Default)
    }
}

impl FromStr for Operators {
    type Err = UnknownOperator;

    fn from_str(list: &str) -> Result<Self, UnknownOperator> {
        list.split(',')
            .map(str::trim)
            .try_fold(Operators(0), |set, name| {
                let tier = TIERS
                    .iter()
                    .find(|(known, _)| *known == name)
                    .map(|&(_, tier)| Operators::up_to(tier).0);
                let single = || {
                    TABLE
                        .iter()
                        .position(|(known, _)| *known == name)
                        .map(|bit| 1 << bit)
                };
                tier.or_else(single)
                    .map(|bits| Operators(set.0 | bits))
                    .ok_or_else(|| UnknownOperator(name.to_owned()))
            })
    }
}

impl fmt::Display for Operators {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let whole = TIERS
            .iter()
            .rev()
            .map(|&(name, tier)| (name, Operators::up_to(tier).0))
            .find(|(_, bits)| self.0 & bits == *bits);
        let rest = Operators(self.0 & !whole.map_or(0, |(_, bits)| bits)).names();
        formatter.write_str(
            &whole
                .map(|(name, _)| name)
                .into_iter()
                .chain(rest)
                .collect::<Vec<_>>()
                .join(","),
        )
    }
}
