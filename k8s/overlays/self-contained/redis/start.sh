#!/usr/bin/env bash
# Starts this pod's "redis" or "sentinel". The master is whichever a running sentinel names, else the first pod.
set -euo pipefail

role=$1 config=/run/redis/$1.conf
pods=(levee-redis-0 levee-redis-1 levee-redis-2)

find_master() {
  local pod answer
  for pod in "${pods[@]}"; do
    answer=$(timeout 2 redis-cli -h "$pod" -p 26379 sentinel get-master-addr-by-name levee 2>/dev/null) || continue
    if [[ $answer == levee-redis-* ]]; then
      echo "${answer%%$'\n'*}"
      return
    fi
  done
  echo "${pods[0]}"
}

if [[ ! $REDISCLI_AUTH =~ ^[A-Za-z0-9._~-]+$ ]]; then
  echo "The Secret's redis-password goes into a URL: use only letters, digits and . _ ~ -" >&2
  exit 1
fi
master=$(find_master)

# Both programs rewrite their configuration, so they get a copy.
{
  sed "s/MASTER/$master/" "/etc/redis/$role.conf"
  echo "bind $POD_IP"
  echo "requirepass $REDISCLI_AUTH"
  if [[ $role == sentinel ]]; then
    echo "sentinel auth-pass levee $REDISCLI_AUTH"
    echo "sentinel announce-ip $POD_NAME"
    # The same id after a restart, or the others would count one more voter each time.
    echo "sentinel myid $(sha1sum <<<"$POD_NAME" | cut -c 1-40)"
  else
    echo "masterauth $REDISCLI_AUTH"
    echo "replica-announce-ip $POD_NAME"
    [[ $master == "$POD_NAME" ]] || echo "replicaof $master 6379"
  fi
} >"$config"

if [[ $role == sentinel ]]; then
  exec redis-sentinel "$config"
fi
exec redis-server "$config"
