# Be a koi in a garden pond.
game: koi
spawn_radius: 4.5
water:
  basin: {size: [16, 12], depth: 1.6, material: stone}
  ripples: {cell: 0.08, speed: 0.9, decay: 1.6}
look: {sun: {direction: 120, elevation: 42}, water_colour: "#17594a", clarity: 7, haze: 0.25}

schools:
  - {count: 18, position: [-2, -0.7, 0], radius: 4.5, length: 0.55, speed: 0.55, colour: "#f06a1e", texture: koi}
  - {count: 14, position: [2, -0.8, 1], radius: 4.5, length: 0.45, speed: 0.5, colour: "#e8b830", texture: koi}

kinds:
  food: {shape: sphere, radius: 0.045, density: 500, ghost: true, colour: "#f0a040"}
  pad: {mesh: lily_pad, float: probes, density: 350, linear_damping: 0.6, angular_damping: 0.8, texture: leaf, colour: "#4c9440"}
  lily: {mesh: water_lily, float: probes, density: 350, linear_damping: 0.6, angular_damping: 0.8, colour: "#3f8538"}
  leaf: {mesh: maple_leaf, float: probes, density: 400, linear_damping: 0.5, angular_damping: 0.8, texture: leaf, colour: "#d0421e"}
  rock: {mesh: rock, fixed: true, texture: stone, colour: "#8b8a82"}

bodies:
  - {size: [15.98, 0.1, 11.98], position: [0, -1.63, 0], fixed: true, ghost: true, texture: stone, colour: "#7d7a5c"}
  - {mesh: lawn, fixed: true, texture: grass, colour: "#5c8f3c"}
  - {mesh: rim, fixed: true, texture: stone, colour: "#8b8a82"}
  - {mesh: bridge, fixed: true, position: [5, 0, 0], texture: planks, colour: "#b5301f"}
  - {mesh: lantern, fixed: true, position: [-5, 0.33, -7.2], texture: stone, colour: "#a3a096"}
  - {mesh: maple, fixed: true, position: [-9.6, 0.2, 3.5], colour: "#c8381e"}
  - {mesh: maple, fixed: true, position: [1, 0.2, -9.5], rotation: [0, 110, 0], colour: "#f0a8c0"}
  - {mesh: maple, fixed: true, position: [11.5, 0.2, 5], rotation: [0, 200, 0], colour: "#e08a20"}
  - {mesh: maple, fixed: true, position: [-1, 0.2, 11], rotation: [0, 290, 0], colour: "#5a9a3a"}
  - {mesh: hedge, fixed: true, texture: grass, colour: "#35692e"}
  - {mesh: reeds, fixed: true, ghost: true, position: [-6.6, 0, -4.2], colour: "#5f9438"}
  - {mesh: reeds, fixed: true, ghost: true, position: [2.4, 0, 5], rotation: [0, 80, 0], colour: "#6fa040"}
  - {mesh: weed, fixed: true, ghost: true, position: [0, -1.6, 0], grid: {count: [3, 2], pitch: [4.7, 6.2]}, colour: "#2f7a3a"}
  - {kind: rock, position: [-2.5, -1.45, 1.6], rotation: [0, 40, 0]}
  - {kind: rock, position: [1.8, -1.55, -2.2], rotation: [10, 150, 0], colour: "#6f7468"}
  - {kind: pad, position: [-4.1, 0, 3.3], rotation: [0, 330, 0]}
  - {kind: lily, position: [-5.6, 0, 2.7], rotation: [0, 150, 0]}
  - {kind: pad, position: [-4.2, 0, 1.7], rotation: [0, 130, 0]}
  - {kind: pad, position: [-3.4, 0, 2.6], rotation: [0, 40, 0]}
  - {kind: pad, position: [-5.4, 0, 1.7], rotation: [0, 0, 0]}
  - {kind: pad, position: [-3.1, 0, 3.6], rotation: [0, 180, 0]}
  - {kind: pad, position: [0.5, 0, -4.3], rotation: [0, 130, 0]}
  - {kind: lily, position: [0.2, 0, -2.6], rotation: [0, 120, 0]}
  - {kind: pad, position: [2.2, 0, -2.7], rotation: [0, 190, 0]}
  - {kind: pad, position: [-0.2, 0, -3.8], rotation: [0, 90, 0]}
  - {kind: pad, position: [1.2, 0, -3.1], rotation: [0, 40, 0]}
  - {kind: pad, position: [-4.1, 0, -1.9], rotation: [0, 300, 0]}
  - {kind: lily, position: [-3.1, 0, -3.3], rotation: [0, 300, 0]}
  - {kind: pad, position: [-3, 0, -1.8], rotation: [0, 10, 0]}
  - {kind: pad, position: [2.3, 0, 2.2], rotation: [0, 240, 0]}
  - {kind: lily, position: [2.4, 0, 1.3], rotation: [0, 20, 0]}
  - {kind: leaf, position: [0.6, 0, 1.3], rotation: [0, 120, 0], colour: "#e8a020"}
  - {kind: leaf, position: [-5.3, 0, -1.9], rotation: [0, 290, 0]}
  - {kind: leaf, position: [-3.1, 0, -1], rotation: [0, 330, 0]}
  - {kind: leaf, position: [-4, 0, -0.1], rotation: [0, 230, 0], colour: "#e8a020"}
  - {kind: leaf, position: [2.1, 0, -3.7], rotation: [0, 50, 0]}
  - {kind: leaf, position: [-0.2, 0, 2.1], rotation: [0, 190, 0]}
  - {kind: leaf, position: [3.5, 0, -2.6], rotation: [0, 30, 0], colour: "#e8a020"}
  - {kind: leaf, position: [0.9, 0, -1.1], rotation: [0, 160, 0]}
  - {kind: leaf, position: [-1.9, 0, -0.4], rotation: [0, 30, 0]}
  - {kind: leaf, position: [3.3, 0, 1.4], rotation: [0, 310, 0], colour: "#e8a020"}
  - {kind: leaf, position: [-5.2, 0, 3.6], rotation: [0, 260, 0]}
  - {kind: leaf, position: [-5.4, 0, -0.3], rotation: [0, 90, 0]}

