# Sail a pirate ship and salvage cargo.
game: sail
spawn: [2, 0]
spawn_radius: 5
water:
  sea: {height: 0.8, period: 5.5, direction: 150, spread: 28, seed: 4}
look: {sun: {direction: 55, elevation: 30}, water_colour: "#07425f", clarity: 11, haze: 0.18}

kinds:
  cargo: {mesh: chest, mass: 70, centre_of_mass: [0, -0.15, 0], angular_damping: 1}
  crate: {size: [0.9, 0.9, 0.9], mass: 90, friction: 0.4, texture: crate, colour: "#c2945a"}

bodies:
  - {name: ship, mesh: galleon, density: 420, centre_of_mass: [-0.1, -0.9, 0], friction: 0.6, top_speed: 8, turn_rate: 18,
     texture: planks}
  - {name: crate, kind: crate, position: [2.5, 1.67, 1.9]}
  - {name: crate, kind: crate, position: [5.2, 1.67, 1.7], rotation: [0, 12, 0]}
  - {name: crate, kind: crate, position: [5.4, 1.67, -1.8]}
  - {name: crate, kind: crate, position: [5.4, 2.59, -1.8], rotation: [0, 25, 0]}
  - {name: crate, kind: crate, position: [-0.6, 1.67, -2.3], rotation: [0, -8, 0]}
  - {kind: crate, position: [19, 0.3, 6], rotation: [10, 30, 0], mass: 250}
  - {kind: crate, position: [24, 0.3, -8], rotation: [0, 70, 8], mass: 250}
  - {kind: crate, position: [9, 0.3, 11], rotation: [0, 50, 5], mass: 250}
  - {mesh: island, fixed: true, position: [150, 0, -60], texture: stone}
  - {mesh: island, fixed: true, position: [-110, -0.5, 170], rotation: [0, 130, 0], texture: stone}

# For bots: the route up the stairs to the helm, and two corners of the free deck.
waypoints:
  - {name: helm_route, body: ship, position: [-1.5, 1.2, 2.55]}
  - {name: helm_route, body: ship, position: [-6.3, 2.7, 2.55]}
  - {name: waiting_area, body: ship, position: [-2, 1.2, -1.8]}
  - {name: waiting_area, body: ship, position: [6, 1.2, 1.8]}

