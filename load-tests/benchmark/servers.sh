# shellcheck shell=bash
# Starts and seeds the servers that a run names, each when it is first needed, and moves them between cores.

shopt -s extglob

PRODUCTS=100000
USERS=10000
DEAL_ITEMS=10000
# Holds a tenth of the products: they get 55% of L1, and each weighs about 733 bytes.
SMALL_L1=13M

declare -A servers_done=()
SERVING=()

# once COMMAND...: runs it unless it has run with these words before.
once() {
  [[ -z ${servers_done[$*]:-} ]] || return 0
  servers_done[$*]=1
  local started=$SECONDS
  "$@"
  echo "${*#servers_} took $((SECONDS - started)) s" >&2
}

servers_open() {
  local cores
  IFS=, read -ra cores < <(awk '$1 == "Cpus_allowed_list:" { gsub("-", ",", $2); print $2 }' /proc/self/status)
  ((${#cores[@]} > 1)) || stack_fail "The benchmark needs two cores: one for the servers and one for the load."
  export SERVER_CORE=${cores[0]} LOAD_CORE=${cores[-1]}
  stack_open
  # Servers start and warm up on both cores, which is quicker, but size themselves for one.
  export STACK_JAVA_OPTIONS="-XX:ActiveProcessorCount=1 -Xms1g -Xmx1g ${STACK_JAVA_OPTIONS:-}"
  STACK_PREFIX="taskset -c $SERVER_CORE" stack_start_mysql '' --innodb-buffer-pool-size=1G --innodb-redo-log-capacity=1G
  STACK_PREFIX="taskset -c $SERVER_CORE" stack_start_redis
  stack_make_key
  LEVEE_TOKEN=$(stack_token bench admin) CHECKOUT_TOKEN=$(stack_token bench checkout)
  export LEVEE_TOKEN CHECKOUT_TOKEN USER_TOKENS=$STACK_DIR/user-tokens
}

# servers_pin CORES
servers_pin() {
  local name
  for name in "${SERVING[@]}"; do
    # A thread that ends meanwhile makes taskset fail.
    while stack_is_running "$name" && ! taskset --all-tasks --pid --cpu-list "$1" "$(stack_pid "$name")" &>/dev/null; do :; done
  done
}

# servers_need NAME
servers_need() {
  ! stack_is_running "$1" || return 0
  [[ ! -f $STACK_DIR/$1.pid ]] || stack_fail "$1 has died: $(tail -n 20 "$STACK_DIR/$1.log")"
  echo "Starting $1" >&2
  case $1 in
    nginx) servers_start_nginx ;;
    aside* | redisson*) baseline_start "$1" "${1%2}" ;;
    before*)
      stack_sql -e 'CREATE DATABASE IF NOT EXISTS earlier; GRANT ALL ON earlier.* TO levee'
      LEVEE_APP=$BEFORE_APP LEVEE_MYSQL_URL=${LEVEE_MYSQL_URL%/*}/earlier stack_start_pod "$1"
      ;;
    small) LEVEE_CACHE_MEMORY=$SMALL_L1 stack_start_pod "$1" ;;
    *) stack_start_pod "$1" ;;
  esac
  SERVING+=("$1")
}

servers_start_nginx() {
  local port kind nginx
  nginx=$(PATH=$PATH:/usr/sbin command -v nginx) || stack_require nginx
  port=$(stack_claim_port nginx) || exit
  cat >"$STACK_DIR/nginx.conf" <<CONF
daemon off;
master_process off;
pid nginx.lock;
events {}
http {
  access_log off;
  keepalive_requests 1000000000;
  $(for kind in client_body proxy fastcgi uwsgi scgi; do echo "${kind}_temp_path nginx-$kind;"; done)
  server {
    listen 127.0.0.1:$port;
    default_type application/json;
    return 200 '$(shop_products 1)';
  }
}
CONF
  stack_spawn nginx "$nginx" -p "$STACK_DIR" -c nginx.conf -e stderr
  stack_await nginx stack_is_listening "$port"
}

# servers_seed NAME WORKLOAD: gives the server the data that the workload needs, and fills its cache.
servers_seed() {
  local url shop=levee
  url=$(stack_url "$1")
  [[ $1 != @(aside*|redisson*) ]] || shop=baseline
  [[ $1 != before* ]] || shop=earlier
  case $1:$2 in
    nginx:*) return ;;
    # The baseline's reads never get past Redis, which servers_fill loads directly.
    @(aside|redisson):@(skewed|uniform|open)) ;;
    *) once servers_insert_products "$shop" ;;
  esac
  case $2 in
    users)
      once shop_import "$url" users "$USERS"
      once servers_mint_user_tokens
      ;;
    deals* | hot | spread | alone* | basket | cart) once servers_insert_stock "$shop" ;;&
    deals*) once servers_set_deals "$url" ;;
    skewed | uniform | open | several | category | mixed) once servers_fill "$1" ;;
  esac
}

# servers_insert_products DATABASE: one statement, which is quicker than an import and leaves no log to work off.
servers_insert_products() {
  {
    echo -n "INSERT INTO $1.products (id, name, description, category, price, currency) SELECT * FROM JSON_TABLE('["
    shop_products "$PRODUCTS" | paste --serial --delimiters ,
    echo "]', '\$[*]' COLUMNS (id TEXT PATH '\$.id', name TEXT PATH '\$.name', description TEXT PATH '\$.description',
      category TEXT PATH '\$.category', price INT PATH '\$.price', currency TEXT PATH '\$.currency')) AS generated_products"
  } | stack_sql --max-allowed-packet=64M
  # Levee shows what plain SQL wrote a second later.
  sleep 1
}

servers_insert_stock() {
  stack_sql -e "INSERT INTO $1.inventory (product_id, on_hand) SELECT id, 100000000 FROM $1.products"
}

servers_set_deals() {
  local start
  for start in $((EPOCHSECONDS / 7200 * 7200)) $((EPOCHSECONDS / 7200 * 7200 + 7200)); do
    echo "{\"items\":[$(seq --separator , --format '{"productId":"load-%.0f","price":500,"quantity":1000000}' "$DEAL_ITEMS")]}" |
      shop_put "$1/v1/deals/slots/$(date --utc --date "@$start" +%FT%TZ)"
  done
}

servers_mint_user_tokens() {
  "$JAVA" "$BENCHMARK/src/UserTokens.java" "$STACK_DIR/signing-key.pem" "$STACK_ISSUER" "$USERS" >"$USER_TOKENS"
}

servers_fill() {
  case $1 in
    aside*) once servers_fill_redis 'SET baseline:product:' ;;
    redisson*)
      once servers_fill_redis 'HSET baseline:products '
      measure_with_wrk "$1" fill 120
      ;;
    *) measure_with_wrk "$1" fill_in_batches 120 ;;
  esac
}

# servers_fill_redis COMMAND: sends the command, followed by the id and the JSON, for each product.
servers_fill_redis() {
  shop_products "$PRODUCTS" | awk -F '"' -v command="$1" '{ printf "%s%s \047%s\047\r\n", command, $4, $0 }' |
    stack_redis --pipe >/dev/null
}
