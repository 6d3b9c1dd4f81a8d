//! The file capabilities that a package grants to its programs.

use rocpack_core::Globs;
use schemars::JsonSchema;
use serde::Deserialize;

/// Those of Linux 5.9 and later, without `cap_`.
const NAMES: &str = "chown dac_override dac_read_search fowner fsetid kill setgid setuid setpcap linux_immutable \
    net_bind_service net_broadcast net_admin net_raw ipc_lock ipc_owner sys_module sys_rawio sys_chroot sys_ptrace \
    sys_pacct sys_admin sys_boot sys_nice sys_resource sys_time sys_tty_config mknod lease audit_write audit_control \
    setfcap mac_override mac_admin syslog wake_alarm block_suspend audit_read perfmon bpf checkpoint_restore";

/// An element of a package's `capabilities`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CapabilitySpec {
    /// Globs for the programs, below the prefix.
    pub files: Globs,
    /// As `getcap` shows it, such as `cap_perfmon,cap_sys_ptrace=ep`.
    pub set: CapabilitySet,
}

/// One clause that both `setcap` and rpm accept.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct CapabilitySet(String);

impl CapabilitySet {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for CapabilitySet {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let text = text.to_ascii_lowercase();
        let clause = text.split_once(['=', '+']).filter(|(_, flags)| {
            flags.contains(['i', 'p']) && flags.chars().all(|flag| "eip".contains(flag))
        });
        let Some((names, flags)) = clause else {
            return Err(format!(
                "`{text}` is not a set of capabilities; write it like `cap_perfmon,cap_sys_ptrace=ep`"
            ));
        };
        let is_known = |name: &str| NAMES.split(' ').any(|known| name.strip_prefix("cap_") == Some(known));
        match names.split(',').find(|name| !is_known(name)) {
            Some(name) => Err(format!("unknown capability `{name}`; `man 7 capabilities` lists them")),
            None => Ok(Self(format!("{names}={flags}"))),
        }
    }
}
