TYPE LaneIo :
STRUCT
    eye : BOOL;         // a parcel is 0.75 m before the pusher
    push : BOOL;
    out : BOOL;
    home : BOOL;
    empty : BOOL;       // the full bin is swapped for an empty one
END_STRUCT
END_TYPE

TYPE RejectIo :
STRUCT
    empty : BOOL;
END_STRUCT
END_TYPE

VAR_GLOBAL
    pause : BOOL;
    end_of_shift : BOOL;
    run : BOOL;
    alarm : BOOL;
    position : LREAL;   // metres of belt, from the encoder

    scanned : BOOL;
    read_dest : INT;    // 0 if the label cannot be read
    read_barcode : DINT;

    lane : ARRAY[1..3] OF LaneIo;
    reject : RejectIo;
END_VAR
