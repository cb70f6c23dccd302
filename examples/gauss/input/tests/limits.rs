use std::io::{self, Read};

use super::{assemble, assert_refused, read, source};

#[test]
fn endless_input_is_refused() {
    assert_refused(assemble(source("a.txt", io::repeat(b'1')), None), "line 1: longer than 32 MiB");
    let long_comment = b"#".chain(io::repeat(b' ').take(9 << 20)).chain(io::repeat(b'\n'));
    assert_refused(assemble(source("a.txt", long_comment), None), "more than 8 MiB of text without data");
    assert_refused(read("text\n".repeat(1001)), "line 1001: more than 1000 lines of text");
    assert_refused(read("1 ".repeat(1_000_002)), "line 1: more than 1000000 unknowns");
}

#[test]
fn a_declared_size_costs_nothing_until_the_entries_are_there() {
    for (rest, expected) in [
        ("coordinate real general\n99999999999999999999 7 1\n1 1 1", "line 2: the matrix is too large"),
        ("coordinate real general\n900000 900001 2\n1 1 1\n2 2 x", "line 4: `x` is not a number"),
        (
            "coordinate real general\n900000 900001 1\n1 1 1",
            "row 2 has no entries, so the matrix is singular",
        ),
        ("array real general\n900000 900001\n1", "truncated"),
    ] {
        assert_refused(read(format!("%%MatrixMarket matrix {rest}")), expected);
    }
}
