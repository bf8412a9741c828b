#!/bin/sh
# Waits for Temporal, and makes sure that it has the namespace "default".
set -eu

for _ in $(seq 60); do
  # A new namespace is described at once, but is of use only when the server's cache has it too.
  temporal workflow count --namespace default && exit 0
  temporal operator namespace create --namespace default --retention 72h || true
  sleep 2
done
echo "Temporal at $TEMPORAL_ADDRESS did not get ready" >&2
exit 1
