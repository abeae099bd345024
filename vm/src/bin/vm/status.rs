//! Exit statuses. Scripts and CI jobs depend on these numbers.

use std::process::ExitCode;

pub const HELP: &str = "\
Exit status:
  0      Finished, unless the script chose another status
  1      Syntax error, uncaught exception or unhandled rejection
  2      Bad usage, or a file that cannot be read or written
  3      Stopped by --timeout
  4      Stopped by the heap limit
  5      A check failed
  128+n  Ended by signal n, after writing its files";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Status(pub u8);

impl Status {
    pub const SUCCESS: Status = Status(0);
    pub const SCRIPT_FAILED: Status = Status(1);
    /// Bad usage, or a file that cannot be read or written. Clap exits with the same number.
    pub const USAGE: Status = Status(2);
    pub const TIMEOUT: Status = Status(3);
    pub const HEAP_LIMIT: Status = Status(4);
    pub const CHECK_FAILED: Status = Status(5);
}

impl From<Status> for i32 {
    fn from(status: Status) -> Self {
        status.0.into()
    }
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        ExitCode::from(status.0)
    }
}
