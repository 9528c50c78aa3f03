//! The wrapper for a cargo that a test starts, as trybuild does, or a test of `cargo run`.
//!
//! A member is compiled from the overlay there too, in whichever workspace, so that the test sees the
//! probes and the mutant. Three things need care:
//!
//! - Cargo's cache knows nothing of us. So a crate's dep-info names a variable that differs between our
//!   builds, and if a macro or build script may run a switched mutant, one that differs between runs.
//! - Errors quote the libraries that they are about, and tests compare them. So each library with
//!   probes has a plain twin, and a crate that fails gets its errors from compiling against the twins.
//! - Compiling takes time that the unmutated run, with its warm cache, did not. So the harness is told.

use super::{Config, Invocation, attempt_quietly, become_program, compile};
use crate::error::{Error, IoContext};
use crate::{paths, sys};
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use std::ffi::OsString;
use std::io::Write;
use std::process::{Command, ExitCode, Stdio};

/// The name of the link by which cargo calls us.
pub(crate) const NAME: &str = sys::program_name!("mergelens-nested");
/// The folder for twins, beside the libraries that they stand for.
const TWINS: &str = "mergelens-plain";

/// How a crate holds a member's code. It is noted beside each library, for those that use it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Holds {
    /// It is a member, or links one.
    Code,
    /// A member's code may also run while a user of this crate is compiled.
    Macro,
}

/// What a test needs in its environment for a build of its own to come here.
pub(crate) fn environment(config: &Config, folder: &Utf8Path) -> Vec<(OsString, OsString)> {
    let mut variables = vec![
        ("RUSTC_WRAPPER".into(), folder.join(NAME).into()),
        (
            build_variable(config).into(),
            paths::short_hash(folder.as_str()).into(),
        ),
    ];
    // This path is part of the names of cargo's files, so each build of ours keeps its own.
    if !config.original {
        let wrapper = folder.join(super::NAME);
        variables.push(("RUSTC_WORKSPACE_WRAPPER".into(), wrapper.into()));
    }
    variables
}

fn build_variable(config: &Config) -> String {
    format!("{}_BUILD", config.map_variable)
}

/// Holds a path that is new for each run of a test. The file is made if the test compiles anything.
pub(crate) fn run_variable(map_variable: &str) -> String {
    format!("{map_variable}_RUN")
}

/// The file that exists once a test of the build in `folder` has compiled a member.
pub(crate) fn mark(folder: &Utf8Path) -> Utf8PathBuf {
    folder.join("nested")
}

pub(crate) fn main(folder: &Utf8Path, mut arguments: Vec<OsString>) -> Result<ExitCode, Error> {
    let config: Config = paths::load(Config::path(folder))?;
    let ours = folder.join(super::NAME);
    if arguments.first().is_some_and(|it| it == ours.as_os_str()) {
        arguments.splice(..1, config.next.iter().map(OsString::from));
    }
    arguments.splice(..0, config.outer.iter().map(OsString::from));
    let is_flag = |word: &OsString| matches!(word.as_encoded_bytes(), [b'-' | b'@', ..]);
    let (programs, flags) = arguments.split_at(arguments.iter().position(is_flag).unwrap_or(0));
    let from_compiler = &arguments[programs.len().saturating_sub(1)..];
    let Some(mut invocation) = Invocation::parse(from_compiler, &config, folder) else {
        return become_program(arguments.into_iter());
    };
    invocation.nested = true;
    let run_variable = run_variable(&config.map_variable);
    if let Some(path) = std::env::var_os(&run_variable) {
        // The test may have outlived its folder.
        let _ = std::fs::write(path, "");
    }

    let is_member = invocation.is_member() && !invocation.is_build_script();
    if is_member {
        paths::update(mark(folder), "")?;
    }
    let notes = invocation.dependencies().map(note_of);
    let used: Option<Holds> = notes.flat_map(paths::load).max();
    let Some(holds) = used.max(is_member.then_some(Holds::Code)) else {
        return become_program(arguments.into_iter());
    };
    let compiler = Compiler {
        programs,
        flags,
        invocation: &invocation,
        config: &config,
    };
    compiler.prepare_for_users(holds)?;
    // What is only checked never runs, and so needs no probes.
    let gets_edits = is_member && !config.original && (config.plain || invocation.links());
    let status = match gets_edits {
        true => compile(&invocation, &config, folder)?,
        false => compiler.run_unchanged()?,
    };
    if status == ExitCode::SUCCESS {
        let ran_mutants = used == Some(Holds::Macro) || invocation.is_build_script();
        let per_run = (ran_mutants && !config.plain).then_some(run_variable);
        depend_on(
            &invocation,
            per_run.into_iter().chain([build_variable(&config)]),
        )?;
    }
    Ok(status)
}

/// One call of the compiler, with any wrappers before it.
struct Compiler<'a> {
    programs: &'a [OsString],
    flags: &'a [OsString],
    invocation: &'a Invocation<'a>,
    config: &'a Config,
}

impl Compiler<'_> {
    fn command(&self) -> Command {
        let mut programs = self.programs.iter();
        let mut command = Command::new(programs.next().cloned().unwrap_or_default());
        command.args(programs);
        command
    }

    /// This comes first, since cargo starts a library's users before the library is finished.
    fn prepare_for_users(&self, holds: Holds) -> Result<(), Error> {
        let invocation = self.invocation;
        let note = note_of(&invocation.library("rlib"));
        if invocation.has_type("proc-macro") {
            return paths::save(note, &Holds::Macro);
        } else if !invocation.has_type("lib") && !invocation.has_type("rlib") {
            return Ok(());
        }
        if !self.config.plain && invocation.links() {
            let twins = invocation.out_dir.join(TWINS);
            paths::create_folder(&twins)?;
            // If it does not compile, the library itself will say so.
            let mut twin = Invocation::redirect(&self.against_twins(), twins.as_std_path());
            twin.output().to("run", &invocation.rustc)?;
        }
        paths::save(note, &holds)
    }

    fn against_twins(&self) -> Command {
        let mut command = self.command();
        command.args(self.invocation.with_dependencies_from(TWINS));
        command
    }

    fn run_unchanged(&self) -> Result<ExitCode, Error> {
        let mut command = self.command();
        command.args(self.flags).stdout(Stdio::inherit());
        let output = command.output().to("run", &self.invocation.rustc)?;
        let mut said = String::from_utf8_lossy(&output.stderr).into_owned();
        if !output.status.success() && !self.config.plain && self.invocation.links() {
            said = attempt_quietly(self.against_twins())?.err().unwrap_or(said);
        }
        super::pass_on(&said, self.config)?;
        Ok(ExitCode::from(u8::from(!output.status.success())))
    }
}

fn note_of(library: &Utf8Path) -> Utf8PathBuf {
    library.with_extension("mergelens")
}

/// Makes cargo compile the crate again when one of these variables has changed.
fn depend_on(invocation: &Invocation, names: impl Iterator<Item = String>) -> Result<(), Error> {
    let lines: String = names
        .map(|name| super::unit::variable_line(&name))
        .collect();
    let path = invocation.dep_info();
    let file = std::fs::File::options().append(true).open(&path);
    file.and_then(|mut file| file.write_all(lines.as_bytes()))
        .to("write", &path)
}
