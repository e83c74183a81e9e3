# Levee with one MySQL and three Redis servers under Sentinel. Replace the image.
# It refers to the Secret "levee" (mysql-password, mysql-root-password, redis-password, public-key.pem).
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: levee
resources:
  - ../../base
  - mysql.yaml
  - redis.yaml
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
      - LEVEE_MYSQL_URL=mysql://levee-mysql:3306/levee
      - LEVEE_REDIS_MODE=sentinel
      - LEVEE_REDIS_MASTER=levee
      - MP_JWT_VERIFY_ISSUER=https://levee.localhost
      - MP_JWT_VERIFY_PUBLICKEY_LOCATION=/etc/levee/keys/public-key.pem
  - name: levee-redis
    files:
      - redis/redis.conf
      - redis/sentinel.conf
      - redis/start.sh
