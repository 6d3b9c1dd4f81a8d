//! Lists of targets and families, as users type them.

use rocpack_core::diagnostic::closest;

use super::target::split_features;
use super::{GpuTable, GpuTarget, Processor, TargetError};

impl GpuTable {
    /// Reads names split at white space, commas or semicolons, and expands families. The order is kept, and
    /// repeats are dropped.
    pub fn parse_list(&self, text: &str) -> Result<Vec<GpuTarget>, TargetError> {
        // A list that is pasted from a workflow or a file brings its quotes or its byte-order mark along.
        let separates = |c: char| c.is_whitespace() || matches!(c, ',' | ';' | '"' | '\'' | '\u{feff}');
        let mut targets: Vec<GpuTarget> = vec![];
        for word in text.split(separates).filter(|word| !word.is_empty()) {
            let (name, features) = split_features(word)?;
            for processor in self.processors_named(name)? {
                let target = GpuTarget { processor, features: features.clone() };
                if !targets.contains(&target) {
                    self.check_features(&target, &targets)?;
                    targets.push(target);
                }
            }
        }
        if targets.is_empty() { Err(TargetError::Empty) } else { Ok(targets) }
    }

    fn processors_named(&self, name: &str) -> Result<Vec<Processor>, TargetError> {
        match (self.family(name), name.parse()) {
            (Some(members), _) => Ok(members.to_vec()),
            (None, Ok(processor)) if self.is_plausible(processor) => Ok(vec![processor]),
            _ => Err(TargetError::Unknown { typed: name.to_owned(), suggestion: self.suggest(name) }),
        }
    }

    fn suggest(&self, typed: &str) -> Option<String> {
        // Of equally near names the first wins, and a recent processor is the likelier one.
        let processors: Vec<_> = self.processors.keys().rev().map(Processor::to_string).collect();
        let names = || processors.iter().map(String::as_str).chain(self.family_names().map(|(name, _)| name));
        names()
            .find(|name| name.strip_prefix("gfx").is_some_and(|number| number.eq_ignore_ascii_case(typed)))
            // Many names are one digit apart, so swapped digits are the better guess.
            .or_else(|| closest(typed, names().filter(|name| sorted(name) == sorted(typed))))
            .or_else(|| closest(typed, names()))
            .map(str::to_owned)
    }

    /// Refuses what clang would refuse, but before anything is configured.
    fn check_features(&self, target: &GpuTarget, earlier: &[GpuTarget]) -> Result<(), TargetError> {
        let GpuTarget { processor, features } = target;
        if let Some(traits) = self.processors.get(processor)
            && let Some(&feature) = features.keys().find(|feature| !traits.features.contains(feature))
        {
            return Err(TargetError::UnsupportedFeature { processor: *processor, feature });
        }
        let conflicts =
            |other: &&GpuTarget| other.processor == *processor && !other.features.keys().eq(features.keys());
        match earlier.iter().find(conflicts) {
            Some(other) => Err(TargetError::Conflict(other.clone(), target.clone())),
            None => Ok(()),
        }
    }
}

fn sorted(name: &str) -> Vec<u8> {
    let mut letters = name.to_ascii_lowercase().into_bytes();
    letters.sort_unstable();
    letters
}
