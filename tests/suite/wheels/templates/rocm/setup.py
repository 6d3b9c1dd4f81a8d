import runpy

from setuptools import setup

info = runpy.run_path("src/rocm_sdk/_dist_info.py")


def pinned(key):
    name = info["ALL_PACKAGES"][key].dist_package_template.format(target_family=info["DEFAULT_TARGET_FAMILY"])
    return [name + "==" + info["__version__"]]


setup(
    name="rocm",
    version=info["__version__"],
    package_dir={"": "src"},
    packages=["rocm_sdk"],
    install_requires=pinned("core"),
    extras_require={key: pinned(key) for key in ["libraries", "device", "devel", "profiler"]},
    entry_points={"console_scripts": ["rocm-sdk = rocm_sdk.__main__:main"]},
)
