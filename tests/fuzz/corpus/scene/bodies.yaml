kinds:
  buoy: {shape: capsule, radius: 0.3, length: 1, mass: 120, centre_of_mass: [0, -0.5, 0], colour: [230, 60, 40]}
bodies:
  - {kind: buoy, position: [8, 0, 0], name: port}
  - {kind: buoy, position: [8, 0, 6], colour: "#30a050", angular_damping: 0.2}
  - {size: [4, 0.4, 3], float: probes, probes: [3, 3], probes_per_tick: 3, position: [-8, 0, 0]}
  - {size: [6, 1, 2], float: plane, fit: corners, push: 0.5, top_speed: 5, turn_rate: 30, position: [0, 0, -10]}
  - {size: [0.3, 0.01, 0.2], float: point, texture: leaf, grid: {count: [10, 10], pitch: 1.5}, position: [0, 0, 20]}
  - {size: [10, 0.5, 4], fixed: true, friction: 0.1, rotation: [0, 0, 20], position: [20, 1, 0]}
  - {position: [23, 4, 0], velocity: [-1, 0, 0], spin: [0, 90, 0], drag: 1, added_mass: 0.5, restitution: 0.3}
