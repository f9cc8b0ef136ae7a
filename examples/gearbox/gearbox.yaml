# A two-stage 12:1 gearbox with backlash: each time the motor reverses, the output waits while the teeth cross over.
#
#   twinstep run gearbox.yaml --watch input.position --watch output.position --out gearbox.svg
params:
  backlash: 0.06    # rad, at the pinion of each stage
for: 6s

physics:
  bodies:
    - {id: plate, kind: static, half: [0.17, 0.005, 0.1], pos: [0.1, -0.02, 0], color: "#c9ced6"}
    - {id: pinion, radius: 0.02, height: 0.015, pos: [0, 0, 0], material: steel, color: "#d9a35b"}
    - id: layshaft
      pos: [0.08, 0, 0]
      material: steel
      color: "#6f94c9"
      shapes:
        - {radius: 0.06, height: 0.015}
        - {radius: 0.02, height: 0.02, pos: [0, 0.0175, 0]}
    - {id: wheel, radius: 0.08, height: 0.015, pos: [0.18, 0.02, 0], material: steel, color: "#7fb685"}
    - {id: pointer, on: wheel, half: [0.04, 0.002, 0.003], pos: [0.04, 0.0095, 0], mass: 5 g, color: "#d1495b"}
  constraints:
    - {id: input, type: hinge, body: pinion, axis: [0, 1, 0]}
    - {id: middle, type: hinge, body: layshaft, axis: [0, 1, 0], friction: 0.05}
    - {id: output, type: hinge, body: wheel, axis: [0, 1, 0], friction: 0.6}
    - {id: first_stage, type: gear, joint: input, joint2: middle, teeth: [20, 60], backlash: "${backlash}"}
    - {id: second_stage, type: gear, joint: middle, joint2: output, teeth: [15, 60], backlash: "${backlash}"}
  drives:
    # Out to 12 rad and back.
    - {id: motor, joint: input, position: {sine: {offset: 6, amplitude: 6, hz: 0.25, phase: -90 deg}}}

tests:
  # The play at the input is b + 3 b, and the teeth start in the middle of it: the output lags by 2 b / 12.
  - name: the output lags by half the play on the way out, and leads by it on the way back
    for: 3s
    expect:
      - at_end: ABS(output.position - (input.position + 0.12) / 12.0) < 0.0001
      - eventually: ABS(output.position - (12.0 - 0.12) / 12.0) < 0.0001

  - name: the output stands still while the play is taken up
    for: 1s
    expect:
      - always: input.position > 0.119 OR ABS(output.position) < 0.000001

  - name: at a steady speed the motor feels each bearing divided by its ratio
    for: 1s
    expect:
      - at_end: ABS(motor.effort - (0.05 / 3.0 + 0.6 / 12.0)) < 0.0005

  - name: without backlash the output follows exactly
    params: {backlash: 0}
    expect:
      - always: ABS(output.position - input.position / 12.0) < 0.00001
