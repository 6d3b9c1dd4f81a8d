"""Compares a split binary with its original, using none of rocpack's code.

    read_kpack.py ORIGINAL SPLIT [BUNDLER]

Each wrapper of SPLIT must find, as the HIP runtime would look for it, exactly the code that clang-offload-bundler
gets from the same wrapper's bundle in ORIGINAL. Prints the targets of each wrapper. A new bundler refuses the host
entry of an old bundle, so another can be named.
"""

import functools
import glob
import mmap
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

import msgpack
import zstandard

R_X86_64_RELATIVE = 8


class Elf:
    def __init__(self, path):
        with open(path, "rb") as file:
            self.data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        (table,) = struct.unpack_from("<Q", self.data, 0x28)
        count, names_index = struct.unpack_from("<HH", self.data, 0x3C)
        headers = [struct.unpack_from("<IIQQQQ", self.data, table + 64 * index) for index in range(count)]
        names = headers[names_index][4]
        self.sections = {
            self.data[names + name : self.data.find(b"\0", names + name)].decode(): (address, offset, size)
            for name, _, _, address, offset, size in headers
        }

    def section(self, name):
        _, offset, size = self.sections.get(name, (0, 0, 0))
        return self.data[offset : offset + size]

    @functools.cache
    def wrappers(self):
        """Each wrapper's magic, the address that it points to, and its number."""
        relocations = struct.iter_unpack("<QQQ", self.section(".rela.dyn"))
        addends = {place: addend for place, kind, addend in relocations if kind == R_X86_64_RELATIVE}
        start = self.sections[".hipFatBinSegment"][0]
        wrappers = struct.iter_unpack("<4sIQII", self.section(".hipFatBinSegment"))
        return [
            (magic, addends.get(start + 24 * index + 8, pointer), number)
            for index, (magic, _, pointer, number, _) in enumerate(wrappers)
        ]


def unbundle(program, original, pointer):
    """The code objects of the bundle at an address, by target."""
    address, offset, size = original.sections[".hip_fatbin"]
    end = min([other for _, other, _ in original.wrappers() if other > pointer] + [address + size])
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "bundle").write_bytes(original.data[offset + pointer - address : offset + end - address])
        bundler = [program, "--type=o", f"--input={folder}/bundle"]
        ids = [id for id in subprocess.check_output([*bundler, "--list"], text=True).split() if "amdhsa" in id]
        outputs = [f"--output={folder}/{id}" for id in ids]
        subprocess.check_call([*bundler, "--unbundle", f"--targets={','.join(ids)}", *outputs])
        return {id.rsplit("--", 1)[1]: Path(folder, id).read_bytes() for id in ids}


@functools.cache
def archive(path):
    data = Path(path).read_bytes()
    magic, version, table_offset = struct.unpack_from("<4sIQ", data)
    assert (magic, version, data[16:64]) == (b"KPAK", 1, bytes(48))
    table = msgpack.unpackb(data[table_offset:])
    assert (table["format_version"], table["compression_scheme"]) == (1, "zstd-per-kernel")
    assert (table["zstd_offset"], table["zstd_size"]) == (64, table_offset - 64)
    assert table["gfx_arches"] == [table["gfx_arch_family"]]
    frames, position = [], 68
    for _ in range(*struct.unpack_from("<I", data, 64)):
        (length,) = struct.unpack_from("<I", data, position)
        frames.append(data[position + 4 : position + 4 + length])
        position += 4 + length
    assert position == table_offset
    return table, frames


def archived_code(pattern, key):
    """The code objects that the archives have under a key, by target."""
    code = {}
    for path in glob.glob(glob.escape(pattern).replace("@GFXARCH@", "*")):
        table, frames = archive(path)
        target = table["gfx_arch_family"]
        assert path == pattern.replace("@GFXARCH@", target)
        if entry := table["toc"].get(key, {}).get(target):
            code[target] = zstandard.ZstdDecompressor().decompress(frames[entry["ordinal"]])
            assert (entry["type"], entry["original_size"]) == ("hsaco", len(code[target]))
    return code


def main(original_path, split_path, bundler="clang-offload-bundler"):
    original, split = Elf(original_path), Elf(split_path)
    reference = msgpack.unpackb(split.section(".rocm_kpack_ref"))
    (pattern,) = reference["kpack_search_paths"]
    for index, ((_, bundle, _), wrapper) in enumerate(zip(original.wrappers(), split.wrappers(), strict=True)):
        assert wrapper == (b"HIPK", split.sections[".rocm_kpack_ref"][0], index), wrapper
        expected = unbundle(bundler, original, bundle)
        found = archived_code(f"{Path(split_path).parent}/{pattern}", f"{reference['kernel_name']}#{index}")
        assert found.keys() >= expected.keys(), (index, found.keys(), expected.keys())
        for target, code in found.items():
            assert code == expected.get(target, expected.get(target.split(":")[0])), (index, target)
        print(",".join(sorted(found)))


main(*sys.argv[1:])
