water:
  sea: {height: 0.8, period: 5, direction: 20, spread: 25, peakedness: 2, waves: 48, seed: 7}
weather:
  - {time: 60, seconds: 30, sea: {wind: 14, direction: 60}}
  - {time: 300, scale: 0.5}
