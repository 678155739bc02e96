# For GitHub Actions: fails if a profiler writes a file that is wrong, or that perf 6.1 cannot read.
# Set the repository variable PERFREF_URL to where perfref is cloned from.
name: Validate perf.data
on: [push, pull_request]
permissions:
  contents: read
jobs:
  validate:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - uses: mamba-org/setup-micromamba@v3 # With it, perfref gets GCC 16 and CMake 4.4.
      - name: Write some recordings
        run: make recordings
      - name: Validate them
        env:
          PERFREF_URL: ${{ vars.PERFREF_URL }}
        run: |
          git clone --depth 1 "$PERFREF_URL" "$RUNNER_TEMP/perfref"
          "$RUNNER_TEMP/perfref/ci/quickstart" --strict --reader perf-6.1 recordings/*.data
