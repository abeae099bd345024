//! Reads and writes that wait no longer than they are told to.
//!
//! The standard streams are shared with other processes, so their blocking mode is left as it is.

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{FileType, Mode, OFlags, fcntl_getfl, fstat, open};
use rustix::io::Errno;
use rustix::stdio;
use std::fs::Metadata;
use std::io::{self, IsTerminal};
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::Duration;

/// A terminal that is ready promises less room than a pipe does.
const TERMINAL_BYTES: usize = 256;

pub struct Stream {
    descriptor: Box<dyn AsFd + Send>,
    /// How much can be written without blocking once it is ready. `None` if it never keeps anyone waiting.
    ready_bytes: Option<usize>,
}

impl Stream {
    fn new(descriptor: impl AsFd + Send + 'static, access: OFlags) -> Stream {
        // A descriptor that was opened in the other direction would never be ready. Using it gives the error.
        let is_usable =
            fcntl_getfl(&descriptor).is_ok_and(|flags| [access, OFlags::RDWR].contains(&(flags & OFlags::RWMODE)));
        let ready_bytes = match fstat(&descriptor).map(|file| FileType::from_raw_mode(file.st_mode)) {
            Ok(FileType::Fifo | FileType::Socket) => Some(libc::PIPE_BUF),
            Ok(FileType::CharacterDevice) if descriptor.as_fd().is_terminal() => Some(TERMINAL_BYTES),
            _ => None,
        };
        Stream { descriptor: Box::new(descriptor), ready_bytes: ready_bytes.filter(|_| is_usable) }
    }

    pub fn standard_input() -> Stream {
        Stream::new(stdio::stdin(), OFlags::RDONLY)
    }

    pub fn standard_output() -> Stream {
        Stream::new(stdio::stdout(), OFlags::WRONLY)
    }

    pub fn standard_error() -> Stream {
        Stream::new(stdio::stderr(), OFlags::WRONLY)
    }

    fn open(path: &Path, access: OFlags) -> rustix::io::Result<Stream> {
        let flags = access | OFlags::NONBLOCK | OFlags::CLOEXEC | OFlags::NOCTTY;
        Ok(Stream::new(open(path, flags, Mode::empty())?, access))
    }

    /// Opens a file to read. A FIFO needs no writer yet.
    pub fn reading(path: &Path) -> io::Result<Stream> {
        Ok(Stream::open(path, OFlags::RDONLY)?)
    }

    /// Opens a device or a FIFO to write. `None` if the FIFO has no reader within `wait`.
    pub fn writing(path: &Path, wait: Duration) -> io::Result<Option<Stream>> {
        let is_fifo = || rustix::fs::stat(path).is_ok_and(|file| FileType::from_raw_mode(file.st_mode).is_fifo());
        match Stream::open(path, OFlags::WRONLY) {
            Err(Errno::NXIO) if is_fifo() => {
                std::thread::sleep(wait);
                Ok(None)
            }
            opened => Ok(Some(opened?)),
        }
    }

    /// The size of a regular file, and 0 for anything else.
    pub fn size(&self) -> u64 {
        let file = fstat(&self.descriptor).ok().filter(|file| FileType::from_raw_mode(file.st_mode).is_file());
        let position = || rustix::fs::tell(&self.descriptor).unwrap_or(0);
        file.map_or(0, |file| (file.st_size as u64).saturating_sub(position()))
    }

    /// Whether it can keep its user waiting, as a pipe can.
    pub fn can_block(&self) -> bool {
        self.ready_bytes.is_some()
    }

    /// Whether both lead to the same place, as after `2>&1`.
    pub fn is_same(&self, other: &Stream) -> bool {
        let identity = |stream: &Stream| fstat(&stream.descriptor).ok().map(|file| (file.st_dev, file.st_ino));
        identity(self).is_some_and(|own| Some(own) == identity(other))
    }

    /// `None` if nothing came within `wait`, and 0 at the end.
    pub fn read(&mut self, buffer: &mut [u8], wait: Duration) -> io::Result<Option<usize>> {
        self.when_ready(PollFlags::IN, wait, || rustix::io::read(&self.descriptor, buffer))
    }

    /// Writes the start of `bytes`. `None` if there was no room within `wait`.
    pub fn write(&mut self, bytes: &[u8], wait: Duration) -> io::Result<Option<usize>> {
        self.when_ready(PollFlags::OUT, wait, || {
            let room = match self.ready_bytes {
                Some(least) if least < bytes.len() => self.room_if_empty().unwrap_or(least),
                _ => bytes.len(),
            };
            rustix::io::write(&self.descriptor, &bytes[..bytes.len().min(room)])
        })
    }

    /// A pipe whose reader keeps up takes far more than it promises, which saves system calls.
    fn room_if_empty(&self) -> Option<usize> {
        #[cfg(target_os = "linux")]
        if rustix::io::ioctl_fionread(&self.descriptor) == Ok(0) {
            return rustix::pipe::fcntl_getpipe_size(&self.descriptor).ok();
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
        let ready = || poll(&mut [PollFd::new(&self.descriptor, event)], Some(&wait));
        let outcome = match if self.can_block() { ready() } else { Ok(1) } {
            Ok(0) => return Ok(None),
            outcome => outcome.and_then(|_| transfer()),
        };
        match outcome {
            Err(Errno::INTR) => Ok(None),
            Err(Errno::AGAIN) => {
                // The next attempt reports any failure.
                let _ = ready();
                Ok(None)
            }
            outcome => Ok(Some(outcome?)),
        }
    }
}

pub fn is_same_file(one: &Metadata, other: &Metadata) -> bool {
    (one.dev(), one.ino()) == (other.dev(), other.ino())
}
