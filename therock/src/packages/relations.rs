//! Turns the relations that `package.json` writes between records into relations between packages.

use std::collections::BTreeMap;

use anyhow::Result;
use formats::model::{Bound, Comparison, Format, Relation, RelationKind, Target};
use planner::PackageSet;

use super::list::PackageRecord;
use super::overrides::Overrides;
use super::variants::{Role, Variant, in_format};

pub type Relations = BTreeMap<RelationKind, Vec<Relation>>;

pub struct Siblings<'a> {
    pub records: &'a [PackageRecord],
    pub variants: &'a [Variant<'a>],
    pub overrides: &'a Overrides,
    pub format: Format,
    /// With its release.
    pub version: String,
}

impl Siblings<'_> {
    pub fn relations_of(&self, variant: &Variant) -> Result<Relations> {
        let mut relations = Relations::from([(RelationKind::Depends, self.depends(variant)?)]);
        if variant.role == Role::Unversioned {
            for kind in [RelationKind::Provides, RelationKind::Conflicts, RelationKind::Replaces] {
                let mut written = variant.record.relations(kind, self.format)?;
                let targets = written.iter_mut().flat_map(|relation| &mut relation.0);
                targets.for_each(|target| target.name = in_format(&target.name, self.format));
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
        let written = self.written_depends(variant.record)?;
        let own = |is_wanted: fn(&Role) -> bool| {
            let parts = self.of_record(&variant.record.package).filter(|part| is_wanted(&part.role));
            parts.map(|part| Relation(vec![self.target(variant, part, None)])).collect::<Vec<_>>()
        };
        let is_split = |relation: &Relation| {
            relation
                .0
                .iter()
                .any(|target| self.of_record(&target.name).any(|part| part.role == Role::Umbrella))
        };
        let (split, plain) = written.iter().cloned().partition(is_split);
        Ok(match variant.role {
            Role::Unversioned => own(|role| matches!(role, Role::Whole | Role::Umbrella)),
            Role::Umbrella => own(|role| matches!(role, Role::Host | Role::Device(_))),
            Role::Host => self.resolve(variant, plain),
            Role::Device(_) if !variant.record.is_meta() => {
                [own(|role| *role == Role::Host), self.resolve(variant, split)].concat()
            }
            Role::Whole | Role::Device(_) => self.resolve(variant, written),
        })
    }

    fn written_depends(&self, record: &PackageRecord) -> Result<Vec<Relation>> {
        let overrides = self.overrides.of(&record.package);
        let mut written = record.relations(RelationKind::Depends, self.format)?;
        written.retain(|relation| {
            relation.0.iter().all(|target| !overrides.omit_depends.contains(&target.name))
        });
        let added =
            overrides.depends.iter().filter_map(|added| added.for_any_distro(PackageSet::of(self.format)));
        Ok(written.into_iter().chain(added).collect())
    }

    /// Puts packages in the place of records, and drops what was not built.
    fn resolve(&self, variant: &Variant, written: Vec<Relation>) -> Vec<Relation> {
        let resolve = |target: Target| {
            let is_ours = target.name.starts_with("amdrocm")
                || self.records.iter().any(|record| *record.package == target.name);
            if !is_ours {
                return Some(target);
            }
            let parts = || self.of_record(&target.name);
            // A record that has no package for any GPU is all in its host package.
            let has_devices = parts().any(|part| matches!(part.role, Role::Device(_)));
            let host = || parts().find(|part| part.role == Role::Host && !has_devices);
            let part = parts().find(|part| serves(part, variant)).or_else(host)?;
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
        let pins = from.record.is_meta() || from.role == Role::Umbrella;
        let exact = pins.then(|| Bound { comparison: Comparison::Equal, version: self.version.clone() });
        Target { name: to.name.clone(), bound: exact.or(written) }
    }
}

/// Whether `part` is what `dependent` means by its record. A host package comes before its umbrella.
fn serves(part: &Variant, dependent: &Variant) -> bool {
    match (&part.role, &dependent.role) {
        (Role::Whole, _) => true,
        (Role::Unversioned, _) => false,
        (Role::Device(_), _) | (_, Role::Device(_)) => part.role == dependent.role,
        (Role::Host, _) => !dependent.record.is_meta() && dependent.role != Role::Umbrella,
        (Role::Umbrella, _) => true,
    }
}
