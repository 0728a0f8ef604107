name: CI

on:
  pull_request:
  push:
    branches: [main]
  schedule:
    - cron: "41 2 * * 1"

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        node: [20.19, 22, 24]
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      # The tests take real Terraform, OpenTofu and provider binaries from conda-forge.
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: .ci/run
        env:
          # Once a week, what `npm run test:all` adds.
          TFMATRIX_TEST_ALL: ${{ github.event_name == 'schedule' && '1' || '' }}

  # Apple silicon, with binaries from the official sites. Much of the suite needs Linux, so this runs the unit tests
  # and the command itself.
  macos:
    runs-on: macos-latest
    timeout-minutes: 45
    env:
      TFMATRIX_SOURCE: official
      # macOS has no sandbox, and on a pull request tfmatrix does not run without one unless it is told to.
      # This job runs the pull request's own code in any case, and has no secret.
      TFMATRIX_SANDBOX: "off"
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
          cache: npm
      # Terraform before 1.0.2, and the providers of its time, are built for Intel only.
      - run: arch -x86_64 /usr/bin/true || sudo softwareupdate --install-rosetta --agree-to-license
      - run: npm ci
      - run: npm run test:unit
        env:
          # The tests expect the default.
          TFMATRIX_SANDBOX: ""
      - run: npm start
      - run: node dist/cli/main.js run scenarios/mocked-network --terraform 0.11.14,0.13.7,latest --tofu latest --apply
      - run: node dist/cli/main.js upgrade scenarios/mocked-network --from terraform=1.5.7 --to terraform=latest
