//! Which mutants are wanted.

use globset::{Glob, GlobBuilder, GlobMatcher};
use mergelens_harness::SourceFile;
use mergelens_instrument::Source;
use mergelens_mutate::{Mutant, Operators, find_mutants};
use regex::Regex;

#[derive(clap::Args)]
#[command(next_help_heading = "Choosing mutants")]
pub(super) struct Filter {
    /// default, basic (cargo-mutants' set), all, or operators' names with commas between
    #[arg(long, value_name = "NAMES", default_value = "default")]
    operators: Operators,
    /// Only files that match; without a slash, a name in any folder
    #[arg(short, long, value_name = "GLOB", value_parser = glob)]
    file: Vec<GlobMatcher>,
    /// Not files that match
    #[arg(short, long, value_name = "GLOB", value_parser = glob)]
    exclude_file: Vec<GlobMatcher>,
    /// Only mutants whose name matches
    #[arg(long, value_name = "REGEX")]
    re: Vec<Regex>,
    /// Not mutants whose name matches
    #[arg(short = 'E', long, value_name = "REGEX")]
    exclude_re: Vec<Regex>,
}

impl Filter {
    pub(super) fn narrows(&self) -> bool {
        !(self.file.is_empty()
            && self.exclude_file.is_empty()
            && self.re.is_empty()
            && self.exclude_re.is_empty())
    }

    pub(super) fn mutants(&self, file: &SourceFile, source: &Source) -> Vec<Mutant> {
        // A pattern that matches a folder takes in all below it.
        let matches = |glob: &GlobMatcher| file.path.ancestors().any(|path| glob.is_match(path));
        if !admits(&self.file, &self.exclude_file, matches) {
            return Vec::new();
        }
        let mut mutants = find_mutants(
            source,
            file.path.as_str(),
            &file.module_path,
            &self.operators,
        );
        mutants.retain(|mutant| {
            admits(&self.re, &self.exclude_re, |regex| {
                regex.is_match(&mutant.name)
            })
        });
        mutants
    }
}

fn admits<P>(only: &[P], not: &[P], matches: impl Fn(&P) -> bool) -> bool {
    (only.is_empty() || only.iter().any(&matches)) && !not.iter().any(&matches)
}

fn glob(pattern: &str) -> Result<GlobMatcher, globset::Error> {
    let trimmed = pattern.trim_start_matches("./").trim_end_matches('/');
    let anchored = if pattern.contains('/') {
        trimmed.to_owned()
    } else {
        format!("**/{trimmed}")
    };
    GlobBuilder::new(&anchored)
        .literal_separator(true)
        .build()
        .map(|glob| Glob::compile_matcher(&glob))
}
