VAR_GLOBAL
    Lift : AXIS_REF;          // in mm
    acceleration : LREAL;
    top_seated : BOOL;
    new_cycle, faulted : BOOL;
    cycles : INT;
END_VAR

TYPE LiftPhase : (Homing, Loading, Raising, Unloading, Lowering); END_TYPE

PROGRAM Main
VAR
    phase : LiftPhase;
    power : MC_Power;
    home : MC_Home;
    move : MC_MoveAbsolute;
    status : MC_ReadStatus;
    dwell : TON;
END_VAR
    power(Axis := Lift, Enable := TRUE);
    home(Axis := Lift, Execute := power.Status AND top_seated, Position := 0);
    move(Axis := Lift, Execute := phase = Raising OR phase = Lowering, Position := SEL(phase = Raising, 0.0, 1200.0),
        Velocity := 1200, Acceleration := acceleration, Deceleration := acceleration, Jerk := 20 * acceleration);
    dwell(IN := phase = Loading OR phase = Unloading, PT := T#700ms);
    status(Axis := Lift, Enable := TRUE);
    faulted := status.ErrorStop;

    new_cycle := phase = Loading AND dwell.Q;
    CASE phase OF
        Homing: IF home.Done THEN phase := Loading; END_IF;
        Loading: IF dwell.Q THEN phase := Raising; cycles := cycles + 1; END_IF;
        Raising: IF move.Done THEN phase := Unloading; END_IF;
        Unloading: IF dwell.Q THEN phase := Lowering; END_IF;
        Lowering: IF move.Done THEN phase := Loading; END_IF;
    END_CASE;
END_PROGRAM
