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
