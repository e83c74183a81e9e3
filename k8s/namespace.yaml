# Apart from the overlays, since the Secret must go in first, and deleting an overlay must not take the volumes.
apiVersion: v1
kind: Namespace
metadata:
  name: levee
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
