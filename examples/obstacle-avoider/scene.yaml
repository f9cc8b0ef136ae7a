# An Uno with an ultrasonic ranger roams a pen without touching anything. Its bumper catches what the ranger misses.
#
#   twinstep serve scene.yaml
params: {kerb: -1}   # where a kerb lies that is too low for the ranger; 0.4 puts it in the robot's way
for: 15s

physics:
  floor: true
  bodies:
    - id: chassis
      half: [0.08, 0.002, 0.045]
      pos: [0, 0.0455, 0]
      mass: 0.25
      color: "#3f7cac"
      anchors:
        - {id: left, pos: [0.04, -0.002, -0.035]}
        - {id: right, pos: [0.04, -0.002, 0.035]}
    - {id: caster, on: chassis, radius: 0.012, pos: [-0.065, -0.0335, 0], mass: 0.02, friction: 0, color: "#c9ced6"}
    - id: pen
      kind: static
      color: "#c8b48c"
      shapes:
        - {half: [0.01, 0.08, 0.8], pos: [1.2, 0.08, 0]}
        - {half: [0.01, 0.08, 0.8], pos: [-0.8, 0.08, 0]}
        - {half: [1, 0.08, 0.01], pos: [0.2, 0.08, 0.8]}
        - {half: [1, 0.08, 0.01], pos: [0.2, 0.08, -0.8]}
    - {id: drum, kind: static, shape: cylinder, radius: 0.1, height: 0.25, pos: [0.8, 0.125, 0], color: "#c0504d"}
    - {id: kerb, kind: static, half: [0.01, 0.01, 0.15], pos: ["${kerb}", 0.01, 0], color: "#8a8f98"}
  welds:
    - {a: chassis.left, b: left.top}
    - {a: chassis.right, b: right.top}
  contacts:
    - {tag: hit_pen, a: chassis, b: pen}
    - {tag: hit_drum, a: chassis, b: drum}

parts:
  - id: board
    use: arduino-uno
    firmware: avoid.hex
    on: chassis
    pos: [-0.047, 0.002, 0]
    pins: {VIN: supply, GND: 0, 5V: rail, D8: trig, D9: echo, D10: bump,
           D2: l_ahead, D3: l_back, D5: l_pwm, D4: r_ahead, D7: r_back, D6: r_pwm}
  - {id: cells, use: battery, volts: 7.4, resistance: 0.2, on: chassis, pos: [0.005, 0.002, 0], pins: {plus: supply, minus: 0}}
  - id: driver
    use: h-bridge
    chip: tb6612
    on: chassis
    pos: [0.05, 0.002, 0]
    pins: {vcc: supply, GND: 0, in1: l_ahead, in2: l_back, ena: l_pwm, out1: l1, out2: l2,
           in3: r_ahead, in4: r_back, enb: r_pwm, out3: r1, out4: r2}
  - {id: left, use: tt-motor, side: left, pins: {plus: l1, minus: l2}}
  - {id: right, use: tt-motor, side: right, pins: {plus: r1, minus: r2}}
  - {id: sonar, use: ultrasonic, on: chassis, pos: [0.08, 0.045, 0], angle: 30 deg, noise: 2 mm,
     pins: {vcc: rail, GND: 0, trig: trig, echo: echo}}
  - {id: bumper, use: bump-switch, on: chassis, pos: [0.08, -0.03, 0], width: 0.15, reach: 20 mm,
     pins: {common: 0, no: bump}}

tests:
  - name: it turns away from everything in time
    expect:
      - never: hit_pen OR hit_drum OR bumper.pressed
      - {prints: turning, within: 3s}
      - {eventually: chassis.speed > 0.15, from: 11s}
  - name: the bumper finds a kerb that the ranger looks over
    params: {kerb: 0.25}
    for: 3s
    expect:
      - prints: "bumped\nturning"
