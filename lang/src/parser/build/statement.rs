//! Builds the nodes of statements.
use super::{Builder, List, unresolved};
use crate::ast::{StatementKind as S, *};
use crate::lexer::{Token, TokenKind as T};

/// Whether this is a plain function declaration, the only kind that sloppy code allows after a label or as a branch.
fn is_plain_function(statement: Statement) -> bool {
    matches!(statement.kind, S::Function(function) if !function.is_async && !function.is_generator)
}

impl<'a> Builder<'a> {
    #[inline]
    pub fn statement(&self, first: Token, kind: S<'a>) -> Statement<'a> {
        Statement { kind, span: self.span_from(first.start) }
    }

    pub fn block(&self, start: u32, body: &'a [Statement<'a>]) -> &'a Block<'a> {
        self.alloc(Block { body, span: self.span_from(start), scope: unresolved() })
    }

    fn substatement(&self, statement: Statement<'a>) -> Statement<'a> {
        let is_declaration = matches!(statement.kind, S::Function(_) | S::Class(_));
        self.require(!is_declaration, statement.span.start, "a declaration cannot stand here without braces");
        statement
    }

    fn branch_body(&self, body: Statement<'a>) -> Statement<'a> {
        let Statement { kind, span } = body;
        if is_plain_function(body) && matches!(kind, S::Function(unlabeled) if unlabeled.span == span) {
            self.refuse_if_strict(span.start, "a function declaration needs braces here in strict mode");
            let block = self.alloc(Block { body: self.alloc([body]), span, scope: unresolved() });
            return Statement { kind: S::Block(block), span };
        }
        self.substatement(body)
    }

    pub fn branch(&self, test: Expression<'a>, body: Statement<'a>) -> Branch<'a> {
        Branch { test, body: self.branch_body(body) }
    }

    pub fn if_statement(
        &self,
        (start, branches): (u32, List<Branch<'a>>),
        last: Option<Statement<'a>>,
    ) -> Statement<'a> {
        let node = If { branches: self.slice(branches), otherwise: last.map(|last| self.branch_body(last)) };
        Statement { kind: S::If(self.alloc(node)), span: self.span_from(start) }
    }

    pub fn labeled(&self, label: Token, body: Statement<'a>) -> Statement<'a> {
        let name = self.identifier(label).name;
        if is_plain_function(body) {
            self.refuse_if_strict(label.start, "a function cannot have a label in strict mode");
            self.notes.borrow_mut().dropped_labels.insert(label.start, name);
            return self.statement(label, body.kind);
        }
        self.statement(label, S::Labeled(name, self.alloc(self.substatement(body))))
    }

    pub fn while_loop(&self, test: Expression<'a>, body: Statement<'a>) -> &'a While<'a> {
        self.alloc(While { test, body: self.substatement(body) })
    }

    pub fn with_statement(&self, keyword: Token, object: Expression<'a>, body: Statement<'a>) -> Statement<'a> {
        self.refuse_if_strict(keyword.start, "`with` is not allowed in strict mode");
        self.statement(
            keyword,
            S::With(self.alloc(With { object, body: self.substatement(body), scope: unresolved() })),
        )
    }

    pub fn for_loop(
        &self,
        keyword: Token,
        init: Option<ForInit<'a>>,
        test: Option<&'a Expression<'a>>,
        update: Option<&'a Expression<'a>>,
        body: Statement<'a>,
    ) -> Statement<'a> {
        if let Some(ForInit::Variables(variables)) = init {
            self.initialized(variables);
        }
        let node = For { init, test, update, body: self.substatement(body), scope: unresolved() };
        self.statement(keyword, S::For(self.alloc(node)))
    }

