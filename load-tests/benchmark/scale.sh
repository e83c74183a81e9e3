# shellcheck shell=bash
# How Levee grows with the catalog and with the number of pods. Each measurement prints a Markdown table.

scale_filter_is() {
  shop_call GET "$(stack_url "$1")/v1/admin/status" | grep -Eq "\"product\":\{[^}]*\"state\":\"$2\""
}

# A flush also empties the caches, so the reads keep to 1,000 products, which are soon loaded again.
scale_reads_during_rebuild() {
  local before during PRODUCTS=1000
  measure_warm catalog "$1:skewed"
  servers_pin "$SERVER_CORE"
  read -r before _ < <(measure "$1:skewed" "$RUN_SECONDS")
  shop_call POST "$(stack_url "$1")/v1/admin/flush" >/dev/null
  read -r during _ < <(measure "$1:skewed" 1)
  scale_filter_is "$1" building || during+=" (the rebuild ended within the second)"
  printf '| Reads a second, filter built | %.0f |\n| Reads a second, filter being rebuilt | %s |\n' "$before" "$during"
}

# scale_catalog PRODUCTS: starts from an empty database, and leaves one.
scale_catalog() {
  local started ready rate passed
  scale_empty_shop
  printf '\n| %d products | |\n|---|--:|\n' "$1"
  servers_need levee
  started=$(clock_milliseconds)
  shop_import "$(stack_url levee)" products "$1"
  echo "| Products imported a second | $(($1 * 1000 / ($(clock_milliseconds) - started))) |"
  stack_stop levee

  started=$(clock_milliseconds)
  STACK_JAVA_OPTIONS='-XX:ActiveProcessorCount=1 -Xmx256m' servers_need levee
  ready=$(clock_milliseconds)
  stack_await levee scale_filter_is levee ready
  echo "| Time to ready | $((ready - started)) ms |"
  echo "| Time to a built filter | $(($(clock_milliseconds) - started)) ms |"
  awk '$1 == "VmRSS:" { printf "| Resident memory with the filter built | %d MB |\n", $2 / 1024 }' "/proc/$(stack_pid levee)/status"

  read -r rate _ _ passed < <(measure levee:filtered 15)
  echo "| Unknown ids that passed the filter | $passed of $((${rate%.*} * 15 + passed)) |"
  scale_reads_during_rebuild levee
  scale_empty_shop
}

scale_empty_shop() {
  local name
  for name in "${SERVING[@]}"; do stack_stop "$name"; done
  stack_sql -e 'DROP DATABASE levee; CREATE DATABASE levee'
  stack_redis flushall >/dev/null
}

scale_pods() {
  local pods pod statements median p99 PRODUCTS=1000
  scale_empty_shop
  printf "\n| Pods | Write, median | Write, p99 | MySQL's statements a second, idle |\n|--:|--:|--:|--:|\n"
  for pods in 1 2 4 8; do
    servers_pin "$SERVER_CORE,$LOAD_CORE"
    for ((pod = 1; pod <= pods; pod++)); do
      STACK_JAVA_OPTIONS='-XX:ActiveProcessorCount=1 -Xmx256m' servers_need "pod$pod"
    done
    ((pods > 1)) || shop_import "$(stack_url pod1)" products "$PRODUCTS"
    measure_warm pods pod1:write
    servers_pin "$SERVER_CORE"
    read -r _ median p99 _ < <(measure pod1:write "$RUN_SECONDS")
    sleep 2
    statements=$(measure_statements)
    sleep "$RUN_SECONDS"
    printf '| %d | %.1f ms | %.1f ms | %d |\n' "$pods" "$median" "$p99" $((($(measure_statements) - statements) / RUN_SECONDS))
  done
}
