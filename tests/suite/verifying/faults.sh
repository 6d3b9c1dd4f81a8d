# shellcheck shell=bash
# Packages with one fault each, named after it. With STATE=repaired they are their twins without it.
# shellcheck disable=SC2016 # What is in single quotes is for the loader, CMake and the packages' scripts.

broken() { [[ $STATE == broken ]]; }
either() { if broken; then echo "$1"; else echo "$2"; fi; }

debs() {
  deb "$STATE" unknown-dependency 1 "Depends: $(either libnowhere1 libc6)"

  script failing-script/DEBIAN/postinst "$(either no-such-program true)"
  deb "$STATE" failing-script 1

  put changed-mode/opt/mode/data
  script changed-mode/DEBIAN/postinst "chmod $(either 666 644) /opt/mode/data"
  deb "$STATE" changed-mode 1

  put dangling-link/opt/link/data
  ln -s "$(either '@NAME@' data)" dangling-link/opt/link/link
  deb "$STATE" dangling-link 1

  library sibling/opt/sibling/lib/libsibling.so.1
  program forgotten-sibling/opt/sibling/bin/tool sibling/opt/sibling/lib/libsibling.so.1 -Wl,-rpath,'$ORIGIN/../lib'
  deb "$STATE" sibling 1
  deb "$STATE" forgotten-sibling 1 "Depends: $(either libc6 sibling)"

  library system-copy/opt/copy/lib/libz.so.1
  program system-copy/opt/copy/bin/tool system-copy/opt/copy/lib/libz.so.1 -Wl,-rpath,"$(either /build/lib '$ORIGIN/../lib')"
  deb "$STATE" system-copy 1

  # The compilers need libatomic too, and must not supply it.
  program hidden-by-tools/opt/hidden/bin/tool -latomic
  put hidden-by-tools/opt/hidden/lib/pkgconfig/hidden.pc 'Name: hidden' 'Description: A test' 'Version: 1'
  deb "$STATE" hidden-by-tools 1 "Depends: $(either libc6 libatomic1)"

  put failing-import/opt/python/lib/python3/site-packages/tool/__init__.py "import $(either left_out sys)"
  script failing-import/DEBIAN/prerm 'rm -rf /opt/python/lib/python3/site-packages/tool/__pycache__'
  deb "$STATE" failing-import 1 'Depends: python3'

  mkdir -p staged-include/opt/pc/include
  put staged-include/opt/pc/lib/pkgconfig/staged.pc 'Name: staged' 'Description: A test' 'Version: 1' \
    "Cflags: -I$(either /build/stage '${pcfiledir}/../..')/include"
  deb "$STATE" staged-include 1

  script staged-environment/opt/env/bin/tool
  put staged-environment/opt/env/share/modulefiles/tool/1 '#%Module1.0' "prepend-path PATH $(either /build/stage /opt/env)/bin"
  put staged-environment/opt/env/share/tool/setup-env.sh "export PATH=$(either /build/stage /opt/env)/bin:\$PATH"
  deb "$STATE" staged-environment 1

  cmake_project failing-sample/opt/sample/share/tool/samples "add_test(NAME first COMMAND $(either false true))"
  deb "$STATE" failing-sample 1

  script litter/DEBIAN/postinst 'touch /etc/litter.conf'
  script litter/DEBIAN/postrm "$(either true 'rm -f /etc/litter.conf')"
  deb "$STATE" litter 1

  script same-size-edit/DEBIAN/postinst 'sed -i s/hosts/HOSTS/ /etc/nsswitch.conf'
  script same-size-edit/DEBIAN/postrm "$(either true 'sed -i s/HOSTS/hosts/ /etc/nsswitch.conf')"
  deb "$STATE" same-size-edit 1
}

rpms() {
  library libnowhere.so.1
  program unknown-soname/opt/soname/bin/tool "$(either ./libnowhere.so.1 -lm)"
  rpm_of "$STATE" unknown-soname 1

  rpm_of "$STATE" failing-script 1 'Requires(post): /usr/sbin/update-alternatives' \
    %post "$(either 'exit 3' '/usr/sbin/update-alternatives --version')"

  # rpm itself needs libpopt, so the stand-in has it.
  library libpopt.so.0
  program hidden-by-rpm/opt/hidden/bin/tool ./libpopt.so.0
  rpm_of "$STATE" hidden-by-rpm 1 "AutoReq: $(either no yes)"

  library fixed-run-path/opt/fixed/lib/libfixed.so.1
  program fixed-run-path/opt/fixed/bin/tool fixed-run-path/opt/fixed/lib/libfixed.so.1 \
    -Wl,-rpath,"$(either /opt/fixed/lib '$ORIGIN/../lib')"
  rpm_of "$STATE" fixed-run-path 1 'Prefix: /opt/fixed'
}

