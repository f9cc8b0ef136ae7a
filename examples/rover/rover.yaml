# Two gear motors and a caster drive a robot across the floor.
# An H-bridge chops each motor at 20 kHz, and every edge is solved.
#
#   twinstep run rover.yaml --param left=0.6 --watch chassis.x --watch chassis.z --out path.svg
params: {left: 0.8, right: 0.8}   # duty cycles
for: 3s

physics:
  floor: true
  bodies:
    - id: chassis
      half: [0.08, 0.002, 0.045]
      pos: [0, 0.0455, 0]
      mass: 0.2
      color: "#3f7cac"
      anchors:
        - {id: left, pos: [0.04, -0.002, -0.035]}
        - {id: right, pos: [0.04, -0.002, 0.035]}
    - {id: caster, on: chassis, radius: 0.012, pos: [-0.065, -0.0335, 0], mass: 0.02, friction: 0, color: "#c9ced6"}
  welds:
    - {a: chassis.left, b: left.top}
    - {a: chassis.right, b: right.top}

circuit:
  text: |
    * the two PWM signals
    .param period=50u
    Vleft  pwm_left  0 PULSE(0 5 0 10n 10n {${left}*period} {period})
    Vright pwm_right 0 PULSE(0 5 0 10n 10n {${right}*period} {period})
    Cbulk  supply 0 470u

parts:
  - {id: cells, use: battery, volts: 6, on: chassis, pos: [-0.035, 0.002, 0], pins: {plus: supply, minus: 0}}
  - id: driver
    use: h-bridge
    chip: tb6612
    on: chassis
    pos: [0.045, 0.002, 0]
    pins: {vcc: supply, GND: 0, in1: supply, in2: 0, ena: pwm_left, out1: l1, out2: l2,
           in3: supply, in4: 0, enb: pwm_right, out3: r1, out4: r2}
  - {id: left, use: tt-motor, side: left, pins: {plus: l1, minus: l2}}
  - {id: right, use: tt-motor, side: right, pins: {plus: r1, minus: r2}}

tests:
  - name: equal duties drive it straight across the floor
    expect:
      - always: ABS(chassis.z) < 0.01 AND chassis.tilt < 0.02
      - at_end: chassis.x > 1.5
      - at_end: ABS(chassis.vx - 0.0325 * left.speed) < 0.01
  - name: a slower left wheel turns it left
    params: {left: 0.6}
    for: 1s
    expect:
      - at_end: chassis.z < -0.1 AND chassis.heading > 0.5
