//! Comparing printable ASCII in the root order, without the collator.
use crate::cells::Units;
use std::cmp::Ordering;

/// Languages whose standard collation leaves ASCII in the root order.
pub const LANGUAGES: [&str; 9] = ["de", "en", "es", "fr", "it", "nl", "pt", "ru", "und"];

/// Each character's primary weight, which a letter's two cases share, or 0 if the collator must decide.
static WEIGHTS: [u8; 256] = {
    let order = b" _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$0123456789abcdefghijklmnopqrstuvwxyz";
    let (mut weights, mut index) = ([0; 256], 0);
    while index < order.len() {
        weights[order[index] as usize] = 1 + index as u8;
        weights[order[index].to_ascii_uppercase() as usize] = 1 + index as u8;
        index += 1;
    }
    weights
};

/// Returns `None` if it meets any other character before the order is decided.
#[inline]
pub fn compare(a: Units, b: Units, heeds_case: bool) -> Option<Ordering> {
    let (Units::Latin1(a), Units::Latin1(b)) = (a, b) else { return None };
    let weight = |byte: u8| Some(WEIGHTS[usize::from(byte)]).filter(|&weight| weight != 0);
    let mut by_case = Ordering::Equal;
    for (&x, &y) in a.iter().zip(b) {
        match weight(x)?.cmp(&weight(y)?) {
            // Lower case comes first.
            Ordering::Equal => by_case = by_case.then(y.cmp(&x)),
            order => return Some(order),
        }
    }
    match a.get(b.len()).or(b.get(a.len())) {
        Some(&further) => weight(further).map(|_| a.len().cmp(&b.len())),
        None => Some(if heeds_case { by_case } else { Ordering::Equal }),
    }
}
