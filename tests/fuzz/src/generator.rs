//! One random kernel with its helpers. It has no race and no divergent barrier, and it ends, so that every accelerator
//! owes the same answer.

use fastrand::Rng;

pub const INTEGERS: &[&str] =
    &["u32", "usize", "i32", "u8", "i64", "u32", "usize", "i16", "u64", "i8", "u16"];
pub const FLOATS: &[&str] = &["f32", "f64"];

#[derive(Clone)]
pub struct Variable {
    /// A name, or a place within one.
    pub name: String,
    pub ty: &'static str,
    pub is_mutable: bool,
    /// Whether it is sure to be the same in the whole block.
    pub is_uniform: bool,
}

pub struct Helper {
    pub name: String,
    pub ty: &'static str,
    pub takes_acc: bool,
    pub waits: bool,
}

/// What may be written at the place in hand.
#[derive(Clone, Default)]
pub struct Context {
    pub variables: Vec<Variable>,
    /// The loops that may be left from here, and whether each holds a barrier.
    pub loops: Vec<(String, bool)>,
    /// Whether all remaining threads of the block get here together.
    pub is_together: bool,
    pub has_acc: bool,
    pub has_buffers: bool,
    /// What a `return` gives, where one may stand: a type, or "" in the kernel.
    pub returns: Option<&'static str>,
    pub depth: u32,
}

pub struct Generator {
    pub rng: Rng,
    pub helpers: Vec<Helper>,
    names: usize,
}

impl Generator {
    pub fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    pub fn one_in(&mut self, odds: u32) -> bool {
        self.rng.u32(..odds) == 0
    }

    pub fn any_type(&mut self) -> &'static str {
        let types = if self.one_in(4) { FLOATS } else { INTEGERS };
        self.pick(types)
    }

    fn helper(&mut self) -> String {
        let (name, ty, takes_acc) = (self.name("helper"), self.any_type(), self.rng.bool());
        let waits = takes_acc && self.rng.bool();
        let mut context = Context {
            is_together: waits,
            has_acc: takes_acc,
            returns: (!waits).then_some(ty),
            depth: 1,
            ..Context::default()
        };
        context.declare("a", ty, true, false);
        context.declare("b", "usize", false, false);
        let (mut acc, mut start) = ("", String::new());
        if takes_acc {
            (acc, start) = ("acc: &impl Acc<Dim = U2>, ", context.ask_acc());
        }
        let count = self.rng.usize(0..3);
        let (body, result) = (self.stmts(&mut context, count), self.expr(&context, ty, 2, false));
        self.helpers.push(Helper { name: name.clone(), ty, takes_acc, waits });
        format!("#[device]\nfn {name}({acc}mut a: {ty}, b: usize) -> {ty} {{\n{start}{body}{result}\n}}\n")
    }
}

impl Context {
    pub fn declare(&mut self, name: &str, ty: &'static str, is_mutable: bool, is_uniform: bool) {
        self.variables.push(Variable { name: name.into(), ty, is_mutable, is_uniform });
    }

    fn ask_acc(&mut self) -> String {
        for (name, is_uniform) in
            [("t", false), ("g", false), ("y", false), ("block", true), ("threads", true)]
        {
            self.declare(name, "usize", false, is_uniform);
        }
        let shared = if self.is_together { "let mut shared = acc.shared::<u64, 64>();\n" } else { "" };
        format!(
            "let (t, g, y) = (acc.thread_idx(), acc.global_idx(), acc.idx::<Block, Threads>()[0]);\nlet (block, threads) = (acc.block_idx(), acc.thread_count());\n{shared}"
        )
    }
}

pub fn module(seed: u64) -> String {
    let mut generator = Generator { rng: Rng::with_seed(seed), helpers: Vec::new(), names: 0 };
    let helpers: String = (0..generator.rng.usize(0..3)).map(|_| generator.helper()).collect();
    let mut context = Context {
        is_together: true,
        has_acc: true,
        has_buffers: true,
        returns: Some(""),
        ..Context::default()
    };
    context.declare("n", "usize", false, true);
    let mut body = context.ask_acc();
    for _ in 0..2 {
        body += &generator.local(&mut context, true);
    }
    body += &generator.stmts(&mut context, 4);
    for (at, variable) in context.variables.iter().filter(|variable| variable.is_mutable).take(8).enumerate()
    {
        body += &format!("{};\n", crate::stmt::record(&(40 + at).to_string(), &variable.name, variable.ty));
    }
    let parameters = "acc: &A, out: &mut [u64], reals: &mut [f64], input: &[u32], floats: &[f32], n: usize";
    format!(
        "use crate::library::*;\n{helpers}#[kernel]\npub fn kernel<A: Acc<Dim = U2>>({parameters}) {{\n{body}}}\n"
    )
}
