# Not yet run on GitHub: .ci/platforms checks this file with actionlint.
name: tests
on: [push, pull_request, workflow_dispatch]
permissions:
  contents: read

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest, macos-15-intel]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: python -m pip install --editable ".[test]"
      - name: Require the C library, whose tests would otherwise skip
        run: python -m salsalab selftest --backend c-scalar
      - name: Run the tests
        run: |
          unset CI # with it set, a test that lacks an optional tool fails instead of skipping
          python -m pytest -n auto --maxprocesses 4 --dist loadgroup --all
