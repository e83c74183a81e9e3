# shellcheck shell=bash
# What each scenario needs of the local stack: its pods' settings, and its fault.

# faults_settings SCENARIO SECONDS: exports the pods' settings.
faults_settings() {
  export LEVEE_CACHE_TTL=1h LEVEE_DEALS_SLOT=2h
  case $1 in
    avalanche-expiry) LEVEE_CACHE_TTL=$(($2 / 2))s ;;
    breakdown) LEVEE_CACHE_TTL=2s ;;
    deal-rotation) LEVEE_DEALS_SLOT=5s ;;
  esac
}

# faults_inject SCENARIO SECONDS: causes the fault for the middle third of the run, and prints its marks.
faults_inject() {
  local third=$(($2 / 3)) until
  case $1 in
    avalanche-redis)
      sleep "$third"
      faults_mark 'Redis is killed'
      stack_stop redis KILL
      sleep "$third"
      rm -r "${STACK_DIR:?}/redis"
      stack_start_redis
      faults_mark 'Redis is back, empty'
      ;;
    breakdown)
      sleep "$third"
      faults_mark 'MySQL turns slow'
      until=$(($(clock_milliseconds) + third * 1000))
      while (($(clock_milliseconds) < until)); do
        kill -STOP "$(stack_pid mysql)"
        sleep 0.15
        kill -CONT "$(stack_pid mysql)"
        sleep 0.05
      done
      faults_mark 'MySQL recovers'
      ;;
  esac
}

faults_mark() { printf '%s\t%s\n' "$(clock_milliseconds)" "$1"; }
