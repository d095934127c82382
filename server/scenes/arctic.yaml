# Fish from the ice, among drifting floes.
game: angler
spawn: [-3, 0]
spawn_radius: 2.4
water:
  sea: {height: 0.14, period: 4.5, direction: 170, seed: 3}
  ripples: {cell: 0.15, speed: 1.5, decay: 1.8}
pull: {towards: [13, 0], acceleration: 0.002}
look: {sun: {direction: 300, elevation: 28}, water_colour: "#0f5468", clarity: 18, haze: 0.3}

schools:
  - {count: 40, position: [5.5, -0.8, -2], radius: 5, length: 0.55, speed: 0.9, colour: "#27394a", texture: plain}
  - {count: 30, position: [6.5, -1, 3], radius: 5, length: 0.5, speed: 0.9, colour: "#f0602c", texture: plain}

kinds:
  bobber: {mesh: bobber, density: 420, centre_of_mass: [0, -0.05, 0], angular_damping: 3, friction: 1}
  floe: {mesh: floe, density: 800, texture: ice, colour: "#eef6fb"}
  slab: {mesh: slab, density: 800, texture: ice, colour: "#e2f0f8"}

bodies:
  - {mesh: shelf, fixed: true, texture: ice, colour: "#f2f8fc"}
  - {size: [60, 1, 50], fixed: true, position: [20, -5.6, 0], rotation: [0, 0, -7], texture: stone, colour: "#c4d0cc"}
  - {mesh: camp, fixed: true, position: [-10, 0.35, -5]}
  - {mesh: berg, fixed: true, position: [62, 0, -24], texture: ice, colour: "#dff0fa"}
  - {mesh: berg, fixed: true, position: [95, -3, 38], rotation: [0, 140, 0], texture: ice, colour: "#e8f4fb"}
  - {mesh: berg, fixed: true, position: [-45, -2, 22], rotation: [0, 60, 0], texture: ice, colour: "#f2f8fc"}
  - {kind: floe, position: [16, -0.15, -5]}
  - {kind: floe, position: [19, -0.15, 4], rotation: [0, 100, 0]}
  - {kind: floe, position: [27, -0.15, -2], rotation: [0, 220, 0]}
  - {kind: floe, position: [33, -0.15, 10], rotation: [0, 300, 0]}
  - {kind: slab, position: [8, -0.1, 8.5], rotation: [0, 30, 0]}
  - {kind: slab, position: [9, -0.1, -8.5], rotation: [0, 170, 0]}
  - {kind: slab, position: [14.5, -0.1, 1], rotation: [0, 250, 0]}
  - {kind: slab, position: [23, -0.1, -9], rotation: [0, 80, 0]}
  - {kind: slab, position: [24, -0.1, 9], rotation: [0, 120, 0]}

meshes:
  # A bay that opens towards +x.
  shelf:
    - {shape: convex, points: [[-90, -1.2, -60], [-90, 0.35, -60], [-90, -1.2, 60], [-90, 0.35, 60], [-4, -1.2, 9], [-4, 0.35, 9],
                [0, -1.2, 4], [0, 0.35, 4], [0.6, -1.2, -1], [0.6, 0.35, -1], [-0.6, -1.2, -6], [-0.6, 0.35, -6],
                [-5, -1.2, -10], [-5, 0.35, -10]]}
    - {shape: convex, points: [[-90, -1.2, 60], [-90, 0.35, 60], [-1, -1.2, 4.5], [-1, 0.35, 4.5], [3, -1.2, 10], [3, 0.35, 10],
                [12, -1.2, 14], [12, 0.35, 14], [21, -1.2, 15], [21, 0.35, 15], [26, -1.2, 24], [26, 0.35, 24],
                [10, -1.2, 70], [10, 0.35, 70]]}
    - {shape: convex, points: [[-90, -1.2, -60], [-90, 0.35, -60], [-2, -1.2, -6], [-2, 0.35, -6], [4, -1.2, -11], [4, 0.35, -11],
                [13, -1.2, -13], [13, 0.35, -13], [22, -1.2, -16], [22, 0.35, -16], [24, -1.2, -28],
                [24, 0.35, -28], [0, -1.2, -70], [0, 0.35, -70]]}
    - {shape: sphere, size: [16, 4, 11], sides: 8, position: [-24, 0.2, -6], repeat: {count: 5, turn: [0, 38, 0]}}
    - {shape: sphere, size: [13, 5, 18], sides: 7, position: [-16, 0, -26], repeat: {count: 2, turn: [0, -45, 0]}}

  floe:
    - {shape: convex, points: [[1.98, -0.45, 0.27], [2.2, 0.45, 0.3], [1.17, -0.45, 1.62], [1.3, 0.45, 1.8], [-0.63, -0.45, 1.8],
                [-0.7, 0.45, 2], [-1.89, -0.45, 0.63], [-2.1, 0.45, 0.7], [-1.62, -0.45, -1.17],
                [-1.8, 0.45, -1.3], [0.18, -0.45, -1.8], [0.2, 0.45, -2], [1.53, -0.45, -1.17], [1.7, 0.45, -1.3]]}

  slab:
    - {shape: convex, points: [[0.99, -0.22, 0.18], [1.1, 0.22, 0.2], [0.27, -0.22, 0.81], [0.3, 0.22, 0.9], [-0.81, -0.22, 0.54],
                [-0.9, 0.22, 0.6], [-0.81, -0.22, -0.45], [-0.9, 0.22, -0.5], [0.36, -0.22, -0.72],
                [0.4, 0.22, -0.8]]}

  berg:
    - {shape: cylinder, radius: 15, top_radius: 9, length: 12, sides: 7, rotation: [3, 0, 6], position: [0, 0, 0]}
    - {shape: cylinder, radius: 8, top_radius: 0.8, length: 15, sides: 5, rotation: [-6, 20, 8], position: [-2, 11, 2]}
    - {shape: cylinder, radius: 6, top_radius: 1.5, length: 9, sides: 5, rotation: [10, 50, -10], position: [5, 8, -5]}

  camp:
    - {shape: convex, points: [[-1.5, 0, -1.3], [-1.5, 0, 1.3], [1.5, 0, -1.3], [1.5, 0, 1.3], [-1.5, 1.9, 0], [1.5, 1.9, 0]],
       colour: "#e8541e"}
    - {shape: convex, points: [[1.51, 0, -0.55], [1.51, 0, 0.55], [1.51, 1.4, 0], [1.4, 0, 0]], colour: "#3a1c10", collides: false}
    - {shape: box, size: [0.9, 0.5, 0.55], rotation: [0, 25, 0], position: [3.4, 0.25, -1], colour: "#2a6ab0"}
    - {shape: cylinder, radius: 0.03, length: 3, sides: 6, position: [7, 1.5, -1.2], colour: "#5a4028"}
    - {shape: convex, points: [[7, 3, -1.2], [7, 2.5, -1.2], [6.1, 2.75, -1], [6.8, 2.75, -1.19]], colour: "#e02a2a",
       collides: false}

  bobber:
    - {shape: sphere, radius: 0.1, sides: 8, colour: "#fafafa"}
    - {shape: sphere, size: [0.19, 0.16, 0.19], sides: 8, position: [0, 0.04, 0], colour: "#f02818", floats: false, collides: false}
    - {shape: cylinder, radius: 0.018, length: 0.22, sides: 5, position: [0, 0.2, 0], colour: "#ffd21f", floats: false, collides: false}
