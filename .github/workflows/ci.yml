name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    container:
      image: debian:12
      # Without these, the recorder's tests are skipped.
      options: --cap-add PERFMON --cap-add SYS_NICE --cap-add SYS_PTRACE
    steps:
      - run: apt-get update && apt-get install -y git ca-certificates
      - uses: actions/checkout@v7
      - uses: mamba-org/setup-micromamba@v3 # With it, the scripts get GCC 16 and CMake 4.4.
      - run: git config --global --add safe.directory "$PWD" && .ci/run