meshes:
  lily_pad:
    - {shape: cylinder, radius: 0.38, length: 0.024, sides: 10, visible: false}
    - {shape: cylinder, radius: 0.36, length: 0.1, sides: 8, position: [0, -0.06, 0], visible: false, floats: false}
    - {shape: convex, mirror: z, floats: false, collides: false,
       points: [[0, -0.01, 0], [0, 0.01, 0], [0.37, -0.01, 0.07], [0.37, 0.01, 0.07], [0.3, -0.01, 0.24],
                [0.3, 0.01, 0.24], [0.15, -0.01, 0.35], [0.15, 0.01, 0.35], [-0.03, -0.01, 0.38],
                [-0.03, 0.01, 0.38], [-0.21, -0.01, 0.32], [-0.21, 0.01, 0.32], [-0.33, -0.01, 0.18],
                [-0.33, 0.01, 0.18], [-0.38, -0.01, 0], [-0.38, 0.01, 0]]}

  water_lily:
    - {shape: cylinder, radius: 0.38, length: 0.024, sides: 10, visible: false}
    - {shape: cylinder, radius: 0.36, length: 0.1, sides: 8, position: [0, -0.06, 0], visible: false, floats: false}
    - {shape: convex, mirror: z, floats: false, collides: false,
       points: [[0, -0.01, 0], [0, 0.01, 0], [0.37, -0.01, 0.07], [0.37, 0.01, 0.07], [0.3, -0.01, 0.24],
                [0.3, 0.01, 0.24], [0.15, -0.01, 0.35], [0.15, 0.01, 0.35], [-0.03, -0.01, 0.38],
                [-0.03, 0.01, 0.38], [-0.21, -0.01, 0.32], [-0.21, 0.01, 0.32], [-0.33, -0.01, 0.18],
                [-0.33, 0.01, 0.18], [-0.38, -0.01, 0], [-0.38, 0.01, 0]]}
    - {shape: sphere, size: [0.2, 0.03, 0.08], sides: 6, rotation: [0, 0, 22], position: [0.11, 0.06, 0], colour: "#f7b6d2",
       repeat: {count: 9, turn: [0, 40, 0]}, floats: false, collides: false}
    - {shape: sphere, size: [0.16, 0.03, 0.07], sides: 6, rotation: [0, 0, 55], position: [0.06, 0.09, 0], colour: "#fde8f0",
       repeat: {count: 6, turn: [0, 60, 0]}, floats: false, collides: false}
    - {shape: sphere, radius: 0.035, sides: 6, position: [0, 0.08, 0], colour: "#f5c518", floats: false, collides: false}

  maple_leaf:
    - {shape: cylinder, radius: 0.11, length: 0.012, sides: 6, visible: false}
    - {shape: convex, points: [[-0.02, 0.006, 0], [0.06, 0.006, 0.035], [0.06, 0.006, -0.035], [0.15, 0.012, 0], [0.05, 0, 0]],
       rotation: [0, -100, 0], repeat: {count: 5, turn: [0, 50, 0]}, floats: false, collides: false}

  rock:
    - {shape: sphere, size: [1.3, 0.8, 1], sides: 6, rotation: [12, 0, 8]}
    - {shape: sphere, size: [0.6, 0.4, 0.5], sides: 5, position: [0.8, -0.05, 0.3]}

  lawn:
    - {shape: box, size: [80, 0.5, 33.98], position: [0, 0.09, 23.01], mirror: z}
    - {shape: box, size: [31.98, 0.5, 12.04], position: [24.01, 0.09, 0], mirror: x}

  # Boulders round the edge hide the basin's straight walls, and big ones fill its corners.
  rim:
    - {shape: sphere, size: [3.4, 4, 2.6], sides: 7, rotation: [6, 35, 5], position: [7.6, -1.2, 5.7], mirror: x}
    - {shape: sphere, size: [2.8, 4.4, 2.8], sides: 6, rotation: [-5, 10, 8], position: [7.7, -1.1, -5.7], mirror: x,
       colour: "#7a7c74"}
    - {shape: sphere, size: [1.5, 1, 1.1], sides: 6, rotation: [10, 20, 6], position: [-5.8, 0.15, 6.05], mirror: z,
       repeat: {count: 6, step: [2.3, 0, 0]}}
    - {shape: sphere, size: [1.2, 0.75, 0.9], sides: 5, rotation: [-8, 70, 12], position: [-4.65, 0.15, 6.05], mirror: z,
       repeat: {count: 5, step: [2.3, 0, 0]}, colour: "#a19d90"}
    - {shape: sphere, size: [1.1, 0.95, 1.5], sides: 6, rotation: [5, -15, 10], position: [8.05, 0.15, -3.6], mirror: x,
       repeat: {count: 4, step: [0, 0, 2.4]}, colour: "#75786f"}
    - {shape: sphere, size: [0.9, 0.7, 1.3], sides: 5, rotation: [14, 10, -6], position: [8.05, 0.15, -2.4], mirror: x,
       repeat: {count: 3, step: [0, 0, 2.4]}, colour: "#a19d90"}
    - {shape: box, size: [16.1, 1.95, 0.08], position: [0, -0.625, 6], mirror: z, colour: "#5d6650", collides: false}
    - {shape: box, size: [0.08, 1.95, 11.9], position: [8, -0.625, 0], mirror: x, colour: "#5d6650", collides: false}

  bridge:
    - {shape: convex, colour: "#7a5636", mirror: z,
       points: [[-0.8, 1.8, 0], [-0.8, 1.65, 0], [-0.8, 1.72, 1.8], [-0.8, 1.57, 1.8], [0.8, 1.8, 0],
                [0.8, 1.65, 0], [0.8, 1.72, 1.8], [0.8, 1.57, 1.8]]}
    - {shape: cylinder, from: [-0.75, 2.6, 0], to: [-0.75, 2.52, 1.8], radius: 0.06, sides: 6, mirror: z, collides: false,
       repeat: {count: 2, step: [1.5, 0, 0]}}
    - {shape: convex, colour: "#7a5636", mirror: z,
       points: [[-0.8, 1.72, 1.8], [-0.8, 1.57, 1.8], [-0.8, 1.46, 3.6], [-0.8, 1.31, 3.6], [0.8, 1.72, 1.8],
                [0.8, 1.57, 1.8], [0.8, 1.46, 3.6], [0.8, 1.31, 3.6]]}
    - {shape: cylinder, from: [-0.75, 2.52, 1.8], to: [-0.75, 2.26, 3.6], radius: 0.06, sides: 6, mirror: z, collides: false,
       repeat: {count: 2, step: [1.5, 0, 0]}}
    - {shape: convex, colour: "#7a5636", mirror: z,
       points: [[-0.8, 1.46, 3.6], [-0.8, 1.31, 3.6], [-0.8, 1.04, 5.4], [-0.8, 0.89, 5.4], [0.8, 1.46, 3.6],
                [0.8, 1.31, 3.6], [0.8, 1.04, 5.4], [0.8, 0.89, 5.4]]}
    - {shape: cylinder, from: [-0.75, 2.26, 3.6], to: [-0.75, 1.84, 5.4], radius: 0.06, sides: 6, mirror: z, collides: false,
       repeat: {count: 2, step: [1.5, 0, 0]}}
    - {shape: convex, colour: "#7a5636", mirror: z,
       points: [[-0.8, 1.04, 5.4], [-0.8, 0.89, 5.4], [-0.8, 0.45, 7.2], [-0.8, 0.3, 7.2], [0.8, 1.04, 5.4],
                [0.8, 0.89, 5.4], [0.8, 0.45, 7.2], [0.8, 0.3, 7.2]]}
    - {shape: cylinder, from: [-0.75, 1.84, 5.4], to: [-0.75, 1.25, 7.2], radius: 0.06, sides: 6, mirror: z, collides: false,
       repeat: {count: 2, step: [1.5, 0, 0]}}
    - {shape: box, size: [0.13, 1.2, 0.13], position: [-0.75, 2.2, 0], collides: false,
       repeat: {count: 2, step: [1.5, 0, 0]}}
    - {shape: box, size: [0.13, 1.2, 0.13], position: [-0.75, 2.12, 1.8], mirror: z, collides: false,
       repeat: {count: 2, step: [1.5, 0, 0]}}
    - {shape: box, size: [0.13, 1.2, 0.13], position: [-0.75, 1.86, 3.6], mirror: z, collides: false,
       repeat: {count: 2, step: [1.5, 0, 0]}}
    - {shape: box, size: [0.13, 1.2, 0.13], position: [-0.75, 1.44, 5.4], mirror: z, collides: false,
       repeat: {count: 2, step: [1.5, 0, 0]}}
    - {shape: box, size: [0.13, 1.2, 0.13], position: [-0.75, 0.85, 7.2], mirror: z, collides: false,
       repeat: {count: 2, step: [1.5, 0, 0]}}

  lantern:
    - {shape: cylinder, radius: 0.42, top_radius: 0.3, length: 0.2, sides: 6, position: [0, 0.1, 0]}
    - {shape: cylinder, radius: 0.15, length: 0.8, sides: 8, position: [0, 0.6, 0]}
    - {shape: cylinder, radius: 0.2, top_radius: 0.42, length: 0.16, sides: 6, position: [0, 1.08, 0]}
    - {shape: cylinder, radius: 0.24, length: 0.36, sides: 6, position: [0, 1.34, 0], colour: "#ffe0a0"}
    - {shape: cylinder, radius: 0.62, top_radius: 0.08, length: 0.34, sides: 6, position: [0, 1.69, 0]}
    - {shape: sphere, radius: 0.11, sides: 6, position: [0, 1.93, 0]}

  maple:
    - {shape: cylinder, from: [0, 0, 0], to: [0.5, 2.2, 0], radius: 0.24, top_radius: 0.15, sides: 7, colour: "#4a3526"}
    - {shape: cylinder, from: [0.3, 1.9, 0], to: [1.8, 3.2, 0], radius: 0.12, top_radius: 0.05, sides: 5, colour: "#4a3526",
       repeat: {count: 4, turn: [0, 85, 0]}, collides: false}
    - {shape: sphere, size: [2.4, 1.1, 2.1], sides: 7, position: [1.8, 3.1, 0], repeat: {count: 7, turn: [0, 85, 0], step: [0, 0.14, 0]},
       collides: false}
    - {shape: sphere, size: [2.8, 1.4, 2.8], sides: 7, position: [0.2, 4.4, 0], collides: false}

  hedge:
    - {shape: sphere, size: [4.6, 3.6, 5.2], sides: 7, position: [16, 0.9, 0], repeat: {count: 20, turn: [0, 18, 0]}}
    - {shape: sphere, size: [1.8, 1.3, 1.8], sides: 7, position: [11.4, 0.5, -2], colour: "#c0508a", repeat: {count: 7, turn: [0, 51, 0]}}

  reeds:
    - {shape: cylinder, from: [0.25, -1.6, 0], to: [0.55, 1, 0.1], radius: 0.03, top_radius: 0.008, sides: 4,
       repeat: {count: 14, turn: [0, 137, 0], step: [0.12, 0, 0.06]}}

  weed:
    - {shape: sphere, size: [0.1, 0.9, 0.03], sides: 5, rotation: [0, 0, -14], position: [0.2, 0.35, 0],
       repeat: {count: 11, turn: [0, 137, 0], step: [0.15, -0.015, 0]}}
