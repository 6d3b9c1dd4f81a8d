//! What kind of key signs, from gpg's listing (its `doc/DETAILS` has the format).

use std::fmt;

/// OpenPGP's numbers for SHA-256, SHA-384, SHA-512, SHA-224 and two sizes of SHA-3.
const STRONG_DIGESTS: [&str; 6] = ["8", "9", "10", "11", "12", "14"];
const SMALLEST_RSA: u32 = 2048;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyAlgorithm {
    Rsa {
        bits: u32,
    },
    Dsa,
    Ed25519,
    /// ECDSA on one of NIST's curves.
    Nist {
        bits: u32,
    },
    OtherCurve,
}

impl KeyAlgorithm {
    pub(super) fn is_rsa(self) -> bool {
        matches!(self, Self::Rsa { .. })
    }

    /// ECDSA needs a digest that is as large as its curve.
    pub(super) fn digest(self) -> &'static str {
        match self {
            Self::Nist { bits: 384 } => "SHA384",
            Self::Nist { bits: 385.. } => "SHA512",
            _ => "SHA256",
        }
    }
}

impl fmt::Display for KeyAlgorithm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rsa { bits } => write!(f, "RSA-{bits}"),
            Self::Dsa => f.write_str("DSA"),
            Self::Ed25519 => f.write_str("Ed25519"),
            Self::Nist { bits } => write!(f, "ECDSA P-{bits}"),
            Self::OtherCurve => f.write_str("a curve other than Ed25519 and NIST's"),
        }
    }
}

/// A primary key or a subkey.
#[derive(Clone)]
pub struct KeyPart {
    pub fingerprint: String,
    pub algorithm: KeyAlgorithm,
    has_strong_self_signature: bool,
}

impl KeyPart {
    /// The primary key comes first. `listing` has no signatures but the key's own.
    pub fn all_in(listing: &str) -> Vec<Self> {
        let mut parts = Vec::<Self>::new();
        for line in listing.lines() {
            let field = |number: usize| line.split(':').nth(number - 1).unwrap_or_default();
            match (field(1), parts.last_mut()) {
                ("pub" | "sub", _) => {
                    let bits = field(3).parse().unwrap_or(0);
                    let algorithm = match (field(4), field(17)) {
                        ("1" | "3", _) => KeyAlgorithm::Rsa { bits },
                        ("17", _) => KeyAlgorithm::Dsa,
                        (_, "ed25519") => KeyAlgorithm::Ed25519,
                        (_, "nistp256" | "nistp384" | "nistp521") => KeyAlgorithm::Nist { bits },
                        _ => KeyAlgorithm::OtherCurve,
                    };
                    parts.push(Self {
                        fingerprint: String::new(),
                        algorithm,
                        has_strong_self_signature: false,
                    });
                }
                ("fpr", Some(part)) => part.fingerprint = field(10).to_owned(),
                ("sig", Some(part)) => part.has_strong_self_signature |= STRONG_DIGESTS.contains(&field(16)),
                _ => {}
            }
        }
        parts
    }

    /// Why apt 3 and rpm 4.20 would refuse it.
    pub fn weakness(&self) -> Option<String> {
        let Self { fingerprint, algorithm, .. } = self;
        match algorithm {
            KeyAlgorithm::Rsa { bits: ..SMALLEST_RSA } | KeyAlgorithm::Dsa | KeyAlgorithm::OtherCurve => {
                Some(format!("{fingerprint} uses {algorithm}"))
            }
            _ if self.has_strong_self_signature => None,
            _ => Some(format!(
                "{fingerprint} has a SHA-1 self-signature; setting its expiry date again with \
                 `gpg --cert-digest-algo SHA256 --edit-key` renews that"
            )),
        }
    }
}
