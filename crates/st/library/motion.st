// PLCopen motion control. These blocks hold the handshakes and the state diagram; the simulator's motion
// kernel takes their orders after each scan, plans the profile and writes the axis back.

TYPE
    MC_AXIS_STATE : (mcDisabled, mcStandstill, mcHoming, mcDiscreteMotion, mcContinuousMotion,
        mcSynchronizedMotion, mcStopping, mcErrorStop);
    MC_DIRECTION : (mcPositiveDirection, mcShortestWay, mcNegativeDirection, mcCurrentDirection);
    MC_BUFFER_MODE : (mcAborting, mcBuffered, mcBlendingLow, mcBlendingPrevious, mcBlendingNext, mcBlendingHigh);
    MC_GOAL : (mcNoGoal, mcToPosition, mcByDistance, mcAtVelocity, mcToRest, mcInGear);

    MC_ORDER : STRUCT
        Goal : MC_GOAL;
        Amount : LREAL;       // the position, distance, velocity or gear ratio
        Velocity, Acceleration, Deceleration, Jerk : LREAL;
        Master : DINT;
    END_STRUCT;

    AXIS_REF : STRUCT
        State : MC_AXIS_STATE;
        SetPosition, SetVelocity, SetAcceleration : LREAL;
        ActPosition, ActVelocity : LREAL;
        Powered, Homed : BOOL;
        ErrorID : WORD;
        // The rest is between the blocks and the kernel.
        Number : DINT;
        Offset : LREAL;       // added by homing
        Order : MC_ORDER;
        // Each order takes a ticket. These are the last one issued, started, completed and aborted.
        Issued, Running, Completed, Aborted : DINT;
        StopsHeld : INT;
    END_STRUCT;
END_TYPE

// What every block with an Execute input does. `During` is the state that its order puts the axis in.
FUNCTION_BLOCK MC_Handshake
VAR_IN_OUT Axis : AXIS_REF; END_VAR
VAR_INPUT
    Execute : BOOL;
    Order : MC_ORDER;
    During : MC_AXIS_STATE;
    BufferMode : MC_BUFFER_MODE;
END_VAR
VAR_OUTPUT
    Reached, Busy, Active, CommandAborted, Error : BOOL;
    ErrorID : WORD;
END_VAR
VAR
    wasExecute, isEndless : BOOL;
    ticket : DINT;
    taken : MC_ORDER;
END_VAR
    // An outcome stays while Execute does, and shows for one scan if Execute fell before it.
    IF NOT Execute OR NOT wasExecute THEN
        Reached := FALSE; CommandAborted := FALSE; Error := FALSE; ErrorID := 0;
    END_IF;

    IF Execute AND NOT wasExecute THEN
        IF Axis.State = mcDisabled THEN
            ErrorID := 1;
        ELSIF Axis.State = mcErrorStop THEN
            ErrorID := 2;
        ELSIF (Axis.State = mcStopping OR Axis.State = mcHoming) AND During <> mcStopping
            OR During = mcHoming AND Axis.State <> mcStandstill THEN
            ErrorID := 3;
        // Written so that a NaN fails too.
        ELSIF NOT (Order.Velocity > 0.0 AND Order.Acceleration > 0.0 AND Order.Deceleration > 0.0 AND Order.Jerk >= 0.0
            AND ABS(Order.Amount) + Order.Velocity + Order.Acceleration + Order.Deceleration + Order.Jerk < 1.0E15) THEN
            ErrorID := 4;
        ELSIF BufferMode <> mcAborting AND BufferMode <> mcBuffered THEN
            ErrorID := 5;
        END_IF;
        Error := ErrorID <> 0;
        Busy := NOT Error;
        Active := FALSE;
        IF Busy THEN
            IF BufferMode = mcAborting THEN Axis.Aborted := Axis.Issued; END_IF;
            Axis.Issued := Axis.Issued + 1;
            ticket := Axis.Issued;
            taken := Order;
            isEndless := During = mcContinuousMotion OR During = mcSynchronizedMotion;
        END_IF;
    END_IF;
    wasExecute := Execute;
    IF NOT Busy THEN RETURN; END_IF;

    IF NOT Active AND (Axis.Aborted = ticket - 1 OR Axis.Aborted < ticket AND Axis.Completed = ticket - 1) THEN
        Axis.Order := taken;
        Axis.Running := ticket;
        Axis.State := During;
        Active := TRUE;
    ELSIF NOT isEndless AND (Axis.Completed = ticket OR Axis.Completed > ticket AND Axis.Aborted < ticket) THEN
        Reached := TRUE; Busy := FALSE;
    ELSIF Axis.Aborted >= ticket OR Axis.Running > ticket THEN
        Error := Axis.State = mcErrorStop;
        ErrorID := Axis.ErrorID;
        CommandAborted := NOT Error;
        Reached := FALSE; Busy := FALSE;
    ELSE
        Reached := Axis.Completed = ticket;
    END_IF;
    Active := Active AND Busy;
