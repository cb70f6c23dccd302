//! Lays out a function's basic blocks as a wave runs them: each after all that lead to it, and each loop in one piece.

use petgraph::algo::kosaraju_scc;
use petgraph::prelude::DiGraphMap;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

#[derive(Debug, Default, PartialEq)]
pub struct Layout {
    pub blocks: Vec<usize>,
    /// The part of `blocks` that each loop is. Its header comes first.
    pub loops: Vec<Range<usize>>,
}

impl Layout {
    /// Where the edges leave a choice, a block with a lower number goes first, or with a higher one if `is_reversed`.
    pub fn of(count: usize, edges: &[(usize, usize)], is_reversed: bool) -> Self {
        let mut layout = Self::default();
        layout.extend(&Vec::from_iter(0..count), edges, is_reversed);
        layout
    }

    fn extend(&mut self, blocks: &[usize], edges: &[(usize, usize)], is_reversed: bool) {
        let mut graph = DiGraphMap::<usize, ()>::from_edges(edges);
        blocks.iter().for_each(|&block| _ = graph.add_node(block));
        let parts: BTreeMap<usize, Vec<usize>> =
            kosaraju_scc(&graph).into_iter().map(|part| (*part.iter().min().unwrap(), part)).collect();
        let part_of: BTreeMap<usize, usize> =
            parts.iter().flat_map(|(&name, part)| part.iter().map(move |&block| (block, name))).collect();
        let (inner, crossing): (Vec<_>, Vec<_>) =
            edges.iter().partition(|(from, to)| part_of[from] == part_of[to]);
        let mut between = DiGraphMap::<usize, ()>::from_edges(
            crossing.iter().map(|(from, to)| (part_of[from], part_of[to])),
        );
        let is_ready = |between: &DiGraphMap<usize, ()>, name| {
            between.neighbors_directed(name, petgraph::Incoming).next().is_none()
        };
        let mut ready: BTreeSet<usize> =
            parts.keys().copied().filter(|&name| is_ready(&between, name)).collect();
        while let Some(name) = if is_reversed { ready.pop_last() } else { ready.pop_first() } {
            let own = Vec::from_iter(inner.iter().copied().filter(|(from, _)| part_of[from] == name));
            if own.is_empty() {
                self.blocks.push(name);
            } else {
                let entries =
                    BTreeSet::from_iter(crossing.iter().map(|&(_, to)| to).filter(|to| part_of[to] == name));
                assert_eq!(entries.len(), 1, "a loop with several ways in is not modelled");
                let start = self.blocks.len();
                self.extend(
                    &parts[&name],
                    &Vec::from_iter(own.into_iter().filter(|(_, to)| !entries.contains(to))),
                    is_reversed,
                );
                self.loops.push(start..self.blocks.len());
            }
            let next = Vec::from_iter(between.neighbors(name));
            between.remove_node(name);
            ready.extend(next.into_iter().filter(|&name| is_ready(&between, name)));
        }
    }
}

#[test]
fn a_way_out_of_a_loop_comes_after_all_of_it() {
    // 1 leaves the loop that 2 heads, and 4 loops by itself within that.
    let edges = [(0, 2), (2, 1), (2, 4), (4, 4), (4, 3), (3, 2), (1, 5)];
    assert_eq!(
        Layout::of(6, &edges, false),
        Layout { blocks: vec![0, 2, 4, 3, 1, 5], loops: vec![2..3, 1..4] }
    );
}
