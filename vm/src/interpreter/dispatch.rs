use super::frame::{Fp, Pc};
use crate::runtime::Vm;
pub(super) const BACKWARD: u16 = 1 << 8;
#[derive(Default)]
pub struct Switch;
impl Switch {
    pub fn trap(&self) {}
    pub fn resume(&self) {}
}
pub(super) fn run(_: Pc, _: Fp, _: &mut Vm) {}
pub(super) fn unwind(_: &Vm) -> Option<(Pc, Fp)> {
    None
}
