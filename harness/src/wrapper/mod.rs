//! The compiler wrapper. Cargo calls it for each workspace member, and it compiles the overlay in
//! place of the copy. Where one of our edits does not compile, it takes that edit out and tries
//! again, so that cargo runs once however many edits fail.

mod blame;
mod invocation;
mod message;
pub(crate) mod nested;
mod plans;
mod runtime;
pub(crate) mod rustdoc;
mod unit;

use crate::error::{Error, IoContext};
use crate::tree::overlay;
use crate::{paths, sys};
use blame::Diagnostic;
use camino::{Utf8Path, Utf8PathBuf};
use invocation::Invocation;
use message::Message;
pub(crate) use plans::Plans;
pub(crate) use runtime::source_hash;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, ExitCode, Stdio};
pub(crate) use unit::Unit;

/// The name of the link by which cargo calls us.
pub(crate) const NAME: &str = sys::program_name!("mergelens-rustc");
/// The same, where we take the place of the user's `build.rustc-wrapper`.
pub(crate) const OUTER: &str = sys::program_name!("mergelens-outer");
/// All the names that cargo may call us by in a build's folder.
pub(crate) const LINKS: [&str; 4] = [NAME, OUTER, nested::NAME, rustdoc::NAME];
/// How the system's words for it start, in any tool's message.
pub(crate) const DISK_FULL: &str = "No space left on device";
/// The crate that answers calls.
pub(crate) const ADAPTER: &str = "mergelens_adapter";

/// Type errors hide borrow errors, so two failing rounds are usual. After this many, or when no edit
/// is to blame, we check that the user's own code compiles.
const ROUNDS_BEFORE_PLAIN_CHECK: u32 = 3;
/// After this many rounds, files with errors lose all their edits.
const MAX_ROUNDS: u32 = 12;
/// The compiler's stack, once it has crashed: it recurses over our edits, which nest several levels for
/// each operator of a long expression. Not at first, since each of its threads reserves this much.
const LARGE_STACK: usize = 512 << 20;

/// What the wrapper must know, kept beside its link.
#[derive(Serialize, Deserialize)]
pub(crate) struct Config {
    pub(crate) copy_base: Utf8PathBuf,
    pub(crate) overlay_base: Utf8PathBuf,
    /// The way from either base to its workspace root.
    pub(crate) root: Utf8PathBuf,
    /// The members' folders in the copy, and the platform that they are built for.
    pub(crate) members: Vec<Utf8PathBuf>,
    pub(crate) triple: String,
    /// The first slot of each file that has a plan.
    pub(crate) first_slots: BTreeMap<Utf8PathBuf, u32>,
    pub(crate) runtimes: Utf8PathBuf,
    pub(crate) map_variable: String,
    pub(crate) map_links: Utf8PathBuf,
    /// The user's own workspace wrapper.
    pub(crate) next: Option<Utf8PathBuf>,
    /// The user's wrapper for all crates.
    pub(crate) outer: Option<Utf8PathBuf>,
    /// What the copy's paths have in front of the original's.
    pub(crate) prefix: Utf8PathBuf,
    /// The variables that name a place in the project, with that place in the copy.
    pub(crate) path_variables: Vec<(String, String)>,
    pub(crate) rustdoc: Utf8PathBuf,
    /// For `CARGO_TARGET_TMPDIR`, which cargo would put in the user's build directory.
    pub(crate) temporary: Utf8PathBuf,
    /// Whether the overlay holds no switches and no untried probes, so that errors are not ours to fix.
    pub(crate) plain: bool,
    /// The files that hold a plain edit, or probes beside it.
    pub(crate) edited: Vec<Utf8PathBuf>,
    /// Whether it holds no plain edit either.
    pub(crate) original: bool,
    pub(crate) optimize: bool,
    pub(crate) backtraces: bool,
    pub(crate) incremental: bool,
    /// Whether edits are likely to fail. A package's units then take turns at finding them.
    pub(crate) expect_errors: bool,
}

impl Config {
    pub(crate) fn path(folder: &Utf8Path) -> Utf8PathBuf {
        folder.join("config")
    }

    /// A file that every unit depends on: touching it makes cargo build them all again.
    pub(crate) fn epoch(folder: &Utf8Path) -> Utf8PathBuf {
        folder.join("epoch")
    }

    pub(crate) fn copy_root(&self) -> Utf8PathBuf {
        paths::normalize(&self.copy_base.join(&self.root))
    }

