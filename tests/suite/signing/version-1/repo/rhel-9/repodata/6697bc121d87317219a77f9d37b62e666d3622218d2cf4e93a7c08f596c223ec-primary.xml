<?xml version="1.0" encoding="UTF-8"?>
<metadata xmlns="http://linux.duke.edu/metadata/common" xmlns:rpm="http://linux.duke.edu/metadata/rpm" packages="1">
<package type="rpm">
  <name>demo</name>
  <arch>noarch</arch>
  <version epoch="0" ver="0.9" rel="1.el9"/>
  <checksum type="sha256" pkgid="YES">503f834062cec275a3e97296e64e84619be490a7d6613aec1be0fd6eb271838c</checksum>
  <summary>Files of the demo project</summary>
  <description>This package holds files of demo 0.9, which installs in /opt/rocm.</description>
  <packager>Release Team &lt;release@example.org&gt;</packager>
  <url></url>
  <time file="1799080211" build="1700000000"/>
  <size package="2446" installed="24" archive="532"/>
  <location href="demo-0.9-1.el9.noarch.rpm"/>
  <format>
    <rpm:license>NOASSERTION</rpm:license>
    <rpm:vendor></rpm:vendor>
    <rpm:group>Development/Tools</rpm:group>
    <rpm:buildhost>reproducible</rpm:buildhost>
    <rpm:sourcerpm>demo-0.9-1.el9.src.rpm</rpm:sourcerpm>
    <rpm:header-range start="592" end="2280"/>
    <rpm:provides>
      <rpm:entry name="demo" flags="EQ" epoch="0" ver="0.9" rel="1.el9"/>
    </rpm:provides>
    <rpm:requires>
      <rpm:entry name="/bin/sh"/>
    </rpm:requires>
    <file>/opt/rocm/bin/demo</file>
  </format>
</package>
</metadata>