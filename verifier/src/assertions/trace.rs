//! Reads what the loader has told `loads.sh`.

use std::collections::HashMap;

/// How the loader, or `env` on the way to it, says that a file cannot run.
const COMPLAINTS: [&str; 3] = ["' not found", "error while loading", "env: "];

#[derive(Default)]
pub struct Traces<'a> {
    pub of_file: HashMap<&'a str, Trace<'a>>,
    real_paths: HashMap<&'a str, &'a str>,
}

/// What the loader said of one file.
#[derive(Default)]
pub struct Trace<'a> {
    /// The path of each soname.
    pub found: HashMap<&'a str, &'a str>,
    pub missing: Vec<&'a str>,
    undefined: Vec<&'a str>,
    complaints: Vec<&'a str>,
    refused: bool,
}

impl<'a> Traces<'a> {
    pub fn parse(result: &'a str) -> Self {
        let (mut traces, mut file) = (Self::default(), "");
        for line in result.lines() {
            if let Some(paths) = line.strip_prefix("real ") {
                traces.real_paths.extend(paths.split_once('\t'));
            } else if let Some(next) = line.strip_prefix("file ") {
                file = next;
                traces.of_file.entry(file).or_default();
            } else {
                traces.of_file.entry(file).or_default().read(file, line);
            }
        }
        traces
    }

    pub fn real_path(&self, found: &'a str) -> &'a str {
        self.real_paths.get(found).unwrap_or(&found)
    }
}

impl<'a> Trace<'a> {
    /// Each completes a sentence that begins with the file.
    pub fn refusals(&self) -> impl Iterator<Item = String> {
        let unexplained = self.refused && self.complaints.is_empty();
        let reasons = self.complaints.iter().copied().chain(unexplained.then_some("the loader fails on it"));
        reasons.map(|reason| format!("does not load: {reason}"))
    }

    /// The same. A missing library is the better explanation for them.
    pub fn undefined_symbols(&self) -> Option<String> {
        let (first, others) = self.undefined.split_first().filter(|_| self.missing.is_empty())?;
        let more = if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
        Some(format!("uses the undefined symbol {first}{more}"))
    }

    fn read(&mut self, file: &str, line: &'a str) {
        let split = |start, middle| line.strip_prefix(start)?.split_once(middle);
        if let Some((soname, answer)) = split("\t", " => ") {
            match answer.rsplit_once(" (0x") {
                Some((path, _)) => drop(self.found.insert(soname, path)),
                None if self.missing.contains(&soname) => {}
                None => self.missing.push(soname),
            }
        } else if let Some((symbol, user)) = split("undefined symbol: ", "\t") {
            // The interpreter provides Python's own to its modules.
            let is_pythons = symbol.trim_start_matches('_').starts_with("Py");
            self.undefined.extend((user == format!("({file})") && !is_pythons).then_some(symbol));
        } else if line == "refused" {
            self.refused = true;
        } else if COMPLAINTS.iter().any(|words| line.contains(words)) && !line.contains("weak version") {
            self.complaints.push(line.strip_prefix(&format!("{file}: ")).unwrap_or(line));
        }
    }
}
