//! The codes about Python wheels.

codes! {
    "Wheels";

    LIBRARY_WOULD_VANISH: error "library-would-vanish",
        "a wheel stores a library under its soname, and no file or link has the soname of these",
        "install the link that is named as the soname; if allowed, the library keeps its own name";

    LINK_LEAVES_WHEEL: error "link-leaves-wheel",
        "a wheel holds no links, and these lead to a file that no wheel has",
        "exclude them; if allowed, they are left out";

    FOLDER_LINK_LEFT_OUT: warning "folder-link-left-out",
        "a wheel holds no links, so these links to folders are left out",
        "run paths are rewritten to do without them; make scripts name the real folders too";

    NOT_MANYLINUX: note "not-manylinux",
        "these files need more of the system than manylinux allows, so their wheels are tagged plain `linux`",
        "pip installs such wheels, and PyPI refuses them; ship the libraries in the release to change that";

    WRONG_PLATFORM_TAG: error "wrong-platform-tag",
        "these files need more of the system than their wheel's platform tag allows",
        "give the wheel the tag that its files meet, or build them on an older distribution";

    MISSING_TEMPLATE: failure "missing-template",
        "a part of TheRock's Python code is missing",
        "run this in TheRock's checkout, or name its build_tools/packaging/python/templates with --templates";
}
