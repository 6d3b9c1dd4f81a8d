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
        "kpack has moved a file's GPU code, so its targets are unknown",
        "check the tree before kpack splits it";

    GPU_TARGET_EXTRA: warning "gpu-target-extra",
        "files hold code for GPUs that were not asked for",
        "it only costs space: add the targets to the list, or take them out of the build";

    GPU_TARGETS_UNUSED: warning "gpu-targets-unused",
        "GPU targets were asked for, but no file holds GPU code",
        "leave the option out, or check that the build found a HIP compiler and enabled its GPU code";
}
