//! The codes about signing and repositories.

codes! {
    "Publishing";

    UNUSABLE_KEY: failure "unusable-key",
        "gpg cannot sign with the key",
        "check the key with `gpg --list-secret-keys`";

    UNSUITABLE_KEY: failure "unsuitable-key",
        "apt or rpm would not accept the key's signatures",
        "sign with an RSA key, which all of them accept: `gpg --quick-generate-key ADDRESS rsa4096 sign`";

    WRONG_KEY: failure "wrong-key",
        "the repository is signed with a key that --sign does not name",
        "give --sign with the repository's key; to replace the key, which every client must then import, add --change-key";

    UNSIGNED_REPOSITORY: warning "unsigned-repository",
        "the repository is not signed, so apt and dnf refuse it by default",
        "give --sign KEY";

    ALREADY_PUBLISHED: failure "already-published",
        "other files are already published under these names and versions",
        "pack them again with a higher --release; machines that have the published files would never fetch these";

    FAILED_VERIFICATION: failure "failed-verification",
        "packages have failed their verification",
        "correct the packages or waive the failures, and run `rocpack verify` again";

    NOT_VERIFIED: failure "not-verified",
        "packages cannot be promoted, because no passed verification is recorded for their digests",
        "run `rocpack verify DIR --json > FILE`, and promote with --verification FILE";

    NOT_PUBLISHED: failure "not-published",
        "no package in the suite matches --remove or --promote",
        "check the name, the version and the suite; `rocpack repo --out REPO --list` shows them";

    STILL_NEEDED: failure "still-needed",
        "packages would be published without the versions that they depend on",
        "remove or promote them together";

    DAMAGED_REPOSITORY: failure "damaged-repository",
        "published files are missing from the repository or have another size",
        "restore them, add the same packages again, or take them out with --remove";

    BAD_CHANGELOG: failure "bad-changelog",
        "a project's changelog cannot be read, or has no entries",
        "name a Debian changelog, or a Markdown file with a heading such as `## 1.2.0` for each version";
}
