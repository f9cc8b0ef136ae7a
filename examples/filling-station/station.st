VAR_GLOBAL
    level : REAL;           (* m, from the transmitter *)
    kp : REAL;              (* pump speed for each metre of error *)
    pump_speed : REAL;      (* 0 to 1 *)
    jar_present : BOOL;
    run_belt, next_jar, fill : BOOL;
END_VAR

(* The derivative acts on the measurement, and the integral stops while the output is at a limit. *)
FUNCTION_BLOCK LevelPid
    VAR_INPUT
        setpoint, actual, gain : REAL;
        reset_time, rate_time, cycle : REAL;    (* seconds *)
    END_VAR
    VAR_OUTPUT
        out : REAL;
    END_VAR
    VAR
        integral, smoothed, wanted : REAL;
        started : BOOL;
    END_VAR

    IF NOT started THEN
        smoothed := actual;
        started := TRUE;
    END_IF;
    (* The lead of the measurement over its own lag is a filtered derivative. *)
    smoothed := smoothed + (actual - smoothed) * cycle / (2.0 * rate_time);
    wanted := gain * (setpoint - actual - (actual - smoothed) / 2.0) + integral;
    out := LIMIT(0.0, wanted, 1.0);
    IF out = wanted THEN
        integral := integral + gain * (setpoint - actual) * cycle / reset_time;
    END_IF;
END_FUNCTION_BLOCK

TYPE Phase : (Indexing, Settling, Filling, Dripping); END_TYPE

PROGRAM Station
    VAR
        loop : LevelPid;
        now : Phase := Indexing;
        arrival : R_TRIG;
        settle, pour, drip : TON;
    END_VAR

    loop(setpoint := 0.25, actual := level, gain := kp, reset_time := 4.0, rate_time := 0.2, cycle := 0.01);
    pump_speed := loop.out;

    arrival(CLK := jar_present);
    settle(IN := now = Settling, PT := T#300ms);
    pour(IN := now = Filling, PT := T#2s);
    drip(IN := now = Dripping, PT := T#200ms);
    CASE now OF
        Indexing: IF arrival.Q THEN now := Settling; END_IF;
        Settling: IF settle.Q THEN now := Filling; END_IF;
        Filling: IF pour.Q THEN now := Dripping; END_IF;
        Dripping: IF drip.Q THEN now := Indexing; END_IF;
    END_CASE;
    run_belt := now = Indexing;
    next_jar := now = Indexing;
    fill := now = Filling;
END_PROGRAM
