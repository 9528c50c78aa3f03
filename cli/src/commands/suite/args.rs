//! The flags of `localize suite`.

use crate::flags::{Running, Shard};
use anyhow::{Result, bail};
use clap::ValueEnum;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use mergelens_suite::Suite;
use std::num::NonZeroUsize;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  localize suite --cmd -- git merge-file -p {ours} {base} {theirs}
  localize suite --suite edges --call 'diffy::merge(base, ours, theirs)'
  localize suite --suite extended --sample 10000 --serve -- python3 server.py
  localize suite --case 2786.5";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(group = clap::ArgGroup::new("merger").args(["strategy", "cmd", "serve", "call", "call_bytes"]))]
#[command(group = clap::ArgGroup::new("outside").args(["cmd", "serve"]))]
pub(crate) struct Args {
    /// Judge the built-in merge with this strategy [default: aligned]
    #[arg(long, value_name = "NAME", help_heading = "Merger")]
    pub(super) strategy: Option<Strategy>,
    /// Judge PROGRAM, run once for each triple; {ours}, {base} and {theirs} become files
    ///
    /// It exits with 0 for a clean merge and 1 to 127 for conflicts. The result is read from
    /// standard output, from {ours} if the program overwrites that, or from {output}.
    #[arg(long, requires = "program", help_heading = "Merger")]
    pub(super) cmd: bool,
    /// With --cmd: the result is always in {ours}, without a try to find that out
    #[arg(long, requires = "cmd", conflicts_with_all = ["strategy", "serve", "call", "call_bytes"], help_heading = "Merger")]
    pub(super) in_place: bool,
    /// Judge PROGRAM, a server that answers each line of JSON with another
    ///
    /// A request is {"base", "ours", "theirs", "encoding"}. An answer is {"text", "conflicts"} or
    /// {"error"}.
    #[arg(long, requires = "program", help_heading = "Merger")]
    pub(super) serve: bool,
    /// Judge a Rust expression over base, ours and theirs (&str) that gives Result<String, String>
    #[arg(long, value_name = "EXPR", help_heading = "Merger")]
    pub(super) call: Option<String>,
    /// The same over &[u8] and Vec<u8>
    #[arg(long, value_name = "EXPR", help_heading = "Merger")]
    pub(super) call_bytes: Option<String>,
    /// The command for --cmd or --serve
    #[arg(last = true, value_name = "PROGRAM", requires = "outside")]
    pub(super) program: Vec<String>,

    /// Which suite [default: normal]
    #[arg(long, value_name = "NAME", help_heading = "Cases")]
    #[arg(value_parser = PossibleValuesParser::new(Suite::ALL.map(Suite::name)).try_map(|name| name.parse::<Suite>()))]
    pub(super) suite: Option<Suite>,
    /// Replay the file merges of a git repository instead; it is only read
    #[arg(
        long,
        value_name = "REPO",
        conflicts_with = "suite",
        help_heading = "Cases"
    )]
    pub(super) history: Option<PathBuf>,
    /// Take a random sample of N cases
    #[arg(long, value_name = "N", help_heading = "Cases")]
    pub(super) sample: Option<NonZeroUsize>,
    /// The sample's seed
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = "Cases")]
    pub(super) seed: u64,
    /// Run only part K of N, with K from 0
    #[arg(long, value_name = "K/N", help_heading = "Cases")]
    pub(super) shard: Option<Shard>,
    /// Show one case in full: 2786.5, crlf.28.0, or with --history COMMIT:PATH
    #[arg(long, value_name = "ID", conflicts_with_all = ["sample", "shard", "save_baseline"], help_heading = "Cases")]
    pub(super) case: Option<String>,

    /// Fail only for cases that got worse since this baseline was saved
    #[arg(long, value_name = "FILE", help_heading = "Failures")]
    pub(super) baseline: Option<PathBuf>,
    /// Save this run's verdicts as a baseline
    #[arg(long, value_name = "FILE", help_heading = "Failures")]
    pub(super) save_baseline: Option<PathBuf>,
    /// Save each distinct example as a folder of files in DIR
    #[arg(
        long,
        visible_alias = "out",
        value_name = "DIR",
        help_heading = "Failures"
    )]
    pub(super) save: Option<PathBuf>,
    /// Save the distinct examples as Rust tests, such as tests/merges.rs
    #[arg(long, value_name = "FILE", help_heading = "Failures")]
    pub(super) save_test: Option<PathBuf>,
    /// How many failing triples of each group to shrink
    #[arg(
        long,
        value_name = "N",
        default_value = "200",
        help_heading = "Failures"
    )]
    pub(super) shrink: NonZeroUsize,
    /// Show failures as they are
    #[arg(long, help_heading = "Failures")]
    pub(super) no_shrink: bool,
    /// How many examples of each group to show (0 = all)
    #[arg(
        long,
        visible_alias = "top",
        value_name = "N",
        default_value_t = 3,
        help_heading = "Failures"
    )]
    pub(super) examples: usize,

    /// How to print the result
    #[arg(long, default_value = "table", help_heading = "Printing")]
    pub(super) format: Format,
    #[command(flatten)]
    pub(super) running: Running,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub(super) enum Strategy {
    Classic,
    #[default]
    Aligned,
    Adjacent,
    Oracle,
}

