//! Exit statuses. Scripts and CI jobs depend on these numbers.

use std::process::ExitCode;

pub const HELP: &str = "\
Exit status:
  0  Finished
  2  Bad usage, or a file that cannot be read or written
  5  A check failed";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Status(pub u8);

impl Status {
    pub const SUCCESS: Status = Status(0);
    /// Bad usage, or a file that cannot be read or written. Clap exits with the same number.
    pub const USAGE: Status = Status(2);
    pub const CHECK_FAILED: Status = Status(5);
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        ExitCode::from(status.0)
    }
}