once_only() {
  script once-only/DEBIAN/postinst "mkdir $(either '' -p) /etc/once"
  script once-only/DEBIAN/postrm '[ "$1" != purge ] || rmdir /etc/once'
  deb "$STATE" once-only 1
}

sourced_exit() {
  put leaving/opt/tool/share/tool/setup-env.sh 'export TOOL_ROOT=/opt/tool' "$(either exit return) 0"
  deb "$STATE" leaving 1
}

# dpkg leaves the mode of a folder that is there already, such as /etc, as it is.
folder_modes() {
  local change
  change="chmod $(either 777 755) /opt/tool/lib"
  tool() { put tool/opt/tool/lib/data; }

  tool && script tool/DEBIAN/postinst "$change" 'chmod 750 /var/lib/tool'
  mkdir -p tool/var/lib/tool tool/etc && chmod 775 tool/etc
  deb "$STATE" tool 1

  script opening/DEBIAN/postinst "chmod $(either 777 755) /etc"
  put opening/etc/opening.conf
  deb "$STATE" opening 1

  tool && rpm_of "$STATE" tool 1 %post "$change"
}

root_only() {
  library closed-library/opt/library/lib/libtool.so.1
  chmod "$(either 600 644)" closed-library/opt/library/lib/libtool.so.1
  deb "$STATE" closed-library 1

  program closed-command/opt/command/bin/tool && program closed-command/opt/command/sbin/admin
  chmod "$(either 700 711)" closed-command/opt/command/bin/tool && chmod 700 closed-command/opt/command/sbin/admin
  deb "$STATE" closed-command 1

  script closed-prefix/opt/prefix/bin/tool && chmod "$(either 750 755)" closed-prefix/opt/prefix
  deb "$STATE" closed-prefix 1
}

closed_folder() {
  put "tool/opt/tool/data" 1 && chmod "$(either 700 755)" tool/opt/tool
  deb "$STATE-1" tool 1
  put "tool/opt/tool/data" 2
  deb "$STATE-2" tool 2
}

# dpkg falls back on the number of a name that it does not know.
packers_name() {
  put named/opt/named/data
  deb . named 1
  mkdir "$STATE" && dpkg-deb --extract named_1.deb "$STATE-tree"
  tar -C "$STATE-tree" --owner="$(either builder:1004 daemon:1)" --group=0 -czf data.tar.gz ./opt
  ar r named_1.deb data.tar.gz && mv named_1.deb "$STATE"
}

# Two versions of a package whose removal script also runs after an upgrade.
upgrade() {
  local version
  for version in 1 2; do
    put tool/opt/tool/version $version
    put tool/etc/tool.conf
    rpm_of "$STATE-$version" tool $version %postun "$(either '' '[ "$1" != 0 ] ||') rm -f /etc/tool.conf"
  done
}

side_by_side() {
  local version
  for version in 1 2; do
    put "tool7.$version/opt/tool-7.$version/version" $version
    put "tool7.$version/usr/share/tool/$(either id id-$version)" $version
    deb "$STATE-$version" "tool7.$version" 1
  done
}

shared_path() {
  put first/opt/shared/data 1
  put "second/opt/shared/$(either data more)" 2
  deb "$STATE" first 1
  deb "$STATE" second 1
}

foreign_owner() {
  put tree/bin/data
  mkdir "$STATE"
  tar -C tree --numeric-owner --owner="$(either 1004 0)" --group=0 -czf "$STATE/owned-1.0.tar.gz" .
}

# The config of the devel component reads a file of the tests component.
cpack_components() {
  put source/helper.cmake
  put source/widget-config.cmake 'include(${CMAKE_CURRENT_LIST_DIR}/helper.cmake)'
  put source/CMakeLists.txt 'cmake_minimum_required(VERSION 3.16)' 'project(widget VERSION 1.0 LANGUAGES NONE)' \
    'install(FILES CMakeLists.txt DESTINATION share/widget COMPONENT tests)' \
    'install(FILES widget-config.cmake DESTINATION lib/cmake/widget COMPONENT devel)' \
    "install(FILES helper.cmake DESTINATION lib/cmake/widget COMPONENT $(either tests devel))" \
    'set(CPACK_PACKAGE_CONTACT release@example.org)' 'set(CPACK_DEB_COMPONENT_INSTALL ON)' 'include(CPack)'
  cmake -S source -B "build-$STATE"
  cpack --config "build-$STATE/CPackConfig.cmake" -G 'DEB;TGZ;STGZ' -B "$STATE"
}
