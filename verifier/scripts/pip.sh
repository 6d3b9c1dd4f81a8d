#!/bin/bash
# Installs the requirements of the input where check.sh looks for them.
# shellcheck source-path=SCRIPTDIR source=common.sh
source /rocpack/scripts/common.sh

python3 -m pip install --no-cache-dir --upgrade --target /var/lib/rocpack/pip --requirement "$INPUT"
