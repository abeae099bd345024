//! The seam: the only way for a layer to reach one above it. The layer test lists what may be here.
//!
//! A VM cannot do without a few cycles. A property read may call a getter, and anything may throw a `TypeError`. These
//! are plain re-exports, so the calls stay static and can be inlined.
pub use crate::abstract_ops::throw_new_error;
pub(crate) use crate::api::HostState;
pub use crate::builtins::builtin_of;
pub use crate::builtins::regexp::regexp_from_literal;
pub use crate::builtins::weak_ref::enqueue_finalizers;
pub use crate::interpreter::{call, construct, resume};
#[cfg(jit)]
pub use crate::jit::{call_machine_code, watch_instruction};
pub use crate::module::{dynamic_import, import_meta};
pub use crate::object::{Builtin, Native};
pub use crate::vm::Vm;
pub use crate::web::set_unreferenced_timeout;
