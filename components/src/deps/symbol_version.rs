//! Symbol versions such as `GLIBC_2.34`, which come in numbered series.

/// Versions without symbols, by which a file asks for a feature of the loader. Each counts as the release that
/// Debian's list of glibc's symbols gives for it.
const MARKERS: [(&str, &str); 4] = [
    ("GLIBC_ABI_DT_RELR", "GLIBC_2.36"),
    ("GLIBC_ABI_DT_X86_64_PLT", "GLIBC_2.42"),
    ("GLIBC_ABI_GNU_TLS", "GLIBC_2.42"),
    ("GLIBC_ABI_GNU2_TLS", "GLIBC_2.42"),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SymbolVersion<'a> {
    /// `GLIBC`. A version without a number, such as `GLIBC_PRIVATE`, is a series of its own.
    pub series: &'a str,
    /// `2.34`, or empty.
    pub number: &'a str,
}

impl<'a> SymbolVersion<'a> {
    pub fn parse(name: &'a str) -> Self {
        let name = MARKERS.iter().find(|(marker, _)| *marker == name).map_or(name, |(_, release)| release);
        match name.rsplit_once('_') {
            Some((series, number)) if number.starts_with(|c: char| c.is_ascii_digit()) => {
                Self { series, number }
            }
            _ => Self { series: name, number: "" },
        }
    }

    pub fn is_newer_than(&self, other: &Self) -> bool {
        self.series == other.series && version_numbers(self.number) > version_numbers(other.number)
    }
}

/// The numbers in a version, in a form that sorts.
pub fn version_numbers(version: &str) -> Vec<u64> {
    version.split(|c: char| !c.is_ascii_digit()).filter_map(|number| number.parse().ok()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_compare_by_number_within_a_series() {
        let is_newer = |a, b| SymbolVersion::parse(a).is_newer_than(&SymbolVersion::parse(b));
        assert!(is_newer("GLIBC_2.34", "GLIBC_2.4"));
        assert!(is_newer("GLIBC_ABI_DT_RELR", "GLIBC_2.35"));
        assert!(!is_newer("GLIBCXX_3.4.30", "GLIBC_2.28"));
        assert!(!is_newer("GLIBC_PRIVATE", "GLIBC_2.28"));
    }
}
