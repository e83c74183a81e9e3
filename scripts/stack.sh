# shellcheck shell=bash
# Runs MySQL, Redis and Levee pods on loopback, and stops them when the calling script exits.
#
#   source scripts/stack.sh
#   stack_open "$folder"                       data and logs go here, and are kept
#   stack_start_mysql; stack_start_redis; stack_make_key
#   STACK_PREFIX="taskset -c 0" LEVEE_CACHE_TTL=5s stack_start_pod a
#   curl -H "Authorization: Bearer $(stack_token root admin)" "$(stack_url a)/v1/admin/status"
#
# Servers take a free port unless given one, and keep it when started again after stack_stop.
#
#   STACK_PREFIX        words to put before a server's command
#   STACK_JAVA_OPTIONS  options for a pod's JVM or native executable, such as -Xmx256m
#   LEVEE_APP           the jar or native executable (default: target/quarkus-app/quarkus-run.jar)

STACK_ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
STACK_ISSUER=https://levee.localhost
stack_started=()

stack_fail() {
  echo "$*" >&2
  exit 1
}

# stack_require PROGRAM...
stack_require() {
  local program missing=
  for program; do
    command -v "$program" >/dev/null || missing+=" $program"
  done
  [[ -z $missing ]] || stack_fail "Install these programs, or put them on the PATH:$missing"
}

