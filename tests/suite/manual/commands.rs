//! Holds the manual's command lines against the two programs' own parsers.

#[allow(dead_code, reason = "only the parser is wanted")]
#[path = "../../../rpath-fixer/src/bin/rpath-fixer/args.rs"]
mod rpath_fixer_args;

use std::error::Error;

use clap::CommandFactory;
use clap::error::{ContextKind, ErrorKind};
use itertools::Itertools;

use super::page::Page;

/// The words of each call of either program in a line of shell.
fn calls(line: &str) -> Vec<Vec<String>> {
    let words = shlex::split(line).unwrap_or_default();
    let commands = words.split(|word| ["$", "&&", "||", "|", ">", ">>"].contains(&word.as_str()));
    let calls =
        commands.map(|words| words.iter().skip_while(|word| word.contains('=')).cloned().collect_vec());
    calls.filter(|call| call.first().is_some_and(|name| name == "rocpack" || name == "rpath-fixer")).collect()
}

/// What the parser objects to, other than that an example's files do not exist or that the shell computes a value.
fn objection(call: &[String]) -> Option<clap::Error> {
    let parser =
        if call[0] == "rocpack" { rocpack::cli::command() } else { rpath_fixer_args::Args::command() };
    let error = parser.try_get_matches_from(call).err().filter(clap::Error::use_stderr)?;
    let value = error.get(ContextKind::InvalidValue).map(ToString::to_string).unwrap_or_default();
    let is_unjudged =
        value.starts_with('$') || error.source().is_some_and(|cause| cause.is::<std::io::Error>());
    match call.iter().position(|word| *word == value).filter(|_| is_unjudged) {
        // The parser has stopped there, so it is asked again without that option.
        Some(at) => objection(&[&call[..at - 1], &call[at + 1..]].concat()),
        None => Some(error),
    }
}

/// A sentence may name a command in part, and with placeholders in capitals.
fn objection_to_mention(call: &[String]) -> Option<clap::Error> {
    let is_placeholder = |word: &String| !word.starts_with('-') && !word.contains(char::is_lowercase);
    let known = call.iter().take_while(|word| !is_placeholder(word)).cloned().collect_vec();
    objection(&known).filter(|error| match error.kind() {
        ErrorKind::MissingRequiredArgument
        | ErrorKind::MissingSubcommand
        | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => false,
        _ => error.get(ContextKind::InvalidValue).is_none_or(|value| !value.to_string().is_empty()),
    })
}

#[test]
fn every_command_line_is_accepted() {
    let (mut judged, mut refused) = (0, vec![]);
    for page in Page::all() {
        let is_shell = |language: &str| ["", "sh", "console"].contains(&language);
        let scripts = page.blocks.iter().filter(|block| is_shell(&block.language));
        let script = scripts.map(|block| block.text.replace("\\\n", " ")).join("\n");
        let whole = script.lines().flat_map(calls).map(|call| (objection(&call), call));
        let mentioned = page.spans.iter().flat_map(|span| calls(span));
        for (error, call) in whole.chain(mentioned.map(|call| (objection_to_mention(&call), call))) {
            judged += 1;
            refused
                .extend(error.map(|error| format!("{}: {}\n{error}", page.path.display(), call.join(" "))));
        }
    }
    assert!(refused.is_empty(), "{}", refused.join("\n"));
    assert!(judged > 50, "only {judged} command lines were found");
}

#[test]
fn a_wrong_command_line_would_be_noticed() {
    for line in
        ["X=1 rocpack pack --formats deb", "rocpack verify out --base absent --engine none", "rpath-fixer -x"]
    {
        assert!(objection(&calls(line)[0]).is_some(), "{line}");
        assert!(objection_to_mention(&calls(line)[0]).is_some(), "{line}");
    }
}
