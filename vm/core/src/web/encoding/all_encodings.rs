//! Decodes every encoding of the Encoding Standard, with `encoding_rs`.
use crate::cells::Units;
use crate::string::StringBuilder;

/// Ends the error for a label that `Encoding::for_label` does not know.
pub const UNSUPPORTED: &str = "is not supported";

#[derive(Clone, Copy)]
pub struct Encoding(&'static encoding_rs::Encoding);

impl Encoding {
    pub fn for_label(label: &str) -> Option<Encoding> {
        encoding_rs::Encoding::for_label_no_replacement(label.as_bytes()).map(Encoding)
    }

    pub fn name(self) -> String {
        self.0.name().to_ascii_lowercase()
    }

    pub fn new_decoder(self, keeps_bom: bool) -> Decoder {
        Decoder(if keeps_bom {
            self.0.new_decoder_without_bom_handling()
        } else {
            self.0.new_decoder_with_bom_removal()
        })
    }
}

/// The state of one stream of bytes.
pub struct Decoder(encoding_rs::Decoder);

impl Decoder {
    /// Appends the text of the next bytes, and returns whether any of them were malformed and became U+FFFD.
    pub fn decode(&mut self, bytes: &[u8], is_last: bool, text: &mut StringBuilder) -> bool {
        let mut units = vec![0; self.0.max_utf16_buffer_length(bytes.len()).expect("a block is small")];
        let (_, _, written, has_errors) = self.0.decode_to_utf16(bytes, &mut units, is_last);
        text.push_unchecked(Units::Utf16(&units[..written]));
        has_errors
    }
}
