water:
  basin: {size: [30, 20], depth: 2}
  waves:
    - {length: 8, amplitude: 0.05, direction: 30, phase: 90, steepness: 0.5}
  ripples: {cell: 0.2, speed: 1.5, decay: 2}
gauges: [[0, 0], [10, 5]]
