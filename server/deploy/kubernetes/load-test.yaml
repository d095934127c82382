# Four pods of bots against one game server. Each prints its report as the last line of its log, and
# docs/load-testing.md shows how to merge them.
apiVersion: batch/v1
kind: Job
metadata:
  name: tidewire-load-test
spec:
  completions: 4
  parallelism: 4
  completionMode: Indexed
  backoffLimitPerIndex: 0 # a pod that fails is a result: it is not run again, and the others finish
  activeDeadlineSeconds: 600
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        fsGroup: 7654
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: bots
          image: tidewire-server:0.1.0 # replace with the image that you pushed
          command: [tidewire-bots]
          args: [--count, "250", --behaviour, swim, --ramp-up, "10", --seconds, "120", --seed, $(INDEX), --json]
          env:
            - name: TIDEWIRE_ADDRESS
              valueFrom: {configMapKeyRef: {name: tidewire-load-test, key: address}}
            - name: INDEX
              valueFrom: {fieldRef: {fieldPath: "metadata.annotations['batch.kubernetes.io/job-completion-index']"}}
            - {name: TIDEWIRE_KEY_FILE, value: /etc/tidewire/key}
          resources:
            requests: {cpu: "1", memory: 256Mi}
            limits: {memory: 1Gi} # and none on CPU, since throttled bots cannot keep up
          securityContext:
            runAsNonRoot: true
            runAsUser: 7654
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: key, mountPath: /etc/tidewire, readOnly: true}
      volumes:
        - name: key
          secret: {secretName: tidewire-key, defaultMode: 288} # octal 440
