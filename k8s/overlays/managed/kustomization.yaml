# Levee on a provider's MySQL and Redis, over TLS. Replace the image and the example.com addresses.
# It refers to the Secret "levee" (mysql-password, redis-url) and the ConfigMap "levee-ca" (mysql.pem, redis.pem).
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: levee
resources:
  - ../../base
images:
  - name: levee
    newName: registry.example.com/levee
    newTag: 0.1.0
patches:
  - path: levee.yaml
configMapGenerator:
  - name: levee
    behavior: merge
    literals:
      - LEVEE_MYSQL_URL=mysql://writer.mysql.example.com:3306/levee
      - LEVEE_MYSQL_TLS=true
      - LEVEE_MYSQL_CA=/etc/levee/ca/mysql.pem
      - LEVEE_REDIS_MODE=standalone
      - LEVEE_REDIS_CA=/etc/levee/ca/redis.pem
      - MP_JWT_VERIFY_ISSUER=https://id.example.com
      - MP_JWT_VERIFY_PUBLICKEY_LOCATION=https://id.example.com/.well-known/jwks.json
