# Four shards of a workload, as an Indexed Job. The claim must be one that all pods can write at once (ReadWriteMany).
apiVersion: batch/v1
kind: Job
metadata: {name: load}
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4          # All at once, or the rates would not add up.
  backoffLimitPerIndex: 0 # A pod that fails is not retried, and the others finish.
  template:
    spec:
      restartPolicy: Never
      securityContext: {runAsNonRoot: true, fsGroup: 65534}
      containers:
        - name: pdrun
          image: your-image
          command: [sh, -c]
          args:
            - exec sh shard.sh "$JOB_COMPLETION_INDEX/4" "/results/$JOB_UID" load.yaml base_url=http://shop:8080
          env:
            - name: JOB_UID
              valueFrom: {fieldRef: {fieldPath: "metadata.labels['batch.kubernetes.io/controller-uid']"}}
          volumeMounts: [{name: results, mountPath: /results}]
      volumes: [{name: results, persistentVolumeClaim: {claimName: results}}]
