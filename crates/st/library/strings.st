// Strings. With a W in the braces they are the functions for WSTRING. A result holds 255 characters.
// Indices count from 0 and are not checked here; positions count from 1.

FUNCTION __{W}COPY
VAR_IN_OUT target, source : {W}STRING; END_VAR
VAR_INPUT capacity : DINT; END_VAR
VAR i : DINT; END_VAR
    WHILE i < capacity AND_THEN source[i] <> 0 DO
        target[i] := source[i];
        i := i + 1;
    END_WHILE
    target[i] := 0;
END_FUNCTION

FUNCTION __{W}COMPARE : DINT
VAR_IN_OUT CONSTANT a, b : {W}STRING; END_VAR
VAR i : DINT; END_VAR
    WHILE a[i] = b[i] AND a[i] <> 0 DO
        i := i + 1;
    END_WHILE
    __{W}COMPARE := a[i] - b[i];
END_FUNCTION

// Writes up to `count` characters of `source`, from `first` on, at `length`. Gives the new length.
FUNCTION __{W}APPEND : DINT
VAR_IN_OUT target : {W}STRING(255); END_VAR
VAR_INPUT length : DINT; END_VAR
VAR_IN_OUT CONSTANT source : {W}STRING; END_VAR
VAR_INPUT first, count : DINT; END_VAR
    count := MIN(count, 255 - length) + length;
    WHILE length < count AND_THEN source[first] <> 0 DO
        target[length] := source[first];
        length := length + 1;
        first := first + 1;
    END_WHILE
    target[length] := 0;
    __{W}APPEND := length;
END_FUNCTION

FUNCTION __{W}LENGTH : DINT
VAR_IN_OUT CONSTANT text : {W}STRING; END_VAR
    WHILE text[__{W}LENGTH] <> 0 DO
        __{W}LENGTH := __{W}LENGTH + 1;
    END_WHILE
END_FUNCTION

FUNCTION {W}LEN : INT
VAR_IN_OUT CONSTANT {attribute 'alias' := 'IN'} STR : {W}STRING; END_VAR
    {W}LEN := MIN(__{W}LENGTH(STR), 32767);
END_FUNCTION

FUNCTION {W}LEFT : {W}STRING(255)
VAR_IN_OUT CONSTANT {attribute 'alias' := 'IN'} STR : {W}STRING; END_VAR
VAR_INPUT {attribute 'alias' := 'L'} SIZE : DINT; END_VAR
    __{W}APPEND({W}LEFT, 0, STR, 0, SIZE);
END_FUNCTION

FUNCTION {W}RIGHT : {W}STRING(255)
VAR_IN_OUT CONSTANT {attribute 'alias' := 'IN'} STR : {W}STRING; END_VAR
VAR_INPUT {attribute 'alias' := 'L'} SIZE : DINT; END_VAR
    __{W}APPEND({W}RIGHT, 0, STR, MAX(__{W}LENGTH(STR) - MAX(SIZE, 0), 0), SIZE);
END_FUNCTION

FUNCTION {W}MID : {W}STRING(255)
VAR_IN_OUT CONSTANT {attribute 'alias' := 'IN'} STR : {W}STRING; END_VAR
VAR_INPUT
    {attribute 'alias' := 'L'} LEN : DINT;
    {attribute 'alias' := 'P'} POS : DINT;
END_VAR
    IF POS >= 1 AND POS <= __{W}LENGTH(STR) THEN
        __{W}APPEND({W}MID, 0, STR, POS - 1, LEN);
    END_IF
END_FUNCTION

FUNCTION {W}CONCAT : {W}STRING(255)
VAR_IN_OUT CONSTANT
    {attribute 'alias' := 'IN1'} STR1 : {W}STRING;
    {attribute 'alias' := 'IN2'} STR2 : {W}STRING;
END_VAR
    __{W}APPEND({W}CONCAT, __{W}APPEND({W}CONCAT, 0, STR1, 0, 255), STR2, 0, 255);
END_FUNCTION

// Keeps `kept` characters of `text`, puts `piece` in the place of the next `dropped`, and keeps the rest.
FUNCTION __{W}SPLICE
VAR_IN_OUT target : {W}STRING(255); END_VAR
VAR_IN_OUT CONSTANT text, piece : {W}STRING; END_VAR
VAR_INPUT kept, dropped : DINT; END_VAR
VAR length, done : DINT; END_VAR
    length := __{W}LENGTH(text);
    kept := LIMIT(0, kept, length);
    done := __{W}APPEND(target, __{W}APPEND(target, 0, text, 0, kept), piece, 0, 255);
    __{W}APPEND(target, done, text, kept + LIMIT(0, dropped, length - kept), 255);
END_FUNCTION

FUNCTION {W}INSERT : {W}STRING(255)
VAR_IN_OUT CONSTANT
    {attribute 'alias' := 'IN1'} STR1 : {W}STRING;
    {attribute 'alias' := 'IN2'} STR2 : {W}STRING;
END_VAR
VAR_INPUT {attribute 'alias' := 'P'} POS : DINT; END_VAR
    __{W}SPLICE({W}INSERT, STR1, STR2, POS, 0);
END_FUNCTION

FUNCTION {W}DELETE : {W}STRING(255)
VAR_IN_OUT CONSTANT {attribute 'alias' := 'IN'} STR : {W}STRING; END_VAR
VAR_INPUT
    {attribute 'alias' := 'L'} LEN : DINT;
    {attribute 'alias' := 'P'} POS : DINT;
END_VAR
    __{W}SPLICE({W}DELETE, STR, '', POS - 1, LEN + MIN(POS - 1, 0));
END_FUNCTION

FUNCTION {W}REPLACE : {W}STRING(255)
VAR_IN_OUT CONSTANT
    {attribute 'alias' := 'IN1'} STR1 : {W}STRING;
    {attribute 'alias' := 'IN2'} STR2 : {W}STRING;
END_VAR
VAR_INPUT L, P : DINT; END_VAR
    __{W}SPLICE({W}REPLACE, STR1, STR2, P - 1, L);
END_FUNCTION

FUNCTION {W}FIND : INT
VAR_IN_OUT CONSTANT
    {attribute 'alias' := 'IN1'} STR1 : {W}STRING;
    {attribute 'alias' := 'IN2'} STR2 : {W}STRING;
END_VAR
VAR start, i : DINT; END_VAR
    WHILE STR1[start] <> 0 AND start < 32767 DO
        i := 0;
        WHILE STR2[i] <> 0 AND STR2[i] = STR1[start + i] DO
            i := i + 1;
        END_WHILE
        start := start + 1;
        IF i > 0 AND STR2[i] = 0 THEN
            {W}FIND := start;
            RETURN;
        END_IF
    END_WHILE
END_FUNCTION
