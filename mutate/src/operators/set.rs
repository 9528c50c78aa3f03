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
        pub(crate) enum Operator {
            $($($variant,)*)*
        }

        /// In the order of the variants.
        const TABLE: &[(&str, Tier)] = &[$($(($name, Tier::$tier),)*)*];
    };
}

// `macro-arguments`, `macro-bodies`, `constructors` and `messages` make no mutants of their own: they
// let the others into places that are otherwise left alone.
operators! {
    Basic: FunctionValue "function-value", Relational "relational", Logical "logical", Arithmetic "arithmetic",
        Bitwise "bitwise", Unary "unary", MatchArm "match-arm", MatchGuard "match-guard", StructField "struct-field";
    Default: Statement "statement", Condition "condition", Boundary "boundary", Integer "integer", Range "range",
        Jump "jump", Method "method", Arguments "arguments", Name "name", MacroArguments "macro-arguments",
        MacroBodies "macro-bodies";
    All: Negation "negation", Operand "operand", Assignment "assignment", Boolean "boolean", String "string",
        Constructors "constructors", Messages "messages";
}

impl Operator {
    pub(crate) fn name(self) -> &'static str {
        TABLE[self as usize].0
    }

    pub(super) fn is_basic(self) -> bool {
        TABLE[self as usize].1 == Tier::Basic
    }
}

/// A set of operators. It parses from a list of operators and sets, such as `basic,integer`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Operators {
    /// One for each row of the table.
    bits: u32,
    pub(super) error_values: Vec<String>,
    pub(super) skipped_calls: Vec<String>,
    pub(super) is_wide: bool,
}

/// A name that is no operator's or set's.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "unknown operator {0:?}; the sets are basic, default and all, and the operators are {known}",
    known = names(u32::MAX).join(", ")
)]
pub struct UnknownOperator(String);

/// An error value that is no Rust expression.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the error value {0:?} is not a Rust expression")]
pub struct InvalidErrorValue(String);

fn up_to(tier: Tier) -> u32 {
    (0..)
        .zip(TABLE)
        .filter(|(_, (_, own))| *own <= tier)
        .map(|(bit, _)| 1 << bit)
        .sum()
}

fn names(bits: u32) -> Vec<&'static str> {
    (0..)
        .zip(TABLE)
        .filter(|(bit, _)| bits & 1 << bit != 0)
        .map(|(_, (name, _))| *name)
        .collect()
}

impl Operators {
    fn new(bits: u32) -> Self {
        Operators {
            bits,
            error_values: Vec::new(),
            skipped_calls: vec!["with_capacity".to_owned()],
            is_wide: false,
        }
    }

    /// Lets a function that returns a `Result` also return `Err` of each of these expressions.
    pub fn with_error_values(self, error_values: Vec<String>) -> Result<Self, InvalidErrorValue> {
        match error_values
            .iter()
            .find(|value| syn::parse_str::<syn::Expr>(value).is_err())
        {
            Some(invalid) => Err(InvalidErrorValue(invalid.clone())),
            None => Ok(Operators {
                error_values,
                ..self
            }),
        }
    }

    /// Leaves the calls of these functions and methods alone, in place of `with_capacity`.
    pub fn with_skipped_calls(self, skipped_calls: Vec<String>) -> Self {
        Operators {
            skipped_calls,
            ..self
        }
    }

    /// For a search for the edit that mends a few lines: an integer also becomes 0 and 1, and a name any
    /// other of its file that differs in one word.
    pub fn widened(self) -> Self {
        Operators {
            is_wide: true,
            ..self
        }
    }

    pub(super) fn has(&self, operator: Operator) -> bool {
        self.bits & 1 << operator as u32 != 0
    }
}

impl Default for Operators {
    fn default() -> Self {
        Operators::new(up_to(Tier::Default))
    }
}

impl FromStr for Operators {
    type Err = UnknownOperator;

    fn from_str(list: &str) -> Result<Self, UnknownOperator> {
        let bits = list.split(',').map(str::trim).try_fold(0, |bits, name| {
            let set = TIERS
                .iter()
                .find(|(known, _)| *known == name)
                .map(|&(_, tier)| up_to(tier));
            let single = TABLE
                .iter()
                .position(|(known, _)| *known == name)
                .map(|bit| 1 << bit);
            set.or(single)
                .map(|more| bits | more)
                .ok_or_else(|| UnknownOperator(name.to_owned()))
        });
        bits.map(Operators::new)
    }
}

impl fmt::Display for Operators {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut sets = TIERS.iter().map(|&(name, tier)| (name, up_to(tier)));
        let largest = sets.rfind(|(_, bits)| self.bits & bits == *bits);
        let mut parts = names(self.bits & !largest.map_or(0, |(_, bits)| bits));
        parts.splice(0..0, largest.map(|(name, _)| name));
        formatter.write_str(&parts.join(","))
    }
}
