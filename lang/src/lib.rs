//! Internal to Pellucid. The supported interface is the `pellucid` crate.
