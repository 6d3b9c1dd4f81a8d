//! The list of GPU targets that manifests and the command line hold.

use std::borrow::Cow;
use std::ops::Deref;
use std::str::FromStr;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

use crate::gpu::{GpuTarget, TargetError};
use crate::tables::GPUS;

/// GPU targets with their families expanded. It is empty only where none was asked for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Written")]
pub struct TargetList(Vec<GpuTarget>);

impl TargetList {
    /// The targets as one text; CMake takes them joined by `;`.
    pub fn join(&self, separator: &str) -> String {
        self.0.iter().map(GpuTarget::to_string).collect::<Vec<_>>().join(separator)
    }
}

impl Deref for TargetList {
    type Target = [GpuTarget];

    fn deref(&self) -> &[GpuTarget] {
        &self.0
    }
}

impl FromStr for TargetList {
    type Err = TargetError;

    fn from_str(text: &str) -> Result<Self, TargetError> {
        GPUS.parse_list(text).map(Self)
    }
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected GPU targets, such as [\"gfx90a\", \"gfx942\"] or \"gfx90a gfx942\"")]
enum Written {
    Text(String),
    Array(Vec<String>),
}

impl TryFrom<Written> for TargetList {
    type Error = TargetError;

    fn try_from(written: Written) -> Result<Self, TargetError> {
        match written {
            Written::Text(text) => text.parse(),
            Written::Array(names) => names.join(" ").parse(),
        }
    }
}

impl JsonSchema for TargetList {
    fn schema_name() -> Cow<'static, str> {
        "TargetList".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": ["string", "array"], "items": { "type": "string" } })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn parsed(text: &str) -> String {
        text.parse::<TargetList>().map_or_else(|error| error.to_string(), |list| list.join(" "))
    }

    #[test]
    fn a_list_reads_the_same_however_it_is_typed() {
        for text in
            ["gfx90a gfx942", "GFX90A;gfx942;", "\u{feff}gfx90a,\r\n gfx942", "\"gfx90a gfx94x gfx90a\""]
        {
            assert_eq!(parsed(text), "gfx90a gfx942", "{text}");
        }
    }

    #[test]
    fn families_expand_and_features_take_their_canonical_order() {
        assert_eq!(parsed("gfx110X-all"), "gfx1100 gfx1101 gfx1102 gfx1103");
        assert_eq!(parsed("gfx110x-DGPU"), "gfx1100 gfx1101 gfx1102");
        assert_eq!(parsed("gfx94X-dcgpu:XNACK+:sramecc-"), "gfx942:sramecc-:xnack+");
        assert_eq!(parsed("gfx90a:xnack+ gfx90a:xnack-"), "gfx90a:xnack+ gfx90a:xnack-");
    }

    #[test]
    fn generic_targets_and_ones_newer_than_the_table_are_accepted() {
        let list = "gfx11-generic gfx10-3-generic gfx13-generic gfx1202 gfx1180 gfx960 gfx1250-strict gfx1410:xnack+";
        assert_eq!(parsed(list), list);
    }

    #[test]
    fn a_mistyped_name_gets_a_suggestion() {
        for (typed, meant) in [
            ("gfx924", "gfx942"),
            ("gxf90a", "gfx90a"),
            ("gfx9Oa", "gfx90a"),
            ("942", "gfx942"),
            ("gfx1003", "gfx1030"),
            ("gfx94X-dgpu", "gfx94X-dcgpu"),
            ("gfx11-genric", "gfx11-generic"),
        ] {
            assert_eq!(parsed(typed), format!("unknown GPU target `{typed}`; did you mean `{meant}`?"));
        }
    }

    #[test]
    fn what_the_compiler_would_refuse_is_refused() {
        for (text, cause) in [
            (" ;", "is empty"),
            ("gfx90a:xnack", "unknown GPU feature `xnack`"),
            ("gfx90a:xnack+:xnack-", "given twice"),
            ("gfx1030:xnack+", "gfx1030 has no xnack feature"),
            ("gfx90a gfx90a:xnack+", "cannot be built together"),
        ] {
            assert!(parsed(text).contains(cause), "{text}: {}", parsed(text));
        }
    }

    proptest! {
        #[test]
        fn an_accepted_list_prints_as_it_reads_back(
            text in "((gfx|GFX)(9|1[0-3])([0-5][0-3aX]|-generic)(:xnack[+-])?[ ,;]){1,3}|\\PC{0,12}"
        ) {
            if let Ok(list) = text.parse::<TargetList>() {
                prop_assert_eq!(list.join(";").parse(), Ok(list));
            }
        }
    }
}