    pub(crate) fn overlay_root(&self) -> Utf8PathBuf {
        paths::normalize(&self.overlay_base.join(&self.root))
    }

    /// The place in the overlay of a file given from the root.
    pub(crate) fn overlaid(&self, path: &Utf8Path) -> Utf8PathBuf {
        paths::normalize(&self.overlay_root().join(path))
    }

    /// Whether this file of the overlay has a text of ours.
    fn is_edited(&self, path: &std::path::Path) -> bool {
        let file = path.to_str().and_then(|path| self.overlay_file(path));
        let is_file = |ours: &Utf8PathBuf| {
            (file.as_ref()).is_some_and(|it| it.as_str().eq_ignore_ascii_case(ours.as_str()))
        };
        self.first_slots.keys().chain(&self.edited).any(is_file)
    }

    /// The user's wrappers, in the order in which cargo would put them before the compiler.
    fn wrappers(&self) -> impl Iterator<Item = OsString> {
        self.outer.iter().chain(&self.next).map(OsString::from)
    }

    /// The variables that the compiler gets other values for than cargo gave, with those values.
    fn redirected(&self) -> impl Iterator<Item = (&str, String)> {
        let places = self.path_variables.iter();
        let places = places.map(|(name, value)| (name.as_str(), value.clone()));
        let name = "CARGO_TARGET_TMPDIR";
        places.chain(std::env::var_os(name).map(|_| (name, self.temporary.to_string())))
    }

    /// The path from the root of a file that the compiler names, if it read it from the overlay.
    fn overlay_file(&self, name: &str) -> Option<Utf8PathBuf> {
        let path = self.overlaid(name.as_ref());
        path.starts_with(&self.overlay_base)
            .then(|| paths::relative(&path, &self.overlay_root()))
    }
}

pub(crate) fn main(folder: &Utf8Path, arguments: Vec<OsString>) -> Result<ExitCode, Error> {
    let config: Config = paths::load(Config::path(folder))?;
    match Invocation::parse(&arguments, &config, folder).filter(Invocation::is_member) {
        Some(invocation) if !invocation.is_build_script() => compile(&invocation, &config, folder),
        other => {
            if let Some(build_script) = other {
                Unit::without_sources(&build_script).save(folder)?;
            }
            become_program(config.wrappers().chain(arguments))
        }
    }
}

/// A cache such as sccache must not stand between cargo and us: it would look at the copy, and answer
/// with a build of other edits. So members get the user's wrapper between us and the compiler instead.
pub(crate) fn outer(folder: &Utf8Path, mut arguments: Vec<OsString>) -> Result<ExitCode, Error> {
    if arguments
        .first()
        .is_some_and(|it| folder.join(NAME) == std::path::Path::new(it))
    {
        return main(folder, arguments.split_off(1));
    }
    let config: Config = paths::load(Config::path(folder))?;
    become_program(
        config
            .outer
            .map(OsString::from)
            .into_iter()
            .chain(arguments),
    )
}

fn become_program(mut words: impl Iterator<Item = OsString>) -> Result<ExitCode, Error> {
    let program = words.next().unwrap_or_default();
    let mut command = Command::new(&program);
    // A cache hashes every `CARGO_` variable, and with ours would never know a dependency again.
    for (name, _) in std::env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_TARGET_") && text.ends_with("_RUNNER") {
            command.env_remove(&name);
        }
    }
    Err(sys::replace_this_process(command.args(words))).to("run", &program)
}

