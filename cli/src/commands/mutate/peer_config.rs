//! `.cargo/mutants.toml`, so that a user of cargo-mutants keeps their exclusions.

use crate::console::Console;
use anyhow::Context;
use camino::Utf8Path;
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct PeerConfig {
    pub(super) examine_globs: Vec<String>,
    pub(super) exclude_globs: Vec<String>,
    pub(super) examine_re: Vec<String>,
    pub(super) exclude_re: Vec<String>,
    pub(super) error_values: Vec<String>,
    skip_calls: Vec<String>,
    skip_calls_defaults: Option<bool>,
    #[serde(flatten)]
    others: toml::Table,
}

impl PeerConfig {
    pub(super) const FILE: &str = ".cargo/mutants.toml";

    pub(super) fn read(root: &Utf8Path, console: &Console) -> anyhow::Result<PeerConfig> {
        let text = match std::fs::read_to_string(root.join(Self::FILE)) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
                return Ok(PeerConfig::default());
            }
            text => text.with_context(|| format!("cannot read {}", Self::FILE))?,
        };
        let config: PeerConfig = toml::from_str(text.trim_start_matches('\u{feff}'))
            .with_context(|| format!("cannot understand {}", Self::FILE))?;
        for key in config.others.keys() {
            console.warn(format!("`{key}` in {} is not honoured; our flags can be set under [package.metadata.mergelens]", Self::FILE));
        }
        Ok(config)
    }

    /// The calls whose arguments are not mutated.
    pub(super) fn skipped_calls(&self) -> Vec<String> {
        let default = self
            .skip_calls_defaults
            .unwrap_or(true)
            .then(|| "with_capacity".to_owned());
        self.skip_calls.iter().cloned().chain(default).collect()
    }
}
