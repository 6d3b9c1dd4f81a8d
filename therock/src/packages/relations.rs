//! Turns the relations that `package.json` writes between records into relations between packages.

use std::collections::BTreeMap;

use anyhow::Result;
use formats::model::{Bound, Comparison, Format, Relation, RelationKind, Target};

use super::list::Record;
use super::variants::{Cut, Variant, spelled};

pub type Relations = BTreeMap<RelationKind, Vec<Relation>>;

pub struct Siblings<'a> {
    pub records: &'a [Record],
    pub variants: &'a [Variant<'a>],
    pub format: Format,
    /// With its release.
    pub version: String,
}

impl Siblings<'_> {
    pub fn relations_of(&self, variant: &Variant) -> Result<Relations> {
        let mut relations = Relations::from([(RelationKind::Depends, self.depends(variant)?)]);
        if variant.cut == Cut::Unversioned {
            for kind in [RelationKind::Provides, RelationKind::Conflicts, RelationKind::Replaces] {
                let mut written = variant.record.relations(kind, self.format)?;
                let targets = written.iter_mut().flat_map(|relation| &mut relation.0);
                targets.for_each(|target| target.name = spelled(&target.name, self.format));
                relations.insert(kind, written);
            }
        } else {
            for kind in [RelationKind::Recommends, RelationKind::Suggests] {
                relations.insert(kind, self.resolve(variant, variant.record.relations(kind, self.format)?));
            }
        }
        relations.retain(|_, relations| !relations.is_empty());
        Ok(relations)
    }

    /// A split record's dependencies are shared out: those that are split too go to the devices.
    fn depends(&self, variant: &Variant) -> Result<Vec<Relation>> {
        let written = variant.record.relations(RelationKind::Depends, self.format)?;
        let own = |is_wanted: fn(&Cut) -> bool| {
            let parts = self.of_record(&variant.record.package).filter(|part| is_wanted(&part.cut));
            parts.map(|part| Relation(vec![self.target(variant, part, None)])).collect::<Vec<_>>()
        };
        let is_split = |relation: &Relation| {
            relation.0.iter().any(|target| self.of_record(&target.name).any(|part| part.cut == Cut::Umbrella))
        };
        let (split, plain) = written.iter().cloned().partition(is_split);
        Ok(match variant.cut {
            Cut::Unversioned => own(|cut| matches!(cut, Cut::Whole | Cut::Umbrella)),
            Cut::Umbrella => own(|cut| matches!(cut, Cut::Host | Cut::Device(_))),
            Cut::Host => self.resolve(variant, plain),
            Cut::Device(_) if !variant.record.is_meta() => {
                [own(|cut| *cut == Cut::Host), self.resolve(variant, split)].concat()
            }
            Cut::Whole | Cut::Device(_) => self.resolve(variant, written),
        })
    }

    /// Puts packages in the place of records, and drops what was not built.
    fn resolve(&self, variant: &Variant, written: Vec<Relation>) -> Vec<Relation> {
        let resolve = |target: Target| {
            let is_ours = target.name.starts_with("amdrocm")
                || self.records.iter().any(|record| *record.package == target.name);
            if !is_ours {
                return Some(target);
            }
            let part = self.of_record(&target.name).find(|part| serves(part, variant))?;
            Some(self.target(variant, part, target.bound.clone()))
        };
        let resolved = written
            .into_iter()
            .map(|relation| Relation(relation.0.into_iter().filter_map(resolve).collect()));
        resolved.filter(|relation| !relation.0.is_empty()).collect()
    }

    fn of_record(&self, name: &str) -> impl Iterator<Item = &Variant<'_>> {
        self.variants.iter().filter(move |variant| *variant.record.package == *name)
    }

    fn target(&self, from: &Variant, to: &Variant, written: Option<Bound>) -> Target {
        let pins = from.record.is_meta() || from.cut == Cut::Umbrella;
        let exact = pins.then(|| Bound { comparison: Comparison::Equal, version: self.version.clone() });
        Target { name: to.name.clone(), bound: exact.or(written) }
    }
}

/// Whether `part` is what `dependent` means by its record. A host package comes before its umbrella.
fn serves(part: &Variant, dependent: &Variant) -> bool {
    match (&part.cut, &dependent.cut) {
        (Cut::Whole, _) => true,
        (Cut::Unversioned, _) => false,
        (Cut::Device(_), _) | (_, Cut::Device(_)) => part.cut == dependent.cut,
        (Cut::Host, _) => !dependent.record.is_meta() && dependent.cut != Cut::Umbrella,
        (Cut::Umbrella, _) => true,
    }
}
