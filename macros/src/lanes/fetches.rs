//! Which loads fetch ahead. The processor cannot foresee a leap, and even along a row it looks too short a way ahead.

use super::strides::Definitions;
use crate::tree::{self, Function, Label, Mem, Origin, Pace, Rvalue, Stmt, Sweep, Var};
use proc_macro2::TokenStream;
use quote::quote;
use std::collections::{BTreeMap, BTreeSet};

/// What will read on from where a load does.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reader {
    LaterThreads,
    /// Later iterations of the grid-stride loop with this counter.
    Leaping(Var),
    /// Those of a sweep.
    Sweeping(Var),
}

pub struct Fetches {
    /// Those whose leaps some load needs.
    pub counters: BTreeSet<Var>,
    /// By the variable of each load.
    loads: BTreeMap<Var, Reader>,
}

/// A reader, a memory, and an index as a sum without its constants. Loads that share one are near each other.
type Stream = (Reader, Mem, Vec<(Var, bool)>);

struct Search<'a> {
    function: &'a Function,
    strided: &'a BTreeSet<Label>,
    definitions: Definitions<'a>,
    loads: BTreeMap<Var, Reader>,
}

impl Fetches {
    /// `function` has been lowered.
    pub fn of(function: &Function, strided: &BTreeSet<Label>) -> Self {
        let definitions = Definitions(tree::definitions(&function.body));
        let mut search = Search { function, strided, definitions, loads: BTreeMap::new() };
        // A helper cannot tell whether it is called in a loop.
        search.visit(&function.body, function.exit.map(|_| Reader::LaterThreads), Vec::new());
        let counters = search.loads.values().filter_map(|reader| match *reader {
            Reader::Leaping(counter) => Some(counter),
            _ => None,
        });
        Self { counters: counters.collect(), loads: search.loads }
    }

    /// What goes beside the definition of `var`.
    pub fn ahead_of(&self, var: Var, value: &Rvalue) -> Option<TokenStream> {
        let (Rvalue::Load(memory, index) | Rvalue::LoadPart(memory, index, _)) = value else { return None };
        Some(match self.loads.get(&var)? {
            Reader::LaterThreads => quote!(#memory.fetch_for_later_threads(__block, #index);),
            Reader::Sweeping(_) => quote!(#memory.fetch_along_row(#index);),
            Reader::Leaping(counter) => {
                let leap = counter.named("leap");
                quote!(#memory.fetch_for_later_iterations(__block, #index, #leap);)
            }
        })
    }
}

/// The arguments that a loop reads at its counter.
pub fn read_along(function: &Function, sweep: &Sweep) -> BTreeSet<Mem> {
    let definitions = tree::definitions(&sweep.body);
    let source = |var: &Var| match definitions.get(var)? {
        Rvalue::Copy(of) | Rvalue::Subscript(of) | Rvalue::Convert(of, _) => Some(*of),
        _ => None,
    };
    let is_counter = |index: Var| std::iter::successors(Some(index), source).any(|var| var == sweep.counter);
    let memory = |value: &&Rvalue| match **value {
        Rvalue::Load(memory, index) if is_counter(index) => Some(memory),
        _ => None,
    };
    let is_argument = |memory: &Mem| matches!(function.memories[memory.0].origin, Origin::Parameter);
    definitions.values().filter_map(memory).filter(is_argument).collect()
}

impl Search<'_> {
    /// `fetched` are the streams that the statements before these have fetched for.
    fn visit(&mut self, stmts: &[Stmt], reader: Option<Reader>, mut fetched: Vec<Stream>) {
        for stmt in stmts {
            if let Stmt::Let {
                var,
                value: Rvalue::Load(memory, index) | Rvalue::LoadPart(memory, index, _),
                ..
            } = *stmt
                && matches!(self.function.memories[memory.0].origin, Origin::Parameter | Origin::Field(..))
                && let Some(reader) = reader.filter(|&reader| self.moves_with(reader, index))
            {
                let mut stream = (reader, memory, Vec::new());
                self.add_up(index, true, &mut stream.2, &mut 0);
                stream.2.sort();
                if !fetched.contains(&stream) {
                    fetched.push(stream);
                    self.loads.insert(var, reader);
                }
            }
            let inner = match stmt {
                Stmt::Loop(label, body) if self.strided.contains(label) => {
                    self.definitions.counter(body).map(Reader::Leaping)
                }
                Stmt::Loop(..) => None,
                Stmt::Sweep(sweep) => {
                    let is_in_lanes = matches!(sweep.pace, Pace::InLanes { .. });
                    self.visit(
                        &sweep.body,
                        is_in_lanes.then_some(Reader::Sweeping(sweep.counter)),
                        Vec::new(),
                    );
                    self.visit(&sweep.otherwise, reader, fetched.clone());
                    continue;
                }
                _ => reader,
            };
            stmt.bodies().into_iter().for_each(|body| self.visit(body, inner, fetched.clone()));
        }
    }

    fn moves_with(&self, reader: Reader, index: Var) -> bool {
        match reader {
            Reader::LaterThreads => true,
            Reader::Leaping(counter) | Reader::Sweeping(counter) => {
                self.definitions.terms(vec![index]).contains(&counter)
            }
        }
    }

    /// Lists the terms of a sum, with their signs.
    fn add_up(&self, var: Var, is_added: bool, terms: &mut Vec<(Var, bool)>, steps: &mut usize) {
        // A value that is used twice in each line would be followed for ever.
        const MOST_STEPS: usize = 64;
        *steps += 1;
        match self.definitions.0.get(&var).filter(|_| *steps < MOST_STEPS) {
            Some(Rvalue::Const(..)) => {}
            Some(Rvalue::Offset(start, of)) => {
                terms.push((*start, is_added));
                self.add_up(*of, is_added, terms, steps);
            }
            Some(Rvalue::Copy(of) | Rvalue::Subscript(of) | Rvalue::Like(of, _)) => {
                self.add_up(*of, is_added, terms, steps)
            }
            Some(value)
                if let Some((name, &[a, b])) = value.intrinsic()
                    && (name == "add" || name == "sub") =>
            {
                self.add_up(a, is_added, terms, steps);
                self.add_up(b, is_added == (name == "add"), terms, steps);
            }
            _ => terms.push((var, is_added)),
        }
    }
}
