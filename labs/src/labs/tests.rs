//! What must hold for every lab and seed. That each can be solved is shown by `tests/run.py`.

use crate::faults::{pool, switched};
use crate::project::Project;
use crate::{Lab, Tools};
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

pub(super) static TOOLS: LazyLock<Tools> = LazyLock::new(|| {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../subject");
    let entries = walkdir::WalkDir::new(root.join("src"))
        .into_iter()
        .flatten();
    let source = |entry: walkdir::DirEntry| {
        let text = std::fs::read_to_string(entry.path()).ok()?;
        let name = entry.path().strip_prefix(&root).ok()?.to_str()?.to_owned();
        Some((&*name.leak(), &*text.leak()))
    };
    Tools::new(
        entries.filter_map(source).collect::<Vec<_>>().leak(),
        "localize".into(),
    )
});

#[test]
fn every_lab_has_100_points_and_a_whole_starter() {
    for lab in Lab::all() {
        assert_eq!(lab.tasks.iter().map(|(_, points)| points).sum::<u32>(), 100);
        let project = lab.project("a", &TOOLS);
        for file in lab.own_files {
            assert_ne!(project.text(file), "", "{} lacks {file}", lab.name);
        }
        for heading in ["## Goals", "## Background", "## Tasks", "## Questions"] {
            assert!(
                project.text("README.md").contains(heading),
                "{}: {heading}",
                lab.name
            );
        }
        let handout = project.text("README.md");
        let minutes = handout.lines().filter_map(|line| {
            line.strip_suffix(" minutes)")?
                .rsplit('(')
                .next()?
                .parse::<u32>()
                .ok()
        });
        assert_eq!(minutes.sum::<u32>(), lab.minutes, "{}", lab.name);
        for (name, text) in project
            .files()
            .filter(|(name, _)| !name.starts_with("src/collab"))
        {
            assert!(!text.contains("{{"), "{}: {name} has a gap", lab.name);
            assert!(
                !name.starts_with("src/") || !text.contains("#[test]"),
                "{name}"
            );
        }
    }
}

#[test]
fn a_seed_gives_one_variant_and_other_seeds_give_others() {
    for lab in Lab::all() {
        assert_eq!(lab.project("a", &TOOLS), lab.project("a", &TOOLS));
        let variant = |seed: u32| {
            let project = lab.variant(&seed.to_string()).project(&TOOLS);
            project
                .files()
                .map(|(_, text)| text.as_str())
                .collect::<String>()
        };
        assert_eq!(
            (0..40).map(variant).collect::<BTreeSet<_>>().len(),
            40,
            "{}",
            lab.name
        );
    }
}

/// A change to the subject must not break a fault that only some seeds draw.
#[test]
fn every_pool_fits_the_subject_and_compiles() {
    let merging = [
        super::random::POOL,
        super::delta::POOL,
        super::localization::POOL,
        super::mutation::POOL,
    ];
    let pools = merging.map(|text| (Project::merging(&TOOLS), text));
    for (project, text) in pools
        .into_iter()
        .chain([(Project::editing(&TOOLS), super::timing::POOL)])
    {
        let folder = tempfile::tempdir().unwrap();
        switched(project, &pool(text)).write(folder.path()).unwrap();
        let compiled = std::process::Command::new("rustc")
            .args([
                "--edition=2024",
                "--crate-type=lib",
                "--emit=metadata",
                "-Dwarnings",
                "src/lib.rs",
            ])
            .current_dir(folder.path())
            .output()
            .unwrap();
        assert!(
            compiled.status.success(),
            "{}",
            String::from_utf8_lossy(&compiled.stderr)
        );
    }
}