END_FUNCTION_BLOCK

FUNCTION_BLOCK MC_Power
VAR_IN_OUT Axis : AXIS_REF; END_VAR
VAR_INPUT Enable : BOOL; END_VAR
VAR_OUTPUT
    Status, Valid, Error : BOOL;
    ErrorID : WORD;
END_VAR
    Axis.Powered := Enable;
    IF Enable AND Axis.State = mcDisabled THEN
        Axis.State := mcStandstill;
    ELSIF NOT Enable AND Axis.State <> mcDisabled AND Axis.State <> mcErrorStop THEN
        Axis.State := mcDisabled;
        Axis.Aborted := Axis.Issued;
    END_IF;
    Status := Enable;
    Error := Enable AND Axis.State = mcErrorStop;
    Valid := Enable AND NOT Error;
    IF Error THEN ErrorID := Axis.ErrorID; ELSE ErrorID := 0; END_IF;
END_FUNCTION_BLOCK

// Calls the place where the axis stands `Position`. With a Velocity, it first travels until Switch is TRUE.
FUNCTION_BLOCK MC_Home
VAR_IN_OUT Axis : AXIS_REF; END_VAR
VAR_INPUT
    Execute : BOOL;
    Position : LREAL;
    BufferMode : MC_BUFFER_MODE;
    Switch : BOOL;
    Velocity, Acceleration, Jerk : LREAL;
END_VAR
VAR_OUTPUT
    Done, Busy, Active, CommandAborted, Error : BOOL;
    ErrorID : WORD;
END_VAR
VAR
    handshake : MC_Handshake;
    order : MC_ORDER;
    wasExecute, isSearching : BOOL;
    home : LREAL;
END_VAR
    IF Execute AND NOT wasExecute THEN
        order.Goal := mcAtVelocity; order.Amount := Velocity; order.Velocity := 1.0; order.Jerk := Jerk;
        IF Velocity = 0.0 THEN order.Acceleration := 1.0; ELSE order.Acceleration := Acceleration; END_IF;
        IF NOT (ABS(Position) < 1.0E15) THEN order.Amount := Position; END_IF;
        order.Deceleration := order.Acceleration;
        home := Position;
        isSearching := TRUE;
        // It starts only from Standstill, so asking for it twice must not leave the first search running.
        IF Active THEN Axis.State := mcStandstill; END_IF;
    END_IF;
    wasExecute := Execute;
    handshake(Axis := Axis, Execute := Execute, Order := order, During := mcHoming, BufferMode := BufferMode,
        Reached => Done, Busy => Busy, Active => Active, CommandAborted => CommandAborted, Error => Error, ErrorID => ErrorID);
    IF Active AND isSearching AND (Switch OR order.Amount = 0.0) THEN
        isSearching := FALSE;
        Axis.Offset := Axis.Offset + home - Axis.ActPosition;
        Axis.Homed := TRUE;
        Axis.Order := order;
        Axis.Order.Goal := mcToRest;
    END_IF;
END_FUNCTION_BLOCK

FUNCTION_BLOCK MC_MoveAbsolute
VAR_IN_OUT Axis : AXIS_REF; END_VAR
VAR_INPUT
    Execute : BOOL;
    Position, Velocity, Acceleration, Deceleration, Jerk : LREAL;
    Direction : MC_DIRECTION;    // no axis is modulo, so there is one way to go
    BufferMode : MC_BUFFER_MODE;
END_VAR
VAR_OUTPUT
    Done, Busy, Active, CommandAborted, Error : BOOL;
    ErrorID : WORD;
END_VAR
VAR handshake : MC_Handshake; END_VAR
    handshake(Axis := Axis, Execute := Execute, During := mcDiscreteMotion, BufferMode := BufferMode,
        Order := MC_NewOrder(mcToPosition, Position, Velocity, Acceleration, Deceleration, Jerk, 0),
        Reached => Done, Busy => Busy, Active => Active, CommandAborted => CommandAborted, Error => Error, ErrorID => ErrorID);
END_FUNCTION_BLOCK

