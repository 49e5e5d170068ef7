name: Test and bundle

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  lint:
    runs-on: ubuntu-22.04
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
      - run: scripts/lint

  test-and-bundle:
    strategy:
      fail-fast: false
      matrix:
        # A Linux bundle runs only where the C library is at least as new as where it was built.
        os: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
      - run: python -m pip install --editable ".[dev]"
      - name: Install Qt's system libraries
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          python -m classifuse.app.system | xargs sudo apt-get install -y -qq
      - run: python -m pytest -n auto
      - run: python scripts/bundle
      - run: python scripts/bundling/check.py
      - uses: actions/upload-artifact@v7
        with:
          name: classifuse-${{ runner.os }}
          path: dist/classifuse-*
          if-no-files-found: error
