schools:
  - {count: 200, position: [10, -2, 0], radius: 15, length: 0.3, speed: 0.8, colour: "#b0c4d8", texture: plain}