meshes:
  galleon:
    # What floats and collides is one plain hull. The painted strakes are drawn over it.
    - {shape: convex, visible: false,
       points: [[-10, 1.2, 2.7], [-5.5, 1.2, 3.4], [1, 1.2, 3.5], [6, 1.2, 3.2], [9.5, 1.2, 2], [12, 1.2, 0],
                [-10, 1.2, -2.7], [-5.5, 1.2, -3.4], [1, 1.2, -3.5], [6, 1.2, -3.2], [9.5, 1.2, -2],
                [-9.2, -0.6, 2], [-5.5, -0.6, 2.9], [1, -0.6, 3.1], [6, -0.6, 2.7], [8.8, -0.6, 1.4],
                [10.4, -0.6, 0], [-9.2, -0.6, -2], [-5.5, -0.6, -2.9], [1, -0.6, -3.1], [6, -0.6, -2.7],
                [8.8, -0.6, -1.4], [-8.5, -1.6, 0.5], [-8.5, -1.6, -0.5], [6, -1.6, 0.7], [6, -1.6, -0.7],
                [8.6, -1.6, 0]]}
    - {shape: convex, colour: "#5c2019", mirror: z, floats: false, collides: false,
       points: [[-9.2, -0.6, 0], [-9.2, -0.6, 2], [-5.5, -0.6, 2.9], [1, -0.6, 3.1], [6, -0.6, 2.7],
                [8.8, -0.6, 1.4], [10.4, -0.6, 0], [-8.5, -1.6, 0], [-8.5, -1.6, 0.5], [6, -1.6, 0.7],
                [8.6, -1.6, 0]]}
    - {shape: convex, colour: "#6e261c", mirror: z, floats: false, collides: false,
       points: [[-9.2, -0.6, 0], [-9.2, -0.6, 2], [-5.5, -0.6, 2.9], [1, -0.6, 3.1], [6, -0.6, 2.7],
                [8.8, -0.6, 1.4], [10.4, -0.6, 0], [-9.53, 0.15, 0], [-9.53, 0.15, 2.29], [-5.5, 0.15, 3.11],
                [1, 0.15, 3.27], [6, 0.15, 2.91], [9.09, 0.15, 1.65], [11.07, 0.15, 0]]}
    - {shape: convex, colour: "#3a2618", mirror: z, floats: false, collides: false,
       points: [[-9.53, 0.15, 0], [-9.53, 0.15, 2.29], [-5.5, 0.15, 3.11], [1, 0.15, 3.27], [6, 0.15, 2.91],
                [9.09, 0.15, 1.65], [11.07, 0.15, 0], [-9.71, 0.55, 0], [-9.71, 0.55, 2.45], [-5.5, 0.55, 3.22],
                [1, 0.55, 3.36], [6, 0.55, 3.02], [9.25, 0.55, 1.78], [11.42, 0.55, 0]]}
    - {shape: convex, colour: "#c9952e", mirror: z, floats: false, collides: false,
       points: [[-9.71, 0.55, 0], [-9.71, 0.55, 2.45], [-5.5, 0.55, 3.22], [1, 0.55, 3.36], [6, 0.55, 3.02],
                [9.25, 0.55, 1.78], [11.42, 0.55, 0], [-9.91, 1, 0], [-9.91, 1, 2.62], [-5.5, 1, 3.34],
                [1, 1, 3.46], [6, 1, 3.14], [9.42, 1, 1.93], [11.82, 1, 0]]}
    - {shape: convex, colour: "#3a2618", mirror: z, floats: false, collides: false,
       points: [[-9.91, 1, 0], [-9.91, 1, 2.62], [-5.5, 1, 3.34], [1, 1, 3.46], [6, 1, 3.14], [9.42, 1, 1.93],
                [11.82, 1, 0], [-9.99, 1.17, 0], [-9.99, 1.17, 2.69], [-5.5, 1.17, 3.39], [1, 1.17, 3.49],
                [6, 1.17, 3.19], [9.49, 1.17, 1.99], [11.97, 1.17, 0]]}
    # The deck.
    - {shape: convex, colour: "#c8a36c", mirror: z, floats: false, collides: false,
       points: [[-9.98, 1.15, 0], [-9.98, 1.15, 2.65], [-5.5, 1.15, 3.35], [1, 1.15, 3.45], [6, 1.15, 3.15],
                [9.48, 1.15, 1.96], [11.96, 1.15, 0], [-10, 1.2, 0], [-10, 1.2, 2.67], [-5.5, 1.2, 3.37],
                [1, 1.2, 3.46], [6, 1.2, 3.17], [9.5, 1.2, 1.98], [12, 1.2, 0]]}
    # Bulwarks, with a gangway on each side between x = 1 and x = 4.
    - {shape: convex, colour: "#55341f", mirror: z, floats: false,
       points: [[-5.5, 1.15, 3.4], [-5.5, 1.15, 3.24], [-5.5, 1.95, 3.4], [-5.5, 1.95, 3.24], [1, 1.15, 3.5],
                [1, 1.15, 3.34], [1, 1.9, 3.5], [1, 1.9, 3.34]]}
    - {shape: cylinder, from: [-5.5, 1.95, 3.32], to: [1, 1.9, 3.42], radius: 0.12, sides: 6, colour: "#8c2b20",
       mirror: z, floats: false, collides: false}
    - {shape: convex, colour: "#55341f", mirror: z, floats: false,
       points: [[4, 1.15, 3.32], [4, 1.15, 3.16], [4, 1.9, 3.32], [4, 1.9, 3.16], [6, 1.15, 3.2], [6, 1.15, 3.04],
                [6, 1.95, 3.2], [6, 1.95, 3.04]]}
    - {shape: cylinder, from: [4, 1.9, 3.24], to: [6, 1.95, 3.12], radius: 0.12, sides: 6, colour: "#8c2b20",
       mirror: z, floats: false, collides: false}
    - {shape: convex, colour: "#55341f", mirror: z, floats: false,
       points: [[6, 1.15, 3.2], [6, 1.15, 3.04], [6, 1.95, 3.2], [6, 1.95, 3.04], [9.5, 1.15, 2],
                [9.5, 1.15, 1.84], [9.5, 2.2, 2], [9.5, 2.2, 1.84]]}
    - {shape: cylinder, from: [6, 1.95, 3.12], to: [9.5, 2.2, 1.92], radius: 0.12, sides: 6, colour: "#8c2b20",
       mirror: z, floats: false, collides: false}
    - {shape: convex, colour: "#55341f", mirror: z, floats: false,
       points: [[9.5, 1.15, 2], [9.5, 1.15, 1.84], [9.5, 2.2, 2], [9.5, 2.2, 1.84], [12, 1.15, 0.16],
                [12, 1.15, 0], [12, 2.6, 0.16], [12, 2.6, 0]]}
    - {shape: cylinder, from: [9.5, 2.2, 1.92], to: [12, 2.6, 0.08], radius: 0.12, sides: 6, colour: "#8c2b20",
       mirror: z, floats: false, collides: false}
    # The ramp, to starboard, and the ladder, to port.
    - {shape: convex, visible: false, floats: false,
       points: [[1, 1.2, 3.2], [1, 1.2, 3.5], [1, -1.3, 7.2], [1, -1.45, 7.2], [1, -1.45, 2], [4, 1.2, 3.2],
                [4, 1.2, 3.5], [4, -1.3, 7.2], [4, -1.45, 7.2], [4, -1.45, 2]]}
    - {shape: convex, colour: "#b88f58", floats: false, collides: false,
       points: [[1, 1.21, 3.2], [1, 1.21, 3.5], [1, -1.29, 7.2], [1, -1.45, 7.2], [1, 1.02, 3.4], [4, 1.21, 3.2],
                [4, 1.21, 3.5], [4, -1.29, 7.2], [4, -1.45, 7.2], [4, 1.02, 3.4]]}
    - {shape: cylinder, from: [1, 1.22, 3.5], to: [1, -1.28, 7.2], radius: 0.09, sides: 6, colour: "#55341f",
       repeat: {count: 2, step: [3, 0, 0]}, floats: false, collides: false}
    - {shape: cylinder, from: [2, 2.1, -3.62], to: [2, -0.9, -3.15], radius: 0.05, sides: 6, colour: "#e0cfa0",
       repeat: {count: 2, step: [0.9, 0, 0.03]}, floats: false, collides: false}
    - {shape: cylinder, from: [2, -0.7, -3.2], to: [2.9, -0.7, -3.17], radius: 0.04, sides: 6, colour: "#e0cfa0",
       repeat: {count: 6, step: [0, 0.36, -0.056]}, floats: false, collides: false}
    # The quarterdeck, its stairs and its rail.
    - {shape: convex, colour: "#7c271d", floats: false,
       points: [[-10, 1.15, 2.7], [-10, 1.15, -2.7], [-5.5, 1.15, 3.4], [-5.5, 1.15, -3.4], [-10.5, 2.66, 2.7],
                [-10.5, 2.66, -2.7], [-5.5, 2.66, 3.4], [-5.5, 2.66, -3.4]]}
    - {shape: convex, colour: "#c8a36c", floats: false,
       points: [[-10.6, 2.6, 2.8], [-10.6, 2.6, -2.8], [-10.6, 2.7, 2.8], [-10.6, 2.7, -2.8], [-5.45, 2.6, 3.5],
                [-5.45, 2.6, -3.5], [-5.45, 2.7, 3.5], [-5.45, 2.7, -3.5]]}
    - {shape: convex, visible: false, mirror: z, floats: false,
       points: [[-5.45, 2.7, 2], [-5.45, 2.7, 3.25], [-5.45, 1.2, 2], [-5.45, 1.2, 3.25], [-2.9, 1.2, 2],
                [-2.9, 1.2, 3.25]]}
    - {shape: box, size: [0.42, 0.25, 1.25], position: [-3.3, 1.32, 2.62], colour: "#a87e4c", mirror: z,
       repeat: {count: 6, step: [-0.42, 0.25, 0]}, floats: false, collides: false}
    - {shape: cylinder, from: [-10.5, 3.5, 2.68], to: [-5.6, 3.5, 3.36], radius: 0.08, sides: 6, colour: "#c9952e", mirror: z,
       floats: false}
    - {shape: cylinder, from: [-10.5, 3.5, -2.68], to: [-10.5, 3.5, 2.68], radius: 0.08, sides: 6, colour: "#c9952e", floats: false}
    - {shape: cylinder, from: [-5.6, 3.5, -1.9], to: [-5.6, 3.5, 1.9], radius: 0.07, sides: 6, colour: "#c9952e", floats: false}
    - {shape: cylinder, radius: 0.05, length: 0.8, sides: 6, position: [-10.5, 3.1, 2.68], colour: "#3a2618", mirror: z,
       repeat: {count: 8, step: [0.7, 0, 0.097]}, floats: false, collides: false}
    - {shape: cylinder, radius: 0.05, length: 0.8, sides: 6, position: [-10.5, 3.1, -2], colour: "#3a2618",
       repeat: {count: 7, step: [0, 0, 0.667]}, floats: false, collides: false}
    - {shape: cylinder, radius: 0.05, length: 0.8, sides: 6, position: [-5.6, 3.1, -1.9], colour: "#3a2618",
       repeat: {count: 7, step: [0, 0, 0.633]}, floats: false, collides: false}
    # The cabin's door, windows and lanterns.
    - {shape: box, size: [0.08, 1.3, 0.9], position: [-5.48, 1.85, 0], colour: "#2c1c12", floats: false, collides: false}
    - {shape: box, size: [0.08, 0.5, 0.5], position: [-5.48, 2.05, 1.2], colour: "#ffd98a", mirror: z, floats: false, collides: false}
    - {shape: box, size: [0.1, 0.7, 0.7], rotation: [0, 0, 18], position: [-10.27, 1.95, -1.8], colour: "#ffd98a",
       repeat: {count: 5, step: [0, 0, 0.9]}, floats: false, collides: false}
    - {shape: box, size: [0.7, 0.6, 0.1], rotation: [0, -8.5, 0], position: [-9.2, 1.95, 2.85], colour: "#ffd98a", mirror: z,
       repeat: {count: 3, step: [1.3, 0, 0.194]}, floats: false, collides: false}
    - {shape: cylinder, radius: 0.14, top_radius: 0.22, length: 0.45, sides: 6, position: [-10.5, 3.8, 2.68], colour: "#ffe2a0",
       mirror: z, floats: false, collides: false}
    - {shape: cylinder, radius: 0.27, top_radius: 0, length: 0.25, sides: 6, position: [-10.5, 4.15, 2.68], colour: "#2a2622",
       mirror: z, floats: false, collides: false}
    # The helm.
    - {shape: box, size: [0.25, 1.1, 0.3], position: [-7.1, 3.25, 0], colour: "#3a2618", floats: false}
    - {shape: cylinder, from: [-7.36, 3.75, 0], to: [-7.2, 3.75, 0], radius: 0.11, sides: 8, colour: "#d8b040", floats: false, collides: false}
    - {shape: cylinder, from: [-7.3, 3.29, 0], to: [-7.3, 3.42, 0.33], radius: 0.04, sides: 5, colour: "#7a4a24", mirror: z,
       floats: false, collides: false}
    - {shape: cylinder, from: [-7.3, 3.42, 0.33], to: [-7.3, 3.75, 0.46], radius: 0.04, sides: 5, colour: "#7a4a24", mirror: z,
       floats: false, collides: false}
    - {shape: cylinder, from: [-7.3, 3.75, 0.46], to: [-7.3, 4.08, 0.33], radius: 0.04, sides: 5, colour: "#7a4a24", mirror: z,
       floats: false, collides: false}
    - {shape: cylinder, from: [-7.3, 4.08, 0.33], to: [-7.3, 4.21, 0], radius: 0.04, sides: 5, colour: "#7a4a24", mirror: z,
       floats: false, collides: false}
    - {shape: cylinder, from: [-7.3, 3.75, 0.64], to: [-7.3, 3.75, -0.64], radius: 0.028, sides: 5, colour: "#a06a34",
       floats: false, collides: false}
    - {shape: cylinder, from: [-7.3, 4.2, 0.45], to: [-7.3, 3.3, -0.45], radius: 0.028, sides: 5, colour: "#a06a34",
       floats: false, collides: false}
    - {shape: cylinder, from: [-7.3, 4.39, 0], to: [-7.3, 3.11, 0], radius: 0.028, sides: 5, colour: "#a06a34",
       floats: false, collides: false}
    - {shape: cylinder, from: [-7.3, 4.2, -0.45], to: [-7.3, 3.3, 0.45], radius: 0.028, sides: 5, colour: "#a06a34",
       floats: false, collides: false}
    # Guns, and the rudder.
    - {shape: cylinder, from: [-4, 0.78, 3.1], to: [-4, 0.82, 3.85], radius: 0.15, top_radius: 0.11, sides: 8, colour: "#1e1e22",
       mirror: z, repeat: {count: 3, step: [2, 0, 0.03]}, floats: false, collides: false}
    - {shape: cylinder, from: [5.4, 0.78, 2.9], to: [5.4, 0.82, 3.65], radius: 0.15, top_radius: 0.11, sides: 8, colour: "#1e1e22",
       mirror: z, floats: false, collides: false}
    - {shape: box, size: [1.2, 2.2, 0.16], position: [-9.7, -0.4, 0], colour: "#3a2618", floats: false, collides: false}
    # Masts, yards and rigging.
    - {shape: cylinder, from: [11, 2, 0], to: [16.5, 4.2, 0], radius: 0.18, top_radius: 0.07, sides: 8, colour: "#6b4526",
       floats: false, collides: false}
    - {shape: cylinder, from: [-2, 1.2, 0], to: [-2, 17.5, 0], radius: 0.26, top_radius: 0.1, sides: 10, colour: "#6b4526",
       floats: false}
    - {shape: cylinder, from: [-1.75, 10.6, -5.1], to: [-1.75, 10.6, 5.1], radius: 0.1, sides: 6, colour: "#4a301c",
       floats: false, collides: false}
    - shape: loft
      colour: "#f1e7cf"
      floats: false
      collides: false
      sections:
        - [[-1.75, 10.6, -4.7], [-1.75, 10.6, -2.59], [-1.75, 10.6, 0], [-1.75, 10.6, 2.59], [-1.75, 10.6, 4.7],
           [-1.78, 10.6, 4.7], [-1.78, 10.6, 2.59], [-1.78, 10.6, 0], [-1.78, 10.6, -2.59], [-1.78, 10.6, -4.7]]
        - [[-1.35, 9.04, -4.85], [-0.93, 9.07, -2.67], [-0.74, 9.09, 0], [-0.93, 9.07, 2.67], [-1.35, 9.04, 4.85],
           [-1.38, 9.04, 4.85], [-0.96, 9.07, 2.67], [-0.77, 9.09, 0], [-0.96, 9.07, -2.67], [-1.38, 9.04, -4.85]]
        - [[-1.15, 7.22, -5.03], [-0.52, 7.38, -2.76], [-0.25, 7.45, 0], [-0.52, 7.38, 2.76], [-1.15, 7.22, 5.03],
           [-1.18, 7.22, 5.03], [-0.55, 7.38, 2.76], [-0.28, 7.45, 0], [-0.55, 7.38, -2.76], [-1.18, 7.22, -5.03]]
        - [[-1.37, 5.4, -5.2], [-0.97, 5.78, -2.86], [-0.79, 5.95, 0], [-0.97, 5.78, 2.86], [-1.37, 5.4, 5.2],
           [-1.4, 5.4, 5.2], [-1, 5.78, 2.86], [-0.82, 5.95, 0], [-1, 5.78, -2.86], [-1.4, 5.4, -5.2]]
    - {shape: cylinder, from: [-1.75, 15.3, -3.4], to: [-1.75, 15.3, 3.4], radius: 0.1, sides: 6, colour: "#4a301c",
       floats: false, collides: false}
    - shape: loft
      colour: "#f1e7cf"
      floats: false
      collides: false
      sections:
        - [[-1.75, 15.3, -3], [-1.75, 15.3, -1.65], [-1.75, 15.3, 0], [-1.75, 15.3, 1.65], [-1.75, 15.3, 3],
           [-1.78, 15.3, 3], [-1.78, 15.3, 1.65], [-1.78, 15.3, 0], [-1.78, 15.3, -1.65], [-1.78, 15.3, -3]]
        - [[-1.35, 14.1, -3.36], [-0.93, 14.13, -1.85], [-0.74, 14.15, 0], [-0.93, 14.13, 1.85],
           [-1.35, 14.1, 3.36], [-1.38, 14.1, 3.36], [-0.96, 14.13, 1.85], [-0.77, 14.15, 0],
           [-0.96, 14.13, -1.85], [-1.38, 14.1, -3.36]]
        - [[-1.15, 12.7, -3.78], [-0.52, 12.86, -2.08], [-0.25, 12.93, 0], [-0.52, 12.86, 2.08],
           [-1.15, 12.7, 3.78], [-1.18, 12.7, 3.78], [-0.55, 12.86, 2.08], [-0.28, 12.93, 0],
           [-0.55, 12.86, -2.08], [-1.18, 12.7, -3.78]]
        - [[-1.37, 11.3, -4.2], [-0.97, 11.68, -2.31], [-0.79, 11.85, 0], [-0.97, 11.68, 2.31], [-1.37, 11.3, 4.2],
           [-1.4, 11.3, 4.2], [-1, 11.68, 2.31], [-0.82, 11.85, 0], [-1, 11.68, -2.31], [-1.4, 11.3, -4.2]]
    - {shape: cylinder, radius: 0.5, top_radius: 0.7, length: 0.5, sides: 10, position: [-2.2, 11, 0], colour: "#3a2618",
       floats: false, collides: false}
    - {shape: cylinder, from: [-3.5, 1.95, 3.35], to: [-2.2, 10.9, 0.3], radius: 0.025, sides: 4, colour: "#2a2018", mirror: z,
       floats: false, collides: false}
    - {shape: cylinder, from: [-2.8, 1.95, 3.35], to: [-2.2, 10.9, 0.3], radius: 0.025, sides: 4, colour: "#2a2018", mirror: z,
       floats: false, collides: false}
    - {shape: cylinder, from: [-2.1, 1.95, 3.35], to: [-2.2, 10.9, 0.3], radius: 0.025, sides: 4, colour: "#2a2018", mirror: z,
       floats: false, collides: false}
    - {shape: cylinder, from: [7, 1.2, 0], to: [7, 14.5, 0], radius: 0.26, top_radius: 0.1, sides: 10, colour: "#6b4526",
       floats: false}
    - {shape: cylinder, from: [7.25, 9.56, -4.16], to: [7.25, 9.56, 4.16], radius: 0.1, sides: 6, colour: "#4a301c",
       floats: false, collides: false}
    - shape: loft
      colour: "#f1e7cf"
      floats: false
      collides: false
      sections:
        - [[7.25, 9.56, -3.76], [7.25, 9.56, -2.07], [7.25, 9.56, 0], [7.25, 9.56, 2.07], [7.25, 9.56, 3.76],
           [7.22, 9.56, 3.76], [7.22, 9.56, 2.07], [7.22, 9.56, 0], [7.22, 9.56, -2.07], [7.22, 9.56, -3.76]]
        - [[7.57, 8.31, -3.88], [7.91, 8.35, -2.13], [8.05, 8.36, 0], [7.91, 8.35, 2.13], [7.57, 8.31, 3.88],
           [7.54, 8.31, 3.88], [7.88, 8.35, 2.13], [8.02, 8.36, 0], [7.88, 8.35, -2.13], [7.54, 8.31, -3.88]]
        - [[7.73, 6.86, -4.02], [8.23, 7.02, -2.21], [8.45, 7.09, 0], [8.23, 7.02, 2.21], [7.73, 6.86, 4.02],
           [7.7, 6.86, 4.02], [8.2, 7.02, 2.21], [8.42, 7.09, 0], [8.2, 7.02, -2.21], [7.7, 6.86, -4.02]]
        - [[7.56, 5.4, -4.16], [7.88, 5.78, -2.29], [8.01, 5.95, 0], [7.88, 5.78, 2.29], [7.56, 5.4, 4.16],
           [7.53, 5.4, 4.16], [7.85, 5.78, 2.29], [7.98, 5.95, 0], [7.85, 5.78, -2.29], [7.53, 5.4, -4.16]]
    - {shape: cylinder, from: [7.25, 13.32, -2.8], to: [7.25, 13.32, 2.8], radius: 0.1, sides: 6, colour: "#4a301c",
       floats: false, collides: false}
    - shape: loft
      colour: "#f1e7cf"
      floats: false
      collides: false
      sections:
        - [[7.25, 13.32, -2.4], [7.25, 13.32, -1.32], [7.25, 13.32, 0], [7.25, 13.32, 1.32], [7.25, 13.32, 2.4],
           [7.22, 13.32, 2.4], [7.22, 13.32, 1.32], [7.22, 13.32, 0], [7.22, 13.32, -1.32], [7.22, 13.32, -2.4]]
        - [[7.57, 12.36, -2.69], [7.91, 12.39, -1.48], [8.05, 12.41, 0], [7.91, 12.39, 1.48], [7.57, 12.36, 2.69],
           [7.54, 12.36, 2.69], [7.88, 12.39, 1.48], [8.02, 12.41, 0], [7.88, 12.39, -1.48], [7.54, 12.36, -2.69]]
        - [[7.73, 11.24, -3.02], [8.23, 11.4, -1.66], [8.45, 11.47, 0], [8.23, 11.4, 1.66], [7.73, 11.24, 3.02],
           [7.7, 11.24, 3.02], [8.2, 11.4, 1.66], [8.42, 11.47, 0], [8.2, 11.4, -1.66], [7.7, 11.24, -3.02]]
        - [[7.56, 10.12, -3.36], [7.88, 10.5, -1.85], [8.01, 10.67, 0], [7.88, 10.5, 1.85], [7.56, 10.12, 3.36],
           [7.53, 10.12, 3.36], [7.85, 10.5, 1.85], [7.98, 10.67, 0], [7.85, 10.5, -1.85], [7.53, 10.12, -3.36]]
    - {shape: cylinder, radius: 0.5, top_radius: 0.7, length: 0.5, sides: 10, position: [6.8, 9.96, 0], colour: "#3a2618",
       floats: false, collides: false}
    - {shape: cylinder, from: [5.5, 1.95, 3], to: [6.8, 9.86, 0.3], radius: 0.025, sides: 4, colour: "#2a2018", mirror: z,
       floats: false, collides: false}
    - {shape: cylinder, from: [6.2, 1.95, 2.86], to: [6.8, 9.86, 0.3], radius: 0.025, sides: 4, colour: "#2a2018", mirror: z,
       floats: false, collides: false}
    - {shape: cylinder, from: [6.9, 1.95, 2.72], to: [6.8, 9.86, 0.3], radius: 0.025, sides: 4, colour: "#2a2018", mirror: z,
       floats: false, collides: false}
    - {shape: cylinder, from: [16.4, 4.2, 0], to: [7, 14.2, 0], radius: 0.025, sides: 4, colour: "#2a2018",
       floats: false, collides: false}
    - {shape: cylinder, from: [7, 14.2, 0], to: [-2, 16.4, 0], radius: 0.025, sides: 4, colour: "#2a2018",
       floats: false, collides: false}
    - {shape: cylinder, from: [-2, 16.4, 0], to: [-10.5, 3.5, 2.68], radius: 0.025, sides: 4, colour: "#2a2018", mirror: z,
       floats: false, collides: false}
    # The jib and the flag.
    - {shape: convex, colour: "#b5362a", floats: false, collides: false,
       points: [[15.9, 4.6, 0], [9.6, 11.3, 0], [10.8, 4.4, 0.6], [12, 6.6, 0.7]]}
    - {shape: convex, colour: "#16161a", floats: false, collides: false,
       points: [[-2, 17.5, 0], [-2, 16.3, 0], [0.2, 17.35, 0.3], [0.2, 16.3, 0.3], [-1, 16.9, 0.17],
                [-1, 16.9, 0.11]]}
    - {shape: sphere, size: [0.46, 0.44, 0.16], position: [-0.95, 17.02, 0.14], sides: 8, colour: "#f4f0e6", floats: false, collides: false}
    - {shape: box, size: [0.95, 0.08, 0.22], rotation: [0, -8, 20], position: [-0.95, 16.6, 0.14], colour: "#f4f0e6",
       floats: false, collides: false}
    - {shape: box, size: [0.95, 0.08, 0.22], rotation: [0, -8, -20], position: [-0.95, 16.6, 0.14], colour: "#f4f0e6",
       floats: false, collides: false}

  chest:
    - {shape: box, size: [0.6, 0.56, 0.86], visible: false}
    - {shape: box, size: [0.6, 0.38, 0.86], position: [0, -0.09, 0], colour: "#7a2a1c", floats: false, collides: false}
    - {shape: cylinder, radius: 0.3, length: 0.85, scale: [1, 1, 0.7], rotation: [90, 0, 0], position: [0, 0.1, 0],
       colour: "#963722", floats: false, collides: false}
    - {shape: cylinder, radius: 0.315, length: 0.09, scale: [1, 1, 0.7], rotation: [90, 0, 0], position: [0, 0.1, 0.28],
       colour: "#f2c23c", mirror: z, floats: false, collides: false}
    - {shape: box, size: [0.63, 0.4, 0.09], position: [0, -0.09, 0.28], colour: "#f2c23c", mirror: z, floats: false, collides: false}
    - {shape: box, size: [0.66, 0.16, 0.12], position: [0, 0.06, 0], colour: "#f2c23c", floats: false, collides: false}

  island:
    - {shape: sphere, size: [70, 9, 46], sides: 14, position: [0, -2.4, 0], colour: "#e3d0a0"}
    - {shape: sphere, size: [44, 15, 27], sides: 11, position: [-3, -1, 0], colour: "#4f8a3c"}
    - {shape: cylinder, radius: 11, top_radius: 2.5, length: 19, sides: 7, rotation: [4, 0, 7], position: [-8, 10, -1],
       colour: "#77736a"}
    - {shape: cylinder, radius: 7, top_radius: 1.5, length: 11, sides: 6, rotation: [0, 20, -9], position: [2, 8, 3],
       colour: "#857f72"}
    - {shape: cylinder, from: [19, 0, -9], to: [21, 9, -10], radius: 0.45, top_radius: 0.25, sides: 6, colour: "#6b5030",
       repeat: {count: 5, turn: [0, -32, 0]}, collides: false}
    - {shape: cylinder, radius: 4, top_radius: 0, length: 1.8, sides: 7, position: [21, 9.2, -10], colour: "#2f7434",
       repeat: {count: 5, turn: [0, -32, 0]}, collides: false}
