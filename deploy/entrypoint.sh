#!/bin/sh
# Discord resets the token of a bot that signs in 1,000 times a day, and Docker restarts at once.
# So two starts of the service are kept 90 seconds apart.
set -eu

if [ "${1:-}" = run ]; then
    stamp=$THREADLORE_HOME/last-start
    last=$(date -r "$stamp" +%s 2>/dev/null || echo 0)
    pause=$((last + 90 - $(date +%s)))
    if [ "$pause" -gt 0 ] && [ "$pause" -le 90 ]; then
        sleep "$pause" >/dev/null 2>&1 &
        trap 'kill $!; exit 0' TERM INT
        echo "{\"event\": \"start_waits\", \"seconds\": $pause}" >&2
        wait
    fi
    touch "$stamp"
fi
exec threadlore "$@"