    pub fn for_each(
        &self,
        kind: ForEachKind,
        keyword: Token,
        left: ForInit<'a>,
        subject: Expression<'a>,
        body: Statement<'a>,
    ) -> Statement<'a> {
        let target = match left {
            ForInit::Variables(variables) => self.loop_declaration(kind, variables),
            ForInit::Expression(&cover) => {
                let is_ambiguous = match self.token_at(cover.span.start).kind {
                    T::Let => kind != ForEachKind::In,
                    T::Async => kind == ForEachKind::Of && matches!(cover.kind, ExpressionKind::Identifier(_)),
                    _ => false,
                };
                self.require(!is_ambiguous, cover.span.start, "a for-of loop cannot start with this name");
                ForTarget::Assignment(self.assignment_target(cover))
            }
        };
        let node = ForEach { kind, target, subject, body: self.substatement(body), scope: unresolved() };
        self.statement(keyword, S::ForEach(self.alloc(node)))
    }

    fn loop_declaration(&self, kind: ForEachKind, variables: &Variables<'a>) -> ForTarget<'a> {
        const NO_VALUE: &str = "the variable of this loop cannot have an initialiser";
        let first = &variables.declarators[0];
        let start = first.target.span().start;
        self.require(variables.declarators.len() == 1, start, "this loop takes only one variable");
        match (kind, variables.kind, first.target, first.value) {
            (ForEachKind::In, VariableKind::Using | VariableKind::AwaitUsing, ..) => {
                self.refuse(start, "a for-in loop cannot have a `using` declaration");
            }
            (ForEachKind::In, VariableKind::Var, Pattern::Identifier(_), Some(_)) => {
                self.refuse_if_strict(start, NO_VALUE)
            }
            (.., value) => self.require(value.is_none(), start, NO_VALUE),
        }
        ForTarget::Declaration(variables.kind, first)
    }

    pub fn variables(&self, kind: VariableKind, declarators: List<Declarator<'a>>) -> &'a Variables<'a> {
        let declarators = self.slice(declarators);
        if matches!(kind, VariableKind::Using | VariableKind::AwaitUsing) {
            for Declarator { target, .. } in declarators {
                self.require(
                    matches!(target, Pattern::Identifier(_)),
                    target.span().start,
                    "`using` cannot destructure",
                );
            }
        }
        self.alloc(Variables { kind, declarators })
    }

    /// Requires the initialisers that only a for-in or for-of loop may leave out.
    pub fn initialized(&self, variables: &'a Variables<'a>) -> &'a Variables<'a> {
        let is_mutable = matches!(variables.kind, VariableKind::Var | VariableKind::Let);
        for Declarator { target, .. } in variables.declarators.iter().filter(|declarator| declarator.value.is_none()) {
            let is_optional = is_mutable && matches!(target, Pattern::Identifier(_));
            self.require(is_optional, target.span().start, "this declaration needs an initialiser");
        }
        variables
    }

    pub fn case(&self, keyword: Token, test: Option<&'a Expression<'a>>, body: List<Statement<'a>>) -> Case<'a> {
        Case { test, body: self.slice(body), span: self.span_from(keyword.start) }
    }

    pub fn switch(&self, keyword: Token, discriminant: Expression<'a>, cases: List<Case<'a>>) -> Statement<'a> {
        let cases = self.slice(cases);
        if let Some(second) = cases.iter().filter(|case| case.test.is_none()).nth(1) {
            self.refuse(second.span.start, "a switch can have only one `default`");
        }
        self.statement(keyword, S::Switch(self.alloc(Switch { discriminant, cases, scope: unresolved() })))
    }

    pub fn try_statement(
        &self,
        keyword: Token,
        block: &'a Block<'a>,
        handler: Option<&'a Catch<'a>>,
        finalizer: Option<&'a Block<'a>>,
    ) -> Statement<'a> {
        self.require(handler.is_some() || finalizer.is_some(), keyword.start, "`try` needs `catch` or `finally`");
        self.statement(keyword, S::Try(self.alloc(Try { block, handler, finalizer })))
    }
}
