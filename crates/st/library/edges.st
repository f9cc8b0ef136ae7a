// Edges and latches. An input has its CODESYS name, and its IEC name as an alias.

FUNCTION_BLOCK R_TRIG
VAR_INPUT CLK : BOOL; END_VAR
VAR_OUTPUT Q : BOOL; END_VAR
VAR M : BOOL; END_VAR
    Q := CLK > M;
    M := CLK;
END_FUNCTION_BLOCK

// It gives no pulse on its first call.
FUNCTION_BLOCK F_TRIG
VAR_INPUT CLK : BOOL; END_VAR
VAR_OUTPUT Q : BOOL; END_VAR
VAR M : BOOL; END_VAR
    Q := CLK < M;
    M := CLK;
END_FUNCTION_BLOCK

FUNCTION_BLOCK SR
VAR_INPUT
    {attribute 'alias' := 'S1'} SET1 : BOOL;
    {attribute 'alias' := 'R'} RESET : BOOL;
END_VAR
VAR_OUTPUT Q1 : BOOL; END_VAR
    Q1 := SET1 OR (Q1 AND NOT RESET);
END_FUNCTION_BLOCK

FUNCTION_BLOCK RS
VAR_INPUT
    {attribute 'alias' := 'S'} SET : BOOL;
    {attribute 'alias' := 'R1'} RESET1 : BOOL;
END_VAR
VAR_OUTPUT Q1 : BOOL; END_VAR
    Q1 := (SET OR Q1) AND NOT RESET1;
END_FUNCTION_BLOCK

// BUSY tells a caller that someone had claimed it before.
FUNCTION_BLOCK SEMA
VAR_INPUT CLAIM, RELEASE : BOOL; END_VAR
VAR_OUTPUT BUSY : BOOL; END_VAR
VAR claimed : BOOL; END_VAR
    BUSY := claimed AND (CLAIM OR NOT RELEASE);
    claimed := CLAIM OR BUSY;
END_FUNCTION_BLOCK
