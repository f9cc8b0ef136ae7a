# An Espruino runs a wave along six servos. Hold its button, in the viewer, to lift the near end.
#
#   twinstep serve scene.yaml
for: 8s

physics:
  bodies:
    - {id: paddle1, half: [0.004, 0.002, 0.035], pos: [0, 0.06, 0.03], mass: 4 g, color: "#2f80c8"}
    - {id: paddle2, half: [0.004, 0.002, 0.035], pos: [0.04, 0.06, 0.03], mass: 4 g, color: "#2f80c8"}
    - {id: paddle3, half: [0.004, 0.002, 0.035], pos: [0.08, 0.06, 0.03], mass: 4 g, color: "#2f80c8"}
    - {id: paddle4, half: [0.004, 0.002, 0.035], pos: [0.12, 0.06, 0.03], mass: 4 g, color: "#2f80c8"}
    - {id: paddle5, half: [0.004, 0.002, 0.035], pos: [0.16, 0.06, 0.03], mass: 4 g, color: "#2f80c8"}
    - {id: paddle6, half: [0.004, 0.002, 0.035], pos: [0.2, 0.06, 0.03], mass: 4 g, color: "#2f80c8"}
  constraints:
    - {id: hinge1, type: hinge, body: paddle1, anchor: [0, 0.06, 0], axis: [-1, 0, 0]}
    - {id: hinge2, type: hinge, body: paddle2, anchor: [0.04, 0.06, 0], axis: [-1, 0, 0]}
    - {id: hinge3, type: hinge, body: paddle3, anchor: [0.08, 0.06, 0], axis: [-1, 0, 0]}
    - {id: hinge4, type: hinge, body: paddle4, anchor: [0.12, 0.06, 0], axis: [-1, 0, 0]}
    - {id: hinge5, type: hinge, body: paddle5, anchor: [0.16, 0.06, 0], axis: [-1, 0, 0]}
    - {id: hinge6, type: hinge, body: paddle6, anchor: [0.2, 0.06, 0], axis: [-1, 0, 0]}

parts:
  - id: board
    use: espruino
    firmware: wave.js
    pos: [0.1, 0, 0.11]
    pins: {GND: 0, B13: s1, B14: s2, B15: s3, C4: s4, C5: s5, C6: s6}
  - {id: cells, use: battery, volts: 5, resistance: 0.2, pos: [0.1, 0, -0.08], pins: {plus: supply, minus: 0}}
  - {id: servo1, use: servo, joint: hinge1, pos: [0.005, 0.06, 0], rot: [0, 0, 90 deg], pins: {signal: s1, vcc: supply}}
  - {id: servo2, use: servo, joint: hinge2, pos: [0.045, 0.06, 0], rot: [0, 0, 90 deg], pins: {signal: s2, vcc: supply}}
  - {id: servo3, use: servo, joint: hinge3, pos: [0.085, 0.06, 0], rot: [0, 0, 90 deg], pins: {signal: s3, vcc: supply}}
  - {id: servo4, use: servo, joint: hinge4, pos: [0.125, 0.06, 0], rot: [0, 0, 90 deg], pins: {signal: s4, vcc: supply}}
  - {id: servo5, use: servo, joint: hinge5, pos: [0.165, 0.06, 0], rot: [0, 0, 90 deg], pins: {signal: s5, vcc: supply}}
  - {id: servo6, use: servo, joint: hinge6, pos: [0.205, 0.06, 0], rot: [0, 0, 90 deg], pins: {signal: s6, vcc: supply}}

tests:
  - name: a press runs down the row and dies away
    inputs:
      - {at: 500ms, set: {board.BTN: true}}
      - {at: 1s, set: {board.BTN: false}}
    expect:
      - {never: ABS(servo1.angle) > 0.02, within: 500ms}
      - {eventually: servo1.angle > 0.4 AND servo6.angle < 0.02, within: 800ms}
      - {eventually: servo6.angle > 0.3, from: 800ms, within: 1s}
      - {prints: "reached the far end", from: 800ms}
      - at_end: ABS(servo1.angle) < 0.02 AND ABS(servo6.angle) < 0.02
