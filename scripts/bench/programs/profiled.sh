#!/bin/sh
# Starts the provider with the profiler on, since NODE_OPTIONS may not hold --cpu-prof.
exec node --cpu-prof --cpu-prof-dir="$BENCH_PROFILES" "$BENCH_PROVIDER" "$@"
