//! What cargo knows about the project, learnt without changing anything.

use crate::cargo_config::{CargoConfig, Variable};
use crate::error::{Error, IoContext};
use crate::process::{self, Limits};
use crate::sys::RealPath;
use crate::{Selection, package_spec, paths};
use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::{Metadata, Target};
use std::collections::BTreeSet;
use std::process::Command;

/// A cargo workspace and the part of it that was chosen.
#[derive(Clone, Debug)]
pub struct Project {
    /// The workspace root, which reported paths start from.
    pub root: Utf8PathBuf,
    /// Cargo's target directory.
    pub target_dir: Utf8PathBuf,
    /// The workspace's members.
    pub packages: Vec<Package>,
    /// `[workspace.metadata]`
    pub metadata: serde_json::Value,
    /// Where cargo is run, which decides the toolchain and the config files.
    pub folder: Utf8PathBuf,
    pub(crate) selection: Selection,
    pub(crate) config: CargoConfig,
    pub(crate) manifest: Utf8PathBuf,
    pub(crate) build_dir: Utf8PathBuf,
    /// The innermost folder that holds the root and every member.
    pub(crate) base: Utf8PathBuf,
    /// The folders of the packages that the manifests and the config name by path, members included.
    pub(crate) path_dependencies: BTreeSet<Utf8PathBuf>,
    /// Whether nothing that we build would replace a file of the user's in their build directory.
    pub(crate) can_share_builds: bool,
}

/// A member of the workspace.
#[derive(Clone, Debug)]
pub struct Package {
    /// Its name.
    pub name: String,
    /// Whether its tests are among those chosen.
    pub selected: bool,
    /// `[package.metadata]`
    pub metadata: serde_json::Value,
    /// Whether its code also runs inside the compiler or a build script, where no switch reaches.
    pub runs_at_build_time: bool,
    /// Whether it is not chosen, and other members use it for their tests alone.
    pub is_test_helper: bool,
    pub(crate) manifest: Utf8PathBuf,
    pub(crate) targets: Vec<Target>,
    /// Names it to cargo, even beside a dependency on another version of it.
    pub(crate) spec: String,
}

impl Project {
    /// Finds the project that `cargo test` would work on in `folder`.
    pub fn find(folder: &Utf8Path, selection: Selection) -> Result<Project, Error> {
        // `/tmp` is a link on macOS, and on Windows a folder has many spellings.
        let folder = &folder.real_path().unwrap_or_else(|_| folder.to_owned());
        let manifest = match &selection.manifest_path {
            // Cargo would keep a link in the path, and the project would then have two names.
            Some(path) => {
                let path = folder.join(path);
                let real = path
                    .parent()
                    .and_then(|parent| Some(parent.real_path().ok()?.join(path.file_name()?)));
                real.unwrap_or(path)
            }
            None => folder
                .ancestors()
                .map(|ancestor| ancestor.join("Cargo.toml"))
                .find(|manifest| manifest.is_file())
                .ok_or_else(|| Error::NoProject(folder.to_owned()))?,
        };
        // Without dependencies cargo resolves nothing, and so writes no lock file.
        let mut command = cargo(folder);
        command.args([
            "metadata",
            "--no-deps",
            "--format-version=1",
            "--manifest-path",
            manifest.as_str(),
        ]);
        command.args(selection.config_flags());
        command.envs(selection.target_dir().map(|it| ("CARGO_TARGET_DIR", it)));
        let finished = process::run(
            &mut command,
            b"",
            &Limits {
                output: usize::MAX,
                ..Limits::default()
            },
        )?;
        if !finished.exit.success() {
            return Err(Error::Refused(finished.stderr.text().trim_end().to_owned()));
        }
        let metadata: Metadata =
            serde_json::from_slice(&finished.stdout.bytes).map_err(|error| {
                Error::Unexpected(format!("the output of `cargo metadata`: {error}"))
            })?;
        let packages = packages(&metadata, &selection)?;
        let config = CargoConfig::ask(folder, &selection.config_flags())?;
        let mut path_dependencies = path_dependencies(&metadata);
        path_dependencies.extend(config.patches().map(|(_, folder)| folder));
        let can_share_builds = can_share_builds(&metadata, &path_dependencies);
        let root = metadata.workspace_root;
        let holds_all = |folder: &&Utf8Path| {
            packages
                .iter()
                .all(|package| package.manifest.starts_with(folder))
        };
        let base = root.ancestors().find(holds_all).unwrap_or(&root).to_owned();
        let target_dir = paths::normalize(&metadata.target_directory);
        let mut project = Project {
            build_dir: metadata
                .build_directory
                .map_or_else(|| target_dir.clone(), |dir| paths::normalize(&dir)),
            metadata: metadata.workspace_metadata,
            folder: folder.to_owned(),
            root,
            target_dir,
            packages,
            selection,
            config,
            manifest,
            base,
            path_dependencies,
            can_share_builds,
        };
        // A build script gets its variables from cargo alone, and so as every dependency does.
        let mut targets = project.packages.iter().flat_map(|it| &it.targets);
        if targets.any(Target::is_custom_build) && project.path_variables().next().is_some() {
            project.can_share_builds = false;
        }
        Ok(project)
    }

