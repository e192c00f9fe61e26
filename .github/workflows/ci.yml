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
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal --component rustfmt,clippy
      - run: rustup default 1.95
      - run: .ci/run
      - name: Summarise the claims
        if: ${{ !cancelled() }}
        run: cargo run --locked --profile test -- verify --format markdown >> "$GITHUB_STEP_SUMMARY"
      - name: Keep the seeds and snapshots of a red run
        if: ${{ failure() }}
        uses: actions/upload-artifact@v4
        with:
          name: failures
          path: |
            proptest-regressions/
            snapshots/
