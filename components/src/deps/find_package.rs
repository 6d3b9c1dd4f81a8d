//! The packages that a CMake config looks for, and whether it always does.

use crate::checks::lexer;

/// Whether a command runs, as far as the text of the file tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Runs {
    Never,
    Maybe,
    Always,
}

impl Runs {
    fn not(self) -> Self {
        match self {
            Self::Never => Self::Always,
            Self::Maybe => Self::Maybe,
            Self::Always => Self::Never,
        }
    }
}

/// An open `if`, loop, function or macro.
struct Block {
    branch: Runs,
    /// Whether any branch up to this one runs.
    taken: Runs,
}

/// Each package that `text` requires, and whether it does so for every consumer on Linux.
pub(super) fn required(text: &[u8]) -> Vec<(String, bool)> {
    let (mut found, mut blocks) = (Vec::new(), Vec::<Block>::new());
    for command in lexer::commands(text) {
        let words: Vec<_> =
            command.arguments.iter().map(|word| str::from_utf8(&text[word.clone()]).unwrap_or("?")).collect();
        match command.name.as_str() {
            "if" => blocks.push(Block { branch: condition(&words), taken: condition(&words) }),
            "foreach" | "while" | "function" | "macro" => {
                blocks.push(Block { branch: Runs::Maybe, taken: Runs::Maybe });
            }
            "elseif" | "else" => {
                let holds = if command.name == "else" { Runs::Always } else { condition(&words) };
                if let Some(Block { branch, taken }) = blocks.last_mut() {
                    (*branch, *taken) = (holds.min(taken.not()), holds.max(*taken));
                }
            }
            "endif" | "endforeach" | "endwhile" | "endfunction" | "endmacro" => drop(blocks.pop()),
            "find_package" if !words.contains(&"REQUIRED") => {}
            "find_package" | "find_dependency" => {
                let runs = blocks.iter().map(|block| block.branch).min().unwrap_or(Runs::Always);
                let name = words.first().filter(|name| is_literal(name) && runs != Runs::Never);
                found.extend(name.map(|name| ((*name).to_owned(), runs == Runs::Always)));
            }
            _ => {}
        }
    }
    found
}

fn is_literal(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "_.+-".contains(c))
}

/// Knows the constants that `configure_file` leaves, and the guards against finding a package twice.
fn condition(words: &[&str]) -> Runs {
    match words {
        [] => Runs::Never,
        ["NOT", rest @ ..] if rest.len() <= 2 => condition(rest).not(),
        ["TARGET", _] => Runs::Never,
        [word] => match word.to_ascii_uppercase().as_str() {
            "1" | "ON" | "YES" | "TRUE" | "Y" | "UNIX" => Runs::Always,
            "" | "0" | "OFF" | "NO" | "FALSE" | "N" | "WIN32" | "APPLE" | "MSVC" => Runs::Never,
            word if word.ends_with("NOTFOUND") => Runs::Never,
            _ => Runs::Maybe,
        },
        _ => Runs::Maybe,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn conditions_decide_what_is_required() {
        let text = "
            if(OFF)\n find_dependency(off)\n elseif(NOT TARGET a::a)\n find_dependency(a)\n else()
              find_dependency(second)
            endif()
            if()\n find_dependency(unset)\n endif()
            if(WITH_B)\n find_dependency(b)\n else()\n find_package(c REQUIRED)\n endif()
            macro(m)\n find_dependency(d)\n find_dependency(${x})\n endmacro()
            #[[\nfind_dependency(comment)\n]]
            FIND_DEPENDENCY(\"e\" 1.0)";
        let expected = [("a", true), ("b", false), ("c", false), ("d", false), ("e", true)];
        assert_eq!(required(text.as_bytes()), expected.map(|(name, always)| (name.to_owned(), always)));
    }

    proptest! {
        #[test]
        fn any_text_gives_only_names(text in r#"(if\(|else\(|endif\(|find_dependency\(|NOT |ON|[()"\n#$é a]){0,24}"#) {
            prop_assert!(required(text.as_bytes()).iter().all(|(name, _)| is_literal(name)));
        }
    }
}
