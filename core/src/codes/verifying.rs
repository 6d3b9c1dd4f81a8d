//! The codes about `verify`.

codes! {
    "Verifying";

    VERIFICATION_FAILED: failure "verification-failed",
        "an install test failed",
        "fix the package; if the failure is expected, waive it with --waive";

    NOTHING_VERIFIED: failure "nothing-verified",
        "no scenario applied and could run",
        "choose other scenarios, or another system";

    ENGINE_UNUSABLE: failure "engine-unusable",
        "the sandbox does not work on this machine",
        "choose another with --engine";

    NO_ROOT: failure "no-root",
        "an image or a root file system cannot be had",
        "check the network, or give --image or --rootfs";

    UNREACHABLE: failure "unreachable",
        "the sandbox cannot reach its repositories",
        "check the network, and each --repo";

    CHANGED_PACKAGE: failure "changed-package",
        "a package is not the one that release.json lists",
        "fetch or pack it again";

    UNDEFINED_SYMBOL: warning "undefined-symbol",
        "a library uses a symbol that nothing defines",
        "link it to the library that defines the symbol, unless the program that loads it does";

    NOT_RELOCATABLE: warning "not-relocatable",
        "files work only at the prefix that they were built for",
        "make them find their prefix from their own location";

    UNUSED_WAIVER: warning "unused-waiver",
        "a waiver matches no failure",
        "remove it";

    NO_GPU: warning "no-gpu",
        "--gpu found no device",
        "run on a machine that has /dev/kfd";

    NOT_RUN: warning "not-run",
        "a test could not be run",
        "give the root what the test needs";

    NOT_RECORDED: warning "not-recorded",
        "the result could not be saved in the output folder",
        "make the folder writable";
}
