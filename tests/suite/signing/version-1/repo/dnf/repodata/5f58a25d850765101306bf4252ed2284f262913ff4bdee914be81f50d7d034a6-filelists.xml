<?xml version="1.0" encoding="UTF-8"?>
<filelists xmlns="http://linux.duke.edu/metadata/filelists" packages="1">
<package pkgid="2bb6d1d3ead3e6d2ddb37ae7addbf934e297b7e8bd007c814d4eb4e7cd49044f" name="demo" arch="noarch">
  <version epoch="0" ver="0.9" rel="1"/>
  <file type="dir">/opt/rocm</file>
  <file type="dir">/opt/rocm/bin</file>
  <file>/opt/rocm/bin/demo</file>
</package>
</filelists>