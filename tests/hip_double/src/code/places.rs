//! Has each thread of a kernel tell the machine where it is, wherever other threads could see that it has got there.
//!
//! A place is a number that grows along the [`Layout`]. A thread that goes round a loop again is at the loop's end.

use super::order::Layout;
use regex::Regex;
use std::collections::HashMap;
use std::sync::LazyLock;

static TARGET: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"label %([-\w.$]+)").unwrap());
static OF_THE_WAVE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"call .*@llvm\.amdgcn\.(ballot|ds\.bpermute|s\.barrier|wave\.barrier)").unwrap()
});
static OF_MEMORY: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"= (atomicrmw|cmpxchg) |(load|store) (atomic|volatile) ").unwrap());

struct Block<'a> {
    name: &'a str,
    lines: Vec<&'a str>,
}

pub fn mark(module: &str, is_reversed: bool) -> String {
    let start =
        module.find(" amdgpu_kernel ").and_then(|at| Some(at + module[at..].find('\n')? + 1)).unwrap();
    let end = start + module[start..].find("\n}\n").unwrap();
    let mut blocks = Vec::new();
    for line in module[start..end].lines().filter(|line| !line.is_empty()) {
        match line.split_once(':').filter(|_| !line.starts_with(' ')) {
            Some((name, _)) => blocks.push(Block { name, lines: Vec::new() }),
            None => blocks.last_mut().unwrap().lines.push(line),
        }
    }
    let declarations = "declare void @emulated_arrive(i32)\ndeclare void @emulated_wait_at(i32)\n";
    [&module[..start], &marked(&blocks, is_reversed), &module[end..], declarations].concat()
}

fn marked(blocks: &[Block<'_>], is_reversed: bool) -> String {
    let numbers: HashMap<&str, usize> =
        blocks.iter().zip(0..).map(|(block, number)| (block.name, number)).collect();
    let mut edges = Vec::new();
    for (from, block) in blocks.iter().enumerate() {
        let targets = block.lines.iter().flat_map(|line| TARGET.captures_iter(line));
        edges.extend(targets.map(|target| (from, numbers[&target[1]])));
    }
    let layout = Layout::of(blocks.len(), &edges, is_reversed);
    let is_seen = |&block: &usize| {
        blocks[block].lines.iter().any(|line| OF_THE_WAVE.is_match(line) || OF_MEMORY.is_match(line))
    };
    // Each line has a place, and after each block there is one for the end of each loop.
    let mut starts = vec![0];
    layout.blocks.iter().for_each(|&block| {
        starts.push(starts[starts.len() - 1] + blocks[block].lines.len() + layout.loops.len() + 1)
    });

    let mut text = String::new();
    for (at, &number) in layout.blocks.iter().enumerate() {
        let Block { name, lines } = &blocks[number];
        let (phis, rest) = lines.split_at(lines.iter().take_while(|line| line.contains(" = phi ")).count());
        text += &format!("{name}:\n{}\n", phis.join("\n"));
        // Inner loops are listed first, so they end first.
        let headed = layout.loops.iter().enumerate().find(|(_, body)| body.start == at);
        if let Some((depth, body)) =
            headed.filter(|(_, body)| layout.blocks[(*body).clone()].iter().any(is_seen))
        {
            let ways = edges.iter().filter(|(_, to)| *to == number).map(|&(from, _)| {
                let is_repeat = layout.blocks[body.clone()].contains(&from);
                let place =
                    if is_repeat { starts[body.end] - layout.loops.len() + depth } else { starts[at] };
                format!("[{place}, %{}]", blocks[from].name)
            });
            let ways = Vec::from_iter(ways).join(", ");
            text +=
                &format!("  %place{at} = phi i32 {ways}\n  call void @emulated_wait_at(i32 %place{at})\n");
        }
        for (place, line) in (starts[at] + 1..).zip(rest) {
            if OF_THE_WAVE.is_match(line) {
                text += &format!("  call void @emulated_arrive(i32 {place})\n");
            } else if OF_MEMORY.is_match(line) {
                text += &format!("  call void @emulated_wait_at(i32 {place})\n");
            }
            text.extend([line, "\n"]);
        }
    }
    text
}
