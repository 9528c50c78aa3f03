//! Ends a loop that has come back to a state in which it was before, and so would never end.
//!
//! The state is the calling thread's registers and all the memory that the process can write. It is
//! hashed once in every [`STRIDE`] steps. A loop that waits for the clock, another thread or another
//! program also repeats its state, so the verdict falls only after a pause in which those could act.
//!
//! Where the state cannot be read, or does not repeat, the budget of steps ends the run as usual.

use crate::layout::Header;
use core::sync::atomic::Ordering::Relaxed;

/// A cycle is seen if its number of steps divides this, 2^8 * 3^2 * 5 * 7 * 11. Looking at every step
/// would allow any number, but sees fewer cycles in practice.
const STRIDE: u64 = 887_040;

/// Called when the count of steps has come to [`Header::watch`].
#[cold]
#[inline(never)]
pub(crate) fn look(header: &Header) {
    let mut registers = [0; 128];
    system::save_registers(&mut registers);
    compare(header, registers.as_ptr() as usize);
}

/// The thread's stack counts from `stack` up, which leaves out the frames that do the hashing.
#[inline(never)]
fn compare(header: &Header, stack: usize) {
    let Some(state) = system::state(stack) else {
        return;
    };
    if state != header.state.swap(state, Relaxed) {
        header.has_paused.store(0, Relaxed);
    } else if header.has_paused.swap(1, Relaxed) == 0 {
        system::pause();
    } else {
        // The next step is one too many.
        return header.budget.store(header.steps.load(Relaxed), Relaxed);
    }
    header.watch.fetch_add(STRIDE, Relaxed);
}

#[cfg(not(all(
    target_os = "linux",
    not(portable),
    any(target_arch = "x86_64", target_arch = "aarch64")
)))]
mod system {
    pub(super) fn save_registers(_: &mut [usize; 128]) {}

    pub(super) fn state(_: usize) -> Option<u64> {
        None
    }

    pub(super) fn pause() {}
}

#[cfg(all(
    target_os = "linux",
    not(portable),
    any(target_arch = "x86_64", target_arch = "aarch64")
))]
mod system {
    use core::ffi::{c_char, c_int, c_long, c_uint, c_void};

    /// Hashing more than this would cost more than it can save.
    const MOST_BYTES: usize = 32 << 20;
    const PAUSE_SECONDS: c_uint = 1;

    extern "C" {
        fn _setjmp(buffer: *mut c_void) -> c_int;
        fn open(path: *const c_char, flags: c_int, ...) -> c_int;
        fn pread(fd: c_int, buffer: *mut c_void, length: usize, offset: c_long) -> isize;
        fn close(fd: c_int) -> c_int;
        fn sleep(seconds: c_uint) -> c_uint;
    }

    #[inline(always)]
    pub(super) fn save_registers(buffer: &mut [usize; 128]) {
        // SAFETY: the buffer is larger than a `jmp_buf`, and nothing ever jumps back to it.
        unsafe { _setjmp(buffer.as_mut_ptr().cast()) };
    }

    pub(super) fn pause() {
        // SAFETY: it has no preconditions.
        unsafe { sleep(PAUSE_SECONDS) };
    }

    struct File(c_int);

    impl File {
        fn open(path: &[u8]) -> Option<File> {
            // SAFETY: both callers' paths end in NUL.
            let fd = unsafe { open(path.as_ptr().cast(), 0) };
            (fd >= 0).then(|| File(fd))
        }

        fn read<'a>(&self, offset: usize, buffer: &'a mut [u8]) -> Option<&'a [u8]> {
            let (start, length) = (buffer.as_mut_ptr().cast(), buffer.len());
            // SAFETY: `buffer` is writable for its whole length.
            let count = unsafe { pread(self.0, start, length, offset as c_long) };
            buffer.get(..usize::try_from(count).ok()?)
        }
    }

    impl Drop for File {
        fn drop(&mut self) {
            // SAFETY: the file is open and ours.
            unsafe { close(self.0) };
        }
    }

    /// Memory is read through a file, so that a page which another thread unmaps is only an error.
    pub(super) fn state(stack: usize) -> Option<u64> {
        let maps = File::open(b"/proc/self/maps\0")?;
        let memory = File::open(b"/proc/self/mem\0")?;
        let (mut hash, mut room) = (0, MOST_BYTES);
        let (mut chunk, mut offset) = ([0; 1024], 0);
        // The start of a line is enough: `7f00-7f20 rw-p`.
        let (mut line, mut length) = ([0; 40], 0);
        loop {
            let bytes = maps.read(offset, &mut chunk)?;
            if bytes.is_empty() {
                return Some(hash);
            }
            offset += bytes.len();
            for &byte in bytes {
                if byte != b'\n' {
                    if let Some(cell) = line.get_mut(length) {
                        (*cell, length) = (byte, length + 1);
                    }
                } else if let Some(mut range) =
                    private_and_writable(&line[..core::mem::take(&mut length)])
                {
                    if range.contains(&stack) {
                        range.start = stack;
                    }
                    room = room.checked_sub(range.len())?;
                    hash = hash_memory(&memory, range, hash)?;
                }
            }
        }
    }

    fn private_and_writable(line: &[u8]) -> Option<core::ops::Range<usize>> {
        let mut words = core::str::from_utf8(line).ok()?.split(' ');
        let (start, end) = words.next()?.split_once('-')?;
        let address = |digits| usize::from_str_radix(digits, 16).ok();
        matches!(words.next()?, "rw-p" | "rwxp").then_some(address(start)?..address(end)?)
    }

    fn hash_memory(memory: &File, range: core::ops::Range<usize>, mut hash: u64) -> Option<u64> {
        let mut page = [0; 4096];
        for start in range.clone().step_by(page.len()) {
            let wanted = page.len().min(range.end - start);
            let bytes = memory.read(start, &mut page[..wanted])?;
            for word in bytes.chunks_exact(8) {
                hash ^= u64::from_le_bytes(word.try_into().ok()?);
                hash = hash.wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(29);
            }
        }
        Some(hash)
    }
}
