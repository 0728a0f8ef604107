name: Nightly

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  matrix:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 20
      # Every release in matrix.yml must come from its official site: one that cannot be had fails the job.
      - uses: ./
        env:
          TFMATRIX_SOURCE: official

  profiles:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 20
      - run: npm ci
      # Fails if the newest official release of a provider no longer works with its built-in profile.
      - run: npm run test:profiles
        env:
          TFMATRIX_TEST_SOURCE: official
