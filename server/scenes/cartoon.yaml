# The same voyage in a toy boat, on a cartoon sea.
game: sail
rules: {deck_height: 1.1, helm_x: -4.6, helm_height: 1.1, storm: 1.8, cargo: 8, cargo_distance: 40}
spawn: [0.5, 0]
spawn_radius: 4
water:
  cartoon: {height: 0.3, size: 0.12, speed: 3}
look: {sun: {direction: 70, elevation: 50}, water_colour: "#0d86c9", clarity: 9, haze: 0.05}

kinds:
  cargo: {size: [0.65, 0.65, 0.65], mass: 70, angular_damping: 1, texture: crate, colour: "#ffcf33"}
  crate: {size: [0.9, 0.9, 0.9], mass: 90, friction: 0.4, texture: crate, colour: "#e08a4a"}

bodies:
  - {name: ship, mesh: toy_boat, float: plane, fit: span, push: 0.1, density: 450, position: [0, 0.4, 0], friction: 0.7,
     top_speed: 8, turn_rate: 28}
  - {name: crate, kind: crate, position: [-1.4, 2.6, 1.3]}
  - {name: crate, kind: crate, position: [3.8, 2.6, -0.9], rotation: [0, 20, 0]}
  - {shape: sphere, radius: 0.6, density: 60, position: [14, 2, 5], texture: ball, colour: "#ff5a5a"}
  - {shape: sphere, radius: 0.6, density: 60, position: [20, 2, -7], texture: ball, colour: "#7a5cff"}
  - {mesh: islet, fixed: true, position: [75, 0, -30]}
  - {mesh: islet, fixed: true, position: [-60, 0, 80], rotation: [0, 100, 0]}

