//! One small tree, packaged by other people's tools.

use std::path::Path;

use crate::support::Scratch;

/// A scratch folder whose `root/opt/demo` has every kind of entry.
pub fn tree() -> Scratch {
    let scratch = Scratch::new();
    scratch.sh(r#"
        umask 022
        mkdir -p root/opt/demo && cd root/opt/demo && mkdir bin etc empty
        printf '#!/bin/sh\necho demo\n' > bin/demo && chmod 755 bin/demo
        ln bin/demo bin/same && ln -s demo bin/alias
        seq 3000 > "é $(printf 'n%.0s' {1..120})"
        echo 'a = 1' > etc/demo.conf && chmod 640 etc/demo.conf
        touch nothing && ln nothing nothing-too
        find .. -exec touch -h -d @1700000000 {} +"#);
    scratch
}

/// Writes `demo.deb`.
pub fn deb(scratch: &Scratch, compression: &str) {
    scratch.write(
        "control",
        "Package: demo\nVersion: 2:1.0-rc1-3\nArchitecture: all\nMaintainer: Team <team@example.org>\n\
         depends: base-files (>= 1),\n dash | bash (<< 9)\nPriority: optional\nDescription: A demo\n One.\n .\n Two.\n",
    );
    scratch.sh(&format!(
        "umask 022; rm -rf deb; cp -a root deb; cd deb; mkdir DEBIAN; cp ../control DEBIAN
         find opt -type f -exec md5sum {{}} + > DEBIAN/md5sums
         echo /opt/demo/etc/demo.conf > DEBIAN/conffiles
         printf '#!/bin/sh\\ntrue\\n' > DEBIAN/postinst; chmod 755 DEBIAN/postinst
         dpkg-deb --root-owner-group -Z{compression} -b . ../demo.deb"
    ));
}

/// Writes `demo.rpm`. `payload` is rpm's name for a compression, and `more` are further lines of `%install`.
pub fn rpm(scratch: &Scratch, payload: &str, more: &str) {
    let root = scratch.path("root");
    let spec = format!(
        "Name: demo\nEpoch: 2\nVersion: 1.0\nRelease: 3\nSummary: A demo\nLicense: MIT\nBuildArch: noarch\n\
         Prefix: /opt/demo\nAutoReqProv: no\nRecommends: base >= 1\nRecommends: (dash or bash < 9)\nObsoletes: old\n\
         %description\nOne.\n%install\ncp -a {}/opt %{{buildroot}}\n{more}\n\
         %files\n/opt/demo\n%config /opt/demo/etc/demo.conf\n%ghost /opt/demo/log\n",
        root.display()
    );
    scratch.write("demo.spec", spec);
    scratch.sh(&format!(
        r#"rpmbuild --quiet -bb demo.spec -D "_topdir $PWD/rpmbuild" -D "_rpmdir $PWD" -D '_rpmfilename demo.rpm' \
             -D '_binary_payload {payload}' -D '__os_install_post %{{nil}}' -D "_dbpath $PWD/rpmdb""#
    ));
}

/// Every entry below `folder`, with all that unpacking keeps.
pub fn listing(scratch: &Scratch, folder: impl AsRef<Path>) -> String {
    let script = format!(
        "cd '{}'; find . -type f -exec md5sum {{}} + | sort
         find . -type d -printf '%p %m\n' -o -printf '%p %y %m %n %l %Ts\n' | sort",
        folder.as_ref().display()
    );
    scratch.sh(&script).stdout
}
