# A SCARA arm from a URDF carries a carton between two tables with a suction cup, under PLCopen motion blocks.
#
#   twinstep size cell.yaml --cycle new_cycle --out report.html     all three motors fit
#   twinstep size cell.yaml --cycle new_cycle --param pace=1.7      the shoulder's is too small: exit 1
params:
  carton_mass: 2
  pace: 1
for: 12s

tasks:
  - {name: Main, scan_time_ms: 2, programs: [cell.st]}

physics:
  floor: true
  robots:
    - {id: arm, urdf: scara.urdf, start: {shoulder: -75.1 deg, elbow: 66.0 deg}}
  bodies:
    - {id: near_table, kind: static, half: [0.14, 0.06, 0.14], pos: [0.386, 0.06, 0.386], color: "#c9ced6"}
    - {id: far_table, kind: static, half: [0.14, 0.06, 0.14], pos: [0.3, 0.06, -0.4], color: "#c9ced6"}
    - {id: carton, half: [0.07, 0.05, 0.07], pos: [0.386, 0.17, 0.386], mass: "${carton_mass}", color: "#d9a35b"}
  drives:
    - {id: shoulder, joint: arm.shoulder, axis: Shoulder, axis_unit: deg,
       motor: {ratio: 50, efficiency: 0.75, inertia: 0.5 kgcm2, rated_torque: 1.27, peak_torque: 3.8, rated_speed: 3000 rpm, max_speed: 5000 rpm}}
    - {id: elbow, joint: arm.elbow, axis: Elbow, axis_unit: deg,
       motor: {ratio: 50, efficiency: 0.75, inertia: 0.2 kgcm2, rated_torque: 0.64, peak_torque: 1.9, rated_speed: 3000 rpm, max_speed: 5000 rpm}}
    - {id: plunge, joint: arm.plunge, axis: Plunge, axis_unit: mm,
       motor: {lead: 12 mm, efficiency: 0.9, inertia: 0.08 kgcm2, rated_torque: 0.32, peak_torque: 0.95, rated_speed: 3000 rpm, max_speed: 6000 rpm}}
  grippers:
    - {id: vacuum, body: arm.cup, on_tag: suck, holding_tag: holding, max_force: 120}

inputs:
  - {at: 0s, set: {pace: "${pace}"}}

tests:
  - name: the carton is set down on the far table, and brought back
    expect:
      - eventually: NOT holding AND ABS(carton.x - 0.3) < 0.002 AND ABS(carton.z + 0.4) < 0.002
      - eventually: moves = 2 AND ABS(carton.x - 0.386) < 0.002 AND ABS(carton.z - 0.386) < 0.002
      - always: carton.y > 0.169 AND carton.tilt < 0.01

  - name: the plunge feels the carton's weight only while it carries it
    expect:
      - eventually: holding AND ABS(plunge.effort - (1.35 + 2) * 9.81) < 0.1 AND ABS(arm.cup.ext_load - 2 * 9.81) < 0.5
      - always: holding OR plunge.position < -0.1 OR plunge.ext_load = 0

  - name: a carton that is too heavy for the cup is left behind
    params: {carton_mass: 14}
    expect:
      - always: carton.z > 0.38
