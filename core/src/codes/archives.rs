//! The codes about packages and tarballs that rocpack is given.

codes! {
    "Reading packages and archives";

    NO_PACKAGES: failure "no-packages",
        "the folder holds no packages",
        "name a folder that `rocpack pack` wrote, or the package files themselves";

    BAD_ARCHIVE: failure "bad-archive",
        "the file is not a DEB, RPM, STGZ or tar archive, is truncated, or fails a checksum",
        "download or build it again";

    UNSAFE_MEMBER: failure "unsafe-member",
        "a member's name is absolute, has `..` or a control character, or leads through a link",
        "do not use the archive; ask whoever made it";

    ARCHIVE_LIMIT: failure "archive-limit",
        "the archive passes a limit of size, depth or number of members",
        "if it is neither damaged nor hostile, unpack it with its own tool and give rocpack the folder";
}
