"""Tests an installed wheel, with the Python of its environment.

wheel.py files FILE      Its RECORD lists every member, and the installed files have their digests.
wheel.py import FILE     Its top-level and its compiled modules can be imported.
wheel.py scripts FILE    Its commands exist, and so do the functions that they call.
"""

import base64
import configparser
import csv
import hashlib
import importlib
import importlib.machinery
import os
import re
import sys
import sysconfig
import zipfile
from pathlib import Path
from typing import Callable, Dict, Iterator, List

SITE = Path(sysconfig.get_path("platlib"))


def fail(cause: str) -> None:
    print("rocpack:", " ".join(cause.split()), flush=True)
    os._exit(1)


def read_record(text: str) -> Dict[str, str]:
    return {row[0]: row[1] for row in csv.reader(text.splitlines()) if len(row) > 1}


class Wheel:
    def __init__(self, file: str) -> None:
        self.zip = zipfile.ZipFile(file)
        self.members = [name for name in self.zip.namelist() if not name.endswith("/")]
        self.info = next(top for top in (name.split("/")[0] for name in self.members) if top.endswith(".dist-info"))
        self.installed = read_record((SITE / self.info / "RECORD").read_text("utf-8"))

    def check_files(self) -> None:
        listed = read_record(self.zip.read(self.info + "/RECORD").decode())
        for name in self.members:
            if name not in listed and not name.startswith(self.info + "/RECORD"):
                fail(f"its RECORD does not list {name}")
        for name, digest in self.installed.items():
            algorithm, _, expected = digest.partition("=")
            # The installer compiles modules again.
            if algorithm and not name.endswith(".pyc") and digest_of(SITE / name, algorithm) != expected.rstrip("="):
                fail(f"{name} is not the file that it installed; another wheel may have the same path")

    def import_modules(self) -> None:
        files = {Path(os.path.normpath(str(SITE / name))) for name in self.installed}
        for folder in filter(lambda folder: SITE in (folder, *folder.parents), map(Path, sys.path)):
            below = [file.relative_to(folder) for file in sorted(files) if folder in file.parents]
            for module in modules_among(below, folder):
                attempt(f"`import {module}` fails", lambda: self.import_module(module))

    def import_module(self, module: str) -> None:
        try:
            importlib.import_module(module)
        except Exception as error:
            # An inner module may expect its package to prepare it, so only the loader's errors count against it.
            is_from_loader = isinstance(error, ImportError) and error.path and "cannot import name" not in str(error)
            if ("." not in module or is_from_loader) and not self.lacks_an_extra(error):
                raise

    def lacks_an_extra(self, error: BaseException) -> bool:
        metadata = self.zip.read(self.info + "/METADATA").decode(errors="replace").lower().replace("-", "_")
        optional = re.findall(r"^requires_dist: *(\w+).*;.*\bextra\b", metadata, re.MULTILINE)
        missing = [it.name for it in (error, error.__context__) if isinstance(it, ModuleNotFoundError)]
        return any(str(name).lower() in optional for name in missing)

    def check_scripts(self) -> None:
        entry_points = configparser.ConfigParser(delimiters="=", interpolation=None)
        setattr(entry_points, "optionxform", str)
        entry_points.read(str(SITE / self.info / "entry_points.txt"), "utf-8")
        kinds = [entry_points[kind] for kind in ("console_scripts", "gui_scripts") if kind in entry_points]
        targets = {name: target for kind in kinds for name, target in kind.items()}
        for name in [*targets, *(Path(name).name for name in self.members if ".data/scripts/" in name)]:
            if not os.access(os.path.join(sysconfig.get_path("scripts"), name), os.X_OK):
                fail(f"the command {name} is not installed, or cannot be run")
        # One with extras works only once those are installed.
        for name, target in targets.items():
            if "[" not in target:
                attempt(f"the command {name} cannot load {target}", lambda: load(target))


def digest_of(path: Path, algorithm: str) -> str:
    digest = hashlib.new(algorithm)
    with path.open("rb") as file:
        for block in iter(lambda: file.read(1 << 20), b""):
            digest.update(block)
    return base64.urlsafe_b64encode(digest.digest()).decode().rstrip("=")


def modules_among(files: List[Path], folder: Path) -> Iterator[str]:
    for file in files:
        stem, dot, suffix = file.name.partition(".")
        names = [*file.parts[:-1], stem]
        if not all(name.isidentifier() for name in names):
            continue
        are_packages = [(folder / parent / "__init__.py").exists() for parent in list(file.parents)[:-1]]
        # A private folder that is not a package holds data, while a public one is a namespace.
        if are_packages and not are_packages[-1] and names[0].startswith("_"):
            continue
        if file.name == "__init__.py" and not any(are_packages[1:]):
            yield ".".join(names[:-1])
        elif suffix == "py" and not are_packages:
            yield stem
        elif dot + suffix in importlib.machinery.EXTENSION_SUFFIXES and all(are_packages[:1]):
            # Libraries for ctypes are often named as modules are.
            if b"PyInit" in (folder / file).read_bytes():
                yield ".".join(names)


def load(target: str) -> None:
    module, _, attributes = target.partition(":")
    found = importlib.import_module(module.strip())
    for attribute in filter(None, attributes.strip().split(".")):
        found = getattr(found, attribute)


def attempt(failure: str, action: Callable[[], object]) -> None:
    print("trying whether", failure, flush=True)
    try:
        action()
    except BaseException as error:
        # Packages often wrap the loader's message in a page of advice.
        while "\n" in str(error) and error.__context__:
            error = error.__context__
        fail(f"{failure}: {type(error).__name__}: {error}"[:400])


wheel = Wheel(sys.argv[2])
{"files": wheel.check_files, "import": wheel.import_modules, "scripts": wheel.check_scripts}[sys.argv[1]]()
