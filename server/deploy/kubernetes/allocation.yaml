# Reserves a slot on an allocated server that has free capacity if there is one, and otherwise on a ready server.
apiVersion: allocation.agones.dev/v1
kind: GameServerAllocation
spec:
  scheduling: Packed
  selectors:
    - matchLabels: {agones.dev/fleet: tidewire}
      matchExpressions: [{key: tidewire/allocatable, operator: In, values: ["true"]}]
      gameServerState: Allocated
      counters:
        players: {minAvailable: 4} # the margin is for players who connect after their reservation has expired
    - matchLabels: {agones.dev/fleet: tidewire}
      matchExpressions: [{key: tidewire/allocatable, operator: In, values: ["true"]}]
      gameServerState: Ready
  counters:
    players: {action: Increment, amount: 1}
