use super::{assert_refused, read, read_with_rhs, sample};

#[test]
fn layouts_give_the_same_system() {
    for text in [
        "1.5 -2 7\n4 8 0.25",
        "  1.5   -2 7 \r4\u{a0}8\u{a0}.25\r",
        "1.5,-2,7,\n,,,\n4, 8, 0.25,\n",
        "1,5;-2;7\n4;8;0,25\n",
        "1,5 -2 7\n4 8 0,25\n",
        "1,5\t-2\t7\n4 8\t0,25\n",
        "\"1,5\",\"-2\",7\n4, \"8\" ,\"0,25\"\n",
        "'1.5' '-2' '7'\n\"4\" \"8\" \"0.25\"\n",
        ",1.5,-2,,7\n,4,8,,0.25\n",
        "1.5 -2 | 7\n4 8 | 1/4\n",
        "| u | v | b |\n|---|---|---|\n| 1.5 | -2 | 7 |\n| 4 | 8 | 0.25 |\n",
        "[[1.5, -2, 7],\n [4, 8, 0.25]]\n",
        "[1.5 -2 7;\n 4 8 0.25];\n",
        "[[1.5, -2, 7], [4, 8, 0.25]] # one; line\n",
        "[[1.5 -2 7] [4 8 0.25]]",
        "[1.5 -2 7; 4 8 0.25];\n",
        "[1.5,-2,7;4,8,0.25] % one; line\n",
        "[1,5; -2; 7]\n[4; 8; 0,25]\n",
        "```text\n# one\n% two\n1.5 -2 7 # first, 1\n// three\n4 8 0.25 % second\n```\n",
        "sep=;\nExercise 12;;\nSaved;2031-05-06\nu1;u2;rhs\n(m);-;(N)\n1.5;-2;7\n4;8;0.25\n",
        "Just 2 equations\na b c\n1.5 -2 7\n4 8 0.25\n",
    ] {
        assert_eq!(read(text).unwrap_or_else(|error| panic!("{text:?}: {error}")), sample(), "{text:?}");
    }
}

#[test]
fn a_damaged_first_row_is_never_a_heading() {
    // Without its first row, each of these would be a valid system.
    for first_row in [
        "1 O 3",
        "l O 3",
        "one,two,3",
        "nan nan nan",
        "#N/A,2,3",
        "#DIV/0! 2 3",
        "####;2;3",
        "1x 2y 3z",
        "-,-,-",
    ] {
        assert_refused(read(format!("{first_row}\n4 5 6\n7 8 10\n")), "a.txt: line 1");
    }
}

#[test]
fn malformed_tables_name_the_cause() {
    for (text, expected) in [
        ("", "the input is empty"),
        ("u,v,rhs\n", "no rows of numbers (line 1, `u,v,rhs`, was read as a heading)"),
        ("[1 2 3; 4 5]", "line 1: row 2 has 2 numbers, but row 1 has 3"),
        ("1,2,3\n4,,6\n", "line 2, column 2: the cell is empty"),
        ("\t2\t3\n4\t5\t6\n", "line 1, column 1: the cell is empty"),
        ("1 2 3\n4 5\n", "line 2: has 2 numbers, but line 1 has 3"),
        ("2\n1 2 3\n4 5 6\n", "start it with #"),
        ("1 2\n3 4\n", "there is no right-hand side"),
        ("1 2 3 4\n5 6 7 8\n", "found 2 rows of 4 numbers"),
        ("1 2\n3 4\n5 6\n", "line 3: too many rows"),
        ("1 2 3\n4 5 6\nSum 7 9\n", "line 3, column 1: `Sum` is not a number"),
        ("1 2 3 %\n4 5 6 %\n", "line 1, column 4: `%`"),
        ("rhs,u,v\n1,2,3\n4,5,6\n", "line 1: the right-hand side `rhs` must be the last column"),
        (",u,v\n0,2,3\n1,5,6\n", "line 1: the first column seems to number the rows"),
    ] {
        assert_refused(read(text), expected);
    }
}

#[test]
fn a_right_hand_side_is_a_column_or_a_row() {
    for rhs in [
        "7\n0.25\n",
        "7 0.25",
        "7,0.25",
        "b\n7\n0,25\n",
        "%%MatrixMarket matrix array real general\n1 2\n7\n.25",
    ] {
        assert_eq!(read_with_rhs("1.5 -2\n4 8\n", rhs).unwrap(), sample(), "{rhs:?}");
    }
    assert_eq!(read_with_rhs("1 0\n0 1", "2,5").unwrap().rhs, [2.0, 5.0]);
    assert_eq!(read_with_rhs("1 0 0\n0 1 0\n0 0 1", "2,5\n3\n-0,5").unwrap().rhs, [2.5, 3.0, -0.5]);
}

#[test]
fn a_right_hand_side_must_fit() {
    let identity = "1 0 0\n0 1 0\n0 0 1";
    assert_refused(read_with_rhs(identity, "1 2"), "b.txt: found 1 row of 2 numbers");
    assert_refused(read_with_rhs(identity, "1\n2\n3\n4"), "b.txt: line 4: too many rows");
    assert_refused(read_with_rhs(identity, "l2\n2\n3"), "line 1, `l2`, was read as a heading");
    assert_refused(read_with_rhs(identity, "1,7\n2,8\n3,9"), "if `1,7` is one number");
    assert_refused(
        read_with_rhs("1 2 3\n4 5 6", "1 2"),
        "a.txt: found 2 rows of 3 numbers: the right-hand side is given twice",
    );
}
