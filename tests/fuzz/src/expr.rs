//! Random expressions. A `uniform` one is the same in the whole block.

use crate::generator::{Context, FLOATS, Generator};

impl Generator {
    fn literal(&mut self, ty: &str) -> String {
        if FLOATS.contains(&ty) {
            return format!("({}{ty})", self.pick(&["0.0", "1.0", "-2.5", "0.1", "3e9", "0.5"]));
        }
        match self.rng.u32(..12) {
            0 => format!("{ty}::MAX"),
            1 => format!("{ty}::MIN"),
            _ => format!("{}{ty}", self.pick(&[0, 1, 1, 2, 3, 5, 7, 16, 33, 100])),
        }
    }

    fn leaf(&mut self, context: &Context, ty: &'static str, uniform: bool) -> String {
        let usable: Vec<_> =
            context.variables.iter().filter(|variable| variable.is_uniform || !uniform).collect();
        let same_type: Vec<_> = usable.iter().copied().filter(|variable| variable.ty == ty).collect();
        match self.rng.u32(..6) {
            0..3 if !same_type.is_empty() => self.pick(&same_type).name.clone(),
            0..5 if !usable.is_empty() => format!("({} as {ty})", self.pick(&usable).name),
            _ => self.literal(ty),
        }
    }

    /// A `usize` below `limit`.
    pub fn below(&mut self, context: &Context, limit: usize, uniform: bool) -> String {
        format!("({} % {limit})", self.expr(context, "usize", 1, uniform))
    }

    pub fn expr(&mut self, context: &Context, ty: &'static str, depth: u32, uniform: bool) -> String {
        if depth == 0 || self.one_in(5) {
            return self.leaf(context, ty, uniform);
        }
        let operand = |generator: &mut Self| generator.expr(context, ty, depth - 1, uniform);
        let (a, b) = (operand(self), operand(self));
        let callable = self
            .helpers
            .iter()
            .filter(|helper| !uniform && !helper.waits && (context.has_acc || !helper.takes_acc));
        let calls: Vec<_> = callable
            .map(|helper| {
                (format!("{}({}", helper.name, if helper.takes_acc { "acc, " } else { "" }), helper.ty)
            })
            .collect();
        match self.rng.u32(..18) {
            0 => format!("(if {} {{ {a} }} else {{ {b} }})", self.condition(context, depth - 1, uniform)),
            1 => {
                let from = self.any_type();
                format!("({} as {ty})", self.expr(context, from, depth - 1, uniform))
            }
            2 if context.has_buffers => {
                format!("({}[{}] as {ty})", self.pick(&["input", "floats"]), self.below(context, 64, uniform))
            }
            // Consecutive, and now and then out of range.
            3 if context.has_buffers && !uniform => {
                format!("(input[g + {}] as {ty})", self.pick(&["0", "n", "5", "3 * n"]))
            }
            4 | 5 if !calls.is_empty() => {
                let (call, takes) = self.pick(&calls);
                format!("({call}{a} as {takes}, {}) as {ty})", self.leaf(context, "usize", false))
            }
            6 => format!(
                "(match {} {{ 0 => {a}, 2..=3 => {b}, other => other as {ty} }})",
                self.below(context, 6, uniform)
            ),
            7 => {
                let inside = Context { has_acc: false, ..context.clone() };
                let (closure, condition) = (self.name("choose"), self.condition(&inside, 0, uniform));
                format!(
                    "({{ let {closure} = |x: {ty}| {{ if {condition} {{ return x; }} x + x }}; {closure}({a}) - {closure}({b}) }})"
                )
            }
            8..11 => self.through_another_type(context, (&a, &b), ty, uniform),
            _ if FLOATS.contains(&ty) => self.float_operation(&a, &b),
            _ => self.integer_operation(&a, &b, ty),
        }
    }

