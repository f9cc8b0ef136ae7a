# A servo lift carries three loose boxes up and down, and `twinstep size` says whether its motor will do.
#
#   twinstep size lift.yaml --cycle new_cycle --catalogue motors.csv --out report.html     it fits
#   twinstep size lift.yaml --cycle new_cycle --catalogue motors.csv --param box_mass=40   too small: exit 1
params:
  box_mass: 12
  acceleration: 3000    # mm/s²
  max_effort: 4000
for: 12s

tasks:
  - {name: Main, scan_time_ms: 4, programs: [lift.st]}

physics:
  floor: true
  bodies:
    - {id: mast, kind: static, half: [0.08, 1.1, 0.06], pos: [0, 1.1, -0.42], color: "#8d96a3"}
    - {id: platform, half: [0.45, 0.025, 0.35], pos: [0, 0.3, 0], mass: 25, color: "#2f6fd0"}
    - {id: left, half: [0.18, 0.12, 0.22], pos: [-0.22, 0.445, 0], mass: "${box_mass}", color: "#d9a35b"}
    - {id: right, half: [0.18, 0.12, 0.22], pos: [0.22, 0.445, 0], mass: "${box_mass}", color: "#b9783c"}
    - {id: top, half: [0.15, 0.1, 0.15], pos: [-0.22, 0.665, 0], mass: "${box_mass}", color: "#e3bd85"}
  constraints:
    - {id: guide, type: slider, body: platform, anchor: [0, 0.3, -0.36], axis: [0, 1, 0], limits: [-0.05, 1.3], friction: 20}
  drives:
    - id: hoist
      joint: guide
      axis: Lift
      axis_unit: mm
      max_effort: ${max_effort}
      max_lag: 10 mm
      motor:
        name: SV-80M
        ratio: 10
        radius: 35 mm
        efficiency: 0.9
        inertia: 1.6 kgcm2
        rated_torque: 3.2
        curve: [[0, 9.6], [3000 rpm, 9.6], [5000 rpm, 4.5]]
  contacts:
    - {tag: top_seated, a: top, b: left}

inputs:
  - {at: 0s, set: {acceleration: "${acceleration}"}}

tests:
  - name: the boxes ride to the top and back without a hop
    expect:
      - {eventually: platform.y > 1.499, within: 3s}
      - always: top_seated OR NOT Lift.Homed
      - at_end: cycles >= 2 AND NOT faulted

  - name: the drive feels (M + m)(g + a) and the friction, and the boxes m (g + a)
    expect:
      - eventually: ABS(hoist.effort - (61 * 12.81 + 20)) < 1 AND ABS(hoist.ext_load - 36 * 12.81) < 1
      - never: hoist.effort > 805

  - name: braking harder than gravity throws the boxes
    params: {acceleration: 14000}
    expect:
      - eventually: hoist.ext_load = 0 AND left.y - platform.y > 0.146

  - name: a drive that is too weak lags, and the axis stops on an error
    params: {max_effort: 680}
    expect:
      - eventually: hoist.stalled
      - at_end: faulted AND cycles = 1
