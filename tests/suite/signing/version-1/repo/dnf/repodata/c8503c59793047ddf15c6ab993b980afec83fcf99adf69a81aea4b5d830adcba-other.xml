<?xml version="1.0" encoding="UTF-8"?>
<otherdata xmlns="http://linux.duke.edu/metadata/other" packages="1">
<package pkgid="2bb6d1d3ead3e6d2ddb37ae7addbf934e297b7e8bd007c814d4eb4e7cd49044f" name="demo" arch="noarch">
  <version epoch="0" ver="0.9" rel="1"/>
  <changelog author="Release Team &lt;release@example.org&gt; - 0.9-1" date="1700000000">- Release 0.9.</changelog>
</package>
</otherdata>