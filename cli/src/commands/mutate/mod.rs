//! The `mutate` program.

mod changed;
mod filter;
mod peer_config;
mod run;
mod stored;

use crate::console::Console;
use crate::exit::Status;
use crate::flags::Printing;
use crate::settings;
use crate::start::Program;
pub(super) use run::RunArgs;
use std::ffi::OsString;

/// Find the faults that your tests would miss
#[derive(clap::Parser)]
#[command(name = "mutate", version, args_conflicts_with_subcommands = true, about = "Find the faults that your tests would miss", long_about = None)]
#[command(
    after_help = "Examples:\n  mutate\n  mutate -f src/parse.rs --min-score 80\n  mutate --suite normal --call 'diffy::merge(base, ours, theirs)'"
)]
pub(crate) struct Mutate {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    run: RunArgs,
    #[command(flatten)]
    printing: Printing,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Score the tests; the default
    Run(RunArgs),
    /// List the mutants, with no build
    List(RunArgs),
    /// Show one mutant's diff, tests and outcome
    Show(stored::OneArgs),
    /// Write one mutant into the source
    Apply(stored::OneArgs),
    /// Print the stored result again
    Report(stored::ReportArgs),
    /// Join the results of shards
    Combine(stored::CombineArgs),
    /// Remove Mergelens's builds and results from the target directory
    Clean(super::clean::Args),
}

impl Program for Mutate {
    fn printing(&self) -> &Printing {
        &self.printing
    }

    fn with_settings(self, arguments: &[OsString]) -> anyhow::Result<Self> {
        let project = match &self.command {
            None => self.run.choice.project()?,
            Some(Command::Run(args) | Command::List(args)) => args.choice.project()?,
            Some(
                Command::Show(stored::OneArgs { place, .. })
                | Command::Apply(stored::OneArgs { place, .. }),
            ) => place.cargo.project()?,
            Some(Command::Report(args)) if args.place.storing.out.is_none() => {
                args.place.cargo.project()?
            }
            Some(_) => return Ok(self),
        };
        settings::apply(&project, arguments)
    }

    fn run(self, console: &Console) -> anyhow::Result<Status> {
        match self.command.unwrap_or(Command::Run(self.run)) {
            Command::Run(args) if !args.list => run::run(&args, console),
            Command::Run(args) | Command::List(args) => run::list(&args, console),
            Command::Show(args) => stored::show(&args, console),
            Command::Apply(args) => stored::apply(&args, console),
            Command::Report(args) => stored::report(&args, console),
            Command::Combine(args) => stored::combine(&args, console),
            Command::Clean(args) => super::clean::run(&args, console),
        }
    }
}
