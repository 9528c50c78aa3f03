//! One build: the sources are rewritten into an overlay, and cargo compiles that through the wrapper.

mod adapter;
mod build_dir;
pub(crate) mod capture;
mod cargo;
mod doctests;
mod planning;
mod program;
mod redirects;
mod slots;
mod tests;

use crate::sources::Walk;
use crate::wrapper::{Unit, nested};
use crate::{Sandbox, SourceFile};
pub use adapter::{Call, CallKind};
use build_dir::BuildDir;
use camino::{Utf8Path, Utf8PathBuf};
use mergelens_instrument::{Mutation, ParseError, Plan, Source};
use std::collections::BTreeSet;
pub use tests::Wanted;

/// What a build is for. Each is kept apart, so that one never makes cargo redo another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Flavor {
    /// Probes.
    Coverage,
    /// Switches in the code that failing tests ran.
    Evidence,
    /// Switches everywhere.
    Mutation,
    /// The user's own code, with line tables for backtraces.
    Plain,
    /// The user's own code with one plain edit.
    Edited,
}

/// Gives a file's plan, with anything else that the caller wants to keep; or none to leave it as it is.
type Planner<'w, T> = Box<dyn Fn(&SourceFile, &Source) -> Option<(Plan, T)> + Sync + 'w>;

/// The project's sources with a plan for each, ready to build.
pub struct Rewritten<'w, T> {
    sandbox: &'w Sandbox,
    flavor: Flavor,
    optimize: bool,
    /// None for a plain build.
    planner: Option<Planner<'w, T>>,
    edit: Option<(Utf8PathBuf, String)>,
    /// Beside an edit: the other files' texts with their probes, and how many slots those need.
    probed: (Vec<(Utf8PathBuf, String)>, u32),
    walk: Walk<'w>,
    files: Vec<RewrittenFile<T>>,
    unparsed: Vec<(SourceFile, ParseError)>,
    /// The units of the builds so far.
    units: Vec<Unit>,
}

/// A file that has a plan.
#[non_exhaustive]
pub struct RewrittenFile<T> {
    /// The file.
    pub source: SourceFile,
    /// Its plan; after a build, without the edits that did not compile.
    pub plan: Plan,
    /// What to add to the plan's slot numbers.
    pub first_slot: u32,
    /// What the planner kept.
    pub extra: T,
}

/// The settings under which a file was compiled: one set for each crate that read it.
pub struct Compiled<'a>(Vec<&'a [String]>);

impl Compiled<'_> {
    /// Whether `check` holds under any of the sets. Never, for a file that no crate read. It gets a
    /// function that says whether a `cfg` name, with its value if it has one, is set.
    pub fn under_any(&self, check: impl Fn(&dyn Fn(&str, Option<&str>) -> bool) -> bool) -> bool {
        self.0.iter().any(|set| {
            check(&|name, value| {
                set.contains(
                    &value.map_or_else(|| name.to_owned(), |value| format!("{name}=\"{value}\"")),
                )
            })
        })
    }
}

impl Sandbox {
    /// Parses the sources and has `planner` plan each one's edits. With `optimize`, the workspace's own
    /// crates are optimized even in a debug profile, their checks kept.
    pub fn rewrite<'w, T: Send>(
        &'w self,
        flavor: Flavor,
        optimize: bool,
        planner: impl Fn(&SourceFile, &Source) -> Option<(Plan, T)> + Sync + 'w,
    ) -> Rewritten<'w, T> {
        let mut rewritten = Rewritten::new(self, flavor, optimize);
        rewritten.planner = Some(Box::new(planner));
        rewritten.plan();
        rewritten
    }

    /// The sources as they are, or with one file's text replaced.
    pub fn plain<T: Send>(
        &self,
        edit: Option<(&Utf8Path, String)>,
        optimize: bool,
    ) -> Rewritten<'_, T> {
        let flavor = if edit.is_some() {
            Flavor::Edited
        } else {
            Flavor::Plain
        };
        Rewritten {
            edit: edit.map(|(path, text)| (path.to_owned(), text)),
            ..Rewritten::new(self, flavor, optimize)
        }
    }
}

