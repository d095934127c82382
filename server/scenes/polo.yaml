# Water polo: two teams, skipping shots and lobs.
game: polo
spawn_radius: 4.5
water:
  basin: {size: [30, 20], depth: 2}
  ripples: {cell: 0.2, speed: 2, decay: 1.8}
look: {sun: {direction: 110, elevation: 48}, water_colour: "#0f8fb8", clarity: 25, haze: 0.1}

kinds:
  net: {fixed: true, texture: net, friction: 1, colour: "#f4f4f0"}
  lane: {size: [26, 0.02, 0.25], fixed: true, ghost: true, texture: tiles, colour: "#123a6b"}
  float: {shape: sphere, radius: 0.09, float: point}

bodies:
  - {name: ball, shape: sphere, radius: 0.17, mass: 1.2, restitution: 0.6, position: [0, 1.5, 0], texture: ball, colour: "#ffd21f"}

  # A goal's origin is the middle of its line, at the water.
  - {name: red_goal, mesh: goal, fixed: true, restitution: 0.6, position: [-13.5, 0, 0], colour: "#e84030"}
  - {name: blue_goal, mesh: goal, fixed: true, restitution: 0.6, position: [13.5, 0, 0], rotation: [0, 180, 0], colour: "#286eeb"}
  - {kind: net, size: [0.04, 1.9, 4.1], position: [0, 0.4, 0], grid: {count: [2, 1], pitch: 29.7}}
  - {kind: net, size: [1.35, 1.9, 0.04], position: [0, 0.4, 0], grid: {count: [2, 2], pitch: [28.4, 4.14]}}
  - {kind: net, size: [1.35, 0.04, 4.1], position: [0, 1.37, 0], grid: {count: [2, 1], pitch: 28.4}}

  - {kind: lane, position: [0, -1.99, 0], grid: {count: [1, 7], pitch: 2.5}}
  - {kind: float, colour: "#e84030", position: [-7, 0, 0], grid: {count: [14, 2], pitch: [1, 19.2]}}
  - {kind: float, colour: "#286eeb", position: [7, 0, 0], grid: {count: [14, 2], pitch: [1, 19.2]}}

  - {mesh: stand, fixed: true, position: [0, 0.3, -13.2]}
  - {mesh: bunting, fixed: true, position: [0, 0.3, 0], grid: {count: [2, 1], pitch: 18}}
  - {mesh: parasol, fixed: true, position: [0, 0.3, 13.5], grid: {count: [5, 1], pitch: 7}, colour: "#ff8a3c"}
  - {mesh: tree, fixed: true, position: [0, 0, 0], grid: {count: [2, 5], pitch: [48, 8]}}
  - {mesh: tree, fixed: true, position: [0, 0, 0], rotation: [0, 70, 0], grid: {count: [5, 2], pitch: [9, 42]}}

meshes:
  goal:
    - {shape: cylinder, from: [0, -0.6, 2.07], to: [0, 1.44, 2.07], radius: 0.07, mirror: z}
    - {shape: cylinder, from: [0, 1.37, -2.07], to: [0, 1.37, 2.07], radius: 0.07}
    - {shape: cylinder, from: [-1.35, 0, 2.07], to: [0, 0, 2.07], radius: 0.12, mirror: z, colour: "#fafafa", collides: false}
    - {shape: cylinder, from: [-1.35, 1.37, 2.07], to: [0, 1.37, 2.07], radius: 0.03, sides: 6, mirror: z, colour: "#fafafa",
       collides: false}
    - {shape: cylinder, from: [-1.35, 0, 2.07], to: [-1.35, 1.37, 2.07], radius: 0.03, sides: 6, mirror: z, colour: "#fafafa",
       collides: false}

  stand:
    - {shape: box, size: [24, 0.45, 0.9], position: [0, 0.225, 0], colour: "#d8d4c8", repeat: {count: 4, step: [0, 0.45, -0.8]}}
    - {shape: box, size: [11, 0.08, 0.45], position: [-6, 0.49, 0.15], colour: "#e84030", collides: false,
       repeat: {count: 4, step: [0, 0.45, -0.8]}}
    - {shape: box, size: [11, 0.08, 0.45], position: [6, 0.49, 0.15], colour: "#286eeb", collides: false,
       repeat: {count: 4, step: [0, 0.45, -0.8]}}

  bunting:
    - {shape: cylinder, radius: 0.05, length: 5, sides: 8, position: [0, 2.5, 11], colour: "#fafafa", mirror: z}
    - {shape: cylinder, from: [0, 4.9, -11], to: [0, 4.9, 11], radius: 0.012, sides: 4, colour: "#fafafa", collides: false}
    - {shape: convex, points: [[0, 0, -0.2], [0, 0, 0.2], [0, -0.5, 0], [0.02, 0, 0]], position: [0, 4.9, -10.2],
       colour: "#e84030", collides: false, repeat: {count: 12, step: [0, 0, 1.8]}}
    - {shape: convex, points: [[0, 0, -0.2], [0, 0, 0.2], [0, -0.5, 0], [0.02, 0, 0]], position: [0, 4.9, -9.6],
       colour: "#fafafa", collides: false, repeat: {count: 12, step: [0, 0, 1.8]}}
    - {shape: convex, points: [[0, 0, -0.2], [0, 0, 0.2], [0, -0.5, 0], [0.02, 0, 0]], position: [0, 4.9, -9],
       colour: "#286eeb", collides: false, repeat: {count: 12, step: [0, 0, 1.8]}}

  parasol:
    - {shape: cylinder, radius: 0.04, length: 2.4, sides: 6, position: [0, 1.2, 0], colour: "#fafafa"}
    - {shape: cylinder, radius: 1.5, top_radius: 0, length: 0.55, sides: 8, position: [0, 2.5, 0], collides: false}
    - {shape: box, size: [0.7, 0.3, 1.8], position: [1, 0.15, -0.3], colour: "#fafafa", mirror: x}

  tree:
    - {shape: cylinder, radius: 0.28, top_radius: 0.18, length: 3, sides: 7, position: [0, 1.5, 0], colour: "#6b4a2e"}
    - {shape: sphere, size: [4.6, 4, 4.4], sides: 8, position: [0, 4.4, 0], colour: "#3f7f35", collides: false}
    - {shape: sphere, size: [3, 2.8, 3], sides: 7, position: [1.1, 5.8, 0.6], colour: "#529442", collides: false}
