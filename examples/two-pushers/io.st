VAR_GLOBAL
    // Inputs
    start : BOOL;
    spot_taken : BOOL;
    a_out, a_home : BOOL;
    b_out, b_home : BOOL;
    ejector_out, ejector_home : BOOL;

    // Outputs
    push_a, push_b, eject : BOOL;
END_VAR
