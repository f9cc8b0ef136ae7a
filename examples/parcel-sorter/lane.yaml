# One diverter: an eye, a pusher, a chute and a bin. The origin is on the floor, below the middle of the belt.
params: {index: 1}

include:
  - {file: bin.yaml, pos: [0.2, 0, 1.25], params: {dest: "${index}"}}

physics:
  sensors:
    - {tag: eye, from: [-0.75, 0.82, -0.33], to: [-0.75, 0.82, 0.33]}
  actuators:
    - {id: pusher, half: [0.3, 0.04, 0.02], pos: [0, 0.845, -0.3], friction: 0.02, velocity: [0, 0, 1.2],
       stroke: 0.56, returns: true, on_tag: push, extended_tag: out, retracted_tag: home}
  bodies:
    - {id: cylinder, kind: static, radius: 0.035, height: 0.6, pos: [0, 0.845, -0.63], rot: [90 deg, 0, 0], material: aluminium}
    - id: chute
      kind: static
      pos: [0.2, 0.62, 0.79]
      rot: [19 deg, 0, 0]
      material: steel
      friction: 0.05
      shapes:
        - {half: [0.45, 0.01, 0.51]}
        - {half: [0.01, 0.06, 0.5], pos: [-0.46, 0.05, 0.02]}
        - {half: [0.01, 0.06, 0.5], pos: [0.46, 0.05, 0.02]}
