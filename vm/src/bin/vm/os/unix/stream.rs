//! Reads and writes that wait no longer than they are told to.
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

pub struct Stream {
    descriptor: Box<dyn AsFd + Send>,
    can_block: bool,
}

impl Stream {
    fn new(descriptor: impl AsFd + Send + 'static, access: OFlags) -> Stream {
        // A descriptor that was opened in the other direction would never be ready. Using it gives the error.
        let is_usable =
            fcntl_getfl(&descriptor).is_ok_and(|flags| [access, OFlags::RDWR].contains(&(flags & OFlags::RWMODE)));
        let kind = fstat(&descriptor).map(|file| FileType::from_raw_mode(file.st_mode));
        let has_peer = matches!(kind, Ok(FileType::Fifo | FileType::Socket)) || descriptor.as_fd().is_terminal();
        Stream { descriptor: Box::new(descriptor), can_block: is_usable && has_peer }
    }

    pub fn standard_input() -> Stream {
        Stream::new(stdio::stdin(), OFlags::RDONLY)
    }

    pub fn standard_output() -> Stream {
        Stream::shared_output(stdio::stdout())
    }

    pub fn standard_error() -> Stream {
        Stream::shared_output(stdio::stderr())
    }

    /// A terminal that is ready may have room for just one byte, so it is opened again in a mode that never blocks.
    fn shared_output(descriptor: BorrowedFd<'static>) -> Stream {
        let shared = Stream::new(descriptor, OFlags::WRONLY);
        let name = shared.can_block().then(|| rustix::termios::ttyname(descriptor, Vec::new()).ok()).flatten();
        // Opening the master's side would make a new terminal.
        let name = name.and_then(|name| name.into_string().ok()).filter(|name| !name.ends_with("ptmx"));
        let own = name.and_then(|name| Stream::open(Path::new(&name), OFlags::WRONLY).ok());
        own.filter(|own| own.is_same(&shared)).unwrap_or(shared)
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
        self.can_block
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
            // A pipe that is ready has room for at least this much.
            let is_large = self.can_block && bytes.len() > libc::PIPE_BUF;
            let room = if is_large { self.room_if_empty().unwrap_or(libc::PIPE_BUF) } else { bytes.len() };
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
