# A brushed motor with a flywheel on its shaft.
pins: [red, black]
properties:
  resistance: 2 ohm
  inductance: 0.5 mH
  ke: 0.05
  mass: 150 g
signals: {current: 0, speed: 0}
bodies:
  - {id: can, radius: 0.015, height: 0.04, mass: 0.08, color: "#aab2bd", anchors: [{id: foot, pos: [0, -0.02, 0]}]}
  - {id: wheel, radius: 0.05, height: 0.01, pos: [0, 0.03, 0], mass: "${mass}", color: "#3f7cac"}
constraints:
  - {id: shaft, type: hinge, body: wheel, body2: can, axis: [0, 1, 0]}
script: motor.js
