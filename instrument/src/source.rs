#![allow(missing_docs)]
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct ParseError {
    pub line: u32,
    pub message: String,
}
pub struct Source {
    pub(crate) text: String,
}
impl Source {
    pub fn parse(text: &str) -> Result<Source, ParseError> {
        Ok(Source {
            text: text.to_owned(),
        })
    }
    pub fn modules(&self) -> Vec<ModuleRef> {
        Vec::new()
    }
}
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModuleRef {
    pub module_path: Vec<String>,
    pub test_only: bool,
}
impl ModuleRef {
    pub fn candidates(&self, _file_stem: &str, _owns_folder: bool) -> Vec<(String, bool)> {
        Vec::new()
    }
}
