//! The codes about the `therock` commands.

codes! {
    "TheRock";

    BAD_DESCRIPTOR: failure "bad-descriptor",
        "an artifact descriptor is wrong",
        "correct the line that the message shows";

    EMPTY_DESCRIPTOR: warning "empty-descriptor",
        "a descriptor names no stage folder, so its artifacts are empty",
        "add a table such as [components.lib.\"PATH/stage\"]";

    UNKNOWN_COMPONENT: failure "unknown-component",
        "the descriptor has no such component",
        "correct the name";

    MISSING_FOLDER: warning "missing-folder",
        "a stage folder does not exist",
        "build its subproject first, or give it `optional = true`";

    SHADOWED_FILE: warning "shadowed-file",
        "two folders have different files at the same path",
        "install one of them under another name, or not at all";

    NO_ARTIFACTS: failure "no-artifacts",
        "there is no artifact at a path; a warning for a name prefix",
        "name an artifact, or a folder of them";

    BAD_ARTIFACT: failure "bad-artifact",
        "an artifact has no manifest, or has files outside it",
        "fetch or make it again";

    WRONG_HASH: failure "wrong-hash",
        "an archive does not match its hash file",
        "fetch both again";

    ARTIFACT_COLLISION: failure "artifact-collision",
        "two artifacts have different files at the same path",
        "exclude it in one descriptor, or leave one of the two out";

    FAMILY_MISSING: error "family-missing",
        "there are artifacts for GPUs, but none for the tarball's family",
        "fetch the family's artifacts, or name the family as they do";

    LIBRARY_OFF_RUN_PATH: warning "library-off-run-path",
        "a library is in the tarball, but not on the run path of a file that needs it",
        "run rpath-fixer on the install tree before it is sliced";

    VERSION_DIFFERS: warning "version-differs",
        ".info/version is not the tarball's version",
        "check --version";

    NO_RELEASE: failure "no-release",
        "the folder of --overlay holds no TGZ release, or several of one project",
        "name a folder that `rocpack pack` wrote";

    BAD_PACKAGE_LIST: failure "bad-package-list",
        "package.json is wrong",
        "correct the record that the message names";

    MISSPELLED_KEY: error "misspelled-key",
        "a key in package.json is close to a known key, and has no effect",
        "correct its spelling and letter case";

    BAD_OVERRIDES: failure "bad-overrides",
        "rocpack-overrides.toml is invalid",
        "correct the line that the message shows";

    NO_PACKAGE: failure "no-package",
        "a record that was asked for is unknown, or has no artifacts",
        "correct its name, or fetch its artifacts";

    RECORD_SKIPPED: note "record-skipped",
        "a record has no artifacts, and so no packages",
        "fetch its artifacts if it is wanted";

    UNDECLARED_DEPENDENCY: warning "undeclared-dependency",
        "a dependency that the files need was added",
        "add it to the record's DEBDepends or RPMRequires, or to `omit-depends` in rocpack-overrides.toml";

    UNPACKAGED_ARTIFACT: warning "unpackaged-artifact",
        "no record takes the files of a stage folder",
        "add them to a record's Artifactory in package.json";

    NO_SCRIPTS: warning "no-scripts",
        "`Postinstall` has no effect on a record",
        "only amdrocm-core and amdrocm-core-devel have scripts";
}
