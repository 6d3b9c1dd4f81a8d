//! The codes about which package gets a file, and what that package depends on.

codes! {
    "Splitting, dependencies and run paths";

    UNCLAIMED_FILE: error "unclaimed-file",
        "no package claims these files",
        "claim them with `files` or `components`, give a package `rest = true`, or `exclude` them";

    CLAIMED_TWICE: error "claimed-twice",
        "several packages have an equal claim to these files",
        "narrow the claims, or list the files in the `exclude` of all of these packages but one";

    FILE_CONFLICT: error "file-conflict",
        "two packages or components install to the same path",
        "install it from one place only, or list it in one project's `exclude`";

    EMPTY_PACKAGE: warning "empty-package",
        "a package gets no files, and is not written",
        "correct its `files` or `components`";

    UNRESOLVED_LIBRARY: error "unresolved-library",
        "files need libraries that are not in the packages, the base or the system",
        "ship each, give the ROCm that has it with --base, or check it together with the package that holds it";

    UNDEFINED_VERSION: error "undefined-version",
        "files need symbol versions that their libraries lack",
        "build them against the libraries that they will be installed with";

    UNIMPORTABLE_MODULE: error "unimportable-module",
        "Python modules use symbols that none of their libraries defines, so they cannot be imported",
        "link each with the library that defines its symbols";

    FORKED_LIBRARY: error "forked-library",
        "files need symbol versions that no distribution's build of a library has",
        "ship the copy that they were built against, give it with --base, or rebuild them against the system's";

    SHADOWS_SYSTEM_LIBRARY: error "shadows-system-library",
        "the loader is told of their folder, so every program on the machine would load these copies in place of the system's",
        "install them in a private folder such as lib/NAME, list them in `exclude`, or leave out `ldconfig`";

    LIBRARY_FROM_HOST: note "library-from-host",
        "package names were taken from this machine's dpkg database",
        "to get the same packages on any machine, add these lines to [libraries] in the manifest";

    BASE_LIBRARY_UNKNOWN: error "base-library-unknown",
        "files need libraries of the base whose packages are unknown, so nothing would install them",
        "name each under [libraries] in the manifest: \"libx.so.1\" = \"PACKAGE\", or = \"\" if users get it otherwise";

    BASE_UNPACKAGED: note "base-unpackaged",
        "no dependency names these libraries, since their base is not made of packages",
        "install the base first";

    INTERPRETER_UNKNOWN: warning "interpreter-unknown",
        "no dependency names these interpreters, since their packages are unknown",
        "name each under [libraries] in the manifest: \"lua\" = { deb = \"lua5.4\", rpm = \"lua\" }";

    CONFIG_DEPENDENCY_UNKNOWN: warning "config-dependency-unknown",
        "no dependency names what these CMake and pkg-config files require, since its package is unknown",
        "name each under [libraries] in the manifest: \"cmake(Gear)\" = { deb = \"libgear-dev\", rpm = \"gear-devel\" }";

    FOREIGN_LIBRARY: note "foreign-library",
        "files for another processor go in untouched, and add no dependency",
        "if nobody needs them, list them in the project's `exclude`";

    DISTRO_CANNOT_LOAD: error "distro-cannot-load",
        "a distribution's libraries or Pythons do not fit the files",
        "build the files on that distribution";

    SUITED_DISTROS: warning "suited-distros",
        "which of the known distributions can load the files; a warning if none can",
        "name the ones that matter with --distro";

    RUN_PATH_NOT_SET: error "run-path-not-set",
        "run paths cannot be set",
        "to ship these files as they are, list them in a [[project.run-path]] with `keep = true`";

    RUN_PATH_OUTSIDE: error "run-path-outside",
        "files load libraries from folders that exist only on the build machine",
        "ship the libraries, or name the tree that holds them with --base";

    RUN_PATH_DROPPED: note "run-path-dropped",
        "run path entries of the build machine were dropped",
        "if `dlopen` needs one, add it in a [[project.run-path]]";

    BAD_ALTERNATIVE: error "bad-alternative",
        "`update-alternatives` would fail or do nothing when these packages are installed",
        "`path` must name something that is shipped, and `link` something that is not";

    OUTSIDE_PREFIX: note "outside-prefix",
        "files outside the prefix are in no TGZ or STGZ",
        "if the archives need them, install them below the prefix";

    NO_DEBUG_INFO: warning "no-debug-info",
        "no file has debug information, so there is no debug package",
        "build with -g, as the build type RelWithDebInfo does";

    NO_MAINTAINER: warning "no-maintainer",
        "the packages name a placeholder as their maintainer",
        "give --maintainer 'Name <address>', set `maintainer` in [release], or set DEBFULLNAME and DEBEMAIL";
}
