//! The codes about the GPU targets that the files hold code for.

codes! {
    "GPU code";

    GPU_TARGET_MISSING: error "gpu-target-missing",
        "a file has no code for a GPU target that was asked for",
        "rebuild it for that target, or list it under `gpu.exempt`";

    GPU_TARGET_PARTIAL: error "gpu-target-partial",
        "only some of a file's translation units have code for a GPU target",
        "rebuild what it links statically; if the gaps are meant, pass `--allow gpu-target-partial`";

    GPU_CODE_MISSING: error "gpu-code-missing",
        "files that must hold GPU code hold none",
        "check that the build found a HIP compiler";

    GPU_CODE_UNREADABLE: error "gpu-code-unreadable",
        "a file's GPU code cannot be read, so its targets are unknown",
        "rebuild the file, or list it under `gpu.exempt`";

    GPU_CODE_PACKED: warning "gpu-code-packed",
        "kpack has moved a file's GPU code to archives that are not among the files",
        "check the file together with its .kpack folder, or with its packages for each GPU";

    GPU_CODE_NOT_FOUND: error "gpu-code-not-found",
        "a file that kpack has split does not find its GPU code in the archives",
        "keep the file at the depth at which it was split, and ship the archives of the same build";

    CANNOT_SPLIT: failure "cannot-split",
        "a file's GPU code cannot be moved into kpack archives",
        "rebuild the file; in a release, a file under `gpu.exempt` keeps its code";

    NO_CODE_TO_SPLIT: warning "no-code-to-split",
        "there is no GPU code to split for a target, or none at all",
        "check the GPU targets that the files were built for";

    NEEDS_KPACK_RUNTIME: note "needs-kpack-runtime",
        "packages with split GPU code need a HIP runtime that supports kpack",
        "tell users to install such a runtime, as TheRock builds it";

    RUNTIME_LACKS_KPACK: error "runtime-lacks-kpack",
        "the HIP runtime does not support kpack, so it cannot load split GPU code",
        "use a ROCm that TheRock built with kpack as the base, or do not split the GPU code";

    GPU_TARGET_EXTRA: warning "gpu-target-extra",
        "files hold code for GPUs that were not asked for",
        "it only costs space: add the targets to the list, or take them out of the build";

    GPU_TARGETS_UNUSED: warning "gpu-targets-unused",
        "GPU targets were asked for, but no file holds GPU code",
        "leave the option out, or check that the build found a HIP compiler and enabled its GPU code";
}
