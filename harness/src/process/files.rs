//! Files that we share with children: those we watch, and those in memory. Written for Linux.

use rustix::fs::inotify;
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::PathBuf;

/// Tells whether anything in a set of folders was written, made or removed.
pub(crate) struct FileWatcher(OwnedFd);

impl FileWatcher {
    pub(crate) fn new(folders: impl IntoIterator<Item = PathBuf>) -> io::Result<FileWatcher> {
        use inotify::{CreateFlags, WatchFlags as On};
        let fd = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK)?;
        for folder in folders {
            inotify::add_watch(
                &fd,
                folder,
                On::MODIFY | On::CREATE | On::DELETE | On::MOVE | On::ATTRIB,
            )?;
        }
        Ok(FileWatcher(fd))
    }

    /// Whether there has been a change since the watcher was made.
    pub(crate) fn saw_change(&self) -> bool {
        rustix::io::ioctl_fionread(&self.0) != Ok(0)
    }
}

/// A file in memory that other processes can open by the path that comes with it.
pub(crate) fn shared_memory(length: u64) -> io::Result<(std::fs::File, PathBuf)> {
    let file = std::fs::File::from(rustix::fs::memfd_create(
        "mergelens-map",
        rustix::fs::MemfdFlags::CLOEXEC,
    )?);
    file.set_len(length)?;
    let path = std::fs::canonicalize("/proc/self")?.join(format!("fd/{}", file.as_raw_fd()));
    Ok((file, path))
}

/// Whether the disk that holds `path` has too little room left to link a program.
pub(crate) fn is_full(path: &camino::Utf8Path) -> bool {
    rustix::fs::statvfs(path.as_str())
        .is_ok_and(|disk| disk.f_blocks > 0 && disk.f_bavail * disk.f_frsize < 16 << 20)
}
