//! What the feature `explain` says of each kind of loop and access.

use guanaco::prelude::*;
use guanaco::{InstructionSet, Result};
use std::process::Command;

const WIDTH: usize = 64;

#[rustfmt::skip]
#[kernel]
fn rows<A: Acc<Dim = U1>>(acc: &A, m: &mut [f32], starts: &[u32], out: &mut [f32]) {
    let row = acc.global_idx() * WIDTH;
    for col in 0..WIDTH { // an iteration in each lane
        m[row + col] += 1.0;
    }
    for col in 2..WIDTH { // iterations in only some lanes
        m[row + col] += m[row + col - 2];
    }
    let mut sum = 0.0;
    for col in 0..WIDTH { // carries a variable
        sum += m[row + col]; // an element at a time
    }
    for col in starts[acc.global_idx()] as usize..WIDTH { // scalar code
        sum += m[row + col];
    }
    for col in (0..WIDTH).step_by(2) { // does not count up by one
        m[row + col] = sum; // an element at a time
    }
    for at in acc.elements(starts.len()) {
        let col = starts[at] as usize % 2;
        out[at] = acc.warp_sum(m[row + col]); // a computed index
    }
}

#[test]
#[ignore = "the next test runs it, to read its standard error"]
fn launch() -> Result<()> {
    let queue = Queue::new(&Serial::open(0)?.limited_to(InstructionSet::Avx512))?;
    let (mut m, starts) = (queue.zeros(32 * WIDTH)?, queue.upload(&Vec::from_iter(0..32))?);
    queue.launch(WorkDiv::new([2], [16], [1]), rows(&mut m, &starts, &mut queue.zeros(32)?))?;
    assert_eq!(queue.download(&m)?[WIDTH - 1], 32.0);
    // Nothing is said of the library's own kernels.
    assert_eq!(guanaco::linalg::solve(&queue, &[2.0, 0.0, 0.0, 4.0], &[2.0, 8.0])?, [1.0, 2.0]);
    Ok(())
}

#[test]
fn each_line_is_explained_once_as_its_comment_says() {
    let arguments = ["--ignored", "--nocapture"];
    let output = Command::new(std::env::current_exe().unwrap()).args(arguments).output().unwrap();
    assert!(output.status.success());
    let said = String::from_utf8(output.stderr).unwrap();
    let kernel = (1..).zip(include_str!("explain.rs").lines()).take_while(|(_, line)| *line != "#[test]");
    let expected =
        Vec::from_iter(kernel.filter_map(|(number, line)| Some((number, line.split_once(" // ")?.1))));
    assert_eq!(said.lines().count(), expected.len(), "{said}");
    for (line, (number, how)) in said.lines().zip(expected) {
        assert!(
            [": ", " in `m[row + col]`: "]
                .iter()
                .any(|then| line.starts_with(&format!("{}:{number}{then}", file!())))
                && line.contains(how),
            "line {number}: {said}"
        );
    }
}
