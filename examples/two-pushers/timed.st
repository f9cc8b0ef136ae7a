// The bug: to save cycle time, pusher B starts on a timer and does not wait for the spot to be clear.
PROGRAM Cell
VAR
    cycle : TON;
END_VAR
    cycle(IN := start, PT := T#10s);

    push_a := start AND cycle.ET < T#1300ms;
    push_b := cycle.ET >= T#700ms AND cycle.ET < T#2s;
    eject := cycle.ET >= T#1500ms AND cycle.ET < T#2500ms;
END_PROGRAM
