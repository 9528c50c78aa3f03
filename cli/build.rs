//! Lists the subject's sources for embedding, so that the demo works with no checkout.
//! `subject-src` is a link, which `cargo package` follows.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=subject-src");
    let mut entries = Vec::new();
    list(Path::new("subject-src"), "src", &mut entries)?;
    entries.sort();
    let out = env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?;
    fs::write(
        Path::new(&out).join("subject.rs"),
        format!("&[{}]", entries.concat()),
    )
}

fn list(folder: &Path, shown_as: &str, entries: &mut Vec<String>) -> io::Result<()> {
    for entry in folder.read_dir()? {
        let entry = entry?;
        let name = format!("{shown_as}/{}", entry.file_name().display());
        if entry.path().is_dir() {
            list(&entry.path(), &name, entries)?;
        } else {
            entries.push(format!(
                "({name:?}, {:?}),\n",
                fs::read_to_string(entry.path())?
            ));
        }
    }
    Ok(())
}
