// The destinations of the parcels between two eyes, in the order in which they ride.
FUNCTION_BLOCK Queue
VAR
    items : ARRAY[0..7] OF INT;
    first, count : INT;
END_VAR
    METHOD Put
    VAR_INPUT
        dest : INT;
    END_VAR
        items[(first + count) MOD 8] := dest;
        count := count + 1;
    END_METHOD

    METHOD Take : INT
        Take := items[first];
        first := (first + 1) MOD 8;
        count := count - 1;
    END_METHOD
END_FUNCTION_BLOCK

// Asks for a bin to be swapped once its last parcel has had time to land.
FUNCTION_BLOCK BinCounter
VAR_INPUT
    sent : BOOL;
END_VAR
VAR_OUTPUT
    empty : BOOL;
END_VAR
VAR
    count : INT;
    landed : TON;
END_VAR
    IF sent THEN
        count := count + 1;
    END_IF;
    landed(IN := count >= 6, PT := T#4s);
    empty := landed.Q OR end_of_shift;
    IF empty THEN
        count := 0;
    END_IF;
END_FUNCTION_BLOCK

PROGRAM Sorter
VAR
    scan : R_TRIG;
    seen : ARRAY[1..3] OF R_TRIG;
    coming : ARRAY[1..3] OF Queue;
    waiting : ARRAY[1..3] OF BOOL;
    arrivals : ARRAY[1..3] OF Arrival;
    overdue : ARRAY[1..3] OF TON;
    bins : ARRAY[1..3] OF BinCounter;
    rejects : BinCounter;
    i, dest : INT;
    rejected : BOOL;
END_VAR
    scan(CLK := scanned);
    IF scan.Q THEN
        coming[1].Put(read_dest);
    END_IF;

    rejected := FALSE;
    FOR i := 1 TO 3 DO
        seen[i](CLK := lane[i].eye);
        IF seen[i].Q THEN
            dest := coming[i].Take();
            IF dest = i THEN
                waiting[i] := TRUE;
            ELSIF i < 3 THEN
                coming[i + 1].Put(dest);
            ELSE
                rejected := TRUE;
            END_IF;
        END_IF;

        arrivals[i](waiting := waiting[i]);
        IF arrivals[i].arrived THEN
            waiting[i] := FALSE;
            lane[i].push := TRUE;
        ELSIF lane[i].out THEN
            lane[i].push := FALSE;
        END_IF;

        overdue[i](IN := NOT lane[i].home, PT := T#1200ms);
        alarm := alarm OR overdue[i].Q;
        bins[i](sent := arrivals[i].arrived, empty => lane[i].empty);
    END_FOR;
    rejects(sent := rejected, empty => reject.empty);

    run := NOT pause AND NOT alarm;
END_PROGRAM
