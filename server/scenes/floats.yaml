# Every way of floating, side by side.
#
# Seen from the start, the lanes run from left to right: volume (red), probes (yellow), plane (green) and point (blue).
# Each has a box, a sphere, a capsule and a mesh. A slipway stands on the left, and a row of densities on the right.
spawn: [-2, 0]
spawn_radius: 2
water:
  sea: {height: 0.45, period: 4.2, direction: 200, seed: 3}
look: {sun: {direction: 130, elevation: 38}, water_colour: "#0a4660", clarity: 14, haze: 0.12}
level_of_detail: false

meshes:
  duck:
    - {shape: sphere, size: [1.5, 0.8, 1.2], sides: 14}
    - {shape: sphere, radius: 0.33, position: [0.45, 0.58, 0], floats: false}
    - points: [[-0.45, 0.25, -0.25], [-0.45, 0.25, 0.25], [-0.65, -0.05, 0], [-0.95, 0.5, 0]]
      floats: false
      collides: false
    - {shape: sphere, size: [0.4, 0.1, 0.3], position: [0.78, 0.52, 0], colour: "#f07818", floats: false, collides: false}
    - {shape: sphere, radius: 0.05, sides: 6, position: [0.68, 0.68, 0.18], mirror: z, colour: "#101010", floats: false,
       collides: false}
  # Open, so it floats on the air that it holds and can carry a crate or a player.
  rowing boat:
    - sections:
        - [[-2, 0.4, -0.8], [-2, -0.25, -0.6], [-2, -0.25, 0.6], [-2, 0.4, 0.8],
           [-2, 0.4, 0.7], [-2, 0.4, 0.5], [-2, 0.4, -0.5], [-2, 0.4, -0.7]]
        - [[-1.9, 0.4, -0.81], [-1.9, -0.25, -0.61], [-1.9, -0.25, 0.61], [-1.9, 0.4, 0.81],
           [-1.9, 0.4, 0.71], [-1.9, 0.4, 0.51], [-1.9, 0.4, -0.51], [-1.9, 0.4, -0.71]]
        - [[-1.8, 0.4, -0.82], [-1.8, -0.25, -0.62], [-1.8, -0.25, 0.62], [-1.8, 0.4, 0.82],
           [-1.8, 0.4, 0.72], [-1.8, 0, 0.6], [-1.8, 0, -0.6], [-1.8, 0.4, -0.72]]
        - [[0.6, 0.4, -1.06], [0.6, -0.25, -0.86], [0.6, -0.25, 0.86], [0.6, 0.4, 1.06],
           [0.6, 0.4, 0.96], [0.6, 0, 0.84], [0.6, 0, -0.84], [0.6, 0.4, -0.96]]
        - [[2.3, 0.55, 0], [1.8, -0.25, 0], [1.8, -0.25, 0], [2.3, 0.55, 0],
           [2.1, 0.55, 0], [1.8, 0, 0], [1.8, 0, 0], [2.1, 0.55, 0]]
    - {size: [0.3, 0.05, 1.5], position: [-1.3, 0.25, 0], colour: "#e8dcc0", floats: false}

kinds:
  box: {size: [1.3, 0.7, 1.3], density: 400, texture: crate}
  sphere: {radius: 0.5, density: 300, texture: ball}
  capsule: {radius: 0.35, length: 1.1, density: 400}
  duck: {mesh: duck, density: 300, centre_of_mass: [0, -0.2, 0]}
  cube: {size: [0.9, 0.9, 0.9]}

bodies:
  - {<<: &volume {float: volume, colour: "#d8483c"}, kind: box, position: [5, 0.8, -4.5]}
  - {<<: *volume, kind: sphere, position: [8, 1.2, -4.5]}
  - {<<: *volume, kind: capsule, position: [11, 0.8, -4.5], rotation: [90, 0, 0]}
  - {<<: *volume, kind: duck, position: [14, 0.3, -4.5], rotation: [0, 140, 0]}

  - {<<: &probes {float: probes, probes: [3, 3], colour: "#f0c030"}, kind: box, position: [5, 0.8, -1.5]}
  - {<<: *probes, kind: sphere, position: [8, 1.2, -1.5]}
  - {<<: *probes, kind: capsule, position: [11, 0.8, -1.5]}
  - {<<: *probes, kind: duck, position: [14, 0.3, -1.5], rotation: [0, 160, 0], probes_per_tick: 3}

  - {<<: &plane {float: plane, colour: "#48a858"}, kind: box, position: [5, 0, 1.5], fit: corners}
  - {<<: *plane, kind: sphere, position: [8, 0, 1.5], fit: centre}
  - {<<: *plane, kind: capsule, position: [11, 0, 1.5], fit: span}
  - {<<: *plane, kind: duck, position: [14, 0, 1.5], rotation: [0, 200, 0], push: 0.3}

  - {<<: &point {float: point, colour: "#4888e0"}, kind: box, position: [5, 0, 4.5]}
  - {<<: *point, kind: sphere, position: [8, 0, 4.5]}
  - {<<: *point, kind: capsule, position: [11, 0, 4.5]}
  - {<<: *point, kind: duck, position: [14, 0, 4.5], rotation: [0, 220, 0]}

  # The slipway, with a crate and a ball about to go down it.
  - {name: ramp, size: [3.5, 0.3, 10], position: [18, 0.9, -12], rotation: [20, 0, 0], fixed: true, friction: 0.08,
     texture: planks, colour: "#b89060"}
  - {size: [6, 6.7, 4], position: [18, -0.6, -18.65], fixed: true, texture: stone, colour: "#a8a49c"}
  - {kind: cube, position: [17.2, 2.95, -15.7], rotation: [20, 0, 0], friction: 0.08, texture: crate}
  - {kind: sphere, position: [18.9, 3.1, -16], colour: "#f4f4f0"}

  # Cork rides high and level, pine tips on to a corner, ice barely shows, and stone sinks to a shelf.
  - {kind: cube, density: 120, position: [6, 1, 9], colour: "#dcb878"}
  - {kind: cube, density: 500, position: [8.5, 1, 9], rotation: [5, 20, 5], texture: planks}
  - {kind: cube, density: 917, position: [11, 1, 9], texture: ice, colour: "#dceef8"}
  - {kind: cube, density: 2400, position: [13.5, 1, 9], texture: stone, colour: "#8c8c88"}
  - {size: [4, 1, 4], position: [13.5, -2.5, 9], fixed: true, texture: stone, colour: "#c8bc98"}

  - {name: boat, mesh: rowing boat, density: 350, position: [20, 0.1, 3], rotation: [0, 70, 0], texture: planks, colour: "#9c5c34"}
  - {size: [0.6, 0.6, 0.6], density: 400, position: [20, 0.5, 3], texture: crate}
  - {size: [0.35, 0.01, 0.25], float: point, texture: leaf, colour: "#68a038", position: [10, 0, 15],
     rotation: [0, 30, 0], grid: {count: [7, 4], pitch: [1.3, 1.1]}}
