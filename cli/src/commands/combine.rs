//! `localize combine`, and the joining of shards that `mutate combine` shares with it.

use super::run::Making;
use super::view::View;
use crate::console::Console;
use crate::engine::{CargoFlags, Engine};
use crate::exit::Status;
use camino::Utf8PathBuf;
use mergelens_coverage_data::{Outcome, Run, ShardError, Stored};
use mergelens_harness::process::interrupted;

#[derive(clap::Args)]
pub(super) struct Shards {
    /// The shards' folders, as each was given to --out
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<Utf8PathBuf>,
    /// The folder for the joined result
    #[arg(long, value_name = "DIR")]
    pub(super) out: Utf8PathBuf,
}

impl Shards {
    /// Reads, joins and stores them.
    pub(super) fn join<T: Stored>(
        &self,
        combine: fn(Vec<T>) -> Result<T, ShardError>,
    ) -> anyhow::Result<T> {
        let shards = self
            .folders
            .iter()
            .map(|folder| T::load(folder.as_std_path()))
            .collect::<Result<_, _>>()?;
        let whole = combine(shards).map_err(|error| match error.position() {
            Some(at) => anyhow::anyhow!("cannot join {}: {error}", self.folders[at]),
            None => error.into(),
        })?;
        whole.save(self.out.as_std_path())?;
        Ok(whole)
    }
}

#[derive(clap::Args)]
#[command(after_help = "Examples:
  localize combine shard-0 shard-1 --out whole")]
pub(super) struct Args {
    #[command(flatten)]
    shards: Shards,
    #[command(flatten)]
    view: View,
    /// How many trials to run at once [default: all cores]
    #[arg(short, long, value_name = "N")]
    jobs: Option<std::num::NonZeroUsize>,
}

pub(super) fn run(args: &Args, console: &Console) -> anyhow::Result<Status> {
    let mut run = args.shards.join(Run::combine)?;
    if args.view.method().needs_trials() && run.count(Outcome::Failed) > 0 {
        match with_evidence(&run, args, console) {
            Ok(Some(whole)) => run = whole,
            Ok(None) => console.warn("this ranking lacks the evidence of trials; to gather it, join the shards in a checkout of the sources that they tested"),
            Err(error) if interrupted() => return Err(error),
            Err(error) => console.warn(format!("this ranking lacks the evidence of trials, since {error:#}")),
        }
    }
    args.view.print(&run, Some(&args.shards.out), console)?;
    Ok(Status::findings_if(run.count(Outcome::Failed) > 0))
}

/// Shrinking and trials need the whole spectrum, so they follow the join. None if this is not the project.
fn with_evidence(joined: &Run, args: &Args, console: &Console) -> anyhow::Result<Option<Run>> {
    let (Some(origin), Ok(here)) = (&joined.origin, CargoFlags::default().project()) else {
        return Ok(None);
    };
    if origin.interrupted || here.fingerprint()? != origin.fingerprint {
        return Ok(None);
    }
    let mut making = Making::from_words(&origin.arguments)?;
    making.choice.storing.out = Some(here.folder.join(&args.shards.out));
    making.choice.running.jobs = args.jobs;
    making.choice.running.start_threads()?;
    let folder = here.root.join(&origin.folder).canonicalize_utf8()?;
    let mut engine = Engine::open(making.choice.project_in(&folder)?, &making.choice, console)?;
    engine.joined = Some(joined);
    making.make_with(engine, &args.view).map(Some)
}
