name: Bundles

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  licences:
    # Qt's wheels carry no copy of the LGPL, and neither do the Windows and macOS runners.
    runs-on: ubuntu-22.04
    steps:
      - uses: actions/upload-artifact@v4
        with:
          name: gnu-licences
          path: /usr/share/common-licenses/*GPL-3

  bundle:
    needs: licences
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest, ubuntu-22.04]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/download-artifact@v4
        with:
          name: gnu-licences
          path: ${{ runner.temp }}/gnu
      - name: Test the store and the packaging
        run: python packaging/start.py --test tests/store tests/packaging
      - name: Build
        run: python packaging/start.py --bundle
        env:
          GNU_LICENCES: ${{ runner.temp }}/gnu
      - name: Self-test away from the checkout
        working-directory: ${{ runner.temp }}
        run: |
          cp -R "$GITHUB_WORKSPACE/dist/aeinspect" bundle
          bundle/aeinspect self-test
      - name: Build the installer
        if: runner.os == 'Windows'
        shell: pwsh
        run: |
          choco install innosetup --no-progress
          & "${env:ProgramFiles(x86)}\Inno Setup 6\ISCC.exe" packaging\installer.iss
      - uses: actions/upload-artifact@v4
        with:
          name: aeinspect-${{ matrix.os }}
          path: dist/aeinspect-*
