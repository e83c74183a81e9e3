# Levee, MySQL, Redis and a demo shop, for a trial: docker compose up --build
# The data, the passwords and the signing key are kept until: docker compose down --volumes
name: levee

x-script: &script
  # This image has the bash, curl and openssl that the scripts need, and is pulled anyway.
  image: mysql:8.4
  init: true
  volumes:
    - ./scripts:/scripts:ro
    - secrets:/secrets

services:
  secrets:
    <<: *script
    entrypoint:
      - bash
      - -ec
      - |
        cd /secrets
        [[ ! -s public-key.pem ]] || exit 0
        openssl rand -hex 16 >mysql-password
        openssl genrsa -out signing-key.pem 2048
        openssl rsa -in signing-key.pem -pubout -out public-key.pem
        chmod 644 mysql-password public-key.pem

  mysql:
    image: mysql:8.4
    command: [--log-bin-trust-function-creators=ON]
    environment:
      MYSQL_DATABASE: levee
      MYSQL_USER: levee
      MYSQL_PASSWORD_FILE: /secrets/mysql-password
      MYSQL_RANDOM_ROOT_PASSWORD: "yes"
      MYSQL_ROOT_HOST: localhost
    volumes:
      - mysql:/var/lib/mysql
      - secrets:/secrets:ro
    healthcheck:
      test: [CMD, mysqladmin, ping, --host=127.0.0.1]
      interval: 2s
      retries: 90
    depends_on:
      secrets:
        condition: service_completed_successfully

  redis:
    image: redis:8
    command: [redis-server, --appendonly, "yes", --maxmemory, 256mb, --maxmemory-policy, allkeys-lru]
    volumes:
      - redis:/data

  levee:
    build:
      context: .
      dockerfile: src/main/docker/Dockerfile.jvm
    entrypoint: [sh, -c, 'LEVEE_MYSQL_PASSWORD=$$(cat /secrets/mysql-password) exec java -jar /app/quarkus-run.jar']
    environment:
      LEVEE_MYSQL_URL: mysql://mysql:3306/levee
      LEVEE_MYSQL_USER: levee
      LEVEE_REDIS_URL: redis://redis:6379
      LEVEE_SWAGGER_UI: "true"
      LEVEE_CORS_ORIGINS: http://127.0.0.1:${QUARKUS_MANAGEMENT_PORT:-9000}
      QUARKUS_SMALLRYE_OPENAPI_SERVERS: http://127.0.0.1:${QUARKUS_HTTP_PORT:-8080}
      MP_JWT_VERIFY_ISSUER: https://levee.localhost
      MP_JWT_VERIFY_PUBLICKEY_LOCATION: /secrets/public-key.pem
    ports:
      - 127.0.0.1:${QUARKUS_HTTP_PORT:-8080}:8080
      - 127.0.0.1:${QUARKUS_MANAGEMENT_PORT:-9000}:9000
    volumes:
      - secrets:/secrets:ro
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    mem_limit: 768m
    depends_on:
      mysql:
        condition: service_healthy
      redis:
        condition: service_started

  demo:
    <<: *script
    entrypoint:
      - bash
      - /scripts/demo
      - /secrets
      - http://levee:8080
      - http://127.0.0.1:${QUARKUS_MANAGEMENT_PORT:-9000}
      - http://127.0.0.1:${QUARKUS_HTTP_PORT:-8080}
    depends_on: [levee]

volumes:
  mysql:
  redis:
  secrets:
