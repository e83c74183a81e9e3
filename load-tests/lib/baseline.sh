# shellcheck shell=bash
# Builds and starts the Spring Boot baseline, on the MySQL, Redis and key of scripts/stack.sh.

BASELINE_JAR=$STACK_ROOT/load-tests/baseline/target/baseline.jar
JAVA=${JAVA_HOME:+$JAVA_HOME/bin/}java

baseline_build() {
  local version source=$STACK_ROOT/load-tests/baseline
  version=$("$JAVA" -XshowSettings:properties -version 2>&1 | awk '$1 == "java.specification.version" { print $3 }')
  ((version >= 21)) || stack_fail "The baseline runs on virtual threads. Set JAVA_HOME to JDK 21 or later; 25 suits it best."
  if [[ ! -f $BASELINE_JAR || -n $(find "$source/pom.xml" "$source/src" -newer "$BASELINE_JAR") ]]; then
    stack_require mvn
    echo "Building the baseline" >&2
    mvn --quiet --batch-mode --file "$source/pom.xml" clean package >&2 || stack_fail "The baseline did not build."
  fi
}

# baseline_start NAME aside|redisson
baseline_start() {
  local port
  baseline_build
  port=$(stack_claim_port "$1") || exit
  stack_sql -e 'CREATE DATABASE IF NOT EXISTS baseline; GRANT ALL ON baseline.* TO levee'
  # shellcheck disable=SC2086 # a list of words
  SPRING_DATASOURCE_PASSWORD=$LEVEE_MYSQL_PASSWORD stack_spawn "$1" "$JAVA" ${STACK_JAVA_OPTIONS:-} -jar "$BASELINE_JAR" \
    "--server.port=$port" "--baseline.cache=$2" "--baseline.ttl=${LEVEE_CACHE_TTL:-1h}" \
    "--spring.datasource.url=jdbc:mysql://127.0.0.1:$(stack_port mysql)/baseline?sslMode=DISABLED&allowPublicKeyRetrieval=true" \
    "--spring.datasource.username=$LEVEE_MYSQL_USER" "--spring.data.redis.url=$LEVEE_REDIS_URL" \
    "--spring.security.oauth2.resourceserver.jwt.public-key-location=file:$MP_JWT_VERIFY_PUBLICKEY_LOCATION"
  stack_await "$1" stack_is_listening "$port"
}
