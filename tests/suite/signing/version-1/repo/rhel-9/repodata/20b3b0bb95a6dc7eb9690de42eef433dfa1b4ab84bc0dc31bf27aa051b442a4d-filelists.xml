<?xml version="1.0" encoding="UTF-8"?>
<filelists xmlns="http://linux.duke.edu/metadata/filelists" packages="1">
<package pkgid="503f834062cec275a3e97296e64e84619be490a7d6613aec1be0fd6eb271838c" name="demo" arch="noarch">
  <version epoch="0" ver="0.9" rel="1.el9"/>
  <file type="dir">/opt/rocm</file>
  <file type="dir">/opt/rocm/bin</file>
  <file>/opt/rocm/bin/demo</file>
</package>
</filelists>