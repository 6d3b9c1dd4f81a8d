//! The codes about writing packages and output folders.

codes! {
    "Packing";

    NOT_STAGED: failure "not-staged",
        "a project has not been built yet",
        "run `rocpack build` first";

    STALE_STAGE: warning "stale-stage",
        "a project has changed since it was staged",
        "run `rocpack build` again";

    UNSHIPPABLE_VARIANT: error "unshippable-variant",
        "the variant says `ship = false`",
        "use `rocpack build`, or make test packages with --allow unshippable-variant";

    INVALID_TREE: failure "invalid-tree",
        "the tree is not a folder or a tarball, or it is a DESTDIR and the prefix is not `/`",
        "name the folder that holds bin/, lib/ and the like";

    UNREADABLE_TREE: failure "unreadable-tree",
        "the tree's folder cannot be read",
        "name the folder that holds bin/, lib/ and the like";

    EMPTY_PROJECT: failure "empty-project",
        "a project has no files to pack",
        "check that these folders are the install tree, and that `exclude` leaves something of it";

    BAD_VERSION: failure "bad-version",
        "a version is not legal in a package",
        "give a version such as 1.2.0";

    NOT_NEWER: error "not-newer",
        "these packages are not newer than the previous release's, so apt and dnf will not upgrade to them",
        "raise the version, or pass a higher --release for the same sources";

    UPGRADE_THROUGH_LINK: error "upgrade-through-link",
        "a link and a folder have traded places, so an upgrade would take one file for another",
        "keep that path as it was in the earlier version, or give the new folder or link another name";

    NO_PREVIOUS_VERSION: note "no-previous-version",
        "the previous release has no package that these replace",
        "if users do have an earlier version, give --previous the folder with that";

    BAD_DATE: failure "bad-date",
        "SOURCE_DATE_EPOCH is not a time in seconds",
        "set it to `$(git log -1 --format=%ct)`, or unset it";

    MEMORY_LIMIT: failure "memory-limit",
        "--max-memory is less than a single compression job needs",
        "raise --max-memory, or choose a --compression that needs less, such as gzip";

    BAD_SCRIPT: failure "bad-script",
        "a package's script is unreadable, too long, or not written for sh, bash or python3",
        "correct the script, or its name in the manifest";

    BAD_PACKAGE: failure "bad-package",
        "packaging keys contradict each other, or name a file that is missing",
        "correct the keys that the message names";

    BAD_GENERATE: failure "bad-generate",
        "a generated file lacks a setting",
        "complete the project's `generate` table";

    DUPLICATE_PACKAGE: failure "duplicate-package",
        "two packages have the same name",
        "rename one of them";

    UNKNOWN_ARCHITECTURE: failure "unknown-architecture",
        "no package architecture fits the files",
        "if they are data, such as firmware, give the package `architecture = \"all\"`";

    NO_OUTPUT: failure "no-output",
        "--format and --distro together leave nothing to write",
        "change --format or --distro";

    UNREADABLE_COMPRESSION: failure "unreadable-compression",
        "a distribution cannot unpack the chosen compression",
        "choose another with --compression";

    FORMAT_LIMIT: failure "format-limit",
        "a package format cannot hold a name, a size or a time",
        "rename or exclude the files, or choose another format";

    FILE_CHANGED: failure "file-changed",
        "a file changed while it was being packaged",
        "wait for the build to end, and pack again";

    OUTPUT_IN_INPUT: failure "output-in-input",
        "the output folder lies inside an input",
        "choose an output folder elsewhere";

    OUTPUT_HOLDS_INPUT: failure "output-holds-input",
        "replacing the output folder would delete an input",
        "choose an output folder elsewhere";

    FOREIGN_OUTPUT: failure "foreign-output",
        "the output would replace files that this command did not write",
        "move them away, or choose another output folder";

    NOT_OURS: failure "not-ours",
        "the report would replace a file that rocpack did not write",
        "move it away, or name another file with --out";
}
