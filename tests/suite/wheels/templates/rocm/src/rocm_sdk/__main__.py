import tarfile
from pathlib import Path


def main():
    site = Path(__file__).parent.parent
    with tarfile.open(next(site.glob("rocm_sdk_devel/_devel.tar*"))) as archive:
        archive.extractall(site)
