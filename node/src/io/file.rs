//! Reads and writes whole files for a script, within the VM's limits on memory and time.

use super::{Sink, stop};
use crate::sys::Descriptor;
use pellucid_core::{Context, Result};
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::time::{Duration, Instant};

const READ_BYTES: usize = 64 << 10;
/// Reading fails at this size. No string can be longer, and a device such as `/dev/zero` would never end.
const MAX_FILE_BYTES: u64 = 1 << 31;

/// Reads a file, or standard input if `path` is `None`, and checks that the heap limit leaves room for a copy of it.
///
/// The outer error is a limit or an interrupt, which ends the script. The inner error is a failure to read.
pub fn read_all(path: Option<&Path>, vm: &mut Context) -> Result<io::Result<Vec<u8>>> {
    let mut source = match path.map_or_else(|| Ok(Descriptor::standard_input()), Descriptor::open_to_read) {
        Ok(source) => source,
        Err(error) => return Ok(Err(error)),
    };
    let (mut bytes, mut piece) = (Vec::new(), vec![0; READ_BYTES]);
    let (mut expected, mut count) = (source.size(), 0);
    loop {
        if expected >= MAX_FILE_BYTES {
            return Ok(Err(io::Error::new(ErrorKind::FileTooLarge, "it is 2 GiB or more")));
        }
        // This call also fails after a timeout or an interrupt, which ends a wait for input.
        vm.reserve_memory((expected as usize).saturating_mul(2))?;
        if let Err(error) = bytes.try_reserve(expected as usize - bytes.len()) {
            return Ok(Err(error.into()));
        }
        bytes.extend_from_slice(&piece[..count]);
        let can_block = source.can_block();
        let mut read = || source.read(&mut piece, stop::CHECK_INTERVAL);
        count = match if can_block { vm.idle(read) } else { read() } {
            Ok(Some(0)) => return Ok(Ok(bytes)),
            Ok(count) => count.unwrap_or(0),
            Err(error) => return Ok(Err(error)),
        };
        expected = expected.max((bytes.len() + count) as u64);
    }
}

/// Writes to a FIFO or a device. The two errors are like those of `read_all`.
pub fn write_special_file(mut sink: Sink, bytes: &[u8], vm: &mut Context) -> Result<io::Result<()>> {
    let outcome = vm.idle(|| sink.write_all(bytes).and_then(|()| sink.flush()));
    if outcome.is_err() && stop::is_due() {
        // The write failed because the run is stopping. The pending timeout or interrupt ends this sleep at once, so
        // the script is terminated instead of getting an I/O error that it could catch.
        vm.sleep_until(Instant::now() + Duration::from_secs(1))?;
    }
    Ok(outcome)
}
