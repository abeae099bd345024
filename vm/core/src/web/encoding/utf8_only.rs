//! Decodes UTF-8 with the standard library, for builds without the `encodings` feature.
#![cfg_attr(feature = "encodings", allow(dead_code, reason = "compiled for its test alone"))]
use crate::string::StringBuilder;

/// Ends the error for a label that `Encoding::for_label` does not know.
pub const UNSUPPORTED: &str = "is not supported without Pellucid's `encodings` feature";

const LABELS: [&str; 6] = ["utf-8", "utf8", "unicode-1-1-utf-8", "unicode11utf8", "unicode20utf8", "x-unicode20utf8"];

#[derive(Clone, Copy)]
pub struct Encoding;

impl Encoding {
    pub fn for_label(label: &str) -> Option<Encoding> {
        LABELS.iter().any(|known| known.eq_ignore_ascii_case(label.trim_ascii())).then_some(Encoding)
    }

    pub fn name(self) -> String {
        LABELS[0].into()
    }

    pub fn new_decoder(self, keeps_bom: bool) -> Decoder {
        Decoder { unfinished: Vec::new(), drops_bom: !keeps_bom }
    }
}

/// The state of one stream of bytes.
pub struct Decoder {
    /// The start of a character that the bytes so far end in.
    unfinished: Vec<u8>,
    /// Cleared by the first character.
    drops_bom: bool,
}

impl Decoder {
    /// Appends the text of the next bytes, and returns whether any of them were malformed and became U+FFFD.
    pub fn decode(&mut self, bytes: &[u8], is_last: bool, text: &mut StringBuilder) -> bool {
        let bytes = [&std::mem::take(&mut self.unfinished), bytes].concat();
        let (mut chunks, mut has_errors) = (bytes.utf8_chunks().peekable(), false);
        while let Some(chunk) = chunks.next() {
            self.push(chunk.valid(), text);
            match str::from_utf8(chunk.invalid()) {
                Ok(_) => {}
                Err(error) if error.error_len().is_none() && chunks.peek().is_none() && !is_last => {
                    self.unfinished = chunk.invalid().to_vec();
                }
                Err(_) => {
                    self.push("\u{FFFD}", text);
                    has_errors = true;
                }
            }
        }
        has_errors
    }

    fn push(&mut self, part: &str, text: &mut StringBuilder) {
        text.push_str(part.strip_prefix('\u{FEFF}').filter(|_| self.drops_bom).unwrap_or(part));
        self.drops_bom &= part.is_empty();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stream_decodes_the_same_wherever_it_is_cut() {
        let bytes = b"\xEF\xBB\xBFa\xEF\xBB\xBF\xF0\x9F\x98\x80\xE2\x82b\xFF\xF0\x9F";
        for (keeps_bom, start) in [(true, 0), (false, 3)] {
            let expected = String::from_utf8_lossy(&bytes[start..]);
            for (first, second) in (0..=bytes.len()).map(|cut| bytes.split_at(cut)) {
                let (mut decoder, mut text) = (Encoding.new_decoder(keeps_bom), StringBuilder::new());
                decoder.decode(first, false, &mut text);
                assert!(decoder.decode(second, true, &mut text));
                assert!(text.units().iter().eq(expected.encode_utf16()), "cut after {first:?}");
            }
        }
    }
}
