game: polo
rules: {goals: 3, fouls: yes}
look: {sun: {elevation: 12}, water_colour: "#14504a"}
splashes: [{time: 1}]
pull: {towards: [1, 2]}
bodies:
- &a {mass: "1e3", fixed: True}
- <<: [*a, {radius: 1}]
  density: 1_000
