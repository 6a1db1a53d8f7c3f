name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          # Standing compares the files with the commits that runs were made on.
          fetch-depth: 0
      - uses: actions/setup-node@v5
        with:
          node-version: 20
          cache: npm
      # .ci/run gets actionlint and shellcheck with it.
      - uses: mamba-org/setup-micromamba@v2
      # Ubuntu forbids the namespaces that bubblewrap needs.
      - run: sudo sysctl --ignore kernel.apparmor_restrict_unprivileged_userns=0
      - run: bash .ci/run