FUNCTION_BLOCK MC_MoveRelative
VAR_IN_OUT Axis : AXIS_REF; END_VAR
VAR_INPUT
    Execute : BOOL;
    Distance, Velocity, Acceleration, Deceleration, Jerk : LREAL;
    BufferMode : MC_BUFFER_MODE;
END_VAR
VAR_OUTPUT
    Done, Busy, Active, CommandAborted, Error : BOOL;
    ErrorID : WORD;
END_VAR
VAR handshake : MC_Handshake; END_VAR
    handshake(Axis := Axis, Execute := Execute, During := mcDiscreteMotion, BufferMode := BufferMode,
        Order := MC_NewOrder(mcByDistance, Distance, Velocity, Acceleration, Deceleration, Jerk, 0),
        Reached => Done, Busy => Busy, Active => Active, CommandAborted => CommandAborted, Error => Error, ErrorID => ErrorID);
END_FUNCTION_BLOCK

FUNCTION_BLOCK MC_MoveVelocity
VAR_IN_OUT Axis : AXIS_REF; END_VAR
VAR_INPUT
    Execute : BOOL;
    Velocity, Acceleration, Deceleration, Jerk : LREAL;
    Direction : MC_DIRECTION;
    BufferMode : MC_BUFFER_MODE;
END_VAR
VAR_OUTPUT
    InVelocity, Busy, Active, CommandAborted, Error : BOOL;
    ErrorID : WORD;
END_VAR
VAR
    handshake : MC_Handshake;
    signed : LREAL;
END_VAR
    IF Direction = mcNegativeDirection OR Direction = mcCurrentDirection AND Axis.SetVelocity < 0.0 THEN
        signed := -Velocity;
    ELSE
        signed := Velocity;
    END_IF;
    handshake(Axis := Axis, Execute := Execute, During := mcContinuousMotion, BufferMode := BufferMode,
        Order := MC_NewOrder(mcAtVelocity, signed, 1.0, Acceleration, Deceleration, Jerk, 0),
        Reached => InVelocity, Busy => Busy, Active => Active, CommandAborted => CommandAborted, Error => Error, ErrorID => ErrorID);
END_FUNCTION_BLOCK

// Comes to rest. Another motion block may take over on the way.
FUNCTION_BLOCK MC_Halt
VAR_IN_OUT Axis : AXIS_REF; END_VAR
VAR_INPUT
    Execute : BOOL;
    Deceleration, Jerk : LREAL;
    BufferMode : MC_BUFFER_MODE;
END_VAR
VAR_OUTPUT
    Done, Busy, Active, CommandAborted, Error : BOOL;
    ErrorID : WORD;
END_VAR
VAR handshake : MC_Handshake; END_VAR
    handshake(Axis := Axis, Execute := Execute, During := mcDiscreteMotion, BufferMode := BufferMode,
        Order := MC_NewOrder(mcToRest, 0.0, 1.0, Deceleration, Deceleration, Jerk, 0),
        Reached => Done, Busy => Busy, Active => Active, CommandAborted => CommandAborted, Error => Error, ErrorID => ErrorID);
END_FUNCTION_BLOCK

// Comes to rest, and refuses every other motion block until it has and Execute is FALSE.
FUNCTION_BLOCK MC_Stop
VAR_IN_OUT Axis : AXIS_REF; END_VAR
VAR_INPUT
    Execute : BOOL;
    Deceleration, Jerk : LREAL;
END_VAR
VAR_OUTPUT
    Done, Busy, CommandAborted, Error : BOOL;
    ErrorID : WORD;
END_VAR
VAR
    handshake : MC_Handshake;
    holds : BOOL;
END_VAR
    handshake(Axis := Axis, Execute := Execute, During := mcStopping, BufferMode := mcAborting,
        Order := MC_NewOrder(mcToRest, 0.0, 1.0, Deceleration, Deceleration, Jerk, 0),
        Reached => Done, Busy => Busy, CommandAborted => CommandAborted, Error => Error, ErrorID => ErrorID);
    IF holds THEN Axis.StopsHeld := Axis.StopsHeld - 1; END_IF;
    holds := Execute AND Axis.State = mcStopping AND NOT Error;
    IF holds THEN Axis.StopsHeld := Axis.StopsHeld + 1; END_IF;
    IF Axis.State = mcStopping AND Axis.StopsHeld = 0 AND Axis.Completed = Axis.Running THEN
        Axis.State := mcStandstill;
    END_IF;
END_FUNCTION_BLOCK

