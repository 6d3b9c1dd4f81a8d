# shellcheck shell=bash
# Makes a ROCm in ./rocm whose runtime needs libraries of the system, as the real one does.

mkdir -p rocm/{.info,bin,lib/llvm/lib/cmake/llvm}
echo 7.2.4 >rocm/.info/version
library rocm/lib/libhsa-runtime64.so.1.18.0 libnuma.so.1 libdrm.so.2 libdrm_amdgpu.so.1 libelf.so.1
library rocm/lib/libamd_comgr.so.3.0.0
library rocm/lib/libamdhip64.so.7.2.0 libhsa-runtime64.so.1 libamd_comgr.so.3 libnuma.so.1
library rocm/lib/libhsa-amd-aqlprofile64.so.1.0.0 libhsa-runtime64.so.1
library rocm/lib/libamd_smi.so.26.0.0 libdrm.so.2
library rocm/lib/librocprofiler-sdk.so.1.0.0 libhsa-amd-aqlprofile64.so.1
touch rocm/lib/llvm/lib/cmake/llvm/LLVMConfig.cmake
for package in hip:7.2.0 hsa-runtime64:1.18.0 hsakmt:1.0.6 amd_comgr:3.0.0 rocprofiler-sdk:1.0.0; do
  name=${package%:*}
  mkdir -p "rocm/lib/cmake/$name"
  touch "rocm/lib/cmake/$name/$name-config.cmake"
  printf 'set(PACKAGE_VERSION "%s")\nset(PACKAGE_VERSION_COMPATIBLE TRUE)\n' "${package#*:}" \
    >"rocm/lib/cmake/$name/$name-config-version.cmake"
done
printf '#!/bin/sh\nexec c++ "$@"\n' >rocm/bin/amdclang++

# The build dependencies are here too, so that it does not matter which of them this machine has.
for header in elfutils/libdw.h libelf.h xf86drm.h numa.h sqlite3.h zlib.h boost/version.hpp tbb/tbb.h mpi.h \
  python3.{8..13}/Python.h; do
  install -D -m 644 /dev/null "rocm/lib/rocm_sysdeps/include/$header"
done
install -D -m 644 /dev/null rocm/lib/rocm_sysdeps/lib/libiberty.a
install -D -m 644 /dev/null rocm/lib/rocm_sysdeps/lib/cmake/fmt/fmt-config.cmake
for name in autoreconf automake libtoolize m4 bison msgfmt makeinfo; do
  echo '#!/bin/sh' >"rocm/bin/$name"
done
chmod +x rocm/bin/*