    /// The value of an environment variable as `cargo test` would give it to a test: ours, or the one
    /// under `[env]`.
    pub fn test_variable(&self, name: &str) -> Option<String> {
        let configured = self.config.variables().find(|it| it.name == name);
        (configured.map(|it| it.value)).or_else(|| std::env::var(name).ok())
    }

    /// The variables under `[env]` that name a place in the project.
    pub(crate) fn path_variables(&self) -> impl Iterator<Item = Variable<'_>> {
        self.config.variables().filter(|variable| {
            let path = Utf8Path::new(&variable.value);
            path.starts_with(&self.base) && !path.starts_with(&self.target_dir)
        })
    }

    /// What it was found with.
    pub fn selection(&self) -> &Selection {
        &self.selection
    }

    /// The packages whose tests were chosen.
    pub fn selected(&self) -> impl Iterator<Item = &Package> {
        self.packages.iter().filter(|package| package.selected)
    }

    /// The one chosen package that has a library, which is what a call sees.
    pub fn library_package(&self) -> Result<&Package, Error> {
        match self
            .selected()
            .filter(|package| package.library().is_some())
            .collect::<Vec<_>>()[..]
        {
            [package] => Ok(package),
            ref others => Err(Error::NotOneLibrary(
                others.iter().map(|package| package.name.clone()).collect(),
            )),
        }
    }

    /// The way from the root to the folder where cargo is run.
    pub fn folder_from_root(&self) -> Utf8PathBuf {
        paths::relative(&self.folder, &self.root)
    }

    /// Whether the target directory is a folder inside the project that is no part of its sources.
    pub(crate) fn holds_target_dir(&self) -> bool {
        let is_inside = |package: &Package| package.folder().starts_with(&self.target_dir);
        let parent = self.target_dir.parent().unwrap_or(&self.target_dir);
        parent.starts_with(&self.base)
            && !self.packages.iter().any(is_inside)
            && !(parent.real_path()).is_ok_and(|real| real != parent)
    }

    /// The package whose folder holds a file, given from the root.
    pub fn package_of(&self, path: &Utf8Path) -> Option<&Package> {
        let path = paths::normalize(&self.root.join(path));
        let holders = self
            .packages
            .iter()
            .filter(|package| path.starts_with(package.folder()));
        holders.max_by_key(|package| package.folder().as_str().len())
    }
}

impl Package {
    pub(crate) fn folder(&self) -> &Utf8Path {
        self.manifest.parent().unwrap_or(&self.manifest)
    }

    /// The library that other crates can link.
    pub(crate) fn library(&self) -> Option<&Target> {
        self.targets
            .iter()
            .find(|target| target.is_lib() || target.is_rlib() || target.is_dylib())
    }

    /// The name by which other crates use its library, if it has one.
    pub fn library_name(&self) -> Option<String> {
        self.library().map(|library| library.name.replace('-', "_"))
    }

    pub(crate) fn read_manifest(path: &Utf8Path) -> Result<toml::Table, Error> {
        mergelens_coverage_data::text::read(path)
            .to("read", path)?
            .parse()
            .map_err(|error| Error::Unexpected(format!("{path}: {error}")))
    }
}

pub(crate) fn cargo(folder: &Utf8Path) -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command
        .current_dir(folder)
        .env("CARGO_TERM_COLOR", "never")
        .env("CARGO_TERM_QUIET", "false");
    command
}

