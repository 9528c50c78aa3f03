//! `.cargo/mutants.toml`, so that a user of cargo-mutants keeps their settings.

use super::peer_flags::{NO_NEED, NO_NEXTEST, OTHER_TESTS, OWN_LIMITS};
use anyhow::Context;
use camino::Utf8Path;
use serde::Deserialize;
use serde_json::{Map, Value};

/// Keys that stand for a flag of ours, of the same name but for its hyphens.
const SAME: [&str; 4] = ["features", "all_features", "no_default_features", "profile"];
/// Keys that steer what we have no need of.
const NEEDLESS: [&str; 5] = [
    "cap_lints",
    "copy_target",
    "copy_vcs",
    "gitignore",
    "sharding",
];
/// What may stand among its additional arguments for cargo, with no value and with one.
const SWITCHES: &str = "all-features no-default-features release locked offline frozen workspace \
    lib bins tests examples benches all-targets doc";
const VALUED: &str = "features profile target test bin";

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
    additional_cargo_args: Vec<String>,
    additional_cargo_test_args: Vec<String>,
    #[serde(flatten)]
    others: Map<String, Value>,
}

impl PeerConfig {
    pub(super) const FILE: &str = ".cargo/mutants.toml";

    pub(super) fn read(root: &Utf8Path) -> anyhow::Result<PeerConfig> {
        let text = match std::fs::read_to_string(root.join(Self::FILE)) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
                return Ok(PeerConfig::default());
            }
            text => text.with_context(|| format!("cannot read {}", Self::FILE))?,
        };
        toml::from_str(text.trim_start_matches('\u{feff}'))
            .with_context(|| format!("cannot understand {}", Self::FILE))
    }

    /// The calls whose arguments are not mutated.
    pub(super) fn skipped_calls(&self) -> Vec<String> {
        let default = self
            .skip_calls_defaults
            .unwrap_or(true)
            .then(|| "with_capacity".to_owned());
        self.skip_calls.iter().cloned().chain(default).collect()
    }

    /// What it says of the build as settings of ours, and a warning for each thing that is not honoured.
    pub(super) fn settings(&self) -> (Map<String, Value>, Vec<String>) {
        let (mut settings, mut warnings) = (Map::new(), Vec::new());
        let mut warn = |what: &str, advice: &str| {
            warnings.push(format!(
                "`{what}` in {} is not honoured: {advice}",
                Self::FILE
            ));
        };
        for (key, value) in &self.others {
            match key.as_str() {
                key if SAME.contains(&key) => {
                    drop(settings.insert(key.replace('_', "-"), value.clone()))
                }
                key if NEEDLESS.contains(&key) => warn(key, NO_NEED),
                "test_tool" => warn(key, NO_NEXTEST),
                "test_workspace" | "test_package" => warn(key, OTHER_TESTS),
                key if key.contains("timeout") => warn(key, OWN_LIMITS),
                _ => warn(
                    key,
                    "our flags can be set under [package.metadata.mergelens]",
                ),
            }
        }
        let is_in = |names: &str, name: &str| names.split_whitespace().any(|it| it == name);
        for list in [
            &self.additional_cargo_args,
            &self.additional_cargo_test_args,
        ] {
            let mut words = list.iter().map(String::as_str);
            while let Some(word) = words.next() {
                let flag = word.strip_prefix("--").unwrap_or("-");
                let (name, joined) = flag
                    .split_once('=')
                    .map_or((flag, None), |(a, b)| (a, Some(b)));
                if is_in(SWITCHES, flag) {
                    settings.insert(flag.to_owned(), true.into());
                } else if is_in(VALUED, name)
                    && let Some(value) = joined.or_else(|| words.next())
                {
                    match settings.get_mut(name) {
                        Some(Value::Array(values)) if name != "profile" => {
                            values.push(value.into())
                        }
                        _ => drop(settings.insert(name.to_owned(), vec![value].into())),
                    }
                } else if !flag.is_empty() {
                    warn(word, "give it on the command line");
                }
            }
        }
        (settings, warnings)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_steers_the_build_becomes_settings() {
        let text = "features = ['a']\nall_features = false\ncap_lints = true\ntest_tool = 'nextest'
            additional_cargo_args = ['--features', 'b', '--profile=fast', '-Zx']
            additional_cargo_test_args = ['--all-targets', '--', '--nocapture']";
        let (settings, warnings) = toml::from_str::<PeerConfig>(text).unwrap().settings();
        let expected = serde_json::json!({
            "features": ["a", "b"], "all-features": false, "profile": ["fast"], "all-targets": true,
        });
        assert_eq!(Value::Object(settings), expected);
        let named: Vec<_> = warnings
            .iter()
            .filter_map(|it| it.split('`').nth(1))
            .collect();
        assert_eq!(named, ["cap_lints", "test_tool", "-Zx", "--nocapture"]);
    }
}
