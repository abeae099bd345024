//! Reads and writes file descriptors with a timeout.
//!
//! The standard streams are shared with other processes, so their blocking mode is left as it is.

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{FileType, Mode, OFlags, fcntl_getfl, fstat, open};
use rustix::io::Errno;
use rustix::stdio;
use std::fs::Metadata;
use std::io::{self, IsTerminal};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::Duration;

pub struct Descriptor {
    fd: Box<dyn AsFd + Send>,
    can_block: bool,
}

impl Descriptor {
    fn new(descriptor: impl AsFd + Send + 'static, access: OFlags) -> Descriptor {
        // Never poll a descriptor that was opened in the other direction, since it would never be ready. The read or
        // write reports the error instead.
        let is_usable =
            fcntl_getfl(&descriptor).is_ok_and(|flags| [access, OFlags::RDWR].contains(&(flags & OFlags::RWMODE)));
        let kind = fstat(&descriptor).map(|file| FileType::from_raw_mode(file.st_mode));
        let has_peer = matches!(kind, Ok(FileType::Fifo | FileType::Socket)) || descriptor.as_fd().is_terminal();
        Descriptor { fd: Box::new(descriptor), can_block: is_usable && has_peer }
    }

    pub fn standard_input() -> Descriptor {
        Descriptor::new(stdio::stdin(), OFlags::RDONLY)
    }

    pub fn standard_output() -> Descriptor {
        Descriptor::shared_output(stdio::stdout())
    }

    pub fn standard_error() -> Descriptor {
        Descriptor::shared_output(stdio::stderr())
    }

    /// A terminal that polls as ready may have room for only one byte, so a longer write could block. To avoid that,
    /// the terminal is opened again in non-blocking mode.
    fn shared_output(descriptor: BorrowedFd<'static>) -> Descriptor {
        let shared = Descriptor::new(descriptor, OFlags::WRONLY);
        let name = shared.can_block().then(|| rustix::termios::ttyname(descriptor, Vec::new()).ok()).flatten();
        // Opening the master side of a pseudoterminal again would create a new terminal.
        let name = name.and_then(|name| name.into_string().ok()).filter(|name| !name.ends_with("ptmx"));
        let own = name.and_then(|name| Descriptor::open(Path::new(&name), OFlags::WRONLY).ok());
        own.filter(|own| own.is_same(&shared)).unwrap_or(shared)
    }

    fn open(path: &Path, access: OFlags) -> rustix::io::Result<Descriptor> {
        let flags = access | OFlags::NONBLOCK | OFlags::CLOEXEC | OFlags::NOCTTY;
        Ok(Descriptor::new(open(path, flags, Mode::empty())?, access))
    }

    /// Opens a file without waiting, even if it is a FIFO that has no writer yet.
    pub fn open_to_read(path: &Path) -> io::Result<Descriptor> {
        Ok(Descriptor::open(path, OFlags::RDONLY)?)
    }

    /// Opens a device or a FIFO. If the FIFO has no reader yet, sleeps for `wait` and returns `None`.
    pub fn open_to_write(path: &Path, wait: Duration) -> io::Result<Option<Descriptor>> {
        let is_fifo = || rustix::fs::stat(path).is_ok_and(|file| FileType::from_raw_mode(file.st_mode).is_fifo());
        match Descriptor::open(path, OFlags::WRONLY) {
            Err(Errno::NXIO) if is_fifo() => {
                std::thread::sleep(wait);
                Ok(None)
            }
            opened => Ok(Some(opened?)),
        }
    }

    /// Returns the bytes left to read in a regular file, and 0 for anything else.
    pub fn size(&self) -> u64 {
        let file = fstat(&self.fd).ok().filter(|file| FileType::from_raw_mode(file.st_mode).is_file());
        let position = || rustix::fs::tell(&self.fd).unwrap_or(0);
        file.map_or(0, |file| (file.st_size as u64).saturating_sub(position()))
    }

    /// Whether a read or a write may have to wait for another process, as with a pipe.
    pub fn can_block(&self) -> bool {
        self.can_block
    }

    /// Whether both descriptors refer to the same file, as after `2>&1`.
    pub fn is_same(&self, other: &Descriptor) -> bool {
        let identity = |it: &Descriptor| fstat(&it.fd).ok().map(|file| (file.st_dev, file.st_ino));
        identity(self).is_some_and(|own| Some(own) == identity(other))
    }

    /// Returns the number of bytes read, which is 0 at the end of the file, or `None` if nothing came within `wait`.
    pub fn read(&mut self, buffer: &mut [u8], wait: Duration) -> io::Result<Option<usize>> {
        self.when_ready(PollFlags::IN, wait, || rustix::io::read(&self.fd, buffer))
    }

    /// Returns the number of bytes written, or `None` if there was no room within `wait`.
    pub fn write(&mut self, bytes: &[u8], wait: Duration) -> io::Result<Option<usize>> {
        self.when_ready(PollFlags::OUT, wait, || {
            // A pipe that polls as ready has room for `PIPE_BUF` bytes. A larger write could block.
            let is_large = self.can_block && bytes.len() > libc::PIPE_BUF;
            let room = if is_large { self.room_if_empty().unwrap_or(libc::PIPE_BUF) } else { bytes.len() };
            rustix::io::write(&self.fd, &bytes[..bytes.len().min(room)])
        })
    }

    /// Returns the capacity of an empty pipe. It is far more than `PIPE_BUF`, so filling it saves system calls.
    fn room_if_empty(&self) -> Option<usize> {
        #[cfg(target_os = "linux")]
        if rustix::io::ioctl_fionread(&self.fd) == Ok(0) {
            return rustix::pipe::fcntl_getpipe_size(&self.fd).ok();
        }
        None
    }

    fn when_ready(
        &self,
        event: PollFlags,
        wait: Duration,
        transfer: impl FnOnce() -> rustix::io::Result<usize>,
    ) -> io::Result<Option<usize>> {
        let wait = Timespec::try_from(wait).map_err(io::Error::other)?;
        let ready = || poll(&mut [PollFd::new(&self.fd, event)], Some(&wait));
        let outcome = match if self.can_block() { ready() } else { Ok(1) } {
            Ok(0) => return Ok(None),
            outcome => outcome.and_then(|_| transfer()),
        };
        match outcome {
            Err(Errno::INTR) => Ok(None),
            Err(Errno::AGAIN) => {
                // Wait, so that the caller does not spin. If `poll` fails, the next attempt reports it.
                let _ = ready();
                Ok(None)
            }
            outcome => Ok(Some(outcome?)),
        }
    }
}

/// Whether both describe the same file, under whatever names.
pub fn is_same_file(one: &Metadata, other: &Metadata) -> bool {
    (one.dev(), one.ino()) == (other.dev(), other.ino())
}
