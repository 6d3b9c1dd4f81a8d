# A GitHub Actions workflow that builds every cell of a manifest's [matrix] on a machine of its own, gathers
# the packages into one release, publishes it, and verifies the published repository. Copy it to .github/workflows/.
#
# Set the repository variable BUILD_IMAGE to a container image that holds rocpack, your compilers and the base
# ROCm. It needs the tag `latest`, and a tag for each distribution that the matrix names.
#
# To publish, the image also needs gpg, apt-ftparchive, createrepo_c, rsync and ssh. Set these in the environment `packages`:
#   variables  SERVER (user@host:/folder), SERVER_HOST_KEY (its line of known_hosts), URL (where that folder is served),
#              KEY (the signing key's fingerprint), PACKAGES (the names that users install)
#   secrets    SIGNING_KEY (exported by gpg, without a passphrase), SSH_KEY
name: Release

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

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

  publish:
    if: ${{ github.ref == 'refs/heads/main' }}
    needs: merge
    runs-on: ubuntu-latest
    environment: packages
    container:
      image: ${{ vars.BUILD_IMAGE }}:latest
      options: --privileged
    env:
      SERVER: ${{ vars.SERVER }}
      URL: ${{ vars.URL }}
      KEY: ${{ vars.KEY }}
      PACKAGES: ${{ vars.PACKAGES }}
      RSYNC_RSH: ssh -i ssh-key -o UserKnownHostsFile=known-hosts
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: release
          path: out
      - name: Set up the keys
        env:
          SIGNING_KEY: ${{ secrets.SIGNING_KEY }}
          SSH_KEY: ${{ secrets.SSH_KEY }}
          SERVER_HOST_KEY: ${{ vars.SERVER_HOST_KEY }}
        run: |
          gpg --batch --import <<<"$SIGNING_KEY"
          gpg --batch --armor --export "$KEY" >key.asc
          (umask 077; echo "$SSH_KEY" >ssh-key)
          echo "$SERVER_HOST_KEY" >known-hosts
      - name: Publish to the testing suite
        run: |
          # The indexes go up after the files that they name.
          cat >upload.sh <<'EOF'
          rsync -aH --exclude='*Release*' --exclude='repomd.xml*' --exclude='SHA256SUMS*' repo/ "$SERVER/"
          rsync -aH --delay-updates --delete-after repo/ "$SERVER/"
          EOF
          rsync -aH "$SERVER/" repo/
          rocpack merge out --out signed --sign "$KEY"
          rocpack repo signed --out repo --suite testing --keep 10 --url "$URL" --sign "$KEY"
          sh -e upload.sh
      - name: Verify the published repository
        run: |
          read -ra packages <<<"$PACKAGES"
          for index in repo/*/dists/testing/InRelease repo/*/testing/repodata; do
            [[ -e $index ]] || continue
            folder=$(cut -d/ -f2 <<<"$index")
            if [[ $index == */InRelease ]]; then from="deb $URL/$folder testing main"; else from="rpm $URL/$folder/testing"; fi
            if [[ $folder == apt || $folder == dnf ]]; then distro=; else distro=$folder; fi
            rocpack verify --from "$from" --key key.asc ${distro:+--distro "$distro"} "${packages[@]}"
          done
      - name: Promote to the stable suite
        run: |
          rocpack repo signed --out repo --suite stable --sign "$KEY"
          sh -e upload.sh
