apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: levee
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: levee
  minReplicas: 2
  # Every pod holds MySQL connections, and every write waits for every pod.
  maxReplicas: 8
  metrics:
    - type: Resource
      resource:
        name: cpu
        target:
          type: Utilization
          averageUtilization: 80
  behavior:
    # A pod takes its warm cache with it, so they go slowly.
    scaleDown:
      stabilizationWindowSeconds: 600
      policies:
        - type: Pods
          value: 1
          periodSeconds: 120
