use twinstep_st::Options;

use crate::{check, program, run};

#[test]
fn loops_step_skip_and_leave() {
    let body = "FOR i := 10 TO 1 BY step DO IF i = 7 THEN CONTINUE; END_IF sum := sum + i; END_FOR
        WHILE TRUE DO n := n + 1; IF n > 4 THEN EXIT; END_IF END_WHILE
        FOR j := 1 TO 10 DO j := j + 3; rounds := rounds + 1; END_FOR";
    assert_eq!(
        run(&program("i, j, n, sum, rounds : INT; step : INT := -3;", body), 1).read("sum i n rounds"),
        "15 -2 5 3"
    );
}

#[test]
fn case_finds_its_arm_among_dense_and_sparse_labels() {
    for spacing in [1, 1000] {
        let arms: String = (-20..20).map(|n| format!("{}: sum := sum + {};\n", n * spacing, n * n)).collect();
        let body = format!(
            "FOR i := -25 TO 25 DO CASE i * {spacing} OF {arms} 100000..200000: ; ELSE other := other + 1; END_CASE END_FOR"
        );
        let squares: i32 = (-20..20).map(|n| n * n).sum();
        assert_eq!(
            run(&program("i, sum, other : DINT;", &body), 1).read("sum other"),
            format!("{squares} 11")
        );
    }
}

#[test]
fn an_assignment_is_also_a_value() {
    let body = "a := b := 300; IF (c := a + 1) > 300 THEN up S= down R= TRUE; END_IF";
    assert_eq!(
        run(&program("a, b, c : INT; up : BOOL; down : BOOL := TRUE;", body), 1).read("a b c up down"),
        "300 300 301 1 0"
    );
}

