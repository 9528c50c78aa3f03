#![allow(missing_docs)]
use crate::*;
use serde::{Deserialize, Serialize};
use std::ops::{Range, RangeInclusive};
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mutation {
    pub range: Range<usize>,
    pub replacement: String,
}
#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    pub probes: bool,
    pub mutations: &'a [Mutation],
    pub crate_root: bool,
    pub module_path: &'a str,
}
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Plan {
    text: String,
}
impl Plan {
    pub fn new(source: &Source, _options: &Options) -> Plan {
        Plan {
            text: source.text.clone(),
        }
    }
    pub fn slots(&self) -> u32 {
        0
    }
    pub fn render(&self, _first_slot: u32) -> String {
        self.text.clone()
    }
    pub fn withdraw(&mut self, _first_slot: u32, _errors: &[CompileError]) -> bool {
        false
    }
    pub fn withdraw_lines(&mut self, _lines: RangeInclusive<u32>, _reason: &str) {}
    pub fn elements(&self) -> Vec<Element> {
        Vec::new()
    }
    pub fn conditions(&self) -> Vec<Condition> {
        Vec::new()
    }
    pub fn functions(&self) -> Vec<Function> {
        Vec::new()
    }
    pub fn skipped(&self) -> Vec<Skipped> {
        Vec::new()
    }
    pub fn switch(&self, _mutation: usize) -> Switch {
        Switch::OwnBuild { reach: None }
    }
    pub fn is_built(&self, _offset: usize, _cfg: &dyn Fn(&str, Option<&str>) -> bool) -> bool {
        true
    }
    pub fn is_line_built(&self, _line: u32, _cfg: &dyn Fn(&str, Option<&str>) -> bool) -> bool {
        true
    }
}