# stack_open [FOLDER]: without a folder, uses a temporary one and removes it on exit.
# Takes over the EXIT trap: a script that sets its own must call stack_close from it.
stack_open() {
  stack_require curl openssl
  STACK_BIN=$("$STACK_ROOT/scripts/tools") || exit
  stack_temporary=
  [[ -n ${1:-} ]] || stack_temporary=$(mktemp -d)
  mkdir -p "${1:-$stack_temporary}"
  STACK_DIR=$(cd "${1:-$stack_temporary}" && pwd)
  chmod 700 "$STACK_DIR"
  stack_require_idle_folder
  rm -f "$STACK_DIR"/*.pid "$STACK_DIR"/*.port
  trap stack_close EXIT
  trap 'exit 129' HUP
  trap 'exit 130' INT
  trap 'exit 143' TERM
}

# A process id alone proves nothing after a reboot, so the port must be open too.
stack_require_idle_folder() {
  local file name running=
  for file in "$STACK_DIR"/*.port; do
    name=$(basename "$file" .port)
    if stack_is_running "$name" && stack_is_listening "$(stack_port "$name")"; then
      running+=" $(stack_pid "$name")"
    fi
  done
  [[ -z $running ]] || stack_fail "Another run is using $STACK_DIR. Stop it, or what it left behind: kill$running"
}

# Stops in reverse order, so that pods can leave the member list while MySQL is still there.
stack_close() {
  local index
  trap '' INT TERM HUP
  for ((index = ${#stack_started[@]} - 1; index >= 0; index--)); do
    stack_stop "${stack_started[index]}"
  done
  [[ -z $stack_temporary ]] || rm -rf "$stack_temporary"
}

stack_pid() { cat "$STACK_DIR/$1.pid"; }
stack_port() { cat "$STACK_DIR/$1.port"; }
stack_url() { echo "http://127.0.0.1:$(stack_port "$1")"; }
stack_management_url() { stack_url "$1-management"; }
stack_is_running() { [[ -f $STACK_DIR/$1.pid ]] && kill -0 "$(stack_pid "$1")" 2>/dev/null; }
stack_is_listening() { (: <>"/dev/tcp/127.0.0.1/$1") 2>/dev/null; }

# Stays below the range that the kernel gives to outgoing connections.
stack_free_port() {
  local port
  while port=$((20000 + RANDOM % 12000)); do
    stack_is_listening "$port" || grep -qsx "$port" "$STACK_DIR"/*.port || break
  done
  echo "$port"
}

# stack_claim_port NAME [PORT]: prints PORT, else the port that NAME had before, else a free one.
stack_claim_port() {
  local port=${2:-$(stack_port "$1" 2>/dev/null || stack_free_port)}
  [[ $port =~ ^[1-9][0-9]{0,4}$ && $port -le 65535 ]] || stack_fail "'$port' is not a port number."
  ! stack_is_listening "$port" || stack_fail "Port $port is in use. Stop what listens there, or choose another."
  echo "$port" | tee "$STACK_DIR/$1.port"
}

# stack_spawn NAME COMMAND...: runs it in the background, with its output in NAME.log.
stack_spawn() {
  local name=$1
  shift
  # A process group of its own keeps Ctrl-C from it, and leaves the order of stopping to stack_close.
  set -m
  # shellcheck disable=SC2086 # a list of words
  ${STACK_PREFIX:-} "$@" </dev/null >>"$STACK_DIR/$name.log" 2>&1 &
  set +m
  echo $! >"$STACK_DIR/$name.pid"
  disown $!
  stack_started+=("$name")
}

# stack_await NAME COMMAND...: waits up to two minutes for COMMAND to succeed, while NAME lives.
stack_await() {
  local name=$1 deadline=$((SECONDS + 120))
  shift
  until "$@" &>/dev/null; do
    if ! stack_is_running "$name" || ((SECONDS > deadline)); then
      tail -n 20 "$STACK_DIR/$name.log" >&2
      stack_fail "Gave up waiting for $name. Above is the end of its log."
    fi
    sleep 0.1
  done
}

# stack_stop NAME [SIGNAL]: kills it if it has not gone 30 seconds after the signal.
stack_stop() {
  local pid deadline=$((SECONDS + 30))
  if stack_is_running "$1"; then
    pid=$(stack_pid "$1")
    kill "-${2:-TERM}" -- "-$pid" 2>/dev/null || true
    kill -CONT -- "-$pid" 2>/dev/null || true
    while stack_is_running "$1"; do
      ((SECONDS < deadline)) || kill -KILL -- "-$pid" 2>/dev/null || true
      sleep 0.05
    done
  fi
  rm -f "$STACK_DIR/$1.pid"
}

# stack_secret NAME: prints a random password, the same one for as long as the folder is kept.
stack_secret() {
  [[ -s $STACK_DIR/$1.secret ]] || openssl rand -hex 16 >"$STACK_DIR/$1.secret"
  cat "$STACK_DIR/$1.secret"
}

# stack_start_mysql [PORT [MYSQLD_OPTION...]]: exports LEVEE_MYSQL_*. Durability is MySQL's default:
# the redo log and the binary log are both synced at each commit.
stack_start_mysql() {
  local port options=(--no-defaults "--datadir=$STACK_DIR/mysql")
  port=$(stack_claim_port mysql "${1:-}") || exit
  ((EUID != 0)) || options+=(--user=root)
  LEVEE_MYSQL_PASSWORD=$(stack_secret mysql-levee)
  export LEVEE_MYSQL_URL=mysql://127.0.0.1:$port/levee LEVEE_MYSQL_USER=levee LEVEE_MYSQL_PASSWORD
  if [[ ! -d $STACK_DIR/mysql ]]; then
    # MySQL cannot use a folder whose initialisation was interrupted, so it is moved into place when whole.
    rm -rf "$STACK_DIR/mysql.new"
    "$STACK_BIN/mysqld" "${options[@]}" "--datadir=$STACK_DIR/mysql.new" --initialize-insecure \
      >>"$STACK_DIR/mysql.log" 2>&1 || stack_fail "MySQL could not make its files: $(tail -n 5 "$STACK_DIR/mysql.log")"
    mv "$STACK_DIR/mysql.new" "$STACK_DIR/mysql"
  fi
  cat >"$STACK_DIR/accounts.sql" <<SQL
ALTER USER root@localhost IDENTIFIED BY '$(stack_secret mysql-root)';
CREATE DATABASE IF NOT EXISTS levee;
CREATE USER IF NOT EXISTS levee IDENTIFIED BY '$LEVEE_MYSQL_PASSWORD';
GRANT SELECT, INSERT, UPDATE, DELETE, CREATE, ALTER, INDEX, REFERENCES, TRIGGER, CREATE ROUTINE, EXECUTE
  ON levee.* TO levee;
SQL
  # The socket's path is relative to the data folder, since an absolute one may be too long.
  stack_spawn mysql "$STACK_BIN/mysqld" "${options[@]}" --bind-address=127.0.0.1 "--port=$port" --mysqlx=OFF \
    --socket=mysql.sock "--init-file=$STACK_DIR/accounts.sql" --log-bin-trust-function-creators=ON \
    --max-connections=500 "${@:2}"
  stack_await mysql stack_sql -e 'SELECT 1'
}

# stack_sql [MYSQL_OPTION...]: the client, as root in the database levee, printing bare values.
stack_sql() {
  MYSQL_PWD=$(stack_secret mysql-root) "$STACK_BIN/mysql" --no-defaults --host=127.0.0.1 "--port=$(stack_port mysql)" \
    --user=root --database=levee --default-character-set=utf8mb4 --batch --skip-column-names "$@"
}

# stack_start_redis [PORT [REDIS_OPTION...]]: exports LEVEE_REDIS_URL.
stack_start_redis() {
  local port
  port=$(stack_claim_port redis "${1:-}") || exit
  export LEVEE_REDIS_URL=redis://127.0.0.1:$port
  mkdir -p "$STACK_DIR/redis"
  stack_spawn redis "$STACK_BIN/redis-server" --bind 127.0.0.1 --port "$port" --dir "$STACK_DIR/redis" \
    --save '' --appendonly yes --maxmemory 1gb --maxmemory-policy allkeys-lru "${@:2}"
  stack_await redis stack_redis -e ping
}

stack_redis() { "$STACK_BIN/redis-cli" -p "$(stack_port redis)" "$@"; }

# Makes a fresh signing key, and exports MP_JWT_VERIFY_*.
stack_make_key() {
  openssl genrsa -out "$STACK_DIR/signing-key.pem" 2048 2>/dev/null
  openssl rsa -in "$STACK_DIR/signing-key.pem" -pubout -out "$STACK_DIR/public-key.pem" 2>/dev/null
  export MP_JWT_VERIFY_PUBLICKEY_LOCATION=$STACK_DIR/public-key.pem MP_JWT_VERIFY_ISSUER=$STACK_ISSUER
}

# stack_token SUBJECT [GROUP]: prints a token that lasts a day.
stack_token() { "$STACK_ROOT/scripts/token" "$STACK_DIR/signing-key.pem" "$@"; }

# stack_start_pod NAME [PORT [MANAGEMENT_PORT]]: returns once the pod is ready. It inherits the environment.
stack_start_pod() {
  local app=${LEVEE_APP:-$STACK_ROOT/target/quarkus-app/quarkus-run.jar} port management command
  [[ -f $app ]] || stack_fail "$app is missing. Build it with: mvn -DskipTests package"
  port=$(stack_claim_port "$1" "${2:-}") || exit
  management=$(stack_claim_port "$1-management" "${3:-}") || exit
  # shellcheck disable=SC2206 # a list of words
  if [[ $app == *.jar ]]; then
    command=("${JAVA_HOME:+$JAVA_HOME/bin/}java" ${STACK_JAVA_OPTIONS:-} -jar "$app")
  else
    command=("$app" ${STACK_JAVA_OPTIONS:-})
  fi
  stack_spawn "$1" env QUARKUS_HTTP_HOST=127.0.0.1 "QUARKUS_HTTP_PORT=$port" \
    QUARKUS_MANAGEMENT_HOST=127.0.0.1 "QUARKUS_MANAGEMENT_PORT=$management" "${command[@]}"
  stack_await "$1" curl --fail --noproxy '*' --max-time 2 "http://127.0.0.1:$management/q/health/ready"
}
