use crate::{assert_values, program, run};

#[test]
fn small_integers_are_computed_in_32_bits_and_wrap_when_stored() {
    assert_values(
        "w : WORD := 65535; zero : WORD; i : INT := 300; u : UDINT := 4000000000; d : DINT := -1;",
        &[
            ("DWORD", "w + 1", "65536"),
            ("BOOL", "w + 1 = zero", "0"),
            ("BOOL", "TO_WORD(w + 1) = zero", "1"),
            ("WORD", "w + 1", "0"),
            ("DINT", "i * i", "90000"),
            ("DINT", "INT_TO_DINT(i * i)", "24464"),
            ("BOOL", "u > d", "1"),
            ("BOOL", "NOT zero = w", "1"),
            ("WORD", "w AND NOT 1", "65534"),
            ("LREAL", "i * 0.1", "30"),
            ("LREAL", "-2 ** 2", "-4"),
            ("DINT", "DINT#-2147483648 / d", "-2147483648"),
        ],
    );
}

#[test]
fn a_half_rounds_away_from_zero() {
    assert_values(
        "half : REAL := 2.5; below : LREAL := 0.49999999999999994;",
        &[
            ("INT", "REAL_TO_INT(half)", "3"),
            ("INT", "TO_INT(-half)", "-3"),
            ("INT", "LREAL_TO_INT(below)", "0"),
            ("INT", "TRUNC_INT(-half)", "-2"),
            ("LREAL", "FLOOR(-half)", "-3"),
            ("LREAL", "CEIL(half)", "3"),
            ("LREAL", "LMOD(-half, 2)", "-0.5"),
            ("LREAL", "MODABS(-half, 2)", "1.5"),
            ("ULINT", "LREAL_TO_ULINT(half * 4.0E18)", "9999999980506447872"),
        ],
    );
}

#[test]
fn bits_move_within_the_width_of_their_type() {
    assert_values(
        "b : BYTE := 16#81; s : SINT := -128; n : INT := 40; d : DWORD := 16#1234_5678;",
        &[
            ("WORD", "SHL(b, 1)", "2"),
            ("BYTE", "ROR(b, n + 1)", "192"),
            ("SINT", "SHR(s, n)", "-1"),
            ("DWORD", "SHL(d, n)", "0"),
            ("LWORD", "SHL(1, n)", "1099511627776"),
            ("BYTE", "d.%B2", "52"),
            ("BOOL", "d.%W1.%X2", "1"),
            ("DWORD", "TO_BIG_ENDIAN(d)", "2018915346"),
            ("UDINT", "DWORD_BCD_TO_UDINT(d)", "12345678"),
            ("WORD", "UINT_TO_BCD_WORD(4711)", "18193"),
            ("BOOL", "IS_VALID_BCD(WORD#16#12A4)", "0"),
        ],
    );
}

#[test]
fn functions_take_iec_and_codesys_input_names() {
    assert_values(
        "k : INT := 2; s : STRING := 'abcdef';",
        &[
            ("INT", "LIMIT(MX := 5, MN := 1, IN := 9)", "5"),
            ("INT", "MUX(K := k, IN2 := 30, IN0 := 10, IN1 := 20)", "30"),
            ("INT", "ADD(IN1 := k, IN2 := 3, IN3 := 4)", "9"),
            ("BOOL", "GT(5, k, 1)", "1"),
            ("BOOL", "GT(5, k, 3)", "0"),
            ("BOOL", "AND(TRUE, k = 2, NOT(k = 3))", "1"),
            ("STRING", "MID(IN := s, L := 2, P := 3)", "cd"),
            ("STRING", "MID(STR := s, LEN := 2, POS := 3)", "cd"),
            ("STRING", "Tc2_Standard.LEFT(s, 1)", "a"),
            ("INT", "ABS(EN := k = 3, IN := -4)", "0"),
        ],
    );
}

#[test]
fn string_functions_keep_within_their_strings() {
    assert_values(
        "s : STRING := 'abcdef'; w : WSTRING := \"Größe €\"; c : CHAR := 'x';",
        &[
            ("STRING", "LEFT(s, 99)", "abcdef"),
            ("STRING", "RIGHT(s, -1)", ""),
            ("STRING", "MID(s, 3, 9)", ""),
            ("STRING", "MID(s, 9, 5)", "ef"),
            ("STRING", "DELETE(s, 9, 3)", "ab"),
            ("STRING", "INSERT(s, '-', 0)", "-abcdef"),
            ("STRING", "REPLACE(s, 'XYZ', 2, 2)", "aXYZdef"),
            ("STRING", "CONCAT(s, c, '1', '2')", "abcdefx12"),
            ("STRING(3)", "CONCAT('12', s)", "12a"),
            ("STRING", "MAX(s, 'b', 'a')", "b"),
            ("STRING", "SEL(c = 'x', s, 'yes')", "yes"),
            ("INT", "FIND('aab', 'ab')", "2"),
            ("INT", "LEN('Größe')", "5"),
            ("BYTE", "s[1]", "98"),
            ("STRING", "F_ToUCase(F_LTrim(F_RTrim('  a-z ')))", "A-Z"),
            ("STRING", "WORD_TO_HEXSTR(171, 3, TRUE)", "0ab"),
            ("INT", "LEN(w)", "7"),
            ("WSTRING", "WCONCAT(RIGHT(w, 1), TO_WSTRING(12))", "€12"),
            ("STRING", "WSTRING_TO_STRING(LEFT(w, 5))", "Größe"),
            ("BOOL", "w < \"H\"", "1"),
        ],
    );
}

