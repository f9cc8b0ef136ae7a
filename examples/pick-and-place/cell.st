VAR_GLOBAL
    Shoulder, Elbow : AXIS_REF;    // in degrees
    Plunge : AXIS_REF;             // in mm
    pace : LREAL;
    suck, holding, new_cycle : BOOL;
    moves : INT;
END_VAR

// Powers an axis and moves it, with limits that scale as the whole motion is sped up.
FUNCTION_BLOCK Joint
VAR_IN_OUT Axis : AXIS_REF; END_VAR
VAR_INPUT Go : BOOL; Goal, Speed : LREAL; END_VAR
VAR_OUTPUT Done : BOOL; END_VAR
VAR power : MC_Power; move : MC_MoveAbsolute; END_VAR
    power(Axis := Axis, Enable := TRUE);
    move(Axis := Axis, Execute := Go, Position := Goal, Velocity := Speed * pace,
        Acceleration := 5 * Speed * pace * pace, Jerk := 80 * Speed * pace * pace * pace, Done => Done);
END_FUNCTION_BLOCK

TYPE Stage : (Descend, Grip, Ascend, Swing); END_TYPE

PROGRAM Main
VAR CONSTANT
    INNER : LREAL := 350; OUTER : LREAL := 300; DEGREES : LREAL := 57.29577951308232;
END_VAR
VAR
    now : Stage;
    at_far : BOOL;
    x, y, bend, turn : LREAL;
    j1, j2, j3 : Joint;
    settle : TON;
END_VAR
    // The two joint angles that put the cup over a table.
    x := SEL(at_far, 386.0, 300.0);
    y := SEL(at_far, -386.0, 400.0);
    bend := ACOS((x * x + y * y - INNER * INNER - OUTER * OUTER) / (2 * INNER * OUTER));
    turn := ATAN(y / x) - ATAN(OUTER * SIN(bend) / (INNER + OUTER * COS(bend)));

    j1(Axis := Shoulder, Go := now = Swing, Goal := turn * DEGREES, Speed := 240);
    j2(Axis := Elbow, Go := now = Swing, Goal := bend * DEGREES, Speed := 60);
    j3(Axis := Plunge, Go := now = Descend OR now = Ascend, Goal := SEL(now = Descend, 0.0, -130.0), Speed := 600);
    settle(IN := now = Grip, PT := T#100ms);

    new_cycle := now = Grip AND suck AND NOT at_far;
    CASE now OF
        Descend: IF j3.Done THEN
            IF suck THEN moves := moves + 1; END_IF;
            suck := NOT suck;
            now := Grip;
        END_IF;
        Grip: IF settle.Q THEN now := Ascend; END_IF;
        Ascend: IF j3.Done THEN
            // With a carton it crosses to the other table; without, it picks the same one up again.
            IF suck THEN at_far := NOT at_far; END_IF;
            now := Swing;
        END_IF;
        Swing: IF j1.Done AND j2.Done THEN now := Descend; END_IF;
    END_CASE;
END_PROGRAM
