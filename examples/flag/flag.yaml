# A flag in a gusty wind. In the viewer, grab it, or set `breeze` or `physics.gravity.y` while it flies.
for: 10s

physics:
  floor: true
  bodies:
    - {id: pole, kind: static, shape: cylinder, radius: 25 mm, height: 3, pos: [-0.03, 1.5, 0], color: "#d8dce2"}
  cloths:
    - id: flag
      size: [1.5, 1]
      points: [30, 20]
      pos: [0, 2.95, 0]
      rot: [90 deg, 0, 0]
      mass: 120 g
      damping: 0.3
      pinned_columns: [0]
      wind: [breeze, 0, 0.5]
      gusts: 30%
      color: "#d8433b"

inputs:
  - {at: 0s, set: {breeze: 8}}

tests:
  - name: it flies out, and flaps to both sides
    for: 4s
    expect:
      - always: flag.point[29,0].x > 1.1 AND flag.stretch < 0.03
      - eventually: flag.point[29,10].z > 0.15
      - eventually: flag.point[29,10].z < 0

  - name: it droops when the wind drops
    for: 6s
    inputs: [{at: 1s, set: {breeze: 0, flag.damping: 2}}]
    expect:
      - at_end: flag.point[29,0].x < 0.7 AND flag.lowest < 1.6