fn compile(invocation: &Invocation, config: &Config, folder: &Utf8Path) -> Result<ExitCode, Error> {
    let runtime = runtime::provide(invocation, config)?;
    if std::env::var_os("OUT_DIR").is_some() {
        overlay::link_new(
            config.copy_base.as_std_path(),
            config.overlay_base.as_std_path(),
            &|path| config.is_edited(path),
        )?;
    }
    let plans = Plans::new(folder, config);
    let package = std::env::var("CARGO_PKG_NAME").unwrap_or_default();
    let lock_package = || paths::lock(&folder.join(format!("{package}.turn")));
    let mut turn = (config.expect_errors && invocation.compiles_product())
        .then(lock_package)
        .transpose()?;
    let mut plain_compiles = false;
    let mut unexplained = 0;
    let mut stack = None;
    for round in 0.. {
        let version = plans.version();
        let mut command = invocation.on_overlay(&runtime);
        command.envs(stack.map(|size: usize| ("RUST_MIN_STACK", size.to_string())));
        let Err(output) = attempt(command, &mut turn)? else {
            Unit::from_overlay(invocation, config, folder)?.save(folder)?;
            return Ok(ExitCode::SUCCESS);
        };
        let is_full = output.contains(DISK_FULL) || sys::is_full(&invocation.out_dir);
        if config.plain || is_full || (invocation.is_adapter() && !output.contains("__rt")) {
            return fail_with(&output, config);
        }
        let errors = Diagnostic::errors(&output);
        if errors.is_empty() && stack.replace(LARGE_STACK).is_none() {
            continue;
        }
        let blamed = plans.change(version, |plans| match round < MAX_ROUNDS {
            true => blame::withdraw_edits(plans, &errors),
            false => Ok(false),
        })?;
        if !plain_compiles && (!blamed || round == ROUNDS_BEFORE_PLAIN_CHECK) {
            if let Err(output) = attempt_quietly(invocation.on_copy(&runtime))? {
                return fail_with(&output, config);
            }
            plain_compiles = true;
        }
        if !blamed {
            let read = invocation.files_read(config);
            if !plans.change(version, |plans| {
                blame::withdraw_widely(plans, &errors, &read, unexplained)
            })? {
                break;
            }
            unexplained += 1;
        }
    }
    // The overlay itself is at fault, as when `..` leads out of a linked folder.
    match attempt(invocation.on_copy(&runtime), &mut turn)? {
        Ok(()) => Unit::from_copy(invocation, config, folder)?
            .save(folder)
            .map(|()| ExitCode::SUCCESS),
        Err(output) => fail_with(&output, config),
    }
}

/// Runs the compiler, and on failure gives what it said. Only its notices of finished files are passed
/// on, at once, since cargo starts dependents on them; by then no edit can fail, so the turn ends.
fn attempt(mut command: Command, turn: &mut Option<File>) -> Result<Result<(), String>, Error> {
    let program = command.get_program().to_owned();
    let mut child = command.stderr(Stdio::piped()).spawn().to("run", &program)?;
    let mut said = String::new();
    for line in child
        .stderr
        .take()
        .into_iter()
        .flat_map(|stderr| BufReader::new(stderr).split(b'\n'))
    {
        let line =
            String::from_utf8_lossy(&line.to("read the output of", &program)?).into_owned() + "\n";
        match Message::of(&line) {
            Message::EndlessConstant(error) => {
                // An ordinary build stops here, and with its lints capped the compiler would not.
                child.kill().to("stop", &program)?;
                said.push_str(&error);
            }
            Message::Other => said.push_str(&line),
            Message::DepInfo => {}
            Message::Artifact => {
                std::io::stderr()
                    .write_all(line.as_bytes())
                    .to("pass on the output of", &program)?;
                *turn = None;
            }
        }
    }
    Ok(if child.wait().to("wait for", &program)?.success() {
        Ok(())
    } else {
        Err(said)
    })
}

/// Compiles to a folder of its own, so that nothing can mistake the output for ours.
fn attempt_quietly(command: Command) -> Result<Result<(), String>, Error> {
    let scratch = tempfile::tempdir().to("create a folder in", std::env::temp_dir())?;
    let output = Invocation::redirect(&command, scratch.path())
        .output()
        .to("run", command.get_program())?;
    let said = String::from_utf8_lossy(&output.stderr);
    let said = said
        .lines()
        .filter(|line| !matches!(Message::of(line), Message::Artifact | Message::DepInfo));
    Ok(if output.status.success() {
        Ok(())
    } else {
        Err(said.flat_map(|line| [line, "\n"]).collect())
    })
}

fn fail_with(output: &str, config: &Config) -> Result<ExitCode, Error> {
    pass_on(output, config).map(|()| ExitCode::FAILURE)
}

/// Gives cargo what the compiler said, in which the overlay's files go by their names in the copy.
fn pass_on(output: &str, config: &Config) -> Result<(), Error> {
    // Most of it is JSON, in which a backslash is doubled.
    let bases = [&config.overlay_base, &config.copy_base];
    let [overlay, copy] = bases.map(|base| base.as_str().replace('\\', "\\\\"));
    let output = output.replace(&overlay, &copy);
    std::io::stderr()
        .write_all(output.as_bytes())
        .to("write", "the compiler's output")
}
