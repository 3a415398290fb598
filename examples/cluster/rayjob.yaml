# A tournament on a Ray cluster that KubeRay 1.5.1 or later makes for it, and removes afterwards.
# The volume claim `arena-project` holds your project, and gets the run. Only the head mounts it.
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: arena
spec:
  entrypoint: >-
    env --chdir=/project
    orchestrate --bots mine,expert --seeds 10000 --workers 64 --out results/big
  shutdownAfterJobFinishes: true
  rayClusterSpec:
    rayVersion: "2.61.0" # as in the image
    authOptions:
      mode: token
    enableInTreeAutoscaling: true
    headGroupSpec:
      rayStartParams:
        num-cpus: "0" # its cores are for the driver
      template:
        spec:
          securityContext:
            fsGroup: 1000
          containers:
            - name: head
              image: REGISTRY/tinyhold-arena
              resources:
                limits: { cpu: "2", memory: 4Gi }
              volumeMounts:
                - { name: project, mountPath: /project }
          volumes:
            - name: project
              persistentVolumeClaim: { claimName: arena-project }
    workerGroupSpecs:
      - groupName: players
        replicas: 0
        minReplicas: 0
        maxReplicas: 8
        rayStartParams: {}
        template:
          spec:
            containers:
              - name: player
                image: REGISTRY/tinyhold-arena
                resources:
                  limits: { cpu: "8", memory: 16Gi }
