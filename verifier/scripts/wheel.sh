#!/bin/bash
# Installs wheels with pip into a virtual environment, and tests them there.
#
#   wheel.sh prepare                  Makes the environment that every test copies, with nothing but pip.
#   wheel.sh site                     Gives the path that its site-packages has in such a copy.
#   wheel.sh fetch                    Downloads the requirements of the input from the package index.
#   wheel.sh create | remove          Makes a copy; uninstalls all that is in it.
#   wheel.sh install FILE...
#   wheel.sh files|import|scripts FILE    See wheel.py.
# shellcheck source-path=SCRIPTDIR source=common.sh
source /rocpack/scripts/common.sh
pristine=/var/lib/rocpack/venv downloads=/var/lib/rocpack/wheels
export PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_NO_CACHE_DIR=1

# pip ENVIRONMENT ARGUMENT...
pip() { "$1/bin/python" -I -m pip "${@:2}" 2>&1 | tee "$STATE/pip"; }
pip_error() { grep -m 1 '^ERROR: ' "$STATE/pip" | cut -d' ' -f2-; }

case $1 in
  prepare)
    python3 -m venv --clear "$pristine"
    # It would hide a forgotten dependency on it.
    pip "$pristine" uninstall --yes setuptools
    mkdir -p "$downloads"
    ;;
  site) "$pristine/bin/python" -c 'import site, sys; print(site.getsitepackages(sys.argv[1:])[0], end="")' "$VENV" >"$RESULT" ;;
  fetch)
    # Building an sdist would run its code while the network is on.
    pip "$pristine" download --only-binary :all: --dest "$downloads" --requirement "$INPUT" || {
      ! grep -q 'Retrying (\|Could not fetch URL' "$STATE/pip" || unreachable "pip cannot reach the package index"
      fail "pip cannot download what it requires: $(pip_error)"
    }
    ;;
  create) rm -rf "$VENV" && cp -a "$pristine" "$VENV" && rm "$VENV"/bin/pip* ;;
  install)
    pip "$VENV" install --no-index --find-links /rocpack/repo/current --find-links "$downloads" "${@:2}" || {
      ! grep -q 'not a supported wheel\|requires a different Python' "$STATE/pip" ||
        not_run "this root has $("$VENV/bin/python" --version) and $(getconf GNU_LIBC_VERSION): $(pip_error)"
      fail "pip refuses it: $(pip_error)"
    }
    ;;
  remove)
    pip "$VENV" freeze --all --exclude pip | sed 's/[ =].*//' | xargs -r "$VENV/bin/python" -I -m pip uninstall --yes
    # pip leaves a folder that held only folders, as a namespace package does. That is no fault of the wheel.
    cd "$VENV" && find . -type d -empty ! -exec test -d "$pristine/{}" \; -delete
    ;;
  *) enter_new_folder && env -i ASAN_OPTIONS="$ASAN_OPTIONS" HOME="$HOME" "$VENV/bin/python" -I /rocpack/scripts/wheel.py "$@" ;;
esac
