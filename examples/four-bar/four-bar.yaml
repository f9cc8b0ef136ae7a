# A crank and rocker: 40, 120, 90 and 130 mm. The motor turns the crank, and the loop of four hinges stays closed.
#
#   twinstep run four-bar.yaml --watch rocker_pivot.position --watch motor.effort --out four-bar.svg
params:
  speed: 60 rpm
for: 10s

physics:
  bodies:
    # The links lie side by side along Z. At the start the coupler is level and the rocker is upright.
    - {id: frame, kind: static, half: [0.11, 0.08, 0.004], pos: [0.06, 0.16, -0.02], color: "#c9ced6"}
    - {id: crank, half: [0.006, 0.026, 0.004], pos: [0, 0.18, -0.01], material: aluminium, color: "#d9a35b"}
    - {id: coupler, half: [0.066, 0.006, 0.004], pos: [0.06, 0.2, 0], material: aluminium, color: "#6f94c9"}
    - {id: rocker, half: [0.006, 0.051, 0.004], pos: [0.12, 0.155, -0.01], material: aluminium, color: "#7fb685"}
  constraints:
    - {id: crank_pivot, type: hinge, body: crank, anchor: [0, 0.16, 0], axis: [0, 0, 1]}
    - {id: crank_pin, type: hinge, body: coupler, body2: crank, anchor: [0, 0.2, 0], axis: [0, 0, 1]}
    - {id: rocker_pin, type: hinge, body: coupler, body2: rocker, anchor: [0.12, 0.2, 0], axis: [0, 0, 1]}
    - {id: rocker_pivot, type: hinge, body: rocker, anchor: [0.12, 0.11, 0], axis: [0, 0, 1]}
  drives:
    - {id: motor, joint: crank_pivot, speed: "${speed}", max_effort: 0.5}

tests:
  - name: the loop stays closed
    expect:
      - always: crank_pin.error < 0.00001 AND rocker_pin.error < 0.00001

  # The rocker turns back where crank and coupler line up, 160 or 80 mm from the crank's pivot. By the law of
  # cosines it then stands 1.5964 or 0.6520 rad from the frame, and it starts at 1.1760.
  - name: the rocker swings between its two dead points
    for: 2s
    expect:
      - always: rocker_pivot.position > -0.4209 AND rocker_pivot.position < 0.5245
      - eventually: rocker_pivot.position < -0.4199
      - eventually: rocker_pivot.position > 0.5235

  - name: it stays closed at ten times the speed
    params: {speed: 600 rpm}
    expect:
      - always: crank_pin.error < 0.0001 AND rocker_pin.error < 0.0001
      - at_end: crank_pivot.position > 620.0
