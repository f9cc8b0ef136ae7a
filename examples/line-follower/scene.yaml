# An Uno steers two gear motors round a taped track by two infrared sensors. Turn its gain up and it loses the line.
#
#   twinstep serve scene.yaml
#   twinstep run scene.yaml --param gain=0.6 --watch chassis.x --watch chassis.z --out path.svg
params: {gain: 0.07}   # where the knob stands, from 0 to 1
for: 21s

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
    - {id: far_post, kind: static, shape: cylinder, radius: 0.015, height: 0.06, pos: [-0.55, 0.03, -0.7], color: "#ff8a3d"}
    - {id: near_post, kind: static, shape: cylinder, radius: 0.015, height: 0.06, pos: [0.55, 0.03, 0.12], color: "#ff8a3d"}
    # In a group of their own, the paper and the tape are seen but not driven over.
    - {id: paper, kind: static, group: 1, half: [0.7, 0.0001, 0.55], pos: [0, 0, -0.3], color: "#f4f1ea",
       surface: {IrReflectance: 0.8}}
    - id: tape
      kind: static
      group: 1
      pos: [0, 0.0002, 0]
      color: "#1c1c1c"
      surface: {IrReflectance: 0.05}
      shapes:
        - {half: [0.202, 0.0001, 0.0095], pos: [0, 0, 0]}
        - {half: [0.202, 0.0001, 0.0095], pos: [0, 0, -0.6]}
        - {half: [0.055, 0.0001, 0.0095], pos: [0.250, 0, -0.018], rot: [0, 20 deg, 0]}
        - {half: [0.055, 0.0001, 0.0095], pos: [0.340, 0, -0.070], rot: [0, 40 deg, 0]}
        - {half: [0.055, 0.0001, 0.0095], pos: [0.407, 0, -0.150], rot: [0, 60 deg, 0]}
        - {half: [0.055, 0.0001, 0.0095], pos: [0.443, 0, -0.248], rot: [0, 80 deg, 0]}
        - {half: [0.055, 0.0001, 0.0095], pos: [0.443, 0, -0.352], rot: [0, 100 deg, 0]}
        - {half: [0.055, 0.0001, 0.0095], pos: [0.407, 0, -0.450], rot: [0, 120 deg, 0]}
        - {half: [0.055, 0.0001, 0.0095], pos: [0.340, 0, -0.530], rot: [0, 140 deg, 0]}
        - {half: [0.055, 0.0001, 0.0095], pos: [0.250, 0, -0.582], rot: [0, 160 deg, 0]}
        - {half: [0.055, 0.0001, 0.0095], pos: [-0.250, 0, -0.018], rot: [0, -20 deg, 0]}
        - {half: [0.055, 0.0001, 0.0095], pos: [-0.340, 0, -0.070], rot: [0, -40 deg, 0]}
        - {half: [0.055, 0.0001, 0.0095], pos: [-0.407, 0, -0.150], rot: [0, -60 deg, 0]}
        - {half: [0.055, 0.0001, 0.0095], pos: [-0.443, 0, -0.248], rot: [0, -80 deg, 0]}
        - {half: [0.055, 0.0001, 0.0095], pos: [-0.443, 0, -0.352], rot: [0, -100 deg, 0]}
        - {half: [0.055, 0.0001, 0.0095], pos: [-0.407, 0, -0.450], rot: [0, -120 deg, 0]}
        - {half: [0.055, 0.0001, 0.0095], pos: [-0.340, 0, -0.530], rot: [0, -140 deg, 0]}
        - {half: [0.055, 0.0001, 0.0095], pos: [-0.250, 0, -0.582], rot: [0, -160 deg, 0]}
  welds:
    - {a: chassis.left, b: left.top}
    - {a: chassis.right, b: right.top}

parts:
  - id: board
    use: arduino-uno
    firmware: follow.hex
    on: chassis
    pos: [-0.047, 0.002, 0]
    pins: {VIN: supply, GND: 0, 5V: rail, A0: l_eye, A1: r_eye, A2: knob,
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
  - {id: left_eye, use: ir-reflectance, on: chassis, pos: [0.085, -0.0375, -0.0095], rot: [0, 0, -90 deg],
     noise: 0.002, pins: {vcc: rail, GND: 0, out: l_eye}}
  - {id: right_eye, use: ir-reflectance, on: chassis, pos: [0.085, -0.0375, 0.0095], rot: [0, 0, -90 deg],
     noise: 0.002, pins: {vcc: rail, GND: 0, out: r_eye}}
  - {id: gain, use: potentiometer, position: "${gain}", on: chassis, pos: [-0.07, 0.016, 0.035],
     pins: {a: 0, wiper: knob, b: rail}}

tests:
  - name: it finishes a lap
    expect:
      - never_prints: lost the line
      - eventually: chassis.x < 0 AND chassis.z < -0.55
      - {eventually: ABS(chassis.x) < 0.01 AND ABS(chassis.z) < 0.02, from: 5s}
  - name: at a higher gain it loses the line
    params: {gain: 0.6}
    for: 5s
    expect:
      - prints: lost the line
