# A ram pushes a door open and draws back. The closer, a spring and a damper on the hinge, shuts it again.
#
#   twinstep test door.yaml
#   twinstep run door.yaml --param damping=1 --watch hinge.position --out slam.svg
params:
  damping: 18    # N·m·s/rad
for: 8s

physics:
  floor: true
  bodies:
    - {id: post, kind: static, half: [0.04, 1.05, 0.06], pos: [-0.07, 1.05, 0], color: "#c9ced6"}
    - {id: jamb, kind: static, half: [0.05, 1.05, 0.03], pos: [0.83, 1.05, 0.05], color: "#c9ced6"}
    - {id: door, half: [0.4, 1, 0.02], pos: [0.4, 1.01, 0], mass: 20, color: "#b9783c"}
  constraints:
    # The spring is wound past shut, so it holds the door against the jamb.
    - id: hinge
      type: hinge
      body: door
      anchor: [0, 1, 0]
      axis: [0, 1, 0]
      limits: [-5 deg, 100 deg]
      spring: {stiffness: 12, damping: "${damping}", rest: -0.2}
  actuators:
    - {id: ram, radius: 0.05, pos: [0.45, 1, 0.1], velocity: [0, 0, -0.6], stroke: 0.6, returns: true, on_tag: push}
  contacts:
    - {tag: shut, a: door, b: jamb, force_tag: jamb_force}

inputs:
  - {at: 500ms, set: {push: true}}
  - {at: 2500ms, set: {push: false}}

tests:
  - name: the door opens, and closes without a slam
    expect:
      - {eventually: hinge.position > 45.0 * 3.14159 / 180.0, within: 2s}
      - always: hinge.position > 0.1 OR hinge.velocity > -0.3
      - at_end: shut

  # 12 × 0.2 N·m, on the strip of the door between 0.78 and 0.8 m from its hinge.
  - name: the spring holds it against the jamb
    expect:
      - at_end: jamb_force > 2.4 / 0.801 AND jamb_force < 2.4 / 0.779

  - name: with a worn damper it follows the ram all the way in
    params: {damping: 1}
    expect:
      - eventually: hinge.position < 0.1 AND hinge.velocity < -0.9
