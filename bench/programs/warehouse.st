(* A small-parts warehouse, for timing: six shuttles with ramped drives, a queue of orders sorted by
   urgency, a checksummed telegram and a filtered scale. IEC 61131-3, second edition. *)

VAR_GLOBAL
    checksum : DINT;
    served : DINT;
    weight : REAL;
END_VAR

TYPE
    Order : STRUCT
        slot : INT;
        urgency : INT;
    END_STRUCT;
END_TYPE

FUNCTION Crc16 : WORD
VAR_INPUT
    crc : WORD;
    data : BYTE;
END_VAR
VAR
    round : INT;
END_VAR
    Crc16 := crc XOR BYTE_TO_WORD(data);
    FOR round := 1 TO 8 DO
        IF (Crc16 AND WORD#16#0001) <> WORD#16#0000 THEN
            Crc16 := SHR(Crc16, 1) XOR WORD#16#A001;
        ELSE
            Crc16 := SHR(Crc16, 1);
        END_IF;
    END_FOR;
END_FUNCTION

FUNCTION_BLOCK Shuttle
VAR_INPUT
    slot : INT;
END_VAR
VAR_OUTPUT
    took : BOOL;
    place : DINT;
END_VAR
VAR
    phase : INT;
    goal, speed, gap : DINT;
    fork : TON;
    arrived : R_TRIG;
    trips : CTU;
END_VAR
    took := FALSE;
    gap := goal - place;
    fork(IN := phase = 2, PT := T#300ms);
    arrived(CLK := phase = 2);
    trips(CU := arrived.Q, R := trips.Q, PV := 50);
    CASE phase OF
        0:  goal := INT_TO_DINT(slot) * 400;
            took := TRUE;
            phase := 1;
        1:  IF speed * speed > 4 * ABS(gap) THEN
                speed := MAX(speed - 2, 1);
            ELSE
                speed := MIN(speed + 2, 120);
            END_IF;
            place := place + LIMIT(-speed, gap, speed);
            IF gap = 0 THEN
                phase := 2;
            END_IF;
        2:  IF fork.Q THEN
                phase := 0;
            END_IF;
    END_CASE;
END_FUNCTION_BLOCK

PROGRAM Main
VAR
    s1, s2, s3, s4, s5, s6 : Shuttle;
    orders : ARRAY[0..31] OF Order;
    samples : ARRAY[0..15] OF REAL;
    seed : DINT := 7;
    i, j, slot, urgency, head : INT;
    crc : WORD;
    sum : REAL;
END_VAR
    s1(slot := orders[0].slot);
    s2(slot := orders[1].slot);
    s3(slot := orders[2].slot);
    s4(slot := orders[3].slot);
    s5(slot := orders[4].slot);
    s6(slot := orders[5].slot);
    seed := (seed * 75 + 74) MOD 65537;
    IF s1.took OR s2.took OR s3.took OR s4.took OR s5.took OR s6.took THEN
        served := served + 1;
        orders[0].slot := DINT_TO_INT(seed MOD 60);
        orders[0].urgency := DINT_TO_INT(seed MOD 100);
    END_IF;

    (* Orders grow more urgent, and an insertion sort keeps the most urgent first. *)
    i := DINT_TO_INT(seed MOD 32);
    orders[i].urgency := (orders[i].urgency + 3) MOD 1000;
    FOR i := 1 TO 31 DO
        slot := orders[i].slot;
        urgency := orders[i].urgency;
        j := i;
        WHILE j > 0 DO
            IF orders[j - 1].urgency >= urgency THEN
                EXIT;
            END_IF;
            orders[j].slot := orders[j - 1].slot;
            orders[j].urgency := orders[j - 1].urgency;
            j := j - 1;
        END_WHILE;
        orders[j].slot := slot;
        orders[j].urgency := urgency;
    END_FOR;

    crc := WORD#16#FFFF;
    FOR i := 0 TO 7 DO
        crc := Crc16(crc, INT_TO_BYTE(orders[i].slot));
    END_FOR;

    samples[head] := DINT_TO_REAL(seed MOD 500) * 0.01;
    head := (head + 1) MOD 16;
    sum := 0.0;
    FOR i := 0 TO 15 DO
        sum := sum + samples[i];
    END_FOR;
    weight := weight + 0.1 * (sum / 16.0 - weight);

    checksum := (checksum * 31 + WORD_TO_DINT(crc) + s1.place + s6.place + served) MOD 1000003;
END_PROGRAM
