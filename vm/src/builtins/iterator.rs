//! The prototypes that all built-in iterators inherit from. <https://tc39.es/ecma262/#sec-iteration>
use crate::runtime::{Builtin, Row};

pub static PROTOTYPE: Builtin = Builtin::object("Iterator.prototype", &[ROWS]);

static ROWS: &[Row] = &[Row::method("@@iterator", 0, |this, _, vm| Ok(this.dup(vm)))];
