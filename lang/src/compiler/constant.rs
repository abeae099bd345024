//! Folds expressions whose values are known at compile time.
use super::emitter::Emitter;
use crate::ast::{self, BigIntLiteral, BinaryOperator as B, Expression, ExpressionKind as E, Name, UnaryOperator as U};
use crate::bytecode::{Constant, Literal, Register, Text};
use crate::scope::Binding;

/// How many levels of an expression are searched for a constant. Every level starts a search, so it must be shallow.
const FOLDING_DEPTH: u32 = 4;

#[derive(Clone, Copy, PartialEq)]
pub enum Known<'a> {
    Undefined,
    Null,
    Boolean(bool),
    Number(f64),
    String(ast::Text<'a>),
}

impl Known<'_> {
    pub fn is_truthy(self) -> bool {
        match self {
            Known::Undefined | Known::Null => false,
            Known::Boolean(value) => value,
            Known::Number(value) => value != 0.0 && !value.is_nan(),
            Known::String(text) => text.units().next().is_some(),
        }
    }

    pub fn integer(self) -> Option<i32> {
        if let Known::Number(value) = self { exact_integer(value) } else { None }
    }

    pub fn literal(self) -> Option<Literal> {
        match self {
            Known::Undefined => None,
            Known::Null => Some(Literal::Null),
            Known::Boolean(value) => Some(Literal::Boolean(value)),
            Known::Number(value) => Some(Literal::Number(value)),
            Known::String(text) => Some(Literal::String(owned(text))),
        }
    }
}

pub fn exact_integer(value: f64) -> Option<i32> {
    Some(value as i32).filter(|&integer| f64::from(integer).to_bits() == value.to_bits())
}

pub fn owned(text: ast::Text) -> Text {
    match text {
        ast::Text::Latin1(bytes) => Text::Latin1(bytes.into()),
        ast::Text::Utf16(units) => Text::Utf16(units.into()),
    }
}

pub fn text_of(text: &str) -> Text {
    if text.is_ascii() { Text::Latin1(text.as_bytes().into()) } else { text_from_units(text.encode_utf16().collect()) }
}

pub fn text_from_units(units: Vec<u16>) -> Text {
    if units.iter().all(|&unit| unit <= 0xFF) {
        Text::Latin1(units.into_iter().map(|unit| unit as u8).collect())
    } else {
        Text::Utf16(units.into())
    }
}

/// Whether a string can be a `NameIndex`. A string of only digits cannot, because it may be an array index.
pub fn is_name(text: ast::Text) -> bool {
    text.units().any(|unit| !(u16::from(b'0')..=u16::from(b'9')).contains(&unit))
}

fn to_int32(value: f64) -> i32 {
    // The remainder of an infinity is NaN, which the cast makes 0.
    (value % 4_294_967_296.0) as i64 as i32
}

/// `**` is left to the VM, so that its rounding is the same everywhere.
fn arithmetic(operator: B, a: f64, b: f64) -> Option<f64> {
    let (x, y) = (to_int32(a), to_int32(b));
    Some(match operator {
        B::Add => a + b,
        B::Subtract => a - b,
        B::Multiply => a * b,
        B::Divide => a / b,
        B::Remainder => a % b,
        B::BitAnd => (x & y).into(),
        B::BitOr => (x | y).into(),
        B::BitXor => (x ^ y).into(),
        B::ShiftLeft => x.wrapping_shl(y as u32).into(),
        B::ShiftRight => x.wrapping_shr(y as u32).into(),
        B::ShiftRightUnsigned => (x as u32).wrapping_shr(y as u32).into(),
        _ => return None,
    })
}

impl Emitter<'_> {
    #[inline]
    pub fn known<'a>(&self, expression: &Expression<'a>) -> Option<Known<'a>> {
        self.fold(expression, FOLDING_DEPTH)
    }

    pub fn known_integer(&self, expression: &Expression) -> Option<i32> {
        self.known(expression)?.integer()
    }

    fn fold_number(&self, expression: &Expression, depth: u32) -> Option<f64> {
        if let Known::Number(value) = self.fold(expression, depth)? { Some(value) } else { None }
    }

    fn fold<'a>(&self, expression: &Expression<'a>, depth: u32) -> Option<Known<'a>> {
        Some(match expression.kind {
            E::Null => Known::Null,
            E::Boolean(value) => Known::Boolean(value),
            E::Number(value) => Known::Number(value),
            E::String(text) => Known::String(*text),
            E::Template(ast::Template { parts: [only], .. }) => Known::String(only.cooked?),
            E::Identifier(identifier) => {
                // These three properties of the global object can be neither changed nor hidden by a global `let`.
                let value = match identifier.name {
                    Name::UNDEFINED => Known::Undefined,
                    Name::NAN => Known::Number(f64::NAN),
                    Name::INFINITY => Known::Number(f64::INFINITY),
                    _ => return None,
                };
                return (Binding::of(identifier).is_none() && !self.is_dynamic(identifier)).then_some(value);
            }
            E::Unary(operator, operand) => {
                let depth = depth.checked_sub(1)?;
                match operator {
                    U::Not => Known::Boolean(!self.fold(operand, depth)?.is_truthy()),
                    U::Void => self.fold(operand, depth).map(|_| Known::Undefined)?,
                    U::Plus => Known::Number(self.fold_number(operand, depth)?),
                    U::Minus => Known::Number(-self.fold_number(operand, depth)?),
                    U::BitNot => Known::Number((!to_int32(self.fold_number(operand, depth)?)).into()),
                    U::Typeof | U::Delete => return None,
                }
            }
            E::Binary(binary) => {
                let depth = depth.checked_sub(1)?;
                Known::Number(binary.rest.iter().try_fold(self.fold_number(&binary.first, depth)?, |left, next| {
                    arithmetic(next.operator, left, self.fold_number(&next.operand, depth)?)
                })?)
            }
            _ => return None,
        })
        // Every NaN becomes the standard one, because the VM encodes other values in a NaN's sign and payload.
        .map(|known| {
            if matches!(known, Known::Number(value) if value.is_nan()) { Known::Number(f64::NAN) } else { known }
        })
    }

    pub fn load_known(&mut self, dst: Register, known: Known) {
        match known {
            Known::Undefined => emit!(self, LoadUndefined { dst }),
            Known::Null => emit!(self, LoadNull { dst }),
            Known::Boolean(value) => self.load_boolean(dst, value),
            Known::Number(value) => match exact_integer(value) {
                Some(value) => emit!(self, LoadInt { dst, value }),
                None => emit!(self, LoadDouble { dst, value }),
            },
            Known::String(text) => self.load_text(dst, owned(text)),
        }
    }

    pub fn load_big_int(&mut self, dst: Register, literal: &BigIntLiteral) {
        let constant = Constant::BigInt { digits: literal.digits.into(), radix: literal.radix };
        emit!(self, LoadConstant { dst, constant: self.frame.writer.constant(constant) });
    }
}
