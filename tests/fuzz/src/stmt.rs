//! Random statements. A thread writes only its own row of each output, 48 elements long.

use crate::generator::{Context, FLOATS, Generator};

/// Adds a value to what the thread has recorded in one column.
pub fn record(column: &str, value: &str, ty: &str) -> String {
    let at = format!("g * 48 + {column}");
    if FLOATS.contains(&ty) {
        format!("reals[{at}] = {value} as f64")
    } else {
        format!("out[{at}] = out[{at}] * 31 + {value} as u64")
    }
}

impl Generator {
    pub fn stmts(&mut self, context: &mut Context, count: usize) -> String {
        (0..count).map(|_| self.stmt(context)).collect()
    }

    /// A nested block. Unless `together`, threads may enter it one by one.
    fn block(&mut self, outer: &Context, together: bool, prepare: impl FnOnce(&mut Context)) -> String {
        let mut inner =
            Context { depth: outer.depth + 1, is_together: outer.is_together && together, ..outer.clone() };
        inner.loops.retain(|(_, waits)| together || !waits);
        prepare(&mut inner);
        let count = self.rng.usize(1..4);
        self.stmts(&mut inner, count)
    }

    pub fn local(&mut self, context: &mut Context, is_mutable: bool) -> String {
        let (name, ty, uniform) = (self.name("v"), self.any_type(), self.one_in(3));
        let (value, other) = (self.expr(context, ty, 2, uniform), self.expr(context, ty, 1, false));
        // A place may come to be named in a closure, which cannot pass `acc` on.
        let without_acc = Context { has_acc: false, ..context.clone() };
        let (value, places) = match self.rng.u32(..8) {
            0 => (format!("({value}, {other})"), vec![format!("{name}.0"), format!("{name}.1")]),
            1 => (
                format!("[{value}, {other}, {value}]"),
                vec![format!("{name}[0]"), format!("{name}[{}]", self.below(&without_acc, 3, false))],
            ),
            2 => (
                format!("Duo {{ far: {other}, near: {value} }}.turned()"),
                vec![format!("{name}.near"), format!("{name}.far")],
            ),
            _ => (value, vec![name.clone()]),
        };
        places.iter().for_each(|place| {
            context.declare(place, ty, is_mutable, uniform && !is_mutable && places.len() == 1)
        });
        format!("let {}{name} = {value};\n", if is_mutable { "mut " } else { "" })
    }

    fn stmt(&mut self, context: &mut Context) -> String {
        let can_nest = context.depth < 3;
        match self.rng.u32(..24) {
            20..23 if context.has_acc => self.with_the_warp(context),
            23 if context.has_buffers => self.atomic(context),
            0..3 if can_nest => self.branch(context),
            3..6 if can_nest => self.repetition(context),
            6 | 7 if context.is_together => self.exchange(context),
            8 | 9 if context.has_buffers => {
                let ty = self.any_type();
                format!(
                    "{};\n",
                    record(&self.below(context, 40, false), &self.expr(context, ty, 2, false), ty)
                )
            }
            10 if context.has_buffers && can_nest => self.along_the_row(context),
            17 if context.has_buffers && self.rng.bool() => {
                let (start, end, back) = (
                    self.below(context, 9, false),
                    self.below(context, 31, false),
                    self.below(context, 19, false),
                );
                format!("smear(&mut out[g * 48..][{start}..9 + {end}], {back});\n")
            }
            17 if context.has_buffers => self.through_references(context),
            18 if self.one_in(12) => {
                format!(
                    "assert!({} != 7, \"at {{}}\", {});\n",
                    self.below(context, 99, false),
                    self.expr(context, "f32", 0, false)
                )
            }
            11..14 if context.depth > 0 => self.jump(context),
            16 if self.rng.bool() => {
                let mutable: Vec<_> =
                    context.variables.iter().filter(|variable| variable.is_mutable).collect();
                let (target, goal) = (self.pick(&mutable), self.name("goal"));
                format!(
                    "let {goal} = {};\nstep_towards(&mut {}, &{goal});\n",
                    self.expr(context, target.ty, 1, false),
                    target.name
                )
            }
            14 | 15 => {
                let is_mutable = self.rng.bool();
                self.local(context, is_mutable)
            }
            _ => self.assignment(context, |generator, context, ty| {
                let uniform = generator.one_in(3);
                generator.expr(context, ty, 2, uniform)
            }),
        }
    }

