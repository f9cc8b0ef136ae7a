// The bug: 0.6 m takes 750 ms only while the belt keeps running.
FUNCTION_BLOCK Arrival
VAR_INPUT
    waiting : BOOL;
END_VAR
VAR_OUTPUT
    arrived : BOOL;
END_VAR
VAR
    travel : TON;
END_VAR
    travel(IN := waiting, PT := T#750ms);
    arrived := travel.Q;
END_FUNCTION_BLOCK
