# Parcels on a belt push through a curtain of three flaps, as at the mouth of a scanner.
# One that is too light for its grip on the belt is held back.
params:
  parcel: 2 kg
for: 12s

physics:
  floor: true
  bodies:
    - {id: lintel, kind: static, half: [0.03, 0.03, 0.4], pos: [0, 1.29, 0], color: "#3a4150"}
    - {id: left_post, kind: static, half: [0.03, 0.66, 0.03], pos: [0, 0.66, -0.43], color: "#3a4150"}
    - {id: right_post, kind: static, half: [0.03, 0.66, 0.03], pos: [0, 0.66, 0.43], color: "#3a4150"}
  conveyors:
    - {id: belt, from: [-1.5, 0.7, 0], to: [1.5, 0.7, 0], width: 0.7, speed: 0.5, friction: 0.8}
  sources:
    - {id: parcel, every: 2s, count: 4, body: {half: [0.18, 0.13, 0.16], pos: [-1.25, 0.83, 0], mass: "${parcel}", color: "#c9995c"}}
  sinks:
    - {id: delivered, min: [1.3, 0.6, -0.4], max: [1.6, 1.2, 0.4]}
  cloths:
    - {id: left, pos: [0, 1.25, -0.33], rot: [0, 0, -90 deg], size: [0.53, 0.21], points: [15, 7], mass: 250 g,
       friction: 0.2, damping: 1.5, bending: 0.0002, pinned_columns: [0], color: "#e0a32e"}
    - {id: middle, pos: [0, 1.25, -0.105], rot: [0, 0, -90 deg], size: [0.53, 0.21], points: [15, 7], mass: 250 g,
       friction: 0.2, damping: 1.5, bending: 0.0002, pinned_columns: [0], color: "#d8892b"}
    - {id: right, pos: [0, 1.25, 0.12], rot: [0, 0, -90 deg], size: [0.53, 0.21], points: [15, 7], mass: 250 g,
       friction: 0.2, damping: 1.5, bending: 0.0002, pinned_columns: [0], color: "#e0a32e"}

tests:
  - name: every parcel lifts the curtain and gets through, and the curtain falls shut
    for: 14s
    expect:
      - eventually: middle.lowest > 0.95
      - always: parcel[1].tilt < 0.02
      - at_end: delivered.count = 4 AND middle.lowest < 0.73

  - name: an empty carton is held back
    params: {parcel: 30 g}
    for: 4s
    expect:
      - at_end: parcel[1].x < 0 AND parcel[1].x > -0.3
