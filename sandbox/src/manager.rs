//! Package managers. Each is a script in `scripts/` that takes these verbs:
//!
//! | Verb | Arguments | What it does |
//! |---|---|---|
//! | `fetch` | repo, pins | Downloads what installing them would take from the distribution, and lists the files |
//! | `fetch-all` | names | The same, for the distribution's own packages |
//! | `fetch-any` | names | The same, for those of them that exist. For apt, `a\|b` is the first that does |
//! | `supply` | files | Installs fetched files. If they need a package under test, leaves them to `install` |
//! | `install`, `reinstall` | repo, pins | Has the resolver install them, offline |
//! | `complete` | repo, pins | Installs those of them that are not installed yet |
//! | `change-architecture` | repo, pins | The same, over that version for another architecture. Not for apt |
//! | `relocate` | prefix, files | Installs them below another prefix. Not for apt |
//! | `unpack` | files | Has dpkg unpack them in this order, and fails if one overwrites another package. Only for apt |
//! | `verify` | names | Has the manager compare their files with its digests |
//! | `mark` | | Notes what is installed |
//! | `remove` | names | Removes them, or with none all that has come since `mark` |
//! | `index` | | Makes `/rocpack/index` a repository, given the output of `sha256sum` for its files. Only for apt |

use crate::Step;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Manager {
    Apt,
    Dnf,
    Zypper,
}

impl Manager {
    pub fn of_program(name: &str) -> Option<Self> {
        match name {
            "apt-get" => Some(Self::Apt),
            "dnf" | "dnf5" => Some(Self::Dnf),
            "zypper" => Some(Self::Zypper),
            _ => None,
        }
    }

    pub fn step(self, verb: &str) -> Step {
        Step::new([&format!("{self:?}").to_lowercase(), verb])
    }

    /// What consumers, samples and modulefiles are tested with.
    pub fn test_tools(self) -> [&'static str; 5] {
        match self {
            Self::Apt => ["g++", "make", "cmake", "pkgconf", "environment-modules"],
            Self::Dnf => ["gcc-c++", "make", "cmake", "pkgconf-pkg-config", "environment-modules"],
            Self::Zypper => ["gcc-c++", "make", "cmake", "pkg-config", "Modules"],
        }
    }
}