    pub fn assignment(
        &mut self,
        context: &Context,
        value: impl FnOnce(&mut Self, &Context, &'static str) -> String,
    ) -> String {
        let mutable: Vec<_> = context.variables.iter().filter(|variable| variable.is_mutable).collect();
        let (target, op) = (self.pick(&mutable), self.pick(&["=", "+=", "+=", "-=", "*="]));
        format!("{} {op} {};\n", target.name, value(self, context, target.ty))
    }

    fn branch(&mut self, context: &Context) -> String {
        let uniform = self.one_in(3);
        let (condition, then) = (self.condition(context, 1, uniform), self.block(context, uniform, |_| {}));
        let otherwise = if self.rng.bool() {
            format!(" else {{\n{}}}", self.block(context, uniform, |_| {}))
        } else {
            String::new()
        };
        format!("if {condition} {{\n{then}}}{otherwise}\n")
    }

    fn repetition(&mut self, context: &Context) -> String {
        let (label, i, uniform) = (self.name("'l"), self.name("i"), self.rng.bool());
        let waits = uniform && context.is_together && !self.one_in(3);
        let (start, end, step) =
            (self.below(context, 3, uniform), self.below(context, 7, uniform), self.rng.usize(1..4));
        let body = self.block(context, waits, |inner| {
            inner.loops.push((label.clone(), waits));
            inner.declare(&i, "usize", false, waits);
        });
        let strided = |generator: &mut Self, index: &str| {
            if context.has_buffers {
                generator.assignment(context, |_, _, ty| format!("input[{index}] as {ty}"))
            } else {
                String::new()
            }
        };
        match self.rng.u32(..9) {
            0 => format!("let mut {i} = {start};\n{label}: while {i} < {end} {{\n{i} += {step};\n{body}}}\n"),
            1 => format!(
                "let mut {i} = 0usize;\n{label}: loop {{\n{i} += 1;\nif {i} > {end} {{ break; }}\n{body}}}\n"
            ),
            2 => format!("{label}: for {i} in ({start}..={end}).rev().step_by({step}) {{\n{body}}}\n"),
            3 => format!("{label}: for {i} in ({start}..{end}).step_by({step}).rev() {{\n{body}}}\n"),
            4 if context.has_acc && !waits => format!(
                "{label}: for {i} in (t..90).step_by(threads + 20) {{\n{}{body}}}\n",
                strided(self, &i)
            ),
            5 if context.has_acc && !waits && context.depth == 0 => {
                format!("{label}: for {i} in acc.elements(30) {{\n{}{body}}}\n", strided(self, &i))
            }
            5 if context.has_acc && !waits && context.depth == 1 => {
                format!(
                    "{label}: for [_, {i}] in acc.elements([0..3, 2..threads % 11]) {{\n{}{body}}}\n",
                    strided(self, &i)
                )
            }
            8 if self.rng.bool() => format!("{label}: for {i} in [{start}, {end}] {{\n{body}}}\n"),
            6 | 7 => format!(
                "{label}: for {i} in {start}..{end} {{\n{}{body}}}\n",
                strided(self, &format!("{i} * 19 + t + n"))
            ),
            _ => format!("{label}: for {i} in {start}..{end} {{\n{body}}}\n"),
        }
    }

    /// Passes a value between threads, itself or through a helper.
    fn exchange(&mut self, context: &Context) -> String {
        let waiting: Vec<_> = self
            .helpers
            .iter()
            .filter(|helper| helper.waits)
            .map(|helper| (helper.name.clone(), helper.ty))
            .collect();
        if !waiting.is_empty() && !self.one_in(3) {
            let (helper, takes) = self.pick(&waiting);
            let (a, b) = (self.expr(context, takes, 1, false), self.expr(context, "usize", 1, false));
            return self.assignment(context, |_, _, ty| {
                format!(
                    "{helper}(acc, {a}, {b}){}",
                    if ty == takes { String::new() } else { format!(" as {ty}") }
                )
            });
        }
        if self.one_in(3) {
            return self.assignment(context, |generator, context, ty| {
                let sent = generator.expr(context, ty, 1, false);
                format!("{{ let mut duo = Duo {{ near: {sent}, far: {sent} }}; duo.trade(acc); duo.far }}")
            });
        }
        let (sent, from) = (self.expr(context, "u32", 1, false), self.expr(context, "usize", 1, false));
        let receive = self.assignment(context, |_, _, ty| format!("shared[{from} % threads] as {ty}"));
        format!("shared[t] = {sent} as u64;\nacc.sync_block();\n{receive}acc.sync_block();\n")
    }

    /// A loop whose iterations may need each other's stores.
    fn along_the_row(&mut self, context: &Context) -> String {
        let (column, mut inner) = (self.name("c"), context.clone());
        inner.declare(&column, "usize", false, false);
        let (start, end, to, from) = (
            self.below(context, 4, false),
            self.below(context, 24, false),
            self.rng.usize(..18),
            self.below(context, 18, false),
        );
        let (from, value) = (
            if self.one_in(4) { from } else { format!("{from} + {column}") },
            self.expr(&inner, "u32", 2, false),
        );
        let (guard, store) = (
            self.condition(&inner, 0, false),
            format!("out[g * 48 + {to} + {column}] = out[g * 48 + {from}] * 3 + {value} as u64;"),
        );
        format!(
            "for {column} in {start}..{end} {{\n{}\n}}\n",
            if self.one_in(3) { format!("if {guard} {{ {store} }}") } else { store }
        )
    }

    /// Changes the thread's row without assigning to a subscript.
    fn through_references(&mut self, context: &Context) -> String {
        let (value, at) = (self.expr(context, "u64", 1, false), self.below(context, 30, false));
        let change = match self.rng.u32(..3) {
            0 => "step_towards(&mut out[g * 48 + at], &value);",
            1 => "let place = &mut out[g * 48 + at];\n*place = *place * 3 + value;",
            _ => {
                "for (k, (to, from)) in out[g * 48 + at..][..5].iter_mut().rev().zip(&input[at..]).enumerate() {\n\
                *to += value * k as u64 + *from as u64;\n}"
            }
        };
        format!("{{\nlet (value, at): (u64, usize) = ({value}, {at});\n{change}\n}}\n")
    }

    fn jump(&mut self, context: &Context) -> String {
        let (jump, uniform) = match (context.returns, &context.loops[..]) {
            (_, loops @ [_, ..]) if !self.one_in(5) => {
                let (label, waits) = self.pick(loops);
                (format!("{} {label}", self.pick(&["break", "continue"])), waits || self.one_in(4))
            }
            (Some(""), _) => ("return".into(), self.one_in(4)),
            (Some(ty), _) => (format!("return {}", self.expr(context, ty, 1, false)), false),
            (None, _) => return String::new(),
        };
        let before = if self.one_in(3) {
            self.assignment(context, |generator, context, ty| generator.expr(context, ty, 1, false))
        } else {
            String::new()
        };
        format!("if {} {{\n{before}{jump};\n}}\n", self.condition(context, 1, uniform))
    }
}
