//! The codes about manifests, and `init`, which writes them.

codes! {
    "Manifests";

    NO_MANIFEST: failure "no-manifest",
        "there is no such manifest file or embedded manifest",
        "check the name, or write a manifest with `rocpack init`";

    MANIFEST_SYNTAX: failure "manifest-syntax",
        "the manifest is not valid TOML",
        "correct the line that the message shows";

    UNKNOWN_KEY: failure "unknown-key",
        "the manifest has a key that rocpack does not know",
        "correct its spelling, or move it to the right table";

    INVALID_VALUE: failure "invalid-value",
        "a value has the wrong type or form",
        "docs/manifest.md says what each key takes";

    INVALID_NAME: failure "invalid-name",
        "a project or variant has no legal name",
        "use lower-case letters, digits and `-`";

    INVALID_VERSION: failure "invalid-version",
        "a project has no version, or an illegal one",
        "set `version`, or give --version";

    DUPLICATE_NAME: failure "duplicate-name",
        "two tables have the same name",
        "rename or merge them";

    UNKNOWN_NAME: failure "unknown-name",
        "a removal or an exclusion names nothing that exists",
        "correct the name";

    UNKNOWN_PROJECT: failure "unknown-project",
        "no project has that name",
        "correct the name";

    UNKNOWN_VARIANT: failure "unknown-variant",
        "no variant has that name",
        "correct the name";

    VARIABLE: failure "variable",
        "a `${…}` cannot be expanded",
        "correct it, or write `$${` for a literal `${`";

    CYCLE: failure "cycle",
        "projects, variants or manifests refer to each other in a circle",
        "remove one of the references";

    MISSING_SOURCE: failure "missing-source",
        "a source folder or a tree is not there",
        "correct the path, or give --source-root";

    NO_PROJECT: failure "no-project",
        "no project is left to build or to ship",
        "choose some with --with";

    BAD_CHECK: failure "bad-check",
        "an install check is incomplete",
        "complete the check that the message names";

    EMPTY_MATRIX: failure "empty-matrix",
        "`exclude` leaves no cell in the matrix",
        "exclude less";

    EXISTS: failure "exists",
        "`init` would replace a manifest",
        "move it away, or name another file with --out";

    NO_NAME: failure "no-name",
        "`init` cannot derive a package name",
        "give the project a name";

    NO_INSTALL_RULES: failure "no-install-rules",
        "the project installs nothing",
        "add install() rules to it";

    INSIDE_TREE: failure "inside-tree",
        "the new manifest would lie in the tree that it describes",
        "run `rocpack init` from outside the tree";

    NO_VERSION: warning "no-version",
        "`init` found no version",
        "put in the right `version`";

    NOT_CARRIED_OVER: warning "not-carried-over",
        "`init` left some CPack settings out of the manifest",
        "add by hand those that matter";
}