    /// A `ty` that is computed by way of enums, options, structs, complex or half-precision numbers, or sub-slices.
    fn through_another_type(
        &mut self,
        context: &Context,
        (a, b): (&str, &str),
        ty: &'static str,
        uniform: bool,
    ) -> String {
        let duo = format!("(Duo {{ near: {a}, far: {b} }})");
        match self.rng.u32(..11) {
            0 => format!(
                "(match if {} {{ Way::Down }} else {{ WAYS[{}] }} {{ Way::Up => {a}, way if way != Way::Down => {b}, way => way as i8 as {ty} }})",
                self.condition(context, 0, uniform),
                self.below(context, 3, uniform)
            ),
            1 => format!(
                "(match [{}.then_some({a}), None, Some({b})][{}] {{ Some(found) => found, None => {} }})",
                self.condition(context, 0, uniform),
                self.below(context, 3, uniform),
                self.literal(ty)
            ),
            2 => format!("(({duo} + Duo {{ near: {}, far: {b} }}) * {a})", self.literal(ty)),
            3 => {
                format!("({{ let mut duo = {duo}; duo -= {}; duo.min() }})", self.leaf(context, ty, uniform))
            }
            4 if context.has_acc && !uniform => format!("{duo}.by_parity(acc)"),
            5 => {
                let (half, operator) = (self.pick(&["f16", "bf16"]), self.pick(&["+", "-", "*", "/"]));
                format!(
                    "(({half}::from_f32({a} as f32) {operator} {half}::from_f32({b} as f32)).to_f32() as {ty})"
                )
            }
            6 => {
                let (real, operator, part) =
                    (self.pick(FLOATS), self.pick(&["+", "-", "*", "/"]), self.pick(&["re", "im"]));
                format!(
                    "((Complex::new({a} as {real}, 0.5) {operator} Complex::new(-1.5, {b} as {real}).conj()).{part} as {ty})"
                )
            }
            7 if context.has_buffers => {
                let (start, len) = (self.below(context, 250, uniform), self.below(context, 8, uniform));
                format!("(total(&input[{start}..][..{len}]) as {ty})")
            }
            8 if context.has_buffers => {
                let (end, at) = (self.below(context, 9, uniform), self.below(context, 9, uniform));
                format!("(floats[3..=3 + {end}].get({at}).copied().unwrap_or(2.5) as {ty})")
            }
            _ => format!("twice(tripled, {a})"),
        }
    }

    fn float_operation(&mut self, a: &str, b: &str) -> String {
        match self.rng.u32(..9) {
            8 => format!("{a}.powi({b} as i32 % 5)"),
            // The sum settles the sign of a zero, which `min` and `max` leave open.
            0 => format!("({a}.{}({b}) + 0.0)", self.pick(&["min", "max"])),
            1 => format!("{a}.{}()", self.pick(&["abs", "sqrt", "floor", "ceil", "trunc", "round", "recip"])),
            2 => format!("{a}.mul_add({b}, -1.5)"),
            3 => format!("(-{a})"),
            _ => format!("({a} {} {b})", self.pick(&["+", "-", "*", "/", "+", "*", "%"])),
        }
    }

    fn integer_operation(&mut self, a: &str, b: &str, ty: &str) -> String {
        match self.rng.u32(..40) {
            // This one may fault.
            0 => format!("({a} / {b})"),
            1..6 => format!("({a} {} ({b} & 63 | 1))", self.pick(&["/", "%"])),
            6..12 => format!(
                "{a}.{}({b})",
                self.pick(&["min", "max", "saturating_add", "saturating_sub", "wrapping_mul"])
            ),
            12 => format!("(!{a})"),
            13 | 14 => {
                format!("{a}.checked_{}({b}).unwrap_or(9)", self.pick(&["add", "sub", "mul", "div", "rem"]))
            }
            15 => format!(
                "({a}.{}() as {ty})",
                self.pick(&["count_ones", "leading_zeros", "trailing_zeros", "reverse_bits"])
            ),
            16 => format!("{a}.{}({b} as u32)", self.pick(&["rotate_left", "rotate_right"])),
            17 => format!("{a}.{}({b} as u32 % 9)", self.pick(&["pow", "saturating_pow"])),
            18 => format!("({a}.abs_diff({b}) as {ty}).saturating_mul({a}).swap_bytes()"),
            19 => format!("{a}.{}({b} | 1)", self.pick(&["wrapping_div", "wrapping_rem"])),
            20 => format!("({a}.max(1).isqrt() + {a}.overflowing_mul({b}).1 as {ty})"),
            _ => {
                format!("({a} {} {b})", self.pick(&["+", "+", "+", "-", "-", "*", "&", "|", "^", "<<", ">>"]))
            }
        }
    }

    pub fn condition(&mut self, context: &Context, depth: u32, uniform: bool) -> String {
        match self.rng.u32(..8) {
            0 | 1 if depth > 0 => {
                let (a, b) = (
                    self.condition(context, depth - 1, uniform),
                    self.condition(context, depth - 1, uniform),
                );
                format!("({a} {} {b})", self.pick(&["&&", "||", "^"]))
            }
            // The same in all threads, but no compiler here can tell.
            2 if uniform && context.has_acc => format!("((t - t + {}) > 0)", self.below(context, 3, true)),
            // The operator would fault where the left side turns it away.
            3 if depth > 0 && self.rng.bool() => {
                let (divisor, other) =
                    (self.below(context, 3, uniform), self.expr(context, "u32", 0, uniform));
                format!(
                    "({{ let by = Duo {{ near: {divisor} as u32, far: {other} }}; by.near != 0 && 12u32 * by > 7 || by == by.turned() }})"
                )
            }
            2..5 => format!("({} {} 1)", self.below(context, 3, uniform), self.pick(&["==", "!="])),
            _ => {
                let ty = self.any_type();
                let (a, b) =
                    (self.expr(context, ty, depth, uniform), self.expr(context, ty, depth.min(1), uniform));
                format!("({a} {} {b})", self.pick(&["<", "<=", ">", ">=", "!="]))
            }
        }
    }
}
