//! The syntax of `${variable}`. Text that names none of our variables belongs to a shell or to CMake, and stays.

/// Defaults hold variables in turn, but never this deep.
const MAX_DEPTH: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variable<'a> {
    Source,
    SourceRoot,
    Build,
    Base,
    Prefix,
    Env(&'a str),
    Which(&'a str),
    CompilerFile(&'a str),
    /// Names with `|` between them.
    SourceFile(&'a str),
    PythonVersion(&'a str),
}

#[derive(Debug, PartialEq, Eq)]
pub struct Mistake {
    pub cause: String,
    pub help: String,
}

/// Gives a variable's value, or `None` for an environment variable that is not set.
pub type Lookup<'a> = dyn Fn(Variable<'_>) -> Result<Option<String>, Mistake> + 'a;

pub fn expand(text: &str, lookup: &Lookup<'_>) -> Result<String, Mistake> {
    expand_at(text, lookup, 0)
}

/// What to write for `text` to expand to itself.
pub fn escape(text: &str) -> String {
    let mut parts = text.split("${");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |escaped, part| escaped + if starts_variable(part) { "$${" } else { "${" } + part)
}

fn expand_at(mut text: &str, lookup: &Lookup<'_>, depth: usize) -> Result<String, Mistake> {
    let mut expanded = String::new();
    while let Some((before, after)) = text.split_once("${") {
        if !starts_variable(after) {
            expanded.extend([before, "${"]);
            text = after;
        } else if let Some(before) = before.strip_suffix('$') {
            expanded.extend([before, "${"]);
            text = after;
        } else {
            let (inside, rest) = split_at_close(after, depth)?;
            expanded.extend([before, &value(inside, lookup, depth)?]);
            text = rest;
        }
    }
    Ok(expanded + text)
}

fn starts_variable(text: &str) -> bool {
    let starts = [
        "source}",
        "source-root}",
        "build}",
        "base}",
        "prefix}",
        "env:",
        "which:",
        "compiler-file:",
        "source-file:",
        "python-version:",
    ];
    starts.iter().any(|start| text.starts_with(start))
}

fn split_at_close(text: &str, depth: usize) -> Result<(&str, &str), Mistake> {
    let mut open = 1;
    let close = text.match_indices(['{', '}']).find(|(_, brace)| {
        open += if *brace == "{" { 1 } else { -1 };
        open == 0
    });
    match close {
        Some((at, _)) if depth < MAX_DEPTH => Ok((&text[..at], &text[at + 1..])),
        Some(_) => Err(Mistake {
            cause: format!("variables can nest {MAX_DEPTH} deep"),
            help: "use fewer defaults within defaults".to_owned(),
        }),
        None => Err(Mistake { cause: "a variable is not closed".to_owned(), help: "add `}`".to_owned() }),
    }
}

fn value(inside: &str, lookup: &Lookup<'_>, depth: usize) -> Result<String, Mistake> {
    let nested = |text| expand_at(text, lookup, depth + 1);
    let (kind, argument) = inside.split_once(':').unwrap_or((inside, ""));
    let get = |variable| Ok(lookup(variable)?.unwrap_or_default());
    match (kind, argument.split_once(':')) {
        ("source", _) => get(Variable::Source),
        ("source-root", _) => get(Variable::SourceRoot),
        ("build", _) => get(Variable::Build),
        ("base", _) => get(Variable::Base),
        ("prefix", _) => get(Variable::Prefix),
        ("which", _) => Ok(lookup(Variable::Which(&nested(argument)?))?.unwrap_or_default()),
        ("compiler-file", _) => Ok(lookup(Variable::CompilerFile(&nested(argument)?))?.unwrap_or_default()),
        ("source-file", _) => Ok(lookup(Variable::SourceFile(&nested(argument)?))?.unwrap_or_default()),
        ("python-version", _) => Ok(lookup(Variable::PythonVersion(&nested(argument)?))?.unwrap_or_default()),
        (_, None) => lookup(Variable::Env(argument))?.ok_or_else(|| Mistake {
            cause: format!("the environment variable {argument} is not set"),
            help: format!("set it, or give a default: ${{env:{argument}:-DEFAULT}}"),
        }),
        (_, Some((name, rest))) => match (rest.split_at_checked(1), get(Variable::Env(name))?) {
            (Some(("-", default)), value) if value.is_empty() => nested(default),
            (Some(("+", alternative)), value) if !value.is_empty() => nested(alternative),
            (Some(("-" | "+", _)), value) => Ok(value),
            _ => Err(Mistake {
                cause: format!("`:{rest}` is neither a default nor an alternative"),
                help: format!("write ${{env:{name}:-DEFAULT}} or ${{env:{name}:+TEXT}}"),
            }),
        },
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn expanded(text: &str) -> Result<String, String> {
        let lookup = |variable: Variable<'_>| {
            Ok(match variable {
                Variable::Env("UNSET") => None,
                Variable::Env("EMPTY") => Some(String::new()),
                Variable::Env("TRICKY") => Some("${prefix}".to_owned()),
                Variable::Env(_) => Some("70204".to_owned()),
                other => Some(format!("<{other:?}>")),
            })
        };
        expand(text, &lookup).map_err(|mistake| mistake.cause)
    }

    #[test]
    fn variables_expand_once_and_other_text_stays() {
        for (text, result) in [
            ("${source}/a:${source-root}", "<Source>/a:<SourceRoot>"),
            ("1.0${env:L:+.${env:L}}", "1.0.70204"),
            ("1.0${env:UNSET:+.${env:UNSET}}", "1.0"),
            ("${env:EMPTY:-${env:UNSET:-9}} ${env:L:-9}", "9 70204"),
            ("${env:TRICKY}", "${prefix}"),
            ("${which:gcc-${env:L}}", "<Which(\"gcc-70204\")>"),
            (
                "$ORIGIN ${HOME} ${x:-${base}} $$ $${prefix} ${",
                "$ORIGIN ${HOME} ${x:-<Base>} $$ ${prefix} ${",
            ),
        ] {
            assert_eq!(expanded(text).as_deref(), Ok(result));
        }
    }

    #[test]
    fn mistakes_are_named() {
        let deep = "${env:UNSET:-".repeat(9) + &"}".repeat(9);
        for (text, cause) in [
            ("${env:UNSET}", "not set"),
            ("${env:L", "not closed"),
            ("${env:L:x}", "neither"),
            (&deep, "nest"),
        ] {
            assert!(expanded(text).unwrap_err().contains(cause), "{text}");
        }
    }

    proptest! {
        #[test]
        fn escaped_text_expands_to_itself(text in "(\\$\\{|env:|base\\}|[${}:é-]){0,12}") {
            prop_assert_eq!(expanded(&escape(&text)), Ok(text));
        }
    }
}
