//! Builds the nodes of unary, binary and assignment operators, and applies precedence.
use super::expression::spanning;
use super::{Builder, List};
use crate::ast::{BinaryOperator as B, ExpressionKind as E, LogicalOperator as L, *};
use crate::lexer::{Token, TokenKind as T};

/// An operator and the operand after it, before precedence is applied.
#[derive(Clone, Copy)]
pub struct Infix<'a> {
    operator: Operator,
    precedence: u8,
    position: u32,
    operand: Expression<'a>,
}

#[derive(Clone, Copy, PartialEq)]
enum Operator {
    Binary(B),
    Logical(L),
}

fn classify(text: &str) -> (Operator, u8) {
    let (operator, precedence) = match text.as_bytes() {
        b"??" => return (Operator::Logical(L::Coalesce), 0),
        b"||" => return (Operator::Logical(L::Or), 1),
        b"&&" => return (Operator::Logical(L::And), 2),
        b"|" => (B::BitOr, 3),
        b"^" => (B::BitXor, 4),
        b"&" => (B::BitAnd, 5),
        b"==" => (B::Equal, 6),
        b"!=" => (B::NotEqual, 6),
        b"===" => (B::StrictEqual, 6),
        b"!==" => (B::StrictNotEqual, 6),
        b"<" => (B::Less, 7),
        b"<=" => (B::LessEqual, 7),
        b">" => (B::Greater, 7),
        b">=" => (B::GreaterEqual, 7),
        b"in" => (B::In, 7),
        b"instanceof" => (B::Instanceof, 7),
        b"<<" => (B::ShiftLeft, 8),
        b">>" => (B::ShiftRight, 8),
        b">>>" => (B::ShiftRightUnsigned, 8),
        b"+" => (B::Add, 9),
        b"-" => (B::Subtract, 9),
        b"*" => (B::Multiply, 10),
        b"/" => (B::Divide, 10),
        b"%" => (B::Remainder, 10),
        _ => (B::Exponent, 11),
    };
    (Operator::Binary(operator), precedence)
}

impl<'a> Builder<'a> {
    pub fn unary(&self, token: Token, operand: Expression<'a>) -> Expression<'a> {
        let operator = match token.kind {
            T::Await => return self.expression(token.start, E::Await(self.alloc(operand))),
            T::Typeof => UnaryOperator::Typeof,
            T::Void => UnaryOperator::Void,
            T::Delete => UnaryOperator::Delete,
            _ => match self.text(token) {
                "+" => UnaryOperator::Plus,
                "-" => UnaryOperator::Minus,
                "!" => UnaryOperator::Not,
                _ => UnaryOperator::BitNot,
            },
        };
        self.expression(token.start, E::Unary(operator, self.alloc(operand)))
    }

    pub fn update(&self, token: Token, target: Expression<'a>) -> Expression<'a> {
        self.check_place(target, true);
        let operator = if self.text(token) == "++" { UpdateOperator::Increment } else { UpdateOperator::Decrement };
        let kind = E::Update { operator, is_prefix: token.kind == T::Step, target: self.alloc(target) };
        self.expression(token.start.min(target.span.start), kind)
    }

    pub fn assignment(&self, left: Expression<'a>, token: Token, value: Expression<'a>) -> Expression<'a> {
        let (operator, target) = if token.kind == T::Assign {
            (AssignmentOperator::Assign, self.assignment_target(left))
        } else {
            match classify(self.text(token).trim_end_matches('=')).0 {
                Operator::Binary(operator) => (AssignmentOperator::Binary(operator), self.place(left, true)),
                Operator::Logical(operator) => (AssignmentOperator::Logical(operator), self.place(left, false)),
            }
        };
        self.expression(left.span.start, E::Assignment(self.alloc(Assignment { operator, target, value })))
    }

    pub fn private_operand(&self, name: Token) -> Expression<'a> {
        self.refuse_for_now(name.start, name.start, "a private name here must be followed by `in`");
        self.reference(name)
    }

