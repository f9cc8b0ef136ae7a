// Counters: CTU and its like count in a WORD, and CTU_DINT and its like in `{T}`. They count past PV to the end
// of their type, and stop at 0 on the way down. An input has its CODESYS name, and its IEC name as an alias.

FUNCTION_BLOCK CTU{_T}
VAR_INPUT
    CU : BOOL;
    {attribute 'alias' := 'R'} RESET : BOOL;
    PV : {T};
END_VAR
VAR_OUTPUT Q : BOOL; CV : {T}; END_VAR
VAR M : BOOL; END_VAR
    IF RESET THEN
        CV := 0;
    ELSIF CU > M THEN
        CV := MAX(CV, TO_{T}(CV + 1));
    END_IF
    M := CU;
    Q := CV >= PV;
END_FUNCTION_BLOCK

FUNCTION_BLOCK CTD{_T}
VAR_INPUT
    CD : BOOL;
    {attribute 'alias' := 'LD'} LOAD : BOOL;
    PV : {T};
END_VAR
VAR_OUTPUT Q : BOOL; CV : {T}; END_VAR
VAR M : BOOL; END_VAR
    IF LOAD THEN
        CV := PV;
    ELSIF CD > M AND CV > 0 THEN
        CV := CV - 1;
    END_IF
    M := CD;
    Q := CV <= 0;
END_FUNCTION_BLOCK

FUNCTION_BLOCK CTUD{_T}
VAR_INPUT
    CU, CD : BOOL;
    {attribute 'alias' := 'R'} RESET : BOOL;
    {attribute 'alias' := 'LD'} LOAD : BOOL;
    PV : {T};
END_VAR
VAR_OUTPUT QU, QD : BOOL; CV : {T}; END_VAR
VAR MU, MD : BOOL; END_VAR
    IF RESET THEN
        CV := 0;
    ELSIF LOAD THEN
        CV := PV;
    ELSIF (CU > MU) > (CD > MD) THEN
        CV := MAX(CV, TO_{T}(CV + 1));
    ELSIF (CD > MD) > (CU > MU) AND CV > 0 THEN
        CV := CV - 1;
    END_IF
    MU := CU;
    MD := CD;
    QU := CV >= PV;
    QD := CV <= 0;
END_FUNCTION_BLOCK
