meshes:
  dinghy:
    - shape: loft
      colour: "#8a5a30"
      sections:
        - [[-2, 0.4, -0.8], [-2, -0.3, -0.5], [-2, -0.3, 0.5], [-2, 0.4, 0.8]]
        - [[0.8, 0.4, -0.9], [0.8, -0.4, -0.5], [0.8, -0.4, 0.5], [0.8, 0.4, 0.9]]
        - [[2.4, 0.5, 0], [1.9, -0.2, 0], [1.9, -0.2, 0], [2.4, 0.5, 0]]
    - {shape: cylinder, radius: 0.06, top_radius: 0.04, length: 3, sides: 8, position: [0.5, 1.9, 0], floats: false}
    - shape: convex
      points: [[0.4, 0.8, 0], [0.4, 3.3, 0], [-1.6, 0.8, 0], [-0.2, 1.5, 0.25]]
      colour: "#f4efe0"
      floats: false
      collides: false
    - {shape: sphere, radius: 0.1, position: [-1.5, 0.2, 0.85], mirror: z, repeat: {count: 3, step: [1, 0, 0.03]},
       floats: false, collides: false}
bodies:
  - {mesh: dinghy, scale: 1.2, density: 250, centre_of_mass: [0, -0.3, 0]}