    #[inline]
    pub fn infix(&self, token: Token, operand: Expression<'a>) -> Infix<'a> {
        let (operator, precedence) = classify(self.text(token));
        Infix { operator, precedence, position: token.start, operand }
    }

    pub fn apply_precedence(&self, first: Expression<'a>, rest: List<Infix<'a>>) -> Expression<'a> {
        self.consume(rest, |mut rest| {
            if let Some(coalesce) = rest.iter().find(|infix| infix.operator == Operator::Logical(L::Coalesce)) {
                let is_mixed = rest.iter().any(|infix| matches!(infix.operator, Operator::Logical(L::And | L::Or)));
                self.require(
                    !is_mixed,
                    coalesce.position,
                    "`??` cannot be mixed with `&&` or `||` without parentheses",
                );
            }
            self.climb(first, &mut rest, 0)
        })
    }

    /// Takes from `rest` every operator that binds at least as tightly as `lowest`. It recurses once for each level of
    /// precedence, however long the input is.
    #[inline]
    fn climb(&self, mut left: Expression<'a>, rest: &mut &[Infix<'a>], lowest: u8) -> Expression<'a> {
        while let Some(next) = rest.first().filter(|next| next.precedence >= lowest) {
            left = match (next.operator, left.kind) {
                (Operator::Binary(B::Exponent), _) => self.powers(left, rest),
                (Operator::Binary(B::In), E::Identifier(name)) if left.span.text(self.source).starts_with('#') => {
                    self.withdraw(name.span.start);
                    let object = self.next_operand(rest);
                    spanning(left, object, E::PrivateIn(self.alloc(PrivateIn { name, object })))
                }
                (Operator::Binary(_), _) => self.binary_run(left, rest, next.precedence),
                (Operator::Logical(operator), _) => self.logical_run(left, rest, operator),
            };
        }
        left
    }

    /// Takes one operator and returns its whole right operand.
    fn next_operand(&self, rest: &mut &[Infix<'a>]) -> Expression<'a> {
        let infix = rest[0];
        *rest = &rest[1..];
        self.climb(infix.operand, rest, infix.precedence + 1)
    }

    fn binary_run(&self, first: Expression<'a>, rest: &mut &[Infix<'a>], level: u8) -> Expression<'a> {
        let mut list = List::empty();
        while let Some(&Infix { operator: Operator::Binary(operator), precedence, position, .. }) = rest.first()
            && precedence == level
        {
            list = self.push(list, Operation { operator, position, operand: self.next_operand(rest) });
        }
        self.binary(first, self.slice(list))
    }

    fn binary(&self, first: Expression<'a>, rest: &'a [Operation<'a>]) -> Expression<'a> {
        spanning(first, rest[rest.len() - 1].operand, E::Binary(self.alloc(Binary { first, rest })))
    }

    fn logical_run(&self, first: Expression<'a>, rest: &mut &[Infix<'a>], operator: L) -> Expression<'a> {
        let mut list = self.one(first);
        while rest.first().is_some_and(|next| next.operator == Operator::Logical(operator)) {
            list = self.push(list, self.next_operand(rest));
        }
        let operands = self.slice(list);
        spanning(first, operands[operands.len() - 1], E::Logical(self.alloc(Logical { operator, operands })))
    }

    /// Takes a run of `**`, which groups to the right.
    fn powers(&self, first: Expression<'a>, rest: &mut &[Infix<'a>]) -> Expression<'a> {
        let run;
        (run, *rest) =
            rest.split_at(rest.iter().take_while(|next| next.operator == Operator::Binary(B::Exponent)).count());
        let mut operand = run[run.len() - 1].operand;
        for (index, &Infix { position, .. }) in run.iter().enumerate().rev() {
            let base = if index == 0 { first } else { run[index - 1].operand };
            let is_unary = matches!(base.kind, E::Unary(..) | E::Await(_)) && !base.is_parenthesized;
            self.require(!is_unary, position, "a unary expression before `**` needs parentheses");
            operand = self.binary(base, self.alloc([Operation { operator: B::Exponent, position, operand }]));
        }
        operand
    }
}
