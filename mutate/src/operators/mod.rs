#![allow(missing_docs)]
use mergelens_instrument::{Mutation, Source};
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Operators;
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown operator")]
pub struct UnknownOperator;
impl std::str::FromStr for Operators {
    type Err = UnknownOperator;
    fn from_str(_: &str) -> Result<Self, UnknownOperator> {
        Ok(Operators)
    }
}
impl std::fmt::Display for Operators {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("default")
    }
}
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mutant {
    pub id: String,
    pub name: String,
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub function: String,
    pub operator: &'static str,
    pub original: String,
    pub mutation: Mutation,
}
pub fn find_mutants(
    _source: &Source,
    _file: &str,
    _module_path: &str,
    _operators: &Operators,
) -> Vec<Mutant> {
    Vec::new()
}
