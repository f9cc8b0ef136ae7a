use crate::{check, run};

const SHAPES: &str = "
    INTERFACE Shape EXTENDS __SYSTEM.IQueryInterface METHOD Area : INT END_METHOD END_INTERFACE
    INTERFACE Named EXTENDS Shape PROPERTY Name : STRING GET END_GET END_PROPERTY END_INTERFACE
    FUNCTION_BLOCK ABSTRACT Figure IMPLEMENTS Shape
        VAR_OUTPUT drawn : INT; END_VAR
        VAR side : INT; END_VAR
        METHOD FB_init : BOOL VAR_INPUT bInitRetains, bInCopyCode : BOOL; size : INT; END_VAR side := size; END_METHOD
        METHOD ABSTRACT Area : INT END_METHOD
        METHOD Double : INT Double := 2 * Area(); END_METHOD
        METHOD PRIVATE Secret : INT END_METHOD
        drawn := 1;
    END_FUNCTION_BLOCK
    FUNCTION_BLOCK Square EXTENDS Figure IMPLEMENTS Named
        METHOD Area : INT Area := side * side; END_METHOD
        PROPERTY Name : STRING GET Name := 'square'; END_GET END_PROPERTY
        PROPERTY Edge : REFERENCE TO INT GET Edge REF= side; END_GET END_PROPERTY
        SUPER^(); drawn := drawn + 10;
    END_FUNCTION_BLOCK
    FUNCTION_BLOCK Line EXTENDS Figure METHOD Area : INT END_METHOD END_FUNCTION_BLOCK";

fn with_shapes(variables: &str, body: &str) -> String {
    format!(
        "{SHAPES} {}",
        crate::program(&format!("square : Square(size := 3); line : Line(5); {variables}"), body)
    )
}

#[test]
fn a_call_reaches_the_method_of_the_instance_itself() {
    let body = "a := shapes[1].Area() + shapes[2].Area(); p := ADR(square); b := p^.Double(); p^(); square.Edge := 4; c := square.Double();";
    let run = run(
        &with_shapes(
            "shapes : ARRAY[1..2] OF Shape := [square, line]; p : POINTER TO Figure; a, b, c : INT;",
            body,
        ),
        1,
    );
    assert_eq!(run.read("a b square.drawn c"), "9 18 11 32");
}

#[test]
fn an_interface_can_be_asked_what_else_it_is() {
    let body = "shape := line; no := __QUERYINTERFACE(shape, named); shape := square; named ?= shape;
        IF named <> 0 THEN name := named.Name; END_IF yes := __QUERYPOINTER(named, p); area := p^.Area();";
    let run = run(
        &with_shapes(
            "shape : Shape; named : Named; no, yes : BOOL; name : STRING; p : POINTER TO Square; area : INT;",
            body,
        ),
        1,
    );
    assert_eq!(run.read("no name yes area"), "0 square 1 9");
}

#[test]
fn each_element_of_an_array_is_constructed() {
    let run = run(
        &with_shapes("alike : ARRAY[1..3] OF Square(2); each : ARRAY[1..2] OF Square[(4), (size := 6)];", ""),
        0,
    );
    assert_eq!(run.read("alike[3].side each[1].side each[2].side"), "2 4 6");
}

#[test]
fn a_class_has_methods_and_an_action_shares_its_block() {
    let run = run("CLASS Tally VAR PRIVATE n : INT; END_VAR METHOD PUBLIC Add : INT THIS.n := n + 1; Add := n; END_METHOD END_CLASS
        PROGRAM Main VAR tally : Tally; n : INT; END_VAR Step; Step(); END_PROGRAM
        ACTION Step: n := tally.Add(); END_ACTION", 2);
    assert_eq!(run.read("n"), "4");
}

#[test]
fn a_block_can_learn_its_own_path() {
    let run = run("{attribute 'reflection'} FUNCTION_BLOCK Probe VAR {attribute 'instance-path'} {attribute 'noinit'} path : STRING; END_VAR END_FUNCTION_BLOCK
        PROGRAM Main VAR probes : ARRAY[1..2] OF Probe; END_VAR END_PROGRAM", 0);
    assert_eq!(run.read("probes[2].path"), "Device.Application.Main.probes[2]");
}

#[test]
fn the_rules_of_inheritance_are_enforced() {
    for (source, message) in [
        (with_shapes("f : Figure(1);", ""), "is ABSTRACT"),
        (with_shapes("", "square.Secret();"), "is PRIVATE"),
        (with_shapes("", "square.drawn := 1;"), "it is an output"),
        (with_shapes("", "square.Name := 'x';"), "has no SET"),
        (with_shapes("named : Named;", "named := line;"), "does not implement `Named`"),
        (
            format!("{SHAPES} FUNCTION_BLOCK Dot IMPLEMENTS Shape END_FUNCTION_BLOCK"),
            "lacks the method `Area`",
        ),
        (
            format!(
                "{SHAPES} FUNCTION_BLOCK Dot EXTENDS Line METHOD Area : REAL END_METHOD END_FUNCTION_BLOCK"
            ),
            "differs from what it overrides",
        ),
        (
            "FUNCTION_BLOCK A EXTENDS B END_FUNCTION_BLOCK FUNCTION_BLOCK B EXTENDS A END_FUNCTION_BLOCK"
                .into(),
            "extends itself",
        ),
    ] {
        let errors = check(&source).errors();
        assert!(errors.first().is_some_and(|error| error.contains(message)), "{message}: {errors:#?}");
    }
}
