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
        "an image or a root file system is not available",
        "check the network, or give --image or --rootfs";

    UNREACHABLE: failure "unreachable",
        "the sandbox cannot reach its repositories",
        "check the network, and each --repo";

    BAD_SIGNATURE: failure "bad-signature",
        "a published repository is not signed with the given key",
        "check that --key is the public key that the repository was signed with";

    BAD_REPOSITORY: failure "bad-repository",
        "a published repository is incomplete, or its metadata does not match its files",
        "publish it again, and wait until its mirrors have caught up";

    BAD_PREVIOUS: error "bad-previous",
        "the previous release cannot be read or installed, so upgrades were not tested",
        "give --previous a release that installs, and --base or --repo for what it needs";

    SETUP_FAILED: error "setup-failed",
        "a test tool or a dependency could not be installed, so the package was not tested",
        "try another system with --image or --rootfs, or run `rocpack cache clean` if the cache is stale";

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

    NOT_RUN: error "not-run",
        "a test applies to a package but could not be run; this is only a warning if it needs absent hardware",
        "give the system what the test needs, or accept the gap with --waive";

    NOT_RECORDED: warning "not-recorded",
        "the result could not be saved in the output folder",
        "make the folder writable";
}
