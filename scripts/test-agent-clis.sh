#!/bin/sh
# Tests the adapters against the makers' own CLIs and a mock model, with no key and no network but loopback.
# Needs root, bubblewrap, unshare and ip. RATCHET_TEST_CLIS may name a folder to install into and keep.
set -eu
cd "$(dirname "$0")/.."

CLAUDE_CODE=2.1.358
CODEX=0.177.3

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
clis=${RATCHET_TEST_CLIS:-$scratch/clis}
mkdir -p "$clis" "$scratch/home"

npm install --prefix "$clis" --no-audit --no-fund --save-exact \
  "@anthropic-ai/claude-code@$CLAUDE_CODE" "@openai/codex@$CODEX"

unshare --net sh -ec 'ip link set lo up; exec "$@"' sh \
  env -i HOME="$scratch/home" PATH="$(dirname "$(node -p process.execPath)"):/usr/bin:/bin" RATCHET_TEST_CLIS="$clis" \
  node_modules/.bin/vitest run test/agent/cli-real.test.ts "$@"
