# On a breadboard, a button powers an LED through a transistor, and a knob sets how bright it is.
#
#   twinstep serve dimmer.yaml       press the button and turn the knob
for: 1s

physics: {floor: true}

circuit:
  text: |
    * an emitter follower
    Q1 bb.b10 bb.b20 bb.b25 SMALL
    R1 bb.c25 bb.f30 150
    .model SMALL NPN(IS=1e-14 BF=200)

parts:
  - {id: bb, use: breadboard, columns: 36, pins: {plus: supply, minus: 0}}
  - {id: cells, use: battery, volts: 6, pos: [0, 0, -0.065], pins: {plus: supply, minus: 0}}
  - {id: push, use: button, pins: {b: bb.e10, a: bb.plus}}
  - {id: knob, use: potentiometer, position: 0.9, pins: {wiper: bb.e20, a: bb.minus, b: bb.a10}}
  - {id: lamp, use: led, color: red, rot: [0, 0, 90 deg], pins: {anode: bb.h30, cathode: bb.minus}}
  - {id: meter, use: multimeter, pos: [0.1, 0, -0.02], pins: {plus: bb.j30, minus: 0}}

tests:
  - name: it is dark until the button is pressed
    inputs: [{at: 0.5s, set: {push.pressed: true}}]
    expect:
      - never: lamp.brightness > 0.01 AND NOT push.pressed
      - at_end: lamp.brightness > 0.7 AND ABS(meter.reading - 2) < 0.1
  - name: the knob dims it
    inputs: [{at: 0s, set: {push.pressed: true}}, {at: 0.5s, set: {knob.position: 0.5}}]
    expect:
      - at_end: lamp.brightness > 0.05 AND lamp.brightness < 0.25
