//! The codes about any command.

codes! {
    "Any command";

    USAGE: failure "usage",
        "the command line is wrong",
        "--help says what the command takes";

    MISSING_TOOL: failure "missing-tool",
        "a program that is needed is not on PATH",
        "install it, or add its folder to PATH";

    UNREADABLE: failure "unreadable",
        "a package, a manifest or a file that it names cannot be read",
        "check the path and its permissions";

    OVER_LIMIT: failure "over-limit",
        "a text file is too large or too deeply nested",
        "check that this is the file that you meant";

    INTERRUPTED: failure "interrupted",
        "a signal stopped the run",
        "run the same command again; it clears what this run has left";

    FAILED: failure "failed",
        "any other failure, such as a full disk",
        "follow the advice in the message";
}
