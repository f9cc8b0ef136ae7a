# A gear motor runs from four AA cells until a brake holds its wheel.
# With no back-EMF the current rises eightfold, the battery sags, and the winding heats until it burns out.
#
#   twinstep serve bench.yaml        set `hold`, and watch the meter
for: 4s

physics:
  floor: true
  bodies:
    - {id: stand, kind: static, half: [0.03, 0.025, 0.011], pos: [-0.025, 0.025, 0], color: "#c9ced6"}
  actuators:
    - {id: brake, half: [0.008, 0.012, 0.012], pos: [0.046, 0.061, 0.026], velocity: [-0.1, 0, 0], stroke: 0.01,
       returns: true, max_force: 20, on_tag: hold, color: "#c8553d"}

parts:
  - {id: cells, use: battery, volts: 6, pos: [-0.05, 0, -0.07], pins: {plus: cells, minus: 0}}
  - {id: power, use: switch, closed: true, pos: [0.02, 0, -0.07], pins: {common: cells, no: supply}}
  - {id: meter, use: multimeter, mode: dca, pos: [0.1, 0, -0.05], pins: {plus: supply, minus: feed}}
  - {id: motor, use: tt-motor, on: stand, pos: [0.025, 0.036, 0], pins: {plus: feed, minus: 0}}

inputs:
  - {at: 1s, set: {hold: true}}

tests:
  - name: held, it stalls and draws the stall current
    for: 2s
    expect:
      - {eventually: motor.speed > 24 AND meter.reading < 0.2, within: 1s}
      - at_end: ABS(motor.speed) < 0.01 AND meter.reading > 1.3
  - name: let go in time, it runs again
    for: 4s
    inputs: [{at: 3s, set: {hold: false}}]
    expect:
      - never: motor.burnt
      - at_end: motor.speed > 24 AND motor.temperature > 24
  - name: held for three minutes, it burns out
    for: 180s
    expect:
      - at_end: motor.burnt AND meter.reading < 0.001
