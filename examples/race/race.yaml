# A swimming race round three buoys.
game: race
rules: {near: 2.5}
water:
  sea: {height: 0.6}
kinds:
  buoy: {radius: 0.6, float: point, colour: "#f05a1e"}
bodies:
  - {name: buoy, kind: buoy, position: [20, 0, 0]}
  - {name: buoy, kind: buoy, position: [20, 0, 15]}
  - {name: buoy, kind: buoy, position: [0, 0, 8]}