fn packages(metadata: &Metadata, selection: &Selection) -> Result<Vec<Package>, Error> {
    let members = &metadata.packages;
    if let Some(name) = selection.packages.iter().find(|spec| {
        !members
            .iter()
            .any(|member| package_spec::names(spec, member))
    }) {
        let known = members
            .iter()
            .map(|member| member.name.to_string())
            .collect();
        return Err(Error::UnknownPackage {
            name: name.clone(),
            known,
        });
    }
    let is_selected = |member: &cargo_metadata::Package| {
        if selection.workspace {
            !selection
                .exclude
                .iter()
                .any(|spec| package_spec::names(spec, member))
        } else if selection.packages.is_empty() {
            metadata.workspace_default_members.contains(&member.id)
        } else {
            selection
                .packages
                .iter()
                .any(|spec| package_spec::names(spec, member))
        }
    };
    let at_build_time = build_time_members(members, is_selected);
    let describe = |member: &cargo_metadata::Package| Package {
        name: member.name.to_string(),
        selected: is_selected(member),
        metadata: member.metadata.clone(),
        runs_at_build_time: at_build_time.contains(&member.name.as_str()),
        is_test_helper: !is_selected(member) && is_only_for_tests(members, member),
        manifest: member.manifest_path.clone(),
        targets: member.targets.clone(),
        spec: format!("{}@{}", member.name, member.version),
    };
    Ok(members.iter().map(describe).collect())
}

fn path_dependencies(metadata: &Metadata) -> BTreeSet<Utf8PathBuf> {
    let root = &metadata.workspace_root;
    let manifest = Package::read_manifest(&root.join("Cargo.toml")).unwrap_or_default();
    let sources = manifest.get("patch").and_then(toml::Value::as_table);
    let patches = (sources.into_iter().flat_map(toml::Table::values))
        .chain(manifest.get("replace"))
        .filter_map(toml::Value::as_table)
        .flat_map(toml::Table::values)
        .filter_map(|patch| Some(paths::normalize(&root.join(patch.get("path")?.as_str()?))));
    let dependencies = metadata
        .packages
        .iter()
        .flat_map(|member| &member.dependencies);
    dependencies
        .filter_map(|it| it.path.clone())
        .chain(patches)
        .collect()
}

/// Our wrapper's path sets the members' files apart from the user's, with two exceptions. A dynamic
/// library's name has no hash at all, nor has a program's on Windows. And a package below the root that is no member is not wrapped,
/// so its copy would pass for the original, with the copy's paths compiled in.
fn can_share_builds(metadata: &Metadata, by_path: &BTreeSet<Utf8PathBuf>) -> bool {
    let root = &metadata.workspace_root;
    let members = &metadata.packages;
    let mut targets = members.iter().flat_map(|member| &member.targets);
    let is_non_member = |folder: &Utf8PathBuf| {
        let manifest = folder.join("Cargo.toml");
        folder.starts_with(root) && members.iter().all(|it| it.manifest_path != manifest)
    };
    !cfg!(windows)
        && !targets.any(|target| target.is_cdylib() || target.is_dylib())
        && !by_path.iter().any(is_non_member)
}

fn is_only_for_tests(
    members: &[cargo_metadata::Package],
    member: &cargo_metadata::Package,
) -> bool {
    let all = members.iter().flat_map(|it| &it.dependencies);
    let mut uses = all.filter(|it| member.name == it.name).peekable();
    uses.peek().is_some() && uses.all(|it| it.kind == cargo_metadata::DependencyKind::Development)
}

/// The members that a build of the selected ones runs as proc macros or uses as build dependencies,
/// and the members that those use.
fn build_time_members(
    members: &[cargo_metadata::Package],
    is_selected: impl Fn(&cargo_metadata::Package) -> bool,
) -> BTreeSet<&str> {
    use cargo_metadata::DependencyKind::{Build, Development};
    // Through a package that is no member, any of them may be reached.
    let is_member = |name: &str| members.iter().any(|it| it.name == name);
    let mut dependencies = members.iter().flat_map(|it| &it.dependencies);
    let may_reach_all = dependencies.any(|it| it.path.is_some() && !is_member(&it.name));
    let roots = members.iter().filter(|it| may_reach_all || is_selected(it));
    let mut pending: Vec<_> = roots.map(|member| (member, false)).collect();
    let mut seen = BTreeSet::new();
    while let Some((member, at_build_time)) = pending.pop() {
        let at_build_time = at_build_time || member.targets.iter().any(Target::is_proc_macro);
        if !seen.insert((member.name.as_str(), at_build_time)) {
            continue;
        }
        for dependency in member.dependencies.iter().filter(|it| it.path.is_some()) {
            let at_build_time = match dependency.kind {
                Development if !is_selected(member) => continue,
                Development => false,
                kind => at_build_time || kind == Build,
            };
            let named = members.iter().filter(|it| it.name == dependency.name);
            pending.extend(named.map(|it| (it, at_build_time)));
        }
    }
    let at_build_time = seen.into_iter().filter(|(_, at_build_time)| *at_build_time);
    at_build_time.map(|(name, _)| name).collect()
}
