//! The codes about the files of a tree. A repair is made in the package, and never in the tree.

codes! {
    "Files";

    DANGLING_LINK: error "dangling-link",
        "links lead to nothing",
        "install what they point to, name the base that holds it with --base, or leave the links out";

    ESCAPING_LINK: error "escaping-link",
        "links lead out of the prefix, to places that another machine will not have",
        "install the files themselves; a link to a system file must be absolute";

    SYSTEM_LINK: warning "system-link",
        "links lead to system files that the release does not hold",
        "make sure that the package depends on whatever installs them";

    ABSOLUTE_LINK: note "absolute-link",
        "links name the prefix or a stage, and would break when it moves",
        "rocpack packs them as shown; nothing to do";

    SETUID: error "setuid",
        "setuid or setgid files would run as root for every user",
        "clear the bit with `chmod ug-s`, or list the files under `setuid` in the manifest";

    FILE_CAPABILITIES: error "file-capabilities",
        "files have capabilities, which they would lose in the package",
        "list each under `capabilities` in the manifest as `getcap` shows it, or remove them with `setcap -r`";

    CAPABILITIES_UNMATCHED: error "capabilities-unmatched",
        "globs under `capabilities` match no program of their package",
        "name the ELF executable itself, not a symlink or a script";

    CAPABILITIES_NOT_IN_ARCHIVE: warning "capabilities-not-in-archive",
        "a TGZ or STGZ does not carry file capabilities",
        "after unpacking one at the prefix, set them with `setcap`";

    WORLD_WRITABLE: warning "world-writable",
        "files or folders can be changed by every user",
        "rocpack packs them without that permission; `chmod o-w` fixes the tree";

    GROUP_WRITABLE: note "group-writable",
        "files or folders can be changed by their group",
        "rocpack packs them without that permission; nothing to do";

    STRICT_UMASK: warning "strict-umask",
        "the whole tree is closed to other users, as after a build under umask 077",
        "rocpack packs it readable by all; build under umask 022 to keep single files private";

    UNREADABLE_MODE: warning "unreadable-mode",
        "once installed, only root can use these",
        "unless that is meant, run `chmod a+rX` on them";

    UNUSABLE_MODE: error "unusable-mode",
        "once installed, only root could use these libraries, commands or development files",
        "run `chmod a+rX` on them; if they are meant for root alone, pass `--allow unusable-mode`";

    PRIVATE_FILE: error "private-file",
        "version control folders, credentials or files in a home folder would be published",
        "list them in the project's `exclude`; if they are meant to ship, pass `--allow private-file`";

    BROKEN_ELF: error "broken-elf",
        "programs or libraries are damaged",
        "build them again: a full disk or an earlier patching tool may have cut them short";

    MIXED_ARCHITECTURES: error "mixed-architectures",
        "the programs are for more than one processor, and a package is for one",
        "build each architecture into a tree of its own, or leave the strays out";

    DUPLICATE_SONAME: error "duplicate-soname",
        "two public libraries have one soname, so which of them loads depends on who asks",
        "keep one, and make the other a symbolic link to it";

    LIBRARY_COPY: warning "library-copy",
        "several files have one soname; a process that opens two has two sets of the library's state",
        "unless they are meant to differ, keep one and make the others symbolic links to it";

    BAD_SHEBANG: error "bad-shebang",
        "the kernel cannot start these scripts",
        "save them with LF line ends and no byte order mark, and name the interpreter as in `#!/usr/bin/env python3`";

    STAGED_INTERPRETER: warning "staged-interpreter",
        "scripts name their interpreter, or a program that they run, by its place on the build machine",
        "rocpack packs them as shown, so they run only where the prefix is not moved";

    STALE_BYTECODE: note "stale-bytecode",
        "these caches do not match their modules, so Python will ignore them",
        "for a faster start, run `python3 -m compileall` on the tree";

    STAGED_PATH: note "staged-path",
        "scripts or settings name shipped files by their place on the build machine",
        "rocpack packs them with the installed paths; nothing to do";

    LICENSE_ENCODING: warning "license-encoding",
        "the licence is not UTF-8, so the copies in a DEB's `copyright` and an STGZ's prompt take it for Latin-1",
        "if it has another encoding, convert it to UTF-8; the file itself ships unchanged";

    HOST_PATH: error "host-path",
        "a path that must be followed exists only on the build machine",
        "configure the project with its final prefix, or give that prefix with --prefix; find other libraries with find_dependency() or Requires";

    ABSOLUTE_PATH: note "absolute-path",
        "CMake or pkg-config files name the prefix or a stage, and would break when it moves",
        "rocpack packs them with relative paths; nothing to do";

    SYSTEM_PATH: warning "system-path",
        "CMake or pkg-config files name system paths, which differ between distributions",
        "configure with the final prefix, and find system libraries with find_dependency() or Requires";

    MISSING_FILE: warning "missing-file",
        "CMake files name files that the release lacks, so find_package() will fail",
        "install them where the project's own rules do, or name the base that holds them with --base";

    STALE_HINT: warning "stale-hint",
        "hints and variables name folders of the build machine",
        "they do no harm unless a consumer relies on them";

    UNFIT_FILE: failure "unfit-file",
        "the tree holds what no package can: a device, a socket, a pipe, an unreadable file or an illegal name",
        "remove or rename these entries";
}
