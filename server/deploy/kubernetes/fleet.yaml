apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: tidewire
spec:
  # The autoscaler sets `replicas`. A value here would scale the fleet down on every apply.
  scheduling: Packed
  # Excludes the previous version's servers from allocation.yaml after an update, so that they empty and stop.
  allocationOverflow:
    labels: {tidewire/allocatable: "false"}
  template:
    metadata:
      labels: {tidewire/allocatable: "true"}
    spec:
      ports:
        - {name: game, portPolicy: Dynamic, containerPort: 7654, protocol: UDP}
      health: {initialDelaySeconds: 15, periodSeconds: 5, failureThreshold: 3}
      counters:
        players: {count: 0, capacity: 64}
      template:
        metadata:
          annotations: {prometheus.io/scrape: "true", prometheus.io/port: "7655"}
        spec:
          securityContext:
            fsGroup: 7654
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: server
              image: tidewire-server:0.1.0 # replace with the image that you pushed
              env:
                - {name: TIDEWIRE_SCENE, value: sea}
                - {name: TIDEWIRE_MAX_PLAYERS, value: "64"}
                - {name: TIDEWIRE_THREADS, value: "1"}
                - {name: TIDEWIRE_KEY_FILE, value: /etc/tidewire/key}
                - {name: TIDEWIRE_STOP_WHEN_EMPTY, value: "120"}
              resources:
                requests: {cpu: 250m, memory: 128Mi}
                limits: {memory: 512Mi} # and none on CPU, since throttling makes ticks late
              securityContext:
                runAsNonRoot: true
                runAsUser: 7654
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: key, mountPath: /etc/tidewire, readOnly: true}
                - {name: scratch, mountPath: /tmp}
          volumes:
            - name: key
              secret: {secretName: tidewire-key, defaultMode: 288} # octal 440
            - name: scratch
              emptyDir: {}
