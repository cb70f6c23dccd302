use super::{assert_refused, read};

#[test]
fn spellings_give_their_value() {
    for (cell, expected) in [
        ("+3.", 3.0),
        ("1.25D+02", 125.0),
        ("−2,5e−1", -0.25),
        ("１２．５", 12.5),
        ("-3/4", -0.75),
        ("0,125", 0.125),
        ("1,234.5", 1234.5),
        ("-1.234,5", -1234.5),
        ("1.234.567", 1_234_567.0),
        ("1\u{202f}234,5", 1234.5),
        ("12'345", 12_345.0),
        ("0.0e-999", 0.0),
        ("5e-324", 5e-324),
    ] {
        assert_eq!(read(format!("1;{cell}")).unwrap().rhs, [expected], "{cell}");
    }
}

#[test]
fn values_that_a_float_cannot_hold_are_refused() {
    for (cell, expected) in [
        ("NaN", "`NaN` is not a finite number"),
        ("-inf", "`-inf` is not a finite number"),
        ("1/0", "`1/0` is not a finite number"),
        ("2e308", "`2e308` is too large"),
        ("1D-400", "`1D-400` is too small"),
        ("(5)", "`(5)` is not a number"),
        ("5-", "`5-` is not a number"),
        ("01/02", "`01/02` is not a number"),
        ("1,23,4", "`1,23,4` is not a number"),
        ("4\x1b[0m", "`4\\u{1b}[0m` is not a number"),
    ] {
        assert_refused(read(format!("1;{cell}")), &format!("line 1, column 2: {expected}"));
    }
}

#[test]
fn the_whole_file_decides_a_decimal_mark() {
    assert_eq!(read("1,125;2,5").unwrap().matrix, [1.125]);
    assert_eq!(read("1.125;2.5").unwrap().matrix, [1.125]);
    assert_eq!(read("1.125 2").unwrap().matrix, [1.125]);
    assert_refused(
        read("1,125;2"),
        "line 1: `1,125` is ambiguous; write 1125 if it is a whole number, or 1,1250",
    );
    assert_refused(read("1.125;2"), "`1.125` is ambiguous");
    assert_refused(read("1.125\t2,5"), "`1.125` is ambiguous");
    assert_refused(read("\"1,125\",2.5"), "`1,125` is ambiguous");
    assert_eq!(read("1,5;2.5").unwrap().matrix, [1.5]);
    assert_refused(read("1,5;2.5;3\n4;5;6.125"), "line 2: `6.125` is ambiguous");
}
