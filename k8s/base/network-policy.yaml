apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: levee
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: levee
  policyTypes: [Ingress]
  ingress:
    - ports:
        - port: http
    # The management port asks for no token. Probes and port-forward come from the node, and always pass.
    - ports:
        - port: management
      from:
        - podSelector: {}
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: monitoring
