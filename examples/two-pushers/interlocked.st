// Each move waits for the switch that says the one before it is over.
TYPE Phase : (Idle, LoadA, ClearA, EjectA, ClearSpot, LoadB, Done); END_TYPE

PROGRAM Cell
VAR
    now : Phase;
END_VAR
    CASE now OF
        Phase.Idle:      IF start THEN now := Phase.LoadA; END_IF;
        Phase.LoadA:     IF a_out THEN now := Phase.ClearA; END_IF;
        Phase.ClearA:    IF NOT a_out THEN now := Phase.EjectA; END_IF;
        Phase.EjectA:    IF ejector_out THEN now := Phase.ClearSpot; END_IF;
        Phase.ClearSpot: IF ejector_home AND NOT spot_taken THEN now := Phase.LoadB; END_IF;
        Phase.LoadB:     IF b_out THEN now := Phase.Done; END_IF;
    END_CASE;

    push_a := now = Phase.LoadA;
    eject := now = Phase.EjectA;
    push_b := now = Phase.LoadB;
END_PROGRAM
