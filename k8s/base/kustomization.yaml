# Levee alone. An overlay adds the addresses of MySQL and Redis, and the identity provider.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - deployment.yaml
  - service.yaml
  - disruption-budget.yaml
  - autoscaler.yaml
  - network-policy.yaml
labels:
  - pairs:
      app.kubernetes.io/name: levee
    includeSelectors: false
configMapGenerator:
  - name: levee
    literals:
      - LEVEE_MYSQL_USER=levee
      - QUARKUS_LOG_CONSOLE_JSON_ENABLED=true
      # A stopping pod serves on for this long, while load balancers learn that it is going.
      - QUARKUS_SHUTDOWN_DELAY=10s
