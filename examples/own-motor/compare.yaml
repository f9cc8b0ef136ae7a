# A motor written as a part of your own (motor.yaml, motor.js) runs beside the built-in `dc-motor`.
for: 2s

physics:
  bodies:
    - {id: table, kind: static, half: [0.18, 0.005, 0.12], pos: [0, -0.025, 0], color: "#c9ced6"}
    - {id: flywheel, radius: 0.05, height: 0.01, pos: [0.08, 0.03, 0], mass: 0.15, color: "#d9a35b"}
  constraints:
    - {id: axle, type: hinge, body: flywheel, axis: [0, 1, 0]}

circuit:
  text: |
    * a supply that steps up, and then down
    V1 supply 0 PULSE(2 6 0.1 1m 1m 1)

parts:
  - {id: own, use: ./motor.yaml, on: table, pos: [-0.08, 0.025, 0], pins: {red: supply, black: 0}}
  - {id: builtin, use: dc-motor, joint: axle, resistance: 2, inductance: 0.5 mH, ke: 0.05,
     pins: {plus: supply, minus: 0}}

tests:
  - name: the two keep within half a percent of full speed
    expect:
      - always: ABS(own.speed - builtin.speed) < 0.6
      - eventually: own.speed > 119
      - at_end: ABS(own.speed - 2 / 0.05) < 0.5 AND ABS(own.current - builtin.current) < 0.001
