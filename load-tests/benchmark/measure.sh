# shellcheck shell=bash
# Warms and measures one run, which is written server[,server]:workload[+background workload].

# measure_with_wrk SERVER[,SERVER] WORKLOAD SECONDS: prints rate, median, p99 and unexpected answers.
measure_with_wrk() {
  local name ports=() connections
  for name in ${1//,/ }; do ports+=("$(stack_port "$name")"); done
  case $2 in
    hot | spread) connections=256 ;;
    write | alone | basket | cart) connections=1 ;;
    buyers | fill_in_batches) connections=4 ;;
    *) connections=64 ;;
  esac
  PORTS=${ports[*]} taskset -c "$LOAD_CORE" wrk --threads "${#ports[@]}" --connections "$connections" --duration "$3s" \
    --timeout 10s --script "$BENCHMARK/workloads.lua" "http://127.0.0.1:${ports[0]}" -- "$2" "$PRODUCTS" "$SRANDOM" |
    sed -n 's/^result //p'
}

# measure RUN SECONDS: prints as measure_with_wrk does.
measure() {
  local servers=${1%:*} workload=${1#*:} rate unexpected
  case $workload in
    open)
      # Twice as long, so that the tail includes chores that come only every few seconds.
      taskset -c "$LOAD_CORE" "$JAVA" -XX:TieredStopAtLevel=1 -Xmn512m -cp "$STACK_DIR/classes" OpenLoop \
        "$(stack_port "$servers")" "$OPEN_RATE" $((2 * $2)) "$PRODUCTS"
      ;;
    *+*)
      measure_with_wrk "$servers" "${workload#*+}" "$2" >"$STACK_DIR/background" &
      measure_with_wrk "$servers" "${workload%+*}" "$2"
      wait $!
      read -r rate _ _ unexpected <"$STACK_DIR/background"
      echo "  in the background: $rate ${workload#*+} a second, $unexpected unexpected" >&2
      ;;
    *) measure_with_wrk "$servers" "$workload" "$2" ;;
  esac
}

# measure_compiler_ticks SERVER[,SERVER]: the processor time of their JIT compilers, in hundredths of a second.
measure_compiler_ticks() {
  local name
  for name in ${1//,/ }; do cat "/proc/$(stack_pid "$name")"/task/*/stat 2>/dev/null || true; done |
    awk '/\(C[12] CompilerThre\)/ { ticks += $15 + $16 } END { print ticks + 0 }'
}

# The optimising compiler takes up a method only after many thousands of calls. Each workload counts
# for itself: a thousand batched writes call the code of a batch only a few times.
WARM_ANSWERS=40000

# measure_warm RUN: runs it until it has got WARM_ANSWERS, and the compilers work for less than a
# twentieth of the time.
measure_warm() {
  local before after rate answered=0 started=$SECONDS servers=${1%:*}
  after=$(measure_compiler_ticks "$servers")
  while ((SECONDS - started < WARM_LIMIT)); do
    before=$after
    read -r rate _ <<<"$(measure "${1/:open/:skewed}" 2 2>/dev/null)"
    answered=$((answered + ${rate%.*} * 2))
    after=$(measure_compiler_ticks "$servers")
    ((after - before >= 10 || answered < WARM_ANSWERS)) || break
  done
  echo "Warmed $1 for $((SECONDS - started)) s, up to $rate a second" >&2
}

measure_statements() { stack_sql -e "SHOW GLOBAL STATUS LIKE 'Questions'" | cut -f 2; }

measure_backend_calls() {
  echo $(($(measure_statements) + $(stack_redis info stats | tr -d '\r' | sed -n 's/^total_commands_processed://p')))
}

# measure_round STAGE ROUND RUN: adds a line to the results.
measure_round() {
  local calls figures
  calls=$(measure_backend_calls)
  figures=$(measure "$3" "$RUN_SECONDS")
  [[ -n $figures ]] || stack_fail "$3 gave no result."
  echo "$* $figures $(($(measure_backend_calls) - calls))" |
    awk -v seconds="$RUN_SECONDS" '{ $8 = sprintf("%.2f", $4 ? $8 * 1000 / ($4 * seconds) : 0); print }' | tee -a "$OUT/runs.txt" >&2
  # What a write leaves to do must not fall into the next run.
  [[ ! $3 =~ :(mixed|hot|spread|.*cart|.*buyers)$ ]] || sleep 1.2
}

# The open loop runs at half the baseline's top rate.
measure_choose_open_rate() {
  OPEN_RATE=$(for _ in 1 2 3; do measure redisson:skewed 1; done | sort -n | awk 'END { printf "%d", $1 / 2 }')
  echo "The open loop sends $OPEN_RATE requests a second" >&2
  "${JAVA}c" -d "$STACK_DIR/classes" "$BENCHMARK/src/OpenLoop.java"
}

# measure_stage STAGE RUN...
measure_stage() {
  local stage=$1 runs=("${@:2}") run name round index
  servers_pin "$SERVER_CORE,$LOAD_CORE"
  # Each of Levee's pods takes part in every write, so a stage runs with its own pods alone.
  [[ $stage != pair ]] || servers_need levee2
  [[ $stage != pair || ${runs[*]} != *before* ]] || servers_need before2
  for run in "${runs[@]}"; do
    for name in $(tr , ' ' <<<"${run%:*}"); do
      servers_need "$name"
      servers_seed "$name" "${run#*:}"
    done
  done
  for run in "${runs[@]}"; do measure_warm "$run"; done
  servers_pin "$SERVER_CORE"
  [[ ${runs[*]} != *:open* ]] || measure_choose_open_rate
  for ((round = 1; round <= ROUNDS; round++)); do
    for index in "${!runs[@]}"; do
      measure_round "$stage" "$round" "${runs[round % 2 ? index : -1 - index]}"
    done
  done
  for name in small levee2 before2 redisson2 aside2; do stack_stop "$name"; done
}