impl<'w, T: Send> Rewritten<'w, T> {
    fn new(sandbox: &'w Sandbox, flavor: Flavor, optimize: bool) -> Self {
        let walk = Walk::new(&sandbox.project, &sandbox.in_copy(&sandbox.project.root));
        Rewritten {
            sandbox,
            flavor,
            optimize,
            planner: None,
            edit: None,
            probed: Default::default(),
            walk,
            files: Vec::new(),
            unparsed: Vec::new(),
            units: Vec::new(),
        }
    }

    /// [`Sandbox::plain`] with a `mutation` of one file, or none. This build's probes stay in, under their
    /// numbers, so it must have been made. None if a test has started cargo, whose errors would quote them.
    pub fn edited(
        &self,
        path: &Utf8Path,
        mutation: Option<&Mutation>,
        optimize: bool,
    ) -> Option<Rewritten<'w, T>> {
        if nested::mark(&BuildDir::new(self).folder).exists() {
            return None;
        }
        let texts = self.files.iter().map(|file| {
            let mutation = mutation.filter(|_| file.source.path == path);
            let text = file.plan.render_edited(file.first_slot, mutation);
            (file.source.path.clone(), text)
        });
        let (mut edited, others): (Vec<_>, _) = texts.partition(|it| it.0 == path);
        Some(Rewritten {
            edit: Some(edited.pop()?),
            probed: (others, self.slots()),
            ..Rewritten::new(self.sandbox, Flavor::Edited, optimize)
        })
    }

    /// Whether the workspace's own crates are optimized whatever the profile.
    pub fn is_optimized(&self) -> bool {
        self.optimize
    }

    /// The files that have plans, in the order of their paths.
    pub fn files(&self) -> &[RewrittenFile<T>] {
        &self.files
    }

    /// The files that cannot be parsed.
    pub fn unparsed(&self) -> impl Iterator<Item = (&SourceFile, &ParseError)> {
        self.unparsed.iter().map(|(file, error)| (file, error))
    }

    /// Whether a `mod` item, or a build so far, has led to this file.
    pub fn knows(&self, path: &Utf8Path) -> bool {
        self.walk.has_seen(path)
    }

    /// How a file was compiled with its edits in the builds so far.
    pub fn compiled(&self, path: &Utf8Path) -> Compiled<'_> {
        let readers = self
            .units
            .iter()
            .filter(|unit| unit.files.iter().any(|file| file == path));
        Compiled(
            readers
                .map(|unit| unit.cfg.as_deref().unwrap_or_default())
                .collect(),
        )
    }

    /// Whether the builds so far have read a file of the product by a path that cannot be redirected.
    pub fn is_compiled_unedited(&self, path: &Utf8Path) -> bool {
        let product = self.units.iter().filter(|unit| unit.product);
        product
            .flat_map(|unit| &unit.plain_files)
            .any(|file| file == path)
    }

    /// Files other than test code that got no edits though they might have: path, line and reason.
    pub fn left_as_they_are(&self) -> Vec<(Utf8PathBuf, u32, String)> {
        // Before any build, every file may be one that the compiler reads.
        let was_read = |file: &SourceFile| {
            !file.test_only && (self.units.is_empty() || !self.compiled(&file.path).0.is_empty())
        };
        let unparsed = self.unparsed.iter().filter(|(file, _)| was_read(file));
        let unparsed = unparsed.map(|(file, error)| {
            (
                file.path.clone(),
                error.line,
                format!("the file cannot be parsed: {}", error.message),
            )
        });
        let product = self.units.iter().filter(|unit| unit.product);
        let plain: BTreeSet<_> = product.flat_map(|unit| &unit.plain_files).collect();
        let reason = "the compiler reads this file by a path that cannot be redirected";
        unparsed
            .chain(
                plain
                    .into_iter()
                    .map(|path| (path.clone(), 1, reason.to_owned())),
            )
            .collect()
    }
}
