//! Finds each package's counterpart in another release.

use itertools::Itertools;

use crate::report::Listed;

pub type Pair<'a> = (Option<&'a Listed>, Option<&'a Listed>);
type Likeness = fn(&Listed, &Listed) -> bool;

/// From the surest sign to the weakest.
const WITHIN_A_FORMAT: [Likeness; 3] = [
    |old, new| old.file_name == new.file_name,
    |old, new| {
        old.name == new.name
            && old.set() == new.set()
            && old.metadata.architecture == new.metadata.architecture
    },
    |old, new| old.name == new.name && old.format == new.format,
];

/// Every package is in one pair. The pairs are sorted by name and format.
pub fn pair<'a>(mut old: Vec<&'a Listed>, mut new: Vec<&'a Listed>) -> Vec<Pair<'a>> {
    // Where the releases have a format in common, a package that changed its format is one gone and one new.
    let share_a_format = old.iter().cartesian_product(&new).any(|(old, new)| old.format == new.format);
    let across_formats: Option<Likeness> = (!share_a_format).then_some(|old, new| old.name == new.name);
    let mut pairs = Vec::new();
    for are_alike in WITHIN_A_FORMAT.into_iter().chain(across_formats) {
        new.retain(|&new| {
            let found = old.iter().position(|old| are_alike(old, new));
            pairs.extend(found.map(|index| (Some(old.remove(index)), Some(new))));
            found.is_none()
        });
    }
    pairs.extend(old.into_iter().map(|old| (Some(old), None)));
    pairs.extend(new.into_iter().map(|new| (None, Some(new))));
    pairs.sort_by_key(|&(old, new)| new.or(old).map(|package| (&package.name, package.set())));
    pairs
}
