<?xml version="1.0" encoding="UTF-8"?>
<otherdata xmlns="http://linux.duke.edu/metadata/other" packages="1">
<package pkgid="503f834062cec275a3e97296e64e84619be490a7d6613aec1be0fd6eb271838c" name="demo" arch="noarch">
  <version epoch="0" ver="0.9" rel="1.el9"/>
  <changelog author="Release Team &lt;release@example.org&gt; - 0.9-1.el9" date="1700000000">- Release 0.9.</changelog>
</package>
</otherdata>