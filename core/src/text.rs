//! Wording that many messages share.

use indicatif::HumanCount;

/// `1 file`, `1,200 files`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", HumanCount(number as u64), if number == 1 { "" } else { "s" })
}
