//! Checks the early errors of statements and declarations.
use super::declarations::{Binding, ScopeKind};
use super::{Checked, Checker, Context, require};
use crate::ast::{StatementKind as S, *};
use crate::diagnostic::Diagnostic;

pub fn refuse_using(body: &[Statement], message: &str) -> Checked {
    body.iter().try_for_each(|statement| {
        let is_using = matches!(
            statement.kind,
            S::Variables(Variables { kind: VariableKind::Using | VariableKind::AwaitUsing, .. })
        );
        require(!is_using, statement.span.start, message)
    })
}

fn is_loop(mut statement: &Statement) -> bool {
    while let S::Labeled(_, body) = statement.kind {
        statement = body;
    }
    matches!(statement.kind, S::While(_) | S::DoWhile(_) | S::For(_) | S::ForEach(_))
}

impl Checker<'_> {
    pub(super) fn statements(&mut self, body: &[Statement]) -> Checked {
        body.iter().try_for_each(|statement| self.statement(statement))
    }

    pub(super) fn statement(&mut self, statement: &Statement) -> Checked {
        let start = statement.span.start;
        self.nested(start, |this| match statement.kind {
            S::Empty | S::Debugger => Ok(()),
            S::Expression(value) | S::Throw(value) => this.expression(value),
            S::Block(block) => this.block(block),
            S::Variables(variables) => this.variables(variables.kind, variables.declarators),
            S::Function(function) => this.function_declaration(function, start),
            S::Class(class) => {
                class.name.map_or(Ok(()), |name| this.declare(name, Binding::Lexical))?;
                this.class(class)
            }
            S::If(node) => {
                for branch in node.branches {
                    this.expression(&branch.test)?;
                    this.statement(&branch.body)?;
                }
                this.statements(node.otherwise.as_slice())
            }
            S::While(node) | S::DoWhile(node) => {
                this.expression(&node.test)?;
                this.loop_body(&node.body)
            }
            S::For(node) => this.for_loop(node),
            S::ForEach(node) => this.for_each(node, start),
            S::Switch(node) => this.switch(node),
            S::Try(node) => this.try_statement(node),
            S::With(node) => {
                this.expression(&node.object)?;
                this.statement(&node.body)
            }
            S::Labeled(label, body) => {
                this.add_label(label, start, is_loop(body))?;
                this.statement(body)?;
                this.labels.remove(&(this.context.function_depth, label));
                Ok(())
            }
            S::Break(None) => require(this.context.allows_break, start, "`break` must be inside a loop or a switch"),
            S::Continue(None) => require(this.context.allows_continue, start, "`continue` must be inside a loop"),
            S::Break(Some(label)) => this.jump(label, start, false),
            S::Continue(Some(label)) => this.jump(label, start, true),
            S::Return(value) => {
                require(this.context.allows_return, start, "`return` must be inside a function")?;
                this.optional(value)
            }
            S::Import(import) => import.bindings.iter().try_for_each(|item| this.declare(item.local, Binding::Lexical)),
            S::Export(export) => this.export(export, start),
        })
    }

    pub(super) fn declare(&mut self, identifier: &Identifier, binding: Binding) -> Checked {
        self.target(identifier)?;
        if self.declarations.declare(identifier.name, binding) {
            return Ok(());
        }
        Err(self.about(identifier.name, identifier.span.start, "has already been declared"))
    }

    fn block(&mut self, block: &Block) -> Checked {
        self.scoped(ScopeKind::Block, |this| this.statements(block.body))
    }

    fn variables(&mut self, kind: VariableKind, declarators: &[Declarator]) -> Checked {
        let binding = if kind == VariableKind::Var { Binding::Var } else { Binding::Lexical };
        for declarator in declarators {
            if kind == VariableKind::AwaitUsing {
                self.awaits(declarator.target.span().start)?;
            }
            if binding == Binding::Lexical {
                self.refuse_let(declarator.target)?;
            }
            self.pattern(declarator.target, Some(binding))?;
            self.optional(declarator.value)?;
        }
        Ok(())
    }

    fn refuse_let(&self, pattern: Pattern) -> Checked {
        let mut verdict = Ok(());
        pattern.for_each_identifier(|identifier| {
            if identifier.name == Name::LET {
                verdict = Err(Diagnostic::new(identifier.span.start, "`let` cannot be the name of a lexical variable"));
            }
        });
        verdict
    }

    /// `start` is the start of the statement, which is before the function if the function has labels.
    #[inline(never)]
    fn function_declaration(&mut self, function: &Function, start: u32) -> Checked {
        if start < function.span.start {
            let labels: Vec<_> =
                self.notes.dropped_labels.range(start..function.span.start).map(|(&at, &name)| (at, name)).collect();
            labels.iter().try_for_each(|&(offset, label)| self.add_label(label, offset, false))?;
            labels.iter().for_each(|&(_, label)| _ = self.labels.remove(&(self.context.function_depth, label)));
        }
        let binding = match self.declarations.kind() {
            ScopeKind::Function => Binding::Var,
            _ if self.context.is_strict || function.is_async || function.is_generator => Binding::Lexical,
            _ => Binding::RepeatableFunction,
        };
        function.name.map_or(Ok(()), |name| self.declare(name, binding))?;
        self.function(function)
    }

    fn loop_body(&mut self, body: &Statement) -> Checked {
        self.within(Context { allows_break: true, allows_continue: true, ..self.context }, |this| this.statement(body))
    }

    #[inline(never)]
    fn for_loop(&mut self, node: &For) -> Checked {
        self.scoped(ScopeKind::Block, |this| {
            match node.init {
                Some(ForInit::Variables(variables)) => this.variables(variables.kind, variables.declarators)?,
                Some(ForInit::Expression(init)) => this.expression(init)?,
                None => {}
            }
            this.optional(node.test)?;
            this.optional(node.update)?;
            this.loop_body(&node.body)
        })
    }

    #[inline(never)]
    fn for_each(&mut self, node: &ForEach, start: u32) -> Checked {
        if node.kind == ForEachKind::AwaitOf {
            self.awaits(start)?;
        }
        self.scoped(ScopeKind::Block, |this| {
            match node.target {
                ForTarget::Declaration(kind, declarator) => this.variables(kind, std::slice::from_ref(declarator))?,
                ForTarget::Assignment(target) => this.pattern(target, None)?,
            }
            this.expression(&node.subject)?;
            this.loop_body(&node.body)
        })
    }

    #[inline(never)]
    fn switch(&mut self, node: &Switch) -> Checked {
        self.expression(&node.discriminant)?;
        self.within(Context { allows_break: true, ..self.context }, |this| {
            this.scoped(ScopeKind::Block, |this| {
                node.cases.iter().try_for_each(|case| {
                    refuse_using(case.body, "`using` needs braces in a case of a switch")?;
                    this.optional(case.test)?;
                    this.statements(case.body)
                })
            })
        })
    }

    #[inline(never)]
    fn try_statement(&mut self, node: &Try) -> Checked {
        self.block(node.block)?;
        match node.handler {
            Some(Catch { parameter: Some(Pattern::Identifier(parameter)), body, .. }) => {
                self.target(parameter)?;
                self.scoped(ScopeKind::Catch(parameter.name), |this| this.statements(body.body))?;
            }
            Some(Catch { parameter, body, .. }) => self.scoped(ScopeKind::Block, |this| {
                parameter.map_or(Ok(()), |pattern| this.pattern(pattern, Some(Binding::Lexical)))?;
                this.statements(body.body)
            })?,
            None => {}
        }
        node.finalizer.map_or(Ok(()), |block| self.block(block))
    }

    fn add_label(&mut self, label: Name, offset: u32, is_on_loop: bool) -> Checked {
        self.word(label, offset)?;
        match self.labels.insert((self.context.function_depth, label), is_on_loop) {
            Some(_) => Err(self.about(label, offset, "is already the label of an enclosing statement")),
            None => Ok(()),
        }
    }

    fn jump(&self, label: Name, offset: u32, needs_loop: bool) -> Checked {
        match self.labels.get(&(self.context.function_depth, label)) {
            None => Err(self.about(label, offset, "is not the label of an enclosing statement")),
            Some(false) if needs_loop => Err(self.about(label, offset, "is not the label of a loop")),
            Some(_) => Ok(()),
        }
    }
}
