// True once the belt has carried a parcel from the eye to the pusher.
FUNCTION_BLOCK Arrival
VAR_INPUT
    waiting : BOOL;
END_VAR
VAR_OUTPUT
    arrived : BOOL;
END_VAR
VAR
    seen_at : LREAL;
END_VAR
    IF NOT waiting THEN
        seen_at := position;
    END_IF;
    arrived := position - seen_at >= 0.6;
END_FUNCTION_BLOCK
