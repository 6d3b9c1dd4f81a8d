from types import SimpleNamespace

ALL_PACKAGES = {
    key: SimpleNamespace(dist_package_template=name)
    for key, name in [
        ("meta", "rocm"),
        ("core", "rocm-sdk-core"),
        ("libraries", "rocm-sdk-libraries-{target_family}"),
        ("device", "rocm-sdk-device-{target_family}"),
        ("devel", "rocm-sdk-devel"),
        ("profiler", "rocm-profiler"),
    ]
}
AVAILABLE_TARGET_FAMILIES = []
LINUX_TARGET_FAMILIES = []
WINDOWS_TARGET_FAMILIES = []
