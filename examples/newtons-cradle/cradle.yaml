# Newton's cradle on the compliant engine: a blow crosses the row as a wave, so as many balls leave as came in.
#
#   twinstep serve cradle.yaml
#   twinstep serve cradle.yaml --param "second=[-0.176785, 0.128108, 0]"     with two balls raised
params:
  second: [-0.05, 0.1, 0]
for: 10s

physics:
  engine: compliant
  floor: true
  materials:
    steel: {restitution: 1, friction: 0}
  bodies:
    - {id: beam, kind: static, half: [0.16, 0.006, 0.006], pos: [0, 0.406, 0], color: "#3a4150"}
    - {id: ball1, radius: 25 mm, material: steel, pos: [-0.226785, 0.128108, 0], color: silver}    # 25 degrees out
    - {id: ball2, radius: 25 mm, material: steel, pos: "${second}", color: silver}
    - {id: ball3, radius: 25 mm, material: steel, pos: [0, 0.1, 0], color: silver}
    - {id: ball4, radius: 25 mm, material: steel, pos: [0.05, 0.1, 0], color: silver}
    - {id: ball5, radius: 25 mm, material: steel, pos: [0.1, 0.1, 0], color: silver}
  constraints:
    - {type: pin, body: ball1, anchor: [-0.1, 0.4, 0], length: 0.3}
    - {type: pin, body: ball2, anchor: [-0.05, 0.4, 0], length: 0.3}
    - {type: pin, body: ball3, anchor: [0, 0.4, 0], length: 0.3}
    - {type: pin, body: ball4, anchor: [0.05, 0.4, 0], length: 0.3}
    - {type: pin, body: ball5, anchor: [0.1, 0.4, 0], length: 0.3}

# A ball that gets all of the swing rises by 28 mm.
tests:
  - name: one ball in, one ball out
    for: 800ms
    expect:
      - eventually: ball5.y > 0.126
      - always: ball4.y < 0.102 AND ball3.y < 0.102

  - name: two balls in, two balls out
    params: {second: [-0.176785, 0.128108, 0]}
    for: 800ms
    expect:
      - eventually: ball4.y > 0.115 AND ball5.y > 0.115
      - always: ball3.y < 0.102
