//! The syntax tree's expression nodes.
use super::{Class, Function, Identifier, Name, Pattern, Text};
use crate::span::Span;

#[derive(Clone, Copy, Debug)]
pub struct Expression<'a> {
    pub kind: ExpressionKind<'a>,
    /// This includes any parentheses around the expression.
    pub span: Span,
    pub is_parenthesized: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum ExpressionKind<'a> {
    Null,
    Boolean(bool),
    Number(f64),
    BigInt(&'a BigIntLiteral<'a>),
    String(&'a Text<'a>),
    RegExp(&'a RegExpLiteral<'a>),
    Template(&'a Template<'a>),
    Identifier(&'a Identifier),
    This,
    /// `super` appears only as the base of a [`Chain`] whose first link is a plain name, an index or a call.
    Super,
    NewTarget,
    ImportMeta,
    ImportCall(&'a ImportCall<'a>),
    Array(&'a ArrayLiteral<'a>),
    Object(&'a ObjectLiteral<'a>),
    /// A function expression or an arrow function.
    Function(&'a Function<'a>),
    Class(&'a Class<'a>),
    Chain(&'a Chain<'a>),
    New(&'a New<'a>),
    Unary(UnaryOperator, &'a Expression<'a>),
    /// The target is an identifier, a chain that ends in a member or, in sloppy code, one that ends in a call.
    Update {
        operator: UpdateOperator,
        is_prefix: bool,
        target: &'a Expression<'a>,
    },
    Binary(&'a Binary<'a>),
    Logical(&'a Logical<'a>),
    /// `#name in object`
    PrivateIn(&'a PrivateIn<'a>),
    Conditional(&'a Conditional<'a>),
    Assignment(&'a Assignment<'a>),
    Sequence(&'a Sequence<'a>),
    Await(&'a Expression<'a>),
    Yield(Option<&'a Expression<'a>>),
    /// `yield* iterable`
    YieldEach(&'a Expression<'a>),
}

#[derive(Debug)]
pub struct BigIntLiteral<'a> {
    /// The digits without prefix, separators or the final `n`.
    pub digits: &'a str,
    pub radix: u32,
}

#[derive(Debug)]
pub struct RegExpLiteral<'a> {
    pub pattern: Text<'a>,
    pub flags: &'a str,
}

/// There is always one more part than there are substitutions.
#[derive(Debug)]
pub struct Template<'a> {
    pub parts: &'a [TemplatePart<'a>],
    pub substitutions: &'a [Expression<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct TemplatePart<'a> {
    pub raw: Text<'a>,
    /// This is `None` only for an invalid escape in a tagged template.
    pub cooked: Option<Text<'a>>,
}

#[derive(Debug)]
pub struct ImportCall<'a> {
    pub specifier: Expression<'a>,
    pub options: Option<Expression<'a>>,
}

/// An item of an array literal or an argument list. Arguments have no holes.
#[derive(Clone, Copy, Debug)]
pub enum Element<'a> {
    Value(Expression<'a>),
    Spread(Expression<'a>),
    Hole,
}

#[derive(Debug)]
pub struct ArrayLiteral<'a> {
    pub elements: &'a [Element<'a>],
}

#[derive(Debug)]
pub struct ObjectLiteral<'a> {
    pub properties: &'a [Property<'a>],
}

#[derive(Clone, Copy, Debug)]
pub enum Property<'a> {
    /// `key: value`
    Value(PropertyKey<'a>, Expression<'a>),
    Shorthand(&'a Identifier),
    /// `__proto__: value`, which sets the prototype. An anonymous function as the value gets no name.
    Prototype(Expression<'a>),
    /// A method, getter or setter, as the function's kind says.
    Method(PropertyKey<'a>, &'a Function<'a>),
    Spread(Expression<'a>),
}

#[derive(Clone, Copy, Debug)]
pub enum PropertyKey<'a> {
    Name(Name),
    String(&'a Text<'a>),
    Number(f64),
    BigInt(&'a BigIntLiteral<'a>),
    Computed(&'a Expression<'a>),
    /// A private name, which only a class member can have.
    Private(&'a Identifier),
}

/// A base and one or more member accesses, calls and tagged templates, applied from left to right.
///
/// An optional link that meets `null` or `undefined` skips the rest of this chain. The base is itself a chain only
/// where parentheses enclose it, as in `(a?.b).c` and `(a.b)()`. Such a call still gets `a` as `this`.
#[derive(Debug)]
pub struct Chain<'a> {
    pub base: Expression<'a>,
    pub links: &'a [Link<'a>],
}

impl Chain<'_> {
    pub fn is_optional(&self) -> bool {
        self.links.iter().any(|link| link.is_optional)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Link<'a> {
    pub kind: LinkKind<'a>,
    /// The name, or everything from the opening bracket to the closing one.
    pub span: Span,
    /// The link follows `?.`.
    pub is_optional: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum LinkKind<'a> {
    Name(Name),
    Private(&'a Identifier),
    Index(&'a Expression<'a>),
    Call(&'a [Element<'a>]),
    Template(&'a Template<'a>),
}

#[derive(Debug)]
pub struct New<'a> {
    pub callee: Expression<'a>,
    pub arguments: &'a [Element<'a>],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOperator {
    Plus,
    Minus,
    Not,
    BitNot,
    Typeof,
    Void,
    Delete,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UpdateOperator {
    Increment,
    Decrement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOperator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Exponent,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
    BitAnd,
    BitOr,
    BitXor,
    Equal,
    NotEqual,
    StrictEqual,
    StrictNotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    In,
    Instanceof,
}

/// One or more operators of equal precedence, applied from left to right. Each `**` gets a node of its own, because it
/// groups to the right.
#[derive(Debug)]
pub struct Binary<'a> {
    pub first: Expression<'a>,
    pub rest: &'a [Operation<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct Operation<'a> {
    pub operator: BinaryOperator,
    /// The offset of the operator.
    pub position: u32,
    pub operand: Expression<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LogicalOperator {
    And,
    Or,
    Coalesce,
}

/// Two or more operands joined by one operator.
#[derive(Debug)]
pub struct Logical<'a> {
    pub operator: LogicalOperator,
    pub operands: &'a [Expression<'a>],
}

#[derive(Debug)]
pub struct PrivateIn<'a> {
    pub name: &'a Identifier,
    pub object: Expression<'a>,
}

#[derive(Debug)]
pub struct Conditional<'a> {
    pub test: Expression<'a>,
    pub consequent: Expression<'a>,
    pub alternate: Expression<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AssignmentOperator {
    Assign,
    Binary(BinaryOperator),
    Logical(LogicalOperator),
}

#[derive(Debug)]
pub struct Assignment<'a> {
    pub operator: AssignmentOperator,
    /// The target can be an array or object pattern only when the operator is `=`.
    pub target: Pattern<'a>,
    pub value: Expression<'a>,
}

#[derive(Debug)]
pub struct Sequence<'a> {
    pub expressions: &'a [Expression<'a>],
}
