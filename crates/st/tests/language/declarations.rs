use crate::{assert_values, check_with, program, run};

#[test]
fn declarations_may_come_in_any_order() {
    let run = run(
        "PROGRAM Main VAR row : Row; n : UDINT; END_VAR n := SIZEOF(row) + SIZEOF(Row); END_PROGRAM
        TYPE Row : ARRAY[1..LAST] OF Level; Level : INT := HALF; END_TYPE
        VAR_GLOBAL CONSTANT LAST : INT := HALF * 2; HALF : INT := MAX(1, Stage.Late); END_VAR
        TYPE Stage : (Early := 1, Late := Early + 2); END_TYPE",
        1,
    );
    assert_eq!(run.read("row[6] n"), "3 24");
}

#[test]
fn arrays_take_first_values_in_every_spelling() {
    let variables = "END_VAR VAR CONSTANT N : INT := 2; END_VAR VAR
        old : ARRAY[0..3] OF INT := 1, 2(5), 7; named : ARRAY[0..2] OF INT := [N(4), 9];
        rows : ARRAY[1..2, 1..2] OF INT := [[1, 2], [3, 4]]; gaps : ARRAY[1..3] OF INT := [2(), 6];
        timers : ARRAY[1..3] OF TON := [3((PT := T#2s))]; names : ARRAY[1..2] OF STRING(3) := ['ab', 'c'];";
    let read = run(&program(variables, ""), 0)
        .read("old[2] old[3] named[1] named[2] rows[2,1] gaps[3] timers[3].PT names[2]");
    assert_eq!(read, "5 7 4 9 3 6 2000 c");
}

#[test]
fn a_first_value_may_be_another_variable_or_an_address() {
    let source = program(
        "n : INT := seed + 1; p : POINTER TO INT := ADR(n); r : REFERENCE TO INT REF= n;",
        "p^ := p^ + r;",
    );
    assert_eq!(run(&(source + " VAR_GLOBAL seed : INT := 20; END_VAR"), 1).read("n"), "42");
}

#[test]
fn structures_are_aligned_unless_packed() {
    let run = run(
        "TYPE Plain : STRUCT a : BYTE; b : LREAL; c : INT; END_STRUCT END_TYPE
        {attribute 'pack_mode' := '1'} TYPE Packed : STRUCT a : BYTE; b : LREAL; c : INT; END_STRUCT END_TYPE
        TYPE Flags : STRUCT a, b : BIT; c : BIT := TRUE; END_STRUCT END_TYPE
        TYPE More EXTENDS Packed : STRUCT d : BYTE := 4; END_STRUCT END_TYPE
        TYPE View : UNION bits : Flags; all : BYTE; END_UNION END_TYPE
        PROGRAM Main VAR first, packed : UINT; view : View; more : More := (c := 2); END_VAR
            first := SIZEOF(Plain); packed := SIZEOF(more); view.bits.a := TRUE;
        END_PROGRAM",
        1,
    );
    assert_eq!(run.read("first packed view.all more.c more.d"), "24 12 5 2 4");
}

#[test]
fn a_bare_member_belongs_to_the_enum_that_is_expected() {
    let run = run("TYPE Valve : (Shut := 1, Idle := 5); Motor : (Idle := 7, Running) := Running; END_TYPE
        {attribute 'to_string'} TYPE Mode : (Hand, Auto); END_TYPE
        PROGRAM Main VAR valve : Valve; motor : Motor; own : (Left, Right); same : BOOL; name : STRING; END_VAR
            CASE motor OF Running: valve := Idle; END_CASE
            same := Idle = valve AND valve = Valve#Idle AND motor <> Motor.Idle; own := Right; name := TO_STRING(Mode.Auto);
        END_PROGRAM", 1);
    assert_eq!(run.read("valve motor same own name"), "5 8 1 1 Auto");
}

#[test]
fn lists_and_namespaces_keep_equal_names_apart() {
    let files = [
        ("Infeed.st", "{attribute 'qualified_only'} VAR_GLOBAL speed : INT := 1; END_VAR"),
        ("b.st", "VAR_GLOBAL(Outfeed) speed : INT := 20; END_VAR
            NAMESPACE Maths.Whole FUNCTION Twice : INT VAR_INPUT n : INT; END_VAR Twice := 2 * n; END_FUNCTION END_NAMESPACE
            PROGRAM Main USING Maths.Whole; VAR sum, speed : INT; END_VAR
                sum := Twice(Infeed.speed) + Maths.Whole.Twice(Outfeed.speed) + .speed + speed;
            END_PROGRAM"),
    ];
    assert_eq!(check_with(&files, |_| {}).start().after(1).read("sum Infeed.speed Outfeed.speed"), "62 1 20");
}

#[test]
fn located_variables_share_their_bytes_as_in_codesys() {
    let run = run(
        &program(
            "word AT %MW1 : WORD; bit AT %MX3.1 : BOOL; low : BYTE;",
            "word := 5; bit := TRUE; low := %MB2; %QX0.7 := bit;",
        ),
        1,
    );
    assert_eq!(run.read("word low %QB0"), "517 5 128");
}

#[test]
fn a_name_may_be_a_word_that_is_a_keyword_only_elsewhere() {
    assert_values(
        "set, on, task, type, r, s, limit : INT := 2; time : TIME; ton : TON;",
        &[("INT", "LIMIT(0, set + on + task + type + r + s, limit * 9)", "12")],
    );
}

#[test]
fn conditional_pragmas_choose_the_code() {
    let body = "{define FAST} {IF defined(SLOW)} n := 1; {ELSIF defined(FAST) AND NOT defined(SLOW)} n := 2; {ELSE} what? {END_IF}";
    assert_eq!(run(&program("n : INT;", body), 1).read("n"), "2");
}

#[test]
fn only_retained_variables_survive_a_power_cycle() {
    let mut run = run(
        "FUNCTION_BLOCK Meter VAR RETAIN total : INT; END_VAR VAR today : INT := 100; END_VAR
            total := total + 1; today := today + 1;
        END_FUNCTION_BLOCK
        VAR_GLOBAL PERSISTENT hours : INT; END_VAR
        PROGRAM Main VAR meters : ARRAY[1..2] OF Meter; END_VAR meters[2](); hours := hours + 1; END_PROGRAM",
        3,
    );
    run.plc.power_cycle();
    assert_eq!(run.read("hours meters[2].total meters[2].today"), "3 3 100");
}