// The slave ramps to the master's set velocity times the ratio, and from then on keeps in step with it.
FUNCTION_BLOCK MC_GearIn
VAR_IN_OUT Master, Slave : AXIS_REF; END_VAR
VAR_INPUT
    Execute : BOOL;
    RatioNumerator : LREAL := 1.0;
    RatioDenominator : LREAL := 1.0;
    Acceleration, Deceleration, Jerk : LREAL;
    BufferMode : MC_BUFFER_MODE;
END_VAR
VAR_OUTPUT
    InGear, Busy, Active, CommandAborted, Error : BOOL;
    ErrorID : WORD;
END_VAR
VAR
    handshake : MC_Handshake;
    ratio : LREAL;
END_VAR
    IF RatioDenominator = 0.0 THEN ratio := 1.0E15; ELSE ratio := RatioNumerator / RatioDenominator; END_IF;
    handshake(Axis := Slave, Execute := Execute, During := mcSynchronizedMotion, BufferMode := BufferMode,
        Order := MC_NewOrder(mcInGear, ratio, 1.0, Acceleration, Deceleration, Jerk, Master.Number),
        Reached => InGear, Busy => Busy, Active => Active, CommandAborted => CommandAborted, Error => Error, ErrorID => ErrorID);
END_FUNCTION_BLOCK

// Leaves ErrorStop, once the axis is at rest.
FUNCTION_BLOCK MC_Reset
VAR_IN_OUT Axis : AXIS_REF; END_VAR
VAR_INPUT Execute : BOOL; END_VAR
VAR_OUTPUT
    Done, Busy, Error : BOOL;
    ErrorID : WORD;
END_VAR
VAR wasExecute : BOOL; END_VAR
    Done := Done AND Execute AND wasExecute;
    Busy := Busy OR Execute AND NOT wasExecute;
    wasExecute := Execute;
    IF Busy AND Axis.State = mcErrorStop AND Axis.SetVelocity = 0.0 THEN
        Axis.ErrorID := 0;
        IF Axis.Powered THEN Axis.State := mcStandstill; ELSE Axis.State := mcDisabled; END_IF;
    END_IF;
    IF Busy AND Axis.State <> mcErrorStop THEN
        Done := TRUE; Busy := FALSE;
    END_IF;
END_FUNCTION_BLOCK

FUNCTION_BLOCK MC_ReadActualPosition
VAR_IN_OUT Axis : AXIS_REF; END_VAR
VAR_INPUT Enable : BOOL; END_VAR
VAR_OUTPUT
    Valid, Busy, Error : BOOL;
    ErrorID : WORD;
    Position : LREAL;
END_VAR
    Valid := Enable; Busy := Enable;
    IF Enable THEN Position := Axis.ActPosition; END_IF;
END_FUNCTION_BLOCK

FUNCTION_BLOCK MC_ReadStatus
VAR_IN_OUT Axis : AXIS_REF; END_VAR
VAR_INPUT Enable : BOOL; END_VAR
VAR_OUTPUT
    Valid, Busy, Error : BOOL;
    ErrorID : WORD;
    ErrorStop, Disabled, Stopping, Homing, Standstill, DiscreteMotion, ContinuousMotion, SynchronizedMotion : BOOL;
END_VAR
    Valid := Enable; Busy := Enable;
    ErrorStop := Enable AND Axis.State = mcErrorStop;
    Disabled := Enable AND Axis.State = mcDisabled;
    Stopping := Enable AND Axis.State = mcStopping;
    Homing := Enable AND Axis.State = mcHoming;
    Standstill := Enable AND Axis.State = mcStandstill;
    DiscreteMotion := Enable AND Axis.State = mcDiscreteMotion;
    ContinuousMotion := Enable AND Axis.State = mcContinuousMotion;
    SynchronizedMotion := Enable AND Axis.State = mcSynchronizedMotion;
END_FUNCTION_BLOCK

// A Deceleration of 0 stands for the Acceleration.
FUNCTION MC_NewOrder : MC_ORDER
VAR_INPUT
    Goal : MC_GOAL;
    Amount, Velocity, Acceleration, Deceleration, Jerk : LREAL;
    Master : DINT;
END_VAR
    MC_NewOrder.Goal := Goal;
    MC_NewOrder.Amount := Amount;
    MC_NewOrder.Velocity := Velocity;
    MC_NewOrder.Acceleration := Acceleration;
    IF Deceleration = 0.0 THEN MC_NewOrder.Deceleration := Acceleration; ELSE MC_NewOrder.Deceleration := Deceleration; END_IF;
    MC_NewOrder.Jerk := Jerk;
    MC_NewOrder.Master := Master;
END_FUNCTION
