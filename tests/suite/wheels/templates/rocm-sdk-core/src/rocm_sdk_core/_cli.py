import os
import sys
from pathlib import Path

from ._dist_info import PY_PACKAGE_SUFFIX_NONCE


def __getattr__(function):
    if function.startswith("__"):
        raise AttributeError(function)
    package = Path(__file__).parent
    program = package.with_name("_" + package.name + PY_PACKAGE_SUFFIX_NONCE) / "bin" / Path(sys.argv[0]).name
    return lambda: os.execv(program, [program, *sys.argv[1:]])