meshes:
  toy_boat:
    - {shape: convex, visible: false,
       points: [[-6.5, 1.1, 2.2], [-3, 1.1, 2.9], [2, 1.1, 2.9], [5.2, 1.1, 1.9], [7.2, 1.1, 0], [-6.5, 1.1, -2.2],
                [-3, 1.1, -2.9], [2, 1.1, -2.9], [5.2, 1.1, -1.9], [-5.6, -1, 1.5], [-3, -1, 2.2], [2, -1, 2.2],
                [4.4, -1, 1.3], [5.6, -1, 0], [-5.6, -1, -1.5], [-3, -1, -2.2], [2, -1, -2.2], [4.4, -1, -1.3]]}
    - {shape: convex, colour: "#e8432e", mirror: z, floats: false, collides: false,
       points: [[-5.6, -1, 0], [-5.6, -1, 1.5], [-3, -1, 2.2], [2, -1, 2.2], [4.4, -1, 1.3], [5.6, -1, 0],
                [-6.22, 0.45, 0], [-6.22, 0.45, 1.98], [-3, 0.45, 2.68], [2, 0.45, 2.68], [4.95, 0.45, 1.71],
                [6.7, 0.45, 0]]}
    - {shape: convex, colour: "#fff6e0", mirror: z, floats: false, collides: false,
       points: [[-6.22, 0.45, 0], [-6.22, 0.45, 1.98], [-3, 0.45, 2.68], [2, 0.45, 2.68], [4.95, 0.45, 1.71],
                [6.7, 0.45, 0], [-6.37, 0.8, 0], [-6.37, 0.8, 2.1], [-3, 0.8, 2.8], [2, 0.8, 2.8],
                [5.09, 0.8, 1.81], [6.97, 0.8, 0]]}
    - {shape: convex, colour: "#e8432e", mirror: z, floats: false, collides: false,
       points: [[-6.37, 0.8, 0], [-6.37, 0.8, 2.1], [-3, 0.8, 2.8], [2, 0.8, 2.8], [5.09, 0.8, 1.81],
                [6.97, 0.8, 0], [-6.48, 1.05, 0], [-6.48, 1.05, 2.18], [-3, 1.05, 2.88], [2, 1.05, 2.88],
                [5.18, 1.05, 1.89], [7.16, 1.05, 0]]}
    - {shape: convex, colour: "#f5c877", mirror: z, floats: false, collides: false,
       points: [[-6.48, 1.05, 0], [-6.48, 1.05, 2.18], [-3, 1.05, 2.88], [2, 1.05, 2.88], [5.18, 1.05, 1.89],
                [7.16, 1.05, 0], [-6.5, 1.1, 0], [-6.5, 1.1, 2.2], [-3, 1.1, 2.9], [2, 1.1, 2.9], [5.2, 1.1, 1.9],
                [7.2, 1.1, 0]]}
    # Rails, with a gangway on each side; the ramp; the ladder.
    - {shape: convex, colour: "#2468d6", mirror: z, floats: false,
       points: [[-6.5, 1.05, 2.2], [-6.5, 1.05, 1.95], [-6.5, 1.8, 2.2], [-6.5, 1.8, 1.95], [-3, 1.05, 2.9],
                [-3, 1.05, 2.65], [-3, 1.8, 2.9], [-3, 1.8, 2.65]]}
    - {shape: convex, colour: "#2468d6", mirror: z, floats: false,
       points: [[0, 1.05, 2.9], [0, 1.05, 2.65], [0, 1.8, 2.9], [0, 1.8, 2.65], [2, 1.05, 2.9], [2, 1.05, 2.65],
                [2, 1.8, 2.9], [2, 1.8, 2.65]]}
    - {shape: convex, colour: "#2468d6", mirror: z, floats: false,
       points: [[2, 1.05, 2.9], [2, 1.05, 2.65], [2, 1.8, 2.9], [2, 1.8, 2.65], [5.2, 1.05, 1.9],
                [5.2, 1.05, 1.65], [5.2, 1.8, 1.9], [5.2, 1.8, 1.65]]}
    - {shape: convex, colour: "#2468d6", mirror: z, floats: false,
       points: [[5.2, 1.05, 1.9], [5.2, 1.05, 1.65], [5.2, 1.8, 1.9], [5.2, 1.8, 1.65], [7.2, 1.05, 0.25],
                [7.2, 1.05, 0], [7.2, 1.8, 0.25], [7.2, 1.8, 0]]}
    - {shape: convex, colour: "#2468d6", mirror: z, floats: false,
       points: [[-6.3, 1.05, 0], [-6.5, 1.05, 0], [-6.3, 1.8, 0], [-6.5, 1.8, 0], [-6.3, 1.05, 2.2],
                [-6.5, 1.05, 2.2], [-6.3, 1.8, 2.2], [-6.5, 1.8, 2.2]]}
    - {shape: convex, colour: "#f5c877", floats: false,
       points: [[-3, 1.1, 2.7], [-3, 1.1, 2.9], [-3, -1.3, 6.5], [-3, -1.4, 6.5], [-3, -1.4, 2], [0, 1.1, 2.7],
                [0, 1.1, 2.9], [0, -1.3, 6.5], [0, -1.4, 6.5], [0, -1.4, 2]]}
    - {shape: box, size: [1, 0.1, 0.14], position: [-1.5, -0.3, -2.5], colour: "#fff6e0",
       repeat: {count: 4, step: [0, 0.4, -0.133]}, floats: false, collides: false}
    # The helm, the mast and the sails.
    - {shape: box, size: [0.25, 1, 0.3], position: [-3.7, 1.6, 0], colour: "#2468d6", floats: false}
    - {shape: cylinder, from: [-3.95, 2.15, 0], to: [-3.85, 2.15, 0], radius: 0.45, sides: 10, colour: "#ffcf33",
       floats: false, collides: false}
    - {shape: cylinder, from: [1.6, 1.1, 0], to: [1.6, 11.5, 0], radius: 0.24, top_radius: 0.14, colour: "#b5672e", floats: false}
    - {shape: sphere, radius: 0.32, position: [1.6, 11.6, 0], colour: "#ffcf33", floats: false, collides: false}
    - {shape: cylinder, from: [1.6, 4.4, 0], to: [-4.6, 4.5, -1.6], radius: 0.13, sides: 8, colour: "#b5672e", floats: false, collides: false}
    - {shape: convex, colour: "#fff6e0", floats: false, collides: false,
       points: [[1.4, 4.6, 0], [1.4, 10.6, 0], [-4.4, 4.7, -1.55], [-0.6, 6.4, -1.1]]}
    - {shape: convex, colour: "#ffcf33", floats: false, collides: false,
       points: [[1.9, 10, 0], [7, 2.6, 0], [2.6, 3.8, -0.9], [4, 5.2, -0.9]]}
    - {shape: convex, colour: "#e8432e", floats: false, collides: false,
       points: [[1.6, 11.3, 0], [1.6, 10.6, 0], [3.2, 10.95, 0.3], [2, 10.95, 0.14]]}

  islet:
    - {shape: sphere, size: [22, 7, 18], position: [0, -1, 0], colour: "#ffe08a"}
    - {shape: cylinder, from: [0, 2, 0], to: [1.5, 10, 0], radius: 0.6, top_radius: 0.35, sides: 7, colour: "#b5672e"}
    - {shape: cylinder, radius: 4.5, top_radius: 0, length: 2.4, sides: 7, position: [1.5, 10.4, 0], colour: "#35c04a"}
