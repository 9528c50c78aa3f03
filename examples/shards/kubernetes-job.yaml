# Four pods each score a part of the mutants. Replace the image with one that has Rust, `mutate` and your
# project at /project, and the claim with one that all pods can write to.
#
#   kubectl apply -f kubernetes-job.yaml && kubectl wait --for=condition=complete --timeout=2h job/mutate
#
# Then, wherever the volume is mounted:
#
#   mutate combine /results/shard-* --out /results/whole --min-score 80
apiVersion: batch/v1
kind: Job
metadata:
  name: mutate
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  backoffLimit: 4
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: mutate
          image: your-project-with-mutate
          workingDir: /project
          command:
            - sh
            - -c
            - exec mutate --shard auto --min-score 0 --out "/results/shard-$JOB_COMPLETION_INDEX"
          env:
            # Kubernetes tells a pod its index but not the total. Keep this equal to `completions`.
            - name: JOB_COMPLETIONS
              value: "4"
          resources:
            requests: { cpu: "2", memory: 4Gi }
            limits: { cpu: "2" }
          volumeMounts:
            - { name: results, mountPath: /results }
      volumes:
        - name: results
          persistentVolumeClaim:
            claimName: mutate-results