impl Strategy {
    /// The oracle is the suite's own, and no strategy of the subject.
    pub(super) fn of_subject(self) -> Option<mergelens_subject::Strategy> {
        match self {
            Strategy::Classic => Some(mergelens_subject::Strategy::Classic),
            Strategy::Aligned => Some(mergelens_subject::Strategy::Aligned),
            Strategy::Adjacent => Some(mergelens_subject::Strategy::Adjacent),
            Strategy::Oracle => None,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum Format {
    Table,
    Json,
    Markdown,
    Html,
    Junit,
}

impl Args {
    pub(super) fn merger_name(&self) -> String {
        match (
            self.call.as_ref().or(self.call_bytes.as_ref()),
            self.strategy.unwrap_or_default().of_subject(),
        ) {
            _ if !self.program.is_empty() => self.program.join(" "),
            (Some(expression), _) => expression.clone(),
            (None, Some(strategy)) => format!("the subject, {strategy:?}").to_lowercase(),
            (None, None) => "the oracle".to_owned(),
        }
    }

    /// The merger as the source of a Rust function, for saved tests.
    pub(super) fn merge_function(&self) -> Result<String> {
        let body = match (
            &self.call,
            &self.call_bytes,
            self.strategy.unwrap_or_default().of_subject(),
        ) {
            (Some(expression), ..) => format!(
                "let [base, ours, theirs] = [base, ours, theirs].map(|text| std::str::from_utf8(text).unwrap());\n    \
                 let result: Result<String, String> = {expression};\n    \
                 result.map(Vec::from).map_err(Vec::from)"
            ),
            (_, Some(expression), _) => expression.clone(),
            (_, _, Some(strategy)) if self.program.is_empty() => format!(
                "let strategy = mergelens_subject::Strategy::{strategy:?};\n    \
                 let options = mergelens_subject::Options {{ strategy, ..Default::default() }};\n    \
                 let merged = mergelens_subject::merge(base, ours, theirs, &options).unwrap();\n    \
                 if merged.conflicts == 0 {{ Ok(merged.text) }} else {{ Err(merged.text) }}"
            ),
            _ => bail!(
                "--save-test needs a merger that Rust can call, as with --call; for this one, --save DIR writes the examples as files"
            ),
        };
        Ok(format!(
            "fn merge(base: &[u8], ours: &[u8], theirs: &[u8]) -> Result<Vec<u8>, Vec<u8>> {{\n    {body}\n}}\n"
        ))
    }
}
