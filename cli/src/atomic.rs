//! Replacing a file in one step.

use anyhow::Context;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

/// Makes `bytes` the content of `path`; see [`fill`].
pub(crate) fn write(path: &Path, bytes: impl AsRef<[u8]>) -> anyhow::Result<()> {
    fill(path, |mut file| file.write_all(bytes.as_ref()))
}

/// Has `content` write the file at `path`, whose folder is created if need be. Whenever the program
/// ends, the file is whole: old or new. It keeps its permissions, and a link to it stays a link.
pub(crate) fn fill(
    path: &Path,
    content: impl FnOnce(&File) -> io::Result<()>,
) -> anyhow::Result<()> {
    let replace = || {
        let old = fs::metadata(path).ok();
        let target = match &old {
            None => std::path::absolute(path)?,
            Some(old) => {
                // A rename would get past a read-only file, and would destroy a device or a pipe.
                let file = File::options().write(true).open(path)?;
                if !old.is_file() {
                    return content(&file);
                }
                fs::canonicalize(path)?
            }
        };
        let folder = target.parent().unwrap_or(&target);
        fs::create_dir_all(folder)?;
        let draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        if let Some(old) = old {
            draft.as_file().set_permissions(old.permissions())?;
        }
        content(draft.as_file())?;
        draft.persist(&target)?;
        Ok(())
    };
    replace().with_context(|| format!("cannot write {}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::os::unix::fs::{PermissionsExt, symlink};

    #[test]
    fn a_link_and_a_mode_stay_and_a_failure_leaves_the_old_content() {
        let folder = tempfile::tempdir().unwrap();
        let (file, link) = (folder.path().join("a/file"), folder.path().join("link"));
        write(&file, "old").unwrap();
        fs::set_permissions(&file, PermissionsExt::from_mode(0o750)).unwrap();
        symlink(&file, &link).unwrap();

        let half = |mut file: &File| {
            file.write_all(b"ne")?;
            Err(io::ErrorKind::StorageFull.into())
        };
        assert!(fill(&link, half).is_err());
        assert_eq!(fs::read(&file).unwrap(), b"old");

        write(&link, "new").unwrap();
        assert_eq!(fs::read(&file).unwrap(), b"new");
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o750);
        assert_eq!(fs::read_dir(folder.path().join("a")).unwrap().count(), 1);
    }
}