#[test]
fn a_function_gets_copies_and_starts_afresh() {
    let run = run("TYPE Pair : STRUCT a : INT := 1; b : INT := 2; END_STRUCT END_TYPE
        FUNCTION Swapped : Pair VAR_INPUT p : Pair; label : STRING := 'x'; END_VAR VAR_OUTPUT length : INT; END_VAR
            VAR seen : ARRAY[0..1] OF INT := [10, 0]; END_VAR
            seen[0] := seen[0] + LEN(label); length := seen[0]; Swapped.a := p.b; Swapped.b := p.a; p.a := 0;
        END_FUNCTION
        FUNCTION Factorial : LINT VAR_INPUT n : INT; END_VAR Factorial := SEL(n > 1, 1, n * Factorial(n - 1)); END_FUNCTION
        PROGRAM Main VAR p, q : Pair; n, m : INT; f : LINT; END_VAR
            q := Swapped(Swapped(Swapped(p)), length => n); m := Swapped(label := 'abc').a; f := Factorial(20);
        END_PROGRAM", 2);
    assert_eq!(run.read("p.a q.a q.b n m f"), "1 2 1 11 2 2432902008176640000");
}

#[test]
fn open_arrays_and_any_carry_their_shape() {
    let run = run("FUNCTION Corner : INT VAR_IN_OUT grid : ARRAY[*, *] OF INT; END_VAR
            Corner := grid[UPPER_BOUND(grid, 1), LOWER_BOUND(grid, 2)];
        END_FUNCTION
        FUNCTION_BLOCK Relay VAR_IN_OUT grid : ARRAY[*, *] OF INT; END_VAR VAR_OUTPUT n : INT; END_VAR n := Corner(grid); END_FUNCTION_BLOCK
        FUNCTION Describe : DINT VAR_INPUT x : ANY; END_VAR
            Describe := x.diSize * 100 + x.pValue^ * BOOL_TO_INT(x.TypeClass = __SYSTEM.TYPE_CLASS.TYPE_DINT);
        END_FUNCTION
        PROGRAM Main VAR grid : ARRAY[1..2, -1..1] OF INT := [1, 2, 3, 4, 5, 6]; relay : Relay; d : DINT := 7; END_VAR
            relay(grid := grid); d := Describe(d);
        END_PROGRAM", 1);
    assert_eq!(run.read("relay.n d"), "4 407");
}

#[test]
fn an_edge_input_is_true_for_one_call() {
    let run = run("FUNCTION_BLOCK Count VAR_INPUT up : BOOL R_EDGE; END_VAR VAR_OUTPUT n : INT; END_VAR n := n + TO_INT(up); END_FUNCTION_BLOCK
        PROGRAM Main VAR count : Count; scan : INT; END_VAR scan := scan + 1; count(up := scan <> 3); END_PROGRAM", 6);
    assert_eq!(run.read("count.n"), "2");
}

#[test]
fn a_write_through_a_pointer_is_seen_at_once() {
    let body = "n := 1; p := ADR(n); p^ := 5; a := n; row[0] := 1; row[i] := 6; b := row[0]; w := 0; w.3 := TRUE; c := w;";
    assert_eq!(
        run(
            &program("n, a, b, i : INT; w, c : WORD; p : POINTER TO INT; row : ARRAY[0..1] OF INT;", body),
            1
        )
        .read("a b c"),
        "5 6 8"
    );
}

#[test]
fn a_very_long_body_runs_every_statement_once() {
    let lines: String = (1..=2000)
        .map(|n| format!("IF sum >= 0 THEN sum := sum + {n}; END_IF text := TO_STRING(sum);\n"))
        .collect();
    let body = format!("FOR i := 1 TO 3 DO IF i = 3 THEN EXIT; END_IF {lines} END_FOR RETURN; sum := 0;");
    assert_eq!(
        run(&program("i, sum : DINT; text : STRING;", &body), 1).read("text"),
        (2000 * 2001).to_string()
    );
}

#[test]
fn coverage_counts_statements_and_every_way_out_of_a_decision() {
    let source =
        program("n : INT;", "n := n + 1;\nIF n = 1 THEN\nn := n;\nELSIF n < 0 THEN\nn := 0;\nEND_IF");
    let counted = check(&source).start_with(Options { coverage: true }).after(3);
    let mut lines: Vec<_> = counted
        .plc
        .coverage()
        .iter()
        .map(|covered| (counted.checked.sources.locate(covered.span).line, covered.branch, covered.count))
        .collect();
    lines.sort();
    assert_eq!(
        lines,
        [
            (2, None, 3),
            (3, None, 3),
            (3, Some(0), 1),
            (3, Some(1), 0),
            (3, Some(2), 2),
            (4, None, 1),
            (6, None, 0)
        ]
    );
    assert_eq!(counted.plc.memory(), run(&source, 3).plc.memory());
}

#[test]
fn a_condition_decides_as_its_value_does_and_evaluates_both_sides() {
    let counting = "FUNCTION Tick : BOOL VAR_IN_OUT n : INT; END_VAR n := n + 1; Tick := n.0; END_FUNCTION ";
    for condition in [
        "a AND x > 1",
        "x > 1 AND NOT a OR y < x AND b",
        "NOT (x = y OR a) AND (b OR y <> 2)",
        "(a OR b) AND x.1 AND y >= 1",
        "a AND b OR NOT (x < 2 AND y.0)",
        "x > 1 AND Tick(calls) OR y = 0 OR Tick(calls)",
    ] {
        // A pointer gives the BOOLs bytes other than 0 and 1 too.
        let body = format!(
            "FOR n := 0 TO 255 DO
                p := ADR(a); p^ := TO_BYTE(n AND 3); p := ADR(b); p^ := TO_BYTE(SHR(n, 2) AND 3);
                x := SHR(n, 4) AND 3; y := SHR(n, 6);
                calls := 0; value := {condition}; first := calls; calls := 0; decided := FALSE;
                IF {condition} THEN decided := TRUE; END_IF
                IF (NOT decided) <> (NOT value) THEN wrong := wrong + 1; END_IF
                IF calls <> first THEN wrong := wrong + 1; END_IF
            END_FOR"
        );
        let variables =
            "a, b, value, decided : BOOL; n, x, y, calls, first, wrong : INT; p : POINTER TO BYTE;";
        assert_eq!(
            run(&(counting.to_owned() + &program(variables, &body)), 1).read("wrong"),
            "0",
            "{condition}"
        );
    }
}
