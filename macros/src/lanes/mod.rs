//! Lane code: Rust in which a vector lane is a thread.
//!
//! `sweeps` and `strides` choose each loop's vector axis, `proofs` moves range checks out of loops, `liveness` finds
//! which assignments must blend, `shapes` bounds the shapes that rustc cannot infer, and `cuts` divides the body
//! into pieces. `block` emits the code between pieces and `group` and `values` the code within one. `freedoms` and `columns` tell
//! the CPU in what order it may take threads, and `fetches` what it will read next.
//!
//! The emitted `unsafe` blocks rely on these facts, which the analyses here establish: a stored value is read
//! only in pieces that its definition dominates; a slot is released only when the loop body that took it ends;
//! a proven index is in range; and, as rustc checks on the scalar body, a store goes only to writable memory.

mod block;
mod columns;
mod copies;
mod cuts;
mod explain;
mod fetches;
mod forwarding;
mod freedoms;
mod group;
mod lane_by_lane;
mod liveness;
mod proofs;
mod shapes;
mod strides;
mod sweeps;
mod values;
mod weights;

pub use columns::scaled_axes;
pub use freedoms::{blocks, only_written};
pub use proofs::helper_span;

use crate::emit::{self, Rt};
use crate::passes;
use crate::tree::{Barriers, Fork, Function, Rvalue, Var};
use fetches::Fetches;
use liveness::Liveness;
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use shapes::{Bound, Floor, Shapes};
use std::collections::{BTreeMap, BTreeSet};
use syn::Lifetime;

/// The statements of a function that has bound the parameters. With an `index` type it has `acc`, and runs
/// `__crowd` of `__block`; without, it runs `__mask` of `__group`. `owner` names this instantiation.
pub fn body(function: &Function, index: Option<&TokenStream>, owner: &TokenStream) -> TokenStream {
    let mut function = function.clone();
    if index.is_some() {
        forwarding::spare_copies(&mut function);
    }
    let refusals = sweeps::choose(&mut function);
    let strided = strides::strided_loops(&function);
    proofs::lift_checks(&mut function.body, &mut function.names, &strided);
    passes::lower(&mut function);
    let fetches = Fetches::of(&function, &strided);
    let liveness = Liveness::of(&function);
    let shapes = Shapes::of(&function, &liveness);
    let mut emitter = Emitter {
        function: &function,
        index,
        liveness,
        shapes,
        witnesses: Witnesses::default(),
        proven: BTreeSet::new(),
        fetches,
        refusals,
        constants: function.constant_conditions(),
        arms: Vec::new(),
        in_piece: BTreeMap::new(),
        regions: 0,
        pass: Pass::First,
    };

    let (parameters, stmts, result) = match index {
        Some(_) => (
            emitter.tie_parameters("stored"),
            emitter.whole_block(strided),
            function.result.map(|var| var.named("stored")),
        ),
        None => {
            (emitter.tie_parameters("v"), emitter.whole_group(), function.result.map(|var| var.named("v")))
        }
    };
    let preamble =
        function.preamble(owner, |call| quote!(unsafe { __block.#call }?), quote!(__lanes::Memory::table));
    let Witnesses { shapes, types } = emitter.witnesses;
    let leaps = emitter.fetches.counters.iter().map(|counter| counter.named("leap"));
    let (shapes, types) =
        (shapes.iter().map(|var| var.named("shape")), types.iter().map(|var| var.named("type")));
    let result = match (index, result) {
        (Some(_), Some(result)) => {
            let answer = Barriers::within(&function.body).answer();
            quote!((#result, #answer))
        }
        (_, result) => result.map_or(quote!(()), |result| quote!(#result)),
    };
    quote! {
        use #Rt::lanes::{self as __lanes, Source as _};
        use ::core::option::Option::Some;
        #preamble
        #(let #shapes = __lanes::Bound::OPEN;)*
        #(let #types = __lanes::Typed::OPEN;)*
        #(let mut #leaps = __lanes::Leap::NONE;)*
        #parameters #stmts
        ::core::option::Option::Some(#result)
    }
}

/// Values that exist only so that rustc carries a type from one place to another.
#[derive(Default)]
struct Witnesses {
    shapes: BTreeSet<Var>,
    types: BTreeSet<Var>,
}

struct Emitter<'a> {
    function: &'a Function,
    index: Option<&'a TokenStream>,
    liveness: Liveness,
    shapes: Shapes,
    witnesses: Witnesses,
    /// The indices whose range has been checked in front of their loop.
    proven: BTreeSet<Var>,
    fetches: Fetches,
    refusals: sweeps::Refusals,
    constants: BTreeMap<Var, TokenStream>,
    /// The conditions around the statement in hand, within its piece, and what each is there.
    arms: Vec<(Var, bool)>,
    /// What the piece in hand has defined so far.
    in_piece: BTreeMap<Var, Rvalue>,
    regions: usize,
    pass: Pass,
}

/// Why a value is being computed. A user's operator may print or fault, and must do so only once.
#[derive(Clone, Copy, PartialEq)]
enum Pass {
    First,
    /// Again, to save storing it.
    Repeat,
    /// Ahead of a sweep.
    Trial,
}

impl Emitter<'_> {
    /// The label of a Rust block or loop, which is left when no thread remains in it.
    fn region(&mut self) -> Lifetime {
        self.regions += 1;
        Lifetime::new(&format!("'__region{}", self.regions), Span::call_site())
    }

    /// Runs `body` on those of the threads `on` that `when` gives. An arm that this copy of the kernel lacks is behind a
    /// constant, so that it is not compiled.
    fn arm(
        &self,
        (condition, expected): (Var, bool),
        on: TokenStream,
        when: TokenStream,
        body: TokenStream,
    ) -> TokenStream {
        let has_short = quote!(const { __lanes::has_short_forms::<Self>(__IS_WHOLE) });
        let arm = |taken: TokenStream| quote!(if let ::core::option::Option::Some(#on) = #taken { #body });
        let general = || arm(quote!((if #has_short { #when } else { ::core::option::Option::Some(#on) })));
        let (is_built, arm) = match (self.function.forks.get(&condition), expected) {
            (None, _) => return emit::unless_ruled_out(self.constants.get(&condition), expected, arm(when)),
            (Some(_), true) => (has_short, arm(when)),
            (Some(Fork::IsCovered), false) => return general(),
            (Some(Fork::IsSingle), false) => (quote!(const { !__IS_WHOLE }), general()),
        };
        quote!(if #is_built { #arm })
    }

    /// Lets bounds speak of the shape of `var`, which is held under this prefix.
    fn tie(&mut self, var: Var, prefix: &str) -> Option<TokenStream> {
        self.shapes.is_atom(var).then(|| {
            self.witnesses.shapes.insert(var);
            let tie = if prefix == "stored" { quote!(tie_stored) } else { quote!(tie) };
            let (witness, holder) = (var.named("shape"), var.named(prefix));
            quote!(#witness.#tie(&#holder);)
        })
    }

    fn tie_parameters(&mut self, prefix: &str) -> TokenStream {
        self.function.value_parameters().filter_map(|var| self.tie(var, prefix)).collect()
    }

    fn bound(bound: &Bound) -> TokenStream {
        let floor = match bound.floor {
            Floor::Block => format_ident!("BLOCK"),
            Floor::Group => format_ident!("GROUP"),
            Floor::Varying => format_ident!("VARYING"),
        };
        let atoms = bound.atoms.iter().map(|atom| atom.named("shape"));
        quote!(__lanes::#floor #(.join(#atoms))*)
    }
}
