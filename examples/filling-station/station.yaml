# Jars stop under a nozzle and are filled by time, while a PID loop on the feed pump holds the header tank's level.
# The fill is accurate only while that level is steady.
#
#   twinstep test station.yaml
#   twinstep serve station.yaml --param gain=0     with the loop off, each jar gets less than the last
params:
  gain: 40
for: 60s

tasks:
  - {name: Main, scan_time_ms: 10, programs: [station.st]}

physics:
  floor: true
  conveyors:
    - {id: belt, from: [-1, 0.6, 0], to: [1, 0.6, 0], width: 0.25, speed: 0.3, accel: 2, on_tag: run_belt}
  sources:
    - {id: jar, on_tag: next_jar, body: {shape: cylinder, radius: 55 mm, height: 0.14, pos: [-0.45, 0.67, 0], mass: 150 g, color: "#e8eef2"}}
  sinks:
    - {id: packed, min: [0.85, 0.5, -0.2], max: [1.1, 0.9, 0.2]}
  sensors:
    - {tag: jar_present, from: [0.03, 0.67, -0.2], to: [0.03, 0.67, 0.2]}

process:
  tanks:
    - {id: store, area: 0.2, height: 0.7, level: 0.6, pos: [-0.7, 0, -0.6]}
    - {id: header, area: 0.03, height: 0.4, level: 0.25, elevation: 0.95, pos: [0, 0.95, -0.3]}
  nozzles:
    - {id: nozzle, pos: [0, 0.8, 0]}
  containers:
    - {id: juice, source: jar, area: 0.008, height: 0.13}
  pumps:
    - {id: feed, from: store, to: header, head: 2, flow: 40 l/min, speed: pump_speed, ramp_time: 500ms}
  valves:
    - {id: tap, from: header, to: nozzle, kv: 6.8, opening: fill, travel_time: 100ms}
  transmitters:
    - {id: level_gauge, measures: header.level, tag: level, range: [0, 0.4], lag: 200ms, noise: 1 mm}

inputs:
  - {at: 0s, set: {kp: "${gain}"}}

tests:
  - name: every jar gets three quarters of a litre, and nothing is spilled
    expect:
      - always: header.level > 0.23 AND header.level < 0.27
      - at_end: juice.count >= 10 AND juice.least > 0.00073 AND juice.most < 0.00077
      - at_end: nozzle.spilled = 0 AND juice.spilled = 0

  - name: a full jar weighs as much more as it holds
    for: 5s
    expect:
      - at_end: juice[1].volume > 0.0007 AND ABS(jar[1].mass - 0.15 - 1000 * juice[1].volume) < 1E-6

  - name: without the loop the fills fall short
    params: {gain: 0}
    for: 30s
    expect:
      - at_end: juice.least < 0.0007
