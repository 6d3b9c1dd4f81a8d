//! Which folders a package may own. An RPM that claims one of the system's conflicts with the system.

use std::sync::LazyLock;

use formats::model::{Entry, EntryKind};
use regex::Regex;
use rocpack_core::{Prefix, TreePath};

/// The folders of the Filesystem Hierarchy Standard, and those that other software keeps for packages' files.
static SYSTEM: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x)^(
        bin|boot|etc|home|lib|lib64|mnt|opt|root|run|sbin|srv|tmp|usr|var
        | etc/(alternatives|default|init\.d|opt|security|sysconfig|xdg|OpenCL(/vendors)?|[^/]+\.d|cron\.[a-z]+)
        | etc/systemd(/system|/user)?
        | (etc|(usr/)?lib|usr/share|var/lib)/(
            NetworkManager|X11|alsa|apache2|apparmor|apt|audisp|audit|cdi|chrony|cloud|containerd|containers|cups
            | dbus-1|dhcp|dkms|dnf|docker|dpkg|dracut|enroot|fapolicyd|firewalld|fonts|grafana|httpd|initramfs-tools
            | kernel|kubernetes|libvirt|munge|nginx|pki|pmix|polkit-1|prometheus|rpm|security|selinux|slurm|ssh|ssl
            | sssd|systemd|telegraf|tuned|udev|ufw|vulkan|xdg|yum|zypp
        )(/(
            [^/]+\.d|[a-z]+-(available|enabled)|actions|anchors|autostart|ca-trust|certs|hooks|keyrings|localauthority
            | network|packages|private|provisioning|rpm-gpg|services|source|system|system-generators|system-preset
            | system-services|tls|trust|user|vars|zones
        ))*
        | var/(cache|lib|local|log|opt|run|spool|tmp)
        | usr/local | (usr/(local/)?)?(bin|sbin|etc|games|include|libexec|man|share|src)
        | (usr/(local/)?)?lib(32|64)?(/[a-z0-9_]+-linux-gnu[a-z]*)?(/(
            debug|firmware|modules|[^/]+\.d|systemd(/system|/user)?|udev(/rules\.d)?
        ))?
        | usr/lib/debug/(bin|sbin|lib|lib64|usr(/(bin|sbin|lib|lib64))?)
        | usr/(local/)?share/(
            applications|doc|info|licenses|misc|pixmaps
            | lintian(/overrides)?
            | (man|locale|icons)(/.*)?
        )
    )$";
    Regex::new(pattern).expect("a valid pattern")
});

/// Those of tools that a minimal system lacks. Each package with files there owns them too, so that the last one
/// takes them away. rpm allows that as long as all agree on the mode.
static SHARED: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x)^(usr/(local/)?)?(
        lib(32|64)?(/[a-z0-9_]+-linux-gnu[a-z]*)?/(cmake|pkgconfig|python[0-9.]*(/(site|dist)-packages)?)
        | share/(aclocal|cmake|modulefiles|pkgconfig|bash-completion(/completions)?|zsh(/site-functions)?)
    )$";
    Regex::new(pattern).expect("a valid pattern")
});

/// A folder as a package lists it.
pub fn entry(path: TreePath, mode: u32, prefix: &Prefix) -> Entry {
    let owned = is_ownable(&path, prefix);
    let mode = if owned && !SHARED.is_match(path.as_str()) { mode } else { 0o755 };
    Entry { path, mode, kind: EntryKind::Directory { owned } }
}

fn is_ownable(path: &TreePath, prefix: &Prefix) -> bool {
    // Of the folders above the prefix, one in /opt is the vendor's; one in /home, say, is somebody's own.
    let is_above_prefix = prefix.below_root().strip_prefix(path).is_some_and(|rest| !rest.is_root());
    path.as_str().starts_with("opt/") || !(is_above_prefix || SYSTEM.is_match(path.as_str()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_package_owns_its_own_folders_only() {
        let owns = |path: &str, prefix: &str| is_ownable(&path.parse().unwrap(), &prefix.parse().unwrap());
        for path in [
            "opt/rocm",
            "opt/rocm/core/lib",
            "etc/widget",
            "etc/widget/conf.d",
            "etc/pki/widget",
            "usr/lib64/cmake/widget",
            "usr/share/doc/widget",
        ] {
            assert!(owns(path, "/opt/rocm/core"), "{path}");
        }
        for path in [
            "opt",
            "etc/ld.so.conf.d",
            "etc/audit",
            "etc/audit/rules.d",
            "etc/apt/sources.list.d",
            "etc/pki/ca-trust/source/anchors",
            "etc/polkit-1/rules.d",
            "etc/slurm/plugstack.conf.d",
            "usr/share/polkit-1/rules.d",
            "usr/lib/udev/hwdb.d",
            "usr/lib64",
            "usr/bin",
            "usr/share/man/man1",
        ] {
            assert!(!owns(path, "/usr"), "{path}");
        }
        let shared = entry("usr/lib64/cmake".parse().unwrap(), 0o700, &"/usr".parse().unwrap());
        assert!(shared.mode == 0o755 && !shared.is_system_folder());
        assert!(!owns("home/ada", "/home/ada/rocm"));
    }
}
