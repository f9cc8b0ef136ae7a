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
