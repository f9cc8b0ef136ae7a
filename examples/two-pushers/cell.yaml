# Two pushers share one loading spot, and a test catches the sequence that slams their crates together.
#
#   twinstep test cell.yaml                              passes
#   twinstep test cell.yaml --param program=timed.st     fails, on the same tick every time
params:
  program: interlocked.st
  speed: 0.6
for: 8s

tasks:
  - {name: Main, scan_time_ms: 10, programs: [io.st, "${program}"]}

physics:
  friction: 0.6
  bodies:
    - id: table
      kind: static
      color: "#8a94a3"
      shapes:
        - {half: [1.15, 0.02, 0.65], pos: [0, 0.78, 0.3], color: "#c9ced6"}
        - {half: [0.03, 0.38, 0.03], pos: [-1.05, 0.38, -0.25]}
        - {half: [0.03, 0.38, 0.03], pos: [1.05, 0.38, -0.25]}
        - {half: [0.03, 0.38, 0.03], pos: [-1.05, 0.38, 0.85]}
        - {half: [0.03, 0.38, 0.03], pos: [1.05, 0.38, 0.85]}
        # The cylinders of the three actuators.
        - {half: [0.4, 0.07, 0.05], pos: [-1.47, 0.87, 0]}
        - {half: [0.4, 0.07, 0.05], pos: [1.47, 0.87, 0]}
        - {half: [0.05, 0.07, 0.31], pos: [0, 0.87, -0.63]}
    - {id: crateA, half: [0.15, 0.12, 0.15], pos: [-0.7, 0.92, 0], mass: 6, color: "#d9a35b"}
    - {id: crateB, half: [0.15, 0.12, 0.15], pos: [0.7, 0.92, 0], mass: 6, color: "#b9783c"}
  actuators:
    - {id: pusherA, pos: [-1, 0.9, 0], velocity: ["${speed}", 0, 0], stroke: 0.78, returns: true,
       shapes: [{half: [0.04, 0.08, 0.14]}, {half: [0.41, 0.015, 0.015], pos: [-0.45, 0, 0], color: silver}],
       on_tag: push_a, extended_tag: a_out, retracted_tag: a_home}
    - {id: pusherB, pos: [1, 0.9, 0], velocity: ["-${speed}", 0, 0], stroke: 0.78, returns: true,
       shapes: [{half: [0.04, 0.08, 0.14]}, {half: [0.41, 0.015, 0.015], pos: [0.45, 0, 0], color: silver}],
       on_tag: push_b, extended_tag: b_out, retracted_tag: b_home}
    - {id: ejector, pos: [0, 0.9, -0.25], velocity: [0, 0, 0.6], stroke: 0.6, returns: true,
       shapes: [{half: [0.12, 0.08, 0.04]}, {half: [0.015, 0.015, 0.32], pos: [0, 0, -0.36], color: silver}],
       on_tag: eject, extended_tag: ejector_out, retracted_tag: ejector_home}
  sensors:
    - {tag: spot_taken, min: [-0.2, 0.8, -0.2], max: [0.2, 1.1, 0.2]}
  contacts:
    - {tag: crash, a: crateA, b: crateB, impulse_tag: crash_impulse}

inputs:
  - {at: 200ms, set: {start: true}}

tests:
  - name: the crates never meet
    expect:
      - never: crash
      - always: crateA.tilt < 0.02 AND crateB.tilt < 0.02

  - name: both crates are delivered
    expect:
      - {eventually: crateA.z > 0.5, within: 4s}
      - at_end: ABS(crateB.x) < 0.05 AND b_home

  - name: timers alone let crate B hit crate A
    params: {program: timed.st, speed: 0.6}
    for: 3s
    expect:
      - eventually: crash AND crash_impulse > 1
