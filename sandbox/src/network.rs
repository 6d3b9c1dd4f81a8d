//! Lets a sandbox that has the network reach it the way the host does: same mirror, proxy and certificates.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use itertools::Itertools;
use rocpack_core::process;

const VARIABLES: [&str; 8] = [
    "http_proxy",
    "https_proxy",
    "no_proxy",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "NO_PROXY",
    "PIP_INDEX_URL",
    "PIP_EXTRA_INDEX_URL",
];
const CERTIFICATES: [&str; 3] =
    ["/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem"];

/// Writes the settings that are files into a session's folder, and returns those that are variables.
pub fn share_settings(session: &Path) -> Result<Vec<String>> {
    let mut variables: Vec<_> =
        VARIABLES.iter().filter_map(|name| Some(format!("{name}={}", std::env::var(name).ok()?))).collect();
    let mut apt = apt_proxies();
    let chosen = std::env::var_os("SSL_CERT_FILE").map(PathBuf::from);
    if let Some(bundle) =
        chosen.into_iter().chain(CERTIFICATES.map(PathBuf::from)).find(|path| path.is_file())
    {
        let inside = "/rocpack/session/certificates.pem";
        fs_err::copy(bundle, session.join("certificates.pem"))?;
        variables
            .extend(["SSL_CERT_FILE", "CURL_CA_BUNDLE", "PIP_CERT"].map(|name| format!("{name}={inside}")));
        apt.push(format!("Acquire::https::CaInfo \"{inside}\";"));
    }
    fs_err::write(session.join("apt.conf"), apt.join("\n"))?;
    Ok(variables)
}

/// A host without apt has no settings.
fn ask_apt(program: &str, arguments: &[&str]) -> String {
    let said = process::output(Command::new(program).args(arguments)).unwrap_or_default();
    String::from_utf8_lossy(&said).into_owned()
}

fn apt_proxies() -> Vec<String> {
    let settings = ask_apt("apt-config", &["dump", "Acquire::http::Proxy", "Acquire::https::Proxy"]);
    settings.lines().filter(|line| !line.ends_with("\"\";")).map(str::to_owned).collect()
}

/// apt's proxies as `http_proxy` and `https_proxy`, for a program that would save a setting in the root.
pub fn proxy_variables() -> Vec<(String, String)> {
    let variable = |line: &String| {
        let (scheme, url) = line.strip_prefix("Acquire::")?.strip_suffix("\";")?.split_once("::Proxy \"")?;
        url.contains("://").then(|| (format!("{scheme}_proxy"), url.to_owned()))
    };
    apt_proxies().iter().filter_map(variable).collect()
}

/// The host's own sources for its release, as lines of a sources.list.
pub fn mirror(codename: &str) -> Vec<String> {
    let format = "$(REPO_URI) $(RELEASE) $(COMPONENT)";
    let arguments = ["indextargets", "--no-release-info", "--format", format, "Identifier: Packages"];
    // apt would first read all its lists, which takes a third of a second and adds nothing.
    let no_lists =
        ["-oDir::State::Lists=/nonexistent", "-oDir::State::status=/dev/null", "-oDir::Cache=/nonexistent"];
    own_sources(&ask_apt("apt-get", &[&arguments[..], &no_lists].concat()), codename)
}

/// Third parties name their suites after the release too, but have no updates or security suite.
fn own_sources(targets: &str, codename: &str) -> Vec<String> {
    let targets: Vec<_> =
        targets.lines().unique().filter_map(|line| line.split(' ').collect_tuple()).collect();
    let is_maintenance = |suite: &str| matches!(suite.strip_prefix(codename), Some("-updates" | "-security"));
    let is_official = |url| targets.iter().any(|(other, suite, _)| *other == url && is_maintenance(suite));
    let own: Vec<_> = targets
        .iter()
        .filter(|(url, suite, _)| is_official(*url) && (*suite == codename || is_maintenance(suite)))
        .filter(|(.., component)| matches!(*component, "main" | "universe"))
        .collect();
    if !own.iter().any(|(_, suite, _)| *suite == codename) {
        return vec![];
    }
    own.iter().map(|(url, suite, component)| format!("deb {url} {suite} {component}")).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_the_distributions_own_sources_are_taken() {
        let targets = "https://vendor.example/ jammy main\nhttp://mirror.example/ jammy main\n\
                       http://mirror.example/ jammy main\nhttp://mirror.example/ jammy-updates main\n\
                       http://mirror.example/ jammy-backports main\n";
        assert_eq!(
            super::own_sources(targets, "jammy"),
            ["deb http://mirror.example/ jammy main", "deb http://mirror.example/ jammy-updates main"]
        );
    }
}
