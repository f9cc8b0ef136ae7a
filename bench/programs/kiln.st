(* A tunnel kiln, for timing: five zones, each with a Kalman filter, a PID controller and a burner, under a
   firing curve. Nearly all of it is arithmetic on LREAL. IEC 61131-3, second edition. *)

VAR_GLOBAL
    checksum : DINT;
    fuel : LREAL;
END_VAR

FUNCTION Thermocouple : LREAL
VAR_INPUT
    degrees : LREAL;
END_VAR
    Thermocouple := degrees * (1.0 + degrees * (2.0E-5 - degrees * 1.5E-8));
END_FUNCTION

(* Estimates a temperature, its rate and its acceleration. *)
FUNCTION_BLOCK Tracker
VAR_INPUT
    measured : LREAL;
END_VAR
VAR_OUTPUT
    value, rate : LREAL;
END_VAR
VAR
    x, gain, top : ARRAY[0..2] OF LREAL;
    p, half : ARRAY[0..2, 0..2] OF LREAL;
    surprise : LREAL;
    i, j : INT;
END_VAR
    x[0] := x[0] + 0.01 * x[1];
    x[1] := x[1] + 0.01 * x[2];
    FOR j := 0 TO 2 DO
        half[0, j] := p[0, j] + 0.01 * p[1, j];
        half[1, j] := p[1, j] + 0.01 * p[2, j];
        half[2, j] := p[2, j];
    END_FOR;
    FOR i := 0 TO 2 DO
        p[i, 0] := half[i, 0] + 0.01 * half[i, 1];
        p[i, 1] := half[i, 1] + 0.01 * half[i, 2];
        p[i, 2] := half[i, 2];
        p[i, i] := p[i, i] + 0.001;
    END_FOR;
    surprise := measured - x[0];
    FOR i := 0 TO 2 DO
        top[i] := p[0, i];
        gain[i] := p[i, 0] / (p[0, 0] + 4.0);
        x[i] := x[i] + gain[i] * surprise;
    END_FOR;
    FOR i := 0 TO 2 DO
        FOR j := 0 TO 2 DO
            p[i, j] := p[i, j] - gain[i] * top[j];
        END_FOR;
    END_FOR;
    value := x[0];
    rate := x[1];
END_FUNCTION_BLOCK

FUNCTION_BLOCK Zone
VAR_INPUT
    goal, neighbour, noise : LREAL;
END_VAR
VAR_OUTPUT
    heat, burner : LREAL;
END_VAR
VAR
    sensor : Tracker;
    error, sum, wanted : LREAL;
END_VAR
    sensor(measured := Thermocouple(heat) + noise);
    error := goal - sensor.value;
    wanted := 0.02 * error + sum - 0.01 * sensor.rate;
    IF wanted > 0.0 AND wanted < 1.0 THEN
        sum := sum + 0.00002 * error;
    END_IF;
    burner := LIMIT(0.0, wanted, 1.0);
    heat := heat + 0.01 * (60.0 * burner - 0.03 * heat + 0.02 * (neighbour - heat));
END_FUNCTION_BLOCK

PROGRAM Main
VAR
    z1, z2, z3, z4, z5 : Zone;
    seed : DINT := 11;
    scans : DINT;
    peak, noise : LREAL;
END_VAR
    scans := (scans + 1) MOD 12000;
    peak := 200.0 + 0.15 * DINT_TO_LREAL(MIN(scans, 12000 - scans));
    seed := (seed * 171 + 11) MOD 30269;
    noise := DINT_TO_LREAL(seed) * 0.0001 - 1.5;
    z1(goal := 0.4 * peak, neighbour := z2.heat, noise := noise);
    z2(goal := 0.8 * peak, neighbour := z3.heat, noise := -noise);
    z3(goal := peak, neighbour := z2.heat, noise := 0.5 * noise);
    z4(goal := 0.7 * peak, neighbour := z3.heat, noise := -0.5 * noise);
    z5(goal := 0.3 * peak, neighbour := z4.heat, noise := noise);
    fuel := fuel + z1.burner + z2.burner + z3.burner + z4.burner + z5.burner;
    checksum := (checksum * 31 + LREAL_TO_DINT(z1.heat + z3.heat + z5.heat)) MOD 1000003;
END_PROGRAM
