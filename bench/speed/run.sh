#!/usr/bin/env bash
# Installs the peers, for this benchmark only, and runs it where nothing but loopback can be reached:
# promptfoo sends an event even with its telemetry off. Needs Linux, GNU time and Node 22.22, as promptfoo does.
set -euo pipefail
cd "$(dirname "$0")/../.."
export RATCHET_PEERS="${RATCHET_PEERS:-$PWD/.cache/peers}"
if [ ! -e "$RATCHET_PEERS/node_modules/.bin/promptfoo" ]; then
  npm install --prefix "$RATCHET_PEERS" --engine-strict --ignore-scripts --no-audit --no-fund promptfoo@0.126.0 agent-skills-eval@0.1.1
fi
exec unshare --map-root-user --net sh -c 'ip link set lo up && exec node --import tsx bench/speed/main.ts "$@"' sh "$@"
