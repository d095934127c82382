# The README's picture: crates in a swell, and something splashing among them. docs/gallery adds the splashes.
spawn: [5, -2.6]
spawn_radius: 0.1
water:
  sea: {height: 1.5, period: 5.2, direction: 165, seed: 3}
look: {sun: {direction: 326, elevation: 31}, water_colour: "#07425f", clarity: 11, haze: 0.12}
kinds:
  crate: {size: [1, 0.9, 1], density: 380, float: probes, texture: crate, colour: "#c2945a"}
bodies:
  - {kind: crate, position: [5.5, 0, 4.2], rotation: [0, 25, 0]}
  - {kind: crate, position: [11, 0, 6], rotation: [0, 60, 0]}
  - {kind: crate, position: [12, 0, -4.5], rotation: [0, 40, 0]}
  - {kind: crate, position: [16, 0, 2], rotation: [0, 15, 0]}
  - {kind: crate, position: [19, 0, -9], rotation: [0, 70, 0]}
  - {kind: crate, position: [22, 0, 11], rotation: [0, 35, 0]}
  - {kind: crate, position: [27, 0, -2], rotation: [0, 50, 0]}
  - {kind: crate, position: [36, 0, 7], rotation: [0, 10, 0]}
