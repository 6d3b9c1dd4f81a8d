# A GitHub Actions workflow that builds every cell of a manifest's [matrix] on a machine of its own, and
# gathers the packages into one release. Copy it to .github/workflows/.
#
# Set the repository variable BUILD_IMAGE to a container image that holds rocpack, your compilers and the base
# ROCm. It needs the tag `latest`, and a tag for each distribution that the matrix names.
name: Release

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  MANIFEST: rocpack.toml

jobs:
  matrix:
    runs-on: ubuntu-latest
    container: ${{ vars.BUILD_IMAGE }}:latest
    outputs:
      matrix: ${{ steps.list.outputs.matrix }}
    steps:
      - uses: actions/checkout@v5
      - name: List the cells
        id: list
        run: |
          matrix=$(rocpack matrix "$MANIFEST")
          echo "matrix=$matrix" >>"$GITHUB_OUTPUT"

  cell:
    name: ${{ matrix.name }}
    needs: matrix
    runs-on: ubuntu-latest
    container:
      image: ${{ vars.BUILD_IMAGE }}:${{ matrix.distro || 'latest' }}
      options: --privileged # The install tests make a sandbox of their own.
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.matrix.outputs.matrix) }}
    env:
      CCACHE_DIR: /ccache
    steps:
      - uses: actions/checkout@v5
        with:
          submodules: recursive
      - uses: actions/cache@v4
        with:
          path: /ccache
          key: ccache/${{ matrix.name }}/${{ github.sha }}
          restore-keys: ccache/${{ matrix.name }}/
      - name: Build the cell
        env:
          COMMAND: ${{ matrix.ship && 'release' || 'build' }}
          VARIANT: ${{ matrix.variant }}
          DISTRO: ${{ matrix.distro }}
          TARGETS: ${{ matrix.gpu-targets }}
          SUFFIX: ${{ matrix.name-suffix }}
        run: |
          rocpack "$COMMAND" "$MANIFEST" --variant "$VARIANT" --release "$GITHUB_RUN_NUMBER" \
            ${DISTRO:+--distro "$DISTRO"} ${TARGETS:+--gpu-targets "$TARGETS"} ${SUFFIX:+--name-suffix "$SUFFIX"}
      - uses: actions/upload-artifact@v4
        if: ${{ matrix.ship }}
        with:
          name: out-${{ matrix.name }}
          path: out/
          compression-level: 0
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: logs-${{ matrix.name }}
          path: .rocpack/builds/*/*/logs/
          include-hidden-files: true

  merge:
    needs: cell
    runs-on: ubuntu-latest
    container: ${{ vars.BUILD_IMAGE }}:latest
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: out-*
          path: cells
      - name: Merge the cells
        run: |
          rocpack merge cells/* --out out --summary "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: out/
          compression-level: 0
