//! The codes about the packages that `check` is given.

codes! {
    "Finished packages";

    FOREIGN_OWNER: error "foreign-owner",
        "files do not belong to root, so whoever has that name or number can replace them",
        "package them as root:root, as rocpack does";

    SPECIAL_FILE: error "special-file",
        "packages hold devices or pipes",
        "leave them out; udev makes devices";

    UNSAFE_RUN_PATH: error "unsafe-run-path",
        "run paths lead to the working directory or to the build machine, where anybody could put a library",
        "run `rpath-fixer` on the tree before packaging it; rocpack does";

    UNDECLARED_PACKAGE: error "undeclared-package",
        "packages use files of other packages that they do not depend on",
        "add the dependencies; rocpack derives them";

    UNDECLARED_LIBRARY: warning "undeclared-library",
        "packages use system or ROCm libraries that their dependencies do not name",
        "add the dependencies; rocpack derives them";
}
