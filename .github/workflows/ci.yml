name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    # .ci/run needs root and Debian's packages. Ubuntu has no chromium-headless-shell.
    container:
      image: debian:12
      # --init reaps the processes that tests orphan. The rest lets them mount a small disk to fill.
      options: --init --cap-add SYS_ADMIN --security-opt apparmor=unconfined
    env:
      BCCT_TEST_PATIENCE: 2
      LANG: C.UTF-8
    steps:
      - name: Install what the bare image lacks
        run: apt-get update -qq && apt-get install -y -qq ca-certificates git
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      # The container has no Docker Compose, so .ci/run fetches it with micromamba.
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
          generate-run-shell: false
      # The reference data may not be redistributed, so they are not here.
      - run: .ci/run --may-lack-reference-data
