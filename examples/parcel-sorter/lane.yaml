# One diverter: an eye, a pusher, a chute and a bin. The origin is on the floor, below the middle of the belt.
params: {index: 1}

include:
  - {file: bin.yaml, pos: [0.2, 0, 1.25], params: {dest: "${index}"}}

physics:
  sensors:
    - {tag: eye, from: [-0.75, 0.82, -0.33], to: [-0.75, 0.82, 0.33]}
  actuators:
    - id: pusher
      pos: [0, 0.845, -0.3]
      shapes:
        - {half: [0.3, 0.04, 0.02], friction: 0.02, color: "#f2803a"}
        - {radius: 0.012, height: 0.6, pos: [0, 0, -0.32], rot: [90 deg, 0, 0], color: "#e6eaf0"}
      velocity: [0, 0, 1.2]
      stroke: 0.56
      returns: true
      on_tag: push
      extended_tag: out
      retracted_tag: home
  bodies:
    - id: cylinder
      kind: static
      material: aluminium
      shapes:
        - {radius: 0.035, height: 0.62, pos: [0, 0.845, -0.65], rot: [90 deg, 0, 0]}
        - {half: [0.025, 0.41, 0.025], pos: [0, 0.41, -0.65]}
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
