# A bin for the parcels of one destination. The origin is on the floor, below the middle of its near wall.
params: {dest: 1, color: "#2f7bf0"}

physics:
  bodies:
    - id: walls
      kind: static
      color: ${color}
      shapes:
        - {half: [0.5, 0.2, 0.01], pos: [0, 0.2, 0]}
        - {half: [0.5, 0.2, 0.01], pos: [0, 0.2, 1.1]}
        - {half: [0.01, 0.2, 0.56], pos: [-0.51, 0.2, 0.55]}
        - {half: [0.01, 0.2, 0.56], pos: [0.51, 0.2, 0.55]}
  sinks:
    - {id: bin, min: [-0.5, 0, 0], max: [0.5, 0.55, 1.1], on_tag: empty, expects: {dest: "${dest}"}}
