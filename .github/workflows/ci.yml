name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

defaults:
  run:
    shell: bash

jobs:
  linux:
    name: Linux, Node ${{ matrix.node }}
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        node: [20, 22, 24]
    container:
      # .ci/run installs Debian's packages.
      image: node:${{ matrix.node }}-bookworm
      # The tests end process groups, which an init must reap, and gnome-keyring locks memory.
      options: --init --cap-add IPC_LOCK
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Own the checkout, or git refuses to clone from it
        run: chown -R "$(id -u):$(id -g)" .
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: .ci/run
      - name: Measure coverage
        if: matrix.node == 24
        continue-on-error: true
        run: |
          npm run coverage | tee "$RUNNER_TEMP/coverage.log"
          sed -n 's/^/    /; /Coverage summary/,$p' "$RUNNER_TEMP/coverage.log" >>"$GITHUB_STEP_SUMMARY"
        env:
          NO_COLOR: "1"
      - name: Publish the coverage report
        if: matrix.node == 24
        uses: actions/upload-artifact@v4
        with:
          name: coverage
          path: coverage/

  portable:
    name: ${{ matrix.os }}, Node ${{ matrix.node }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
        node: [20, 24]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
          # A runner's own copy of Node 20 may be older than package.json allows.
          check-latest: true
      - name: Install and build
        run: npm ci
      - run: npm run lint
      - run: npm run typecheck
      - name: Run the tests that need no shell, device file or Unix file mode
        run: >-
          npx vitest run
          test/architecture.test.ts
          test/domain/findings
          test/commands/scans/
          test/commands/tickets
          test/input/id-list.test.ts
          test/sandbox/defaults.test.ts
          test/terminal
      - name: Pack and install
        run: |
          npm pack
          npm install --global ./pentestctl-*.tgz
      - name: Preview a ticket with the installed tool
        working-directory: ${{ runner.temp }}
        run: |
          mode=$(pentestctl sandbox run -- pentestctl tickets preview 1 --provider jira --jq '.[0].mode')
          test "$mode" = create