#[test]
fn values_turn_into_text_and_back() {
    assert_values(
        "",
        &[
            ("STRING", "TO_STRING(T#1h2m3s4ms)", "T#1h2m3s4ms"),
            ("STRING", "TO_STRING(LTIME#1500ns)", "LTIME#1us500ns"),
            ("STRING", "DT_TO_STRING(DT#2024-02-29-23:59:07)", "DT#2024-02-29-23:59:07"),
            ("STRING", "TO_STRING(TOD#6:05:00.25)", "TOD#06:05:00.250"),
            ("STRING", "REAL_TO_STRING(0.1)", "0.1"),
            ("STRING", "LREAL_TO_STRING(3)", "3.0"),
            ("STRING", "BOOL_TO_STRING(TRUE)", "TRUE"),
            ("INT", "STRING_TO_INT(' -12abc')", "-12"),
            ("WORD", "STRING_TO_WORD('16#FF')", "255"),
            ("LREAL", "STRING_TO_LREAL('1.5e2 mm')", "150"),
            ("TIME", "STRING_TO_TIME('T#1.5s')", "1500"),
            ("INT", "STRING_TO_INT('none')", "0"),
        ],
    );
}

#[test]
fn dates_count_seconds_from_1970() {
    // 1 March 2024 was a Friday, and day 19783 of the Unix epoch.
    assert_values(
        "stamp : DT := DT#2024-03-01-06:30:00;",
        &[
            ("UDINT", "DATE_TO_UDINT(DT_TO_DATE(stamp)) / 86400", "19783"),
            ("TIME", "stamp - DT#2024-02-28-06:30:00", "172800000"),
            ("BOOL", "stamp + T#17h30m = DATE_TO_DT(D#2024-03-02)", "1"),
            ("BOOL", "DT_TO_TOD(stamp) = TOD#06:30", "1"),
            ("BOOL", "CONCAT_DT(2024, 3, 1, 6, 30, 0) = stamp", "1"),
            ("BOOL", "CONCAT_DATE_TOD(D#2024-03-01, TOD#06:30:00) = stamp", "1"),
            ("INT", "DAY_OF_WEEK(D#2024-03-01)", "5"),
            ("TIME", "MUL_TIME(T#2s, 1.25)", "2500"),
            ("LTIME", "LTIME#250us + T#1ms", "1.25"),
        ],
    );
    let run = run(
        &program(
            "y, m, d, h : INT;",
            "SPLIT_DT(DT#2100-02-28-23:00:00 + T#2h, YEAR => y, MONTH => m, DAY => d, HOUR => h);",
        ),
        1,
    );
    assert_eq!(run.read("y m d h"), "2100 3 1 1");
}

#[test]
fn a_timer_fires_on_the_first_scan_at_or_after_its_preset() {
    let source = program(
        "on : TON; long : LTON; off : TOF; pulse : TP; first : BOOL := TRUE;",
        "on(IN := TRUE, PT := T#25ms); long(IN := TRUE, PT := LTIME#30ms1ns); off(IN := first, PT := T#20ms); pulse(IN := first, PT := T#20ms); first := FALSE;",
    );
    let states = [2, 3, 4, 5].map(|scans| run(&source, scans).read("on.Q on.ET long.Q off.Q pulse.Q"));
    assert_eq!(states, ["0 10 0 1 1", "0 20 0 1 0", "1 25 0 0 0", "1 25 1 0 0"]);
}

#[test]
fn counters_stop_at_the_ends_of_their_range() {
    let body = "clock := NOT clock; up(CU := clock, LD := load, PV := 32766); down(CD := clock, LOAD := load, PV := 2); load := FALSE;";
    let run = run(&program("up : CTUD_INT; down : CTD; clock : BOOL; load : BOOL := TRUE;", body), 12);
    assert_eq!(run.read("up.CV up.QU down.CV down.Q"), "32767 1 0 1");
}

#[test]
fn memory_functions_handle_overlap() {
    let body = "MEMMOVE(ADR(a[2]), ADR(a), 3); MEMSET(ADR(a), 9, 1); same := MEMCMP(ADR(a[2]), ADR(b), 3);";
    let run = run(
        &program(
            "a : ARRAY[1..4] OF BYTE := [1, 2, 3, 4]; b : ARRAY[1..3] OF BYTE := [1, 2, 3]; same : DINT := 7;",
            body,
        ),
        1,
    );
    assert_eq!(run.read("a[1] a[2] a[3] a[4] same"), "9 1 2 3 0");
}
